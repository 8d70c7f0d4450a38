"""Arrays, data frames and lists."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.numbers import EXACT_FLOAT
from ruleproof.table.raw import RawColumn, RawTable, Text, as_text, default_names
from ruleproof.table.table import BlockColumns


def array_column(cells: Any) -> RawColumn:
    if isinstance(cells, np.ma.MaskedArray):
        return array_column(cells.data) if not np.ma.is_masked(cells) else Text.of(cells.tolist())
    if cells.dtype.kind == "c":
        raise DataError("complex numbers have no order, so no rule can test them")
    if cells.dtype.kind == "f" and cells.dtype not in (np.float32, np.float64):
        return cells.astype(np.float64)
    if cells.dtype.kind == "m":
        return cells / np.timedelta64(1, "s")
    return cells if cells.dtype.kind in "biufM" else Text.of(cells.tolist())


def _series_column(series: Any) -> RawColumn:
    import narwhals as nw

    dtype = series.dtype
    if dtype == nw.Datetime and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if (
        dtype.is_float()
        or dtype in (nw.Datetime, nw.Duration)
        or ((dtype.is_integer() or dtype == nw.Boolean) and not series.null_count())
    ):
        cells = series.to_numpy()
    elif dtype.is_integer() and not (series.abs() > EXACT_FLOAT).any():
        cells = series.cast(nw.Float64).to_numpy()
    else:
        return Text.of(series.to_list(), declared=dtype in (nw.Categorical, nw.Enum))
    return array_column(cells)


def read_column(cells: Any, what: str) -> RawColumn:
    """Labels or weights given apart from the table."""
    if not isinstance(cells, np.ndarray | list | tuple):
        import narwhals as nw

        if isinstance(series := nw.from_native(cells, series_only=True, pass_through=True), nw.Series):
            return _series_column(series)
    array = cells if isinstance(cells, np.ndarray) else np.asarray(cells, object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(f"the {what} must be a column's name or one value a row, not of shape {array.shape}")
    return array_column(array)


def _read_array(array: Any) -> RawTable:
    if array.dtype.names:
        return RawTable(list(array.dtype.names), [array_column(array[name]) for name in array.dtype.names], len(array))
    if array.ndim != 2:
        raise DataError(f"a table is a path, a data frame or a 2-D array, not an array of shape {array.shape}")
    names = default_names(array.shape[1])
    if not isinstance(array, np.ma.MaskedArray) and (array.dtype.kind in "biu" or array.dtype in ("f4", "f8")):
        array = np.asarray(array)
        return RawTable(names, BlockColumns(array), len(array), named=False, block=array)
    return RawTable(names, [array_column(cells) for cells in array.T], len(array), named=False)


def _read_columns(columns: Mapping[Any, Any]) -> RawTable:
    cells = [read_column(values, f"column {name!r}") for name, values in columns.items()]
    if len({len(column) for column in cells}) > 1:
        raise DataError("the columns differ in length")
    return RawTable([str(name).strip() for name in columns], cells, len(cells[0]) if cells else 0)


def _read_data_frame(data: Any) -> RawTable:
    import narwhals as nw

    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        names = [str(name) for name in getattr(data, "column_names", None) or data.columns]
        return RawTable(names, [], 0)  # refuses the repeated name
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        columns = [_series_column(frame.get_column(name)) for name in frame.columns]
        return RawTable([str(name).strip() for name in frame.columns], columns, len(frame))
    if hasattr(data, "__array__"):
        return _read_array(np.asarray(data))
    raise DataError(f"a table is a path, a data frame or a 2-D array, not {type(data).__name__}")


def read_frame(data: Any) -> RawTable:
    if isinstance(data, np.ndarray) and hasattr(data, "design_info"):  # patsy's design matrix
        return _read_columns(dict(zip(data.design_info.column_names, np.asarray(data).T, strict=True)))
    if isinstance(data, np.ndarray):
        return _read_array(data)
    if isinstance(data, Mapping):
        return _read_columns(data)
    if not isinstance(data, list | tuple):
        return _read_data_frame(data)
    if data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return _read_columns({name: [row.get(name) for row in data] for name in names})
    return _read_array(np.array(data, object) if data else np.empty((0, 0)))


def nullable_column(cells: Any) -> RawColumn:
    """A column as DuckDB hands it over: masked where null."""
    if not np.ma.is_masked(cells):
        return array_column(np.asarray(cells))
    if cells.dtype.kind == "M":
        return cells.filled(np.datetime64("NaT"))
    if cells.dtype.kind == "f" or (cells.dtype.kind in "iu" and np.abs(cells.filled(0)).max() <= EXACT_FLOAT):
        return cells.astype(np.float64).filled(np.nan)
    return as_text(array_column(cells))
