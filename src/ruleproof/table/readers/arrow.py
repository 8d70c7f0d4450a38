"""Columns from Arrow's, which carry Parquet files, DuckDB relations and data frames. Each keeps its type."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ruleproof.errors import DataError
from ruleproof.table import arrays, dates
from ruleproof.table.arrays import Cells
from ruleproof.table.dates import Moments
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import FieldPath, RawColumn, RawTable, as_text
from ruleproof.table.readers.nested import is_list_type, name_of, nested_among, stored_field, stored_paths
from ruleproof.table.readers.values import float_column, python_column
from ruleproof.table.text import Text, word_of
from ruleproof.table.zones import stored_offsets

SECONDS_A_DAY = 86_400
DAYS_A_MONTH = 30  # in an interval, as databases count
_PANDAS_TYPES = ("pandas.period", "pandas.interval")
_NOT_A_TIME = np.iinfo(np.int64).min


def _is_text(kind: Any) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind))


def _integers(cells: Cells, dtype: Any) -> Array:
    values = arrays.to_numpy(cells, dtype)
    return np.ma.masked_array(values, arrays.nulls(cells)) if cells.null_count else values


def _times(cells: Cells, dtype: str, ticks: Array) -> Array:
    return np.where(arrays.nulls(cells), _NOT_A_TIME, ticks.astype(np.int64)).view(dtype)


def _moments(cells: Cells) -> Moments:
    """The largest value of a type, and its negative, are how databases store infinity."""
    kind = cells.type
    unit = "D" if types.is_date32(kind) else "ms" if types.is_date64(kind) else kind.unit
    ticks = arrays.to_numpy(cells, np.int32 if unit == "D" else np.int64)
    moments = Moments.of(_times(cells, f"M8[{unit}]", ticks))
    if (zone := getattr(kind, "tz", None)) is not None:
        is_real = dates.are_finite(moments.microseconds) & ~moments.missing
        offsets = stored_offsets(np.where(is_real, moments.microseconds, 0), zone)
        moments = replace(moments, offsets=np.where(is_real, offsets, 0), zone=zone)
    largest = np.iinfo(ticks.dtype).max
    if unit == "ns" or not (infinite := (ticks == largest) | (ticks == -largest)).any():
        return moments
    ends = np.where(ticks > 0, dates.AFTER_ALL // dates.MICROSECOND, dates.BEFORE_ALL // dates.MICROSECOND)
    return replace(moments, microseconds=np.where(infinite, ends, moments.microseconds))


def declared(column: RawColumn, order: tuple[str, ...] | None = None) -> Text:
    return replace(as_text(column), declared=True, order=order, parsed={})


def _is_of_pandas(kind: Any, options: ReadOptions) -> bool:
    return options.reads.as_written and getattr(kind, "extension_name", None) in _PANDAS_TYPES


def _pandas_values(cells: Cells) -> list[Any]:
    """Arrow stores a period as a count whose meaning only pandas knows, and an interval as its two ends."""
    return list(cells.type.to_pandas_dtype().__from_arrow__(cells))


def _levels(dictionary: Cells, options: ReadOptions) -> list[Any]:
    return _pandas_values(dictionary) if _is_of_pandas(dictionary.type, options) else dictionary.to_pylist()


def _categories(cells: Cells, options: ReadOptions) -> Text:
    kind, order = cells.type, None
    if kind.ordered:
        levels = (level for chunk in arrays.chunks(cells) for level in _levels(chunk.dictionary, options))
        order = tuple(dict.fromkeys(word for level in levels if (word := word_of(level))))
    is_view = types.is_string_view(kind.value_type) or types.is_binary_view(kind.value_type)  # Arrow cannot decode it
    value_type = pa.large_binary() if is_view else kind.value_type
    decoded = [chunk.dictionary.cast(value_type).take(chunk.indices) for chunk in arrays.chunks(cells)]
    return declared(arrow_column(pa.chunked_array(decoded, value_type), options), order)


def _seconds(interval: Any) -> float:
    if interval is None:
        return np.nan
    months, days, nanoseconds = interval
    return float(((months * DAYS_A_MONTH + days) * dates.DAY + nanoseconds) / dates.SECOND)


def arrow_column(cells: Cells, options: ReadOptions) -> RawColumn:
    kind = cells.type
    if _is_text(kind):
        return Text(cells)
    if types.is_dictionary(kind):
        return _categories(cells, options)
    if types.is_boolean(kind):
        return _integers(cells, bool)
    if types.is_integer(kind):
        return _integers(cells, f"{'i' if types.is_signed_integer(kind) else 'u'}{kind.byte_width}")
    if types.is_floating(kind):
        return float_column(arrays.to_floats(cells, f"f{kind.byte_width}"), options)
    if types.is_null(kind):
        return np.full(len(cells), np.nan)
    if types.is_decimal(kind):
        stored = np.broadcast_to(True, len(cells)) if options.reads.keep_types else None
        return Text(pc.cast(cells, pa.large_string()), stored=stored)
    if types.is_timestamp(kind) or types.is_date(kind):
        return _moments(cells)
    if types.is_duration(kind):
        return _times(cells, f"m8[{kind.unit}]", arrays.to_numpy(cells, np.int64))
    if types.is_interval(kind):
        return np.array([_seconds(interval) for interval in cells.to_pylist()], np.float64)
    if _is_of_pandas(kind, options):
        return Text.of(_pandas_values(cells))
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name != "arrow.uuid":
        storage = pa.chunked_array([chunk.storage for chunk in arrays.chunks(cells)], kind.storage_type)
        return arrow_column(storage, options)
    if options.reads.unpacks and is_list_type(kind) and types.is_float32(kind.value_type):
        return python_column([cell and np.array(cell, np.float32) for cell in cells.to_pylist()], options)
    if options.reads.unpacks and (is_list_type(kind) or types.is_map(kind)):
        return python_column(cells.to_pylist(), options)
    if types.is_time(kind):
        return Text.of(pc.cast(cells, pa.time64("us"), safe=False).to_pylist())
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if not isinstance(kind, pa.BaseExtensionType):
            return Text(pc.cast(cells, pa.large_string()))  # other layouts of text, and bytes that are text
    values = cells.to_pylist()
    return Text.of([cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell for cell in values])


def register_pandas_types(schema: Any) -> bool:
    """Whether the schema has types that Arrow did not know, and now does. It learns them from pandas."""
    extensions = {field.name: (field.metadata or {}).get(b"ARROW:extension:name", b"").decode() for field in schema}
    if not (names := [name for name, extension in extensions.items() if extension in _PANDAS_TYPES]):
        return False
    try:
        import pandas
    except ImportError:
        raise DataError(f"column {names[0]!r} holds periods or intervals of pandas; install it to read them") from None
    pa.array(pandas.array([], "period[D]"))  # which registers both types
    return True


class PandasFacts:
    """What pandas and Dask write beside a table's schema."""

    def __init__(self, schema: Any) -> None:
        self.index: tuple[str, ...] = ()
        self.categorical: set[str] = set()
        with suppress(KeyError, TypeError, ValueError):
            facts = json.loads((schema.metadata or {})[b"pandas"])
            self.index = tuple(name.strip() for name in facts["index_columns"] if name in schema.names)
            columns = facts["columns"]
            self.categorical = {column["field_name"] for column in columns if column["pandas_type"] == "categorical"}

    def outline(self, paths: list[FieldPath], rows: int) -> RawTable:
        index, names = self.index if len(self.index) < len(paths) else (), list(map(name_of, paths))
        return RawTable(names, [], rows, aside=index, row_names=next(iter(index), None), paths=nested_among(paths))

    def column(self, path: FieldPath, cells: Cells, options: ReadOptions) -> RawColumn:
        """From the cells of the outermost column. Parquet keeps only categories of text as such."""
        field = stored_field(cells, path)
        column = python_column(field, options) if isinstance(field, list) else arrow_column(field, options)
        return declared(column) if name_of(path) in self.categorical and not types.is_dictionary(cells.type) else column


def paths_in(schema: Any, options: ReadOptions) -> list[tuple[int, FieldPath]]:
    """To each column, with the place of the stored one that it is, or lies in."""
    return stored_paths(schema) if options.reads.unpacks else [(at, (name,)) for at, name in enumerate(schema.names)]


def read_arrow(table: Any, options: ReadOptions) -> RawTable:
    facts, paths = PandasFacts(table.schema), paths_in(table.schema, options)
    raw = facts.outline([path for _, path in paths], table.num_rows)
    raw.columns = [facts.column(path, table.column(at), options) for at, path in paths]
    return raw
