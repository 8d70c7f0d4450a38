"""Parquet, whole or some row groups at a time."""

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from ruleproof.errors import DataError, first_line
from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import FieldPath, RawColumn, RawTable, check_size
from ruleproof.table.readers.arrow import (
    DAYS_A_MONTH,
    SECONDS_A_DAY,
    PandasFacts,
    arrow_column,
    paths_in,
    register_pandas_types,
)
from ruleproof.table.text import Text

_MAGIC = b"PAR1"
_BINARY = re.compile(rb".{0,24}[\x00-\x08\x0e-\x1f]", re.DOTALL)
_BUFFER_BYTES = 1 << 20


def is_parquet(path: str, start: bytes) -> bool:
    """The first column of a CSV file may be named PAR1 too."""
    return start.startswith(_MAGIC) and (path.lower().endswith(".parquet") or _BINARY.match(start) is not None)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"not a readable Parquet file: {first_line(error)}") from None


def _interval_seconds(cells: Cells) -> RawColumn:
    """Parquet's own interval is months, days and milliseconds, which Arrow leaves as bytes."""
    packed = b"".join(cell or bytes(cells.type.byte_width) for cell in cells.to_pylist())
    months, days, milliseconds = np.frombuffer(packed, "<i4").reshape(-1, 3).astype(np.int64).T
    total = (months * DAYS_A_MONTH + days) * SECONDS_A_DAY * 1000 + milliseconds
    return np.where(arrays.nulls(cells), np.timedelta64("NaT", "ms"), total.view("m8[ms]"))


def _stamp(path: str) -> tuple[int, ...]:
    facts = os.stat(path)
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


@lru_cache(maxsize=1)
def _footer(path: str, stamp: tuple[int, ...]) -> Any:
    """Each part of a file opens it anew, and a large file's footer takes longer to read than the part."""
    import pyarrow.parquet

    with pa.OSFile(path) as file:
        return pyarrow.parquet.read_metadata(file)


def _opened(source: str | bytes) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(
        pa.OSFile(source) if isinstance(source, str) else pa.BufferReader(source),
        metadata=_footer(source, _stamp(source)) if isinstance(source, str) else None,
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",  # in nanoseconds Spark's 9999-12-31 would wrap round
    )


class ParquetReader:
    def __init__(self, source: str | bytes, options: ReadOptions) -> None:
        self.options = options
        with _reading():
            self.file = _opened(source)
            if options.reads.as_written and register_pandas_types(self.file.schema_arrow):
                self.file = _opened(source)
            self.schema = self.file.schema_arrow
        self.facts = PandasFacts(self.schema)
        self.rows: int = self.file.metadata.num_rows
        self.paths = paths_in(self.schema, options)
        outline = self.facts.outline([path for _, path in self.paths], self.rows)
        self.outline = replace(outline, places=Places.of("row", [1]))

    def rows_of(self, groups: range) -> tuple[int, ...]:
        return tuple(self.file.metadata.row_group(at).num_rows for at in groups if at < self.file.num_row_groups)

    def _logical_type(self, name: str) -> str:
        leaves = (self.file.schema.column(at) for at in range(len(self.file.schema)))
        leaf = next(leaf for leaf in leaves if leaf.path == name)
        return "INTERVAL" if leaf.converted_type == "INTERVAL" else str(leaf.logical_type.type)

    def _column(self, path: FieldPath, cells: Cells) -> RawColumn:
        name = str(path[0])
        if pa.types.is_fixed_size_binary(cells.type):
            if self._logical_type(name) == "INTERVAL":
                return _interval_seconds(cells)
            if self._logical_type(name) == "UUID":
                return Text.of([cell and uuid.UUID(bytes=cell) for cell in cells.to_pylist()])
        if pa.types.is_duration(cells.type) and not self.options.reads.keep_types:
            return arrow_column(cells.cast(pa.int64()), self.options)
        return self.facts.column(path, cells, self.options)

    def _table(self, table: Any, stored: Sequence[int], names: Sequence[str]) -> RawTable:
        """`stored` says which of the file's columns the table has."""
        table.validate(full=True)
        cells = dict(zip(stored, table.columns, strict=True))
        paths = (self.paths[self.outline.index[name]] for name in names)
        columns = [self._column(path, cells[at]) for at, path in paths]
        return replace(self.outline, names=list(names), columns=columns, rows=table.num_rows)

    def whole(self) -> RawTable:
        check_size(self.rows, len(self.paths))
        with _reading():
            return self._table(self.file.read(), range(len(self.schema)), self.outline.names)

    def batches(self, groups: Sequence[int], names: Sequence[str], rows: int) -> Iterator[RawTable]:
        """Of at most so many rows."""
        if repeated := next(iter(self.outline.repeats.values()), None):
            raise DataError(f"two columns are named {repeated!r}, and Parquet is streamed by name; rename one")
        stored = list(dict.fromkeys(self.paths[self.outline.index[name]][0] for name in names))
        with _reading():
            for batch in self.file.iter_batches(rows, list(groups), [self.schema.field(at).name for at in stored]):
                yield self._table(batch, stored, names)
