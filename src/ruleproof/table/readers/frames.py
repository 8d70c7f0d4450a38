"""Arrays, data frames and lists."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ruleproof.errors import DataError
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import FieldPath, RawColumn, RawTable, check_size, default_names
from ruleproof.table.readers.arrow import arrow_column, declared, read_arrow
from ruleproof.table.readers.nested import LISTS
from ruleproof.table.readers.values import array_column, float_column, nested_columns, python_column, table_of
from ruleproof.table.table import BlockColumns
from ruleproof.table.text import Text, word_of


def _series_column(series: Any, options: ReadOptions) -> RawColumn:
    import narwhals as nw

    dtype, native = series.dtype, series.to_native()
    if isinstance(getattr(native, "dtype", None), np.dtype):
        return array_column(native.to_numpy(), options)
    if dtype == nw.Enum:
        levels = tuple(word for level in dtype.categories if (word := word_of(level)))
        return declared(python_column(series.to_list(), options), levels)
    if dtype not in (nw.Int128, nw.UInt128, nw.Object, nw.Unknown):
        try:
            return arrow_column(series.to_arrow(), options)
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):  # categories of several types
            pass
    column = python_column(series.to_list(), options)
    return declared(column) if dtype == nw.Categorical else column


def read_column(cells: Any, what: str, options: ReadOptions) -> RawColumn:
    """One column of a dict, or labels or weights given apart from the table."""
    if isinstance(cells, Text):
        return cells
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        return arrow_column(cells, options)
    if not isinstance(cells, np.ndarray | list | tuple):
        import narwhals as nw

        if isinstance(series := nw.from_native(cells, series_only=True, pass_through=True), nw.Series):
            return _series_column(series, options)
    array = cells if isinstance(cells, np.ndarray) else np.asarray(cells, object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(f"the {what} must be a column's name or one value a row, not of shape {array.shape}")
    return array_column(array, options)


def _read_array(array: Any, options: ReadOptions) -> RawTable:
    if names := list(array.dtype.names or ()):
        return RawTable(names, [array_column(array[name], options) for name in names], len(array))
    if array.ndim != 2:
        raise DataError(f"a table is a path, a data frame or a 2-D array, not an array of shape {array.shape}")
    check_size(0, array.shape[1])
    names = default_names(array.shape[1])
    if not np.ma.is_masked(array) and (array.dtype.kind in "biu" or array.dtype in ("f4", "f8")):
        array = float_column(np.asarray(array), options) if array.dtype.kind == "f" else np.asarray(array)
        return RawTable(names, BlockColumns(array), len(array), named=False, block=array)
    return RawTable(names, [array_column(cells, options) for cells in array.T], len(array), named=False)


def _fields(name: str, cells: Any, options: ReadOptions) -> Iterable[tuple[FieldPath, RawColumn]]:
    """Of a list, an array or any library's series, whose cells may be records."""
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        raw = read_arrow(pa.Table.from_arrays([cells], [name]), options)
        return zip(raw.paths.values() or [(name,)], raw.columns, strict=True)
    if isinstance(cells, list | tuple) and any(issubclass(kind, (*LISTS, Mapping)) for kind in set(map(type, cells))):
        return nested_columns(name, cells, options).items()
    if not isinstance(cells, np.ndarray | list | tuple | Text):
        import narwhals as nw

        if isinstance(series := nw.from_native(cells, series_only=True, pass_through=True), nw.Series):
            return _series_fields(name, series, options)
    if isinstance(cells, np.ndarray) and cells.dtype == object and cells.ndim == 1:
        return nested_columns(name, cells.tolist(), options).items()
    return [((name,), read_column(cells, f"column {name!r}", options))]


def _series_fields(name: str, series: Any, options: ReadOptions) -> Iterable[tuple[FieldPath, RawColumn]]:
    dtype = getattr(native := series.to_native(), "dtype", None)
    if isinstance(dtype, np.dtype) or hasattr(dtype, "fill_value"):  # as a sparse one of pandas has
        return _fields(name, native.to_numpy(), options)
    if series.dtype.is_nested():
        return _fields(name, series.to_arrow(), options)
    return [((name,), _series_column(series, options))]


def _read_columns(columns: Mapping[Any, Any], options: ReadOptions) -> RawTable:
    fields = [field for name, cells in columns.items() for field in _fields(str(name), cells, options)]
    if len({len(cells) for _, cells in fields}) > 1:
        raise DataError("the columns differ in length")
    return table_of(fields, len(fields[0][1]) if fields else 0)


def _read_data_frame(data: Any, options: ReadOptions) -> RawTable:
    import narwhals as nw

    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        numbered = _read_data_frame(data.set_axis(range(len(data.columns)), axis="columns"), options)
        if numbered.paths:
            raise DataError("a table with nested records needs a different name for each column") from None
        return replace(numbered, names=list(map(str, data.columns)))
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        by_column = (_series_fields(str(name), frame.get_column(name), options) for name in frame.columns)
        return table_of(chain.from_iterable(by_column), len(frame))
    if hasattr(data, "__array__"):
        return _read_array(np.asarray(data), options)
    raise DataError(f"a table is a path, a data frame or a 2-D array, not {type(data).__name__}")


def read_frame(data: Any, options: ReadOptions) -> RawTable:
    if isinstance(data, np.ndarray) and hasattr(data, "design_info"):  # patsy's design matrix
        return _read_columns(dict(zip(data.design_info.column_names, np.asarray(data).T, strict=True)), options)
    if isinstance(data, np.ndarray):
        return _read_array(data, options)
    if isinstance(data, pa.Table | pa.RecordBatch):
        return read_arrow(data, options)
    if isinstance(data, Mapping):
        return _read_columns(data, options)
    if not isinstance(data, list | tuple):
        return _read_data_frame(data, options)
    if data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        check_size(len(data), len(names))
        return _read_columns({name: [row.get(name) for row in data] for name in names}, options)
    return _read_array(np.array(data, object) if data else np.empty((0, 0)), options)
