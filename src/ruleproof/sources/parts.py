"""A table too large for memory, as parts that can each be loaded anywhere."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import xxhash

from ruleproof.errors import DataError
from ruleproof.sources.spool import Spool
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawTable, distinct_names, placed
from ruleproof.table.readers import about
from ruleproof.table.readers.frames import read_frame
from ruleproof.table.readers.parquet import ParquetReader
from ruleproof.table.text import Text

if TYPE_CHECKING:
    from ruleproof.sources.stored_numbers import ParquetFile

PART_CELLS = 3_000_000
_MARKED_ROWS = 200


class Part(Protocol):
    @property
    def first(self) -> int:
        """The position of its first row."""

    @property
    def rows(self) -> int: ...

    def load(self, names: Sequence[str], positions: Array | None) -> Iterator[RawTable]:
        """These columns, in pieces that know their rows' positions. Rows not at `positions` may be left out."""


@dataclass(frozen=True)
class ParquetPart:
    """Consecutive row groups."""

    path: str
    name: str  # as the user knows it
    options: ReadOptions
    first: int
    first_group: int
    group_rows: tuple[int, ...]

    @property
    def rows(self) -> int:
        return sum(self.group_rows)

    def load(self, names: Sequence[str], positions: Array | None) -> Iterator[RawTable]:
        ends = self.first + np.cumsum(self.group_rows)
        low, high = 0, len(ends) - 1
        if positions is not None and len(positions):
            low, high = np.searchsorted(ends, [positions[0], positions[-1]], side="right").tolist()
        first = int(ends[low]) - self.group_rows[low]
        with about(self.name):
            reader = ParquetReader(self.path, self.options)
            groups = range(self.first_group + low, self.first_group + high + 1)
            has_columns = reader.outline.index.keys() >= set(names)
            if reader.rows_of(groups) != self.group_rows[low : high + 1] or not has_columns:
                raise DataError("it changed while it was being read")
            for raw in reader.batches(groups, names, max(1, PART_CELLS // len(reader.paths))):
                yield placed(raw, first)
                first += raw.rows


def parquet_parts(path: str, name: str, reader: ParquetReader) -> list[ParquetPart]:
    parts: list[ParquetPart] = []
    first = 0
    for group, rows in enumerate(reader.rows_of(range(reader.file.num_row_groups))):
        if parts and (not rows or (parts[-1].rows + rows) * len(reader.paths) <= PART_CELLS):
            parts[-1] = replace(parts[-1], group_rows=(*parts[-1].group_rows, rows))
        elif rows:
            parts.append(ParquetPart(os.path.abspath(path), name, reader.options, first, group, (rows,)))
        first += rows
    return parts


@dataclass(frozen=True)
class FolderPart:
    """A part of a file, with the cells that the names of its folders give to all its rows."""

    part: Part
    cells: dict[str, str | None]

    @property
    def first(self) -> int:
        return self.part.first

    @property
    def rows(self) -> int:
        return self.part.rows

    def load(self, names: Sequence[str], positions: Array | None) -> Iterator[RawTable]:
        for raw in self.part.load([name for name in names if name not in self.cells], positions):
            same = np.zeros(raw.rows, np.int32)
            columns = [
                Text.of_values(same, [self.cells[name]]) if name in self.cells else raw.columns[raw.index[name]]
                for name in names
            ]
            yield replace(raw, names=list(names), columns=columns)


@dataclass(frozen=True)
class PartitionMark:
    """Dask computes a partition anew for each pass. This tells whether it came out as before."""

    rows: int
    digest: str  # of some rows spread over it

    @classmethod
    def of(cls, frame: Any) -> "PartitionMark":
        some = frame.iloc[:: 1 + len(frame) // _MARKED_ROWS]
        return cls(len(frame), xxhash.xxh3_64_hexdigest(repr(some.to_numpy(object).tolist()).encode(errors="replace")))


@dataclass(frozen=True)
class FramePart:
    """A partition of a Dask frame. Dask puts the pandas frame in `frame` before `load` runs."""

    frame: Any
    options: ReadOptions
    first: int
    mark: PartitionMark
    names: tuple[str, ...]

    @property
    def rows(self) -> int:
        return self.mark.rows

    def load(self, names: Sequence[str], positions: Array | None) -> Iterator[RawTable]:
        index = {name: at for at, name in enumerate(distinct_names(list(map(str, self.frame.columns))))}
        if index.keys() != set(self.names):
            raise DataError(f"the partition at row {self.first} differs in columns from the first")
        if PartitionMark.of(self.frame) != self.mark:
            raise DataError(
                f"the partition at row {self.first} has other rows, or another order, each time that it is computed; "
                "call persist() on the Dask frame, or write it to Parquet"
            )
        raw = read_frame(self.frame.iloc[:, [index[name] for name in names]], self.options)
        if raw.paths:
            raise DataError("a Dask frame cannot have nested records; write it to Parquet, and give its folder")
        yield placed(replace(raw, names=list(names), rows=self.rows), self.first)


@dataclass
class Parts:
    outline: RawTable
    parts: Sequence[Part]
    files: "Sequence[ParquetFile]" = ()  # those that are read where they lie
    spool: Spool | None = None  # which must live as long as its parts
    in_dask: bool = False
    stored_names: dict[str, str] = field(default_factory=dict)  # of columns that were matched by position

    @property
    def rows(self) -> int:
        return self.outline.rows

    @property
    def are_parquet(self) -> bool:
        return sum(file.rows for file in self.files) == self.rows and not self.stored_names

    def renamed(self, names: list[str]) -> "Parts":
        stored_names = dict(zip(names, self.outline.names, strict=True))
        return replace(self, outline=replace(self.outline, names=names), stored_names=stored_names)

    def stamps(self) -> list[tuple[int, ...]] | None:
        """Numbers that change when a file does. None if one is gone."""
        try:
            facts = [os.stat(file.path) for file in self.files]
        except OSError:
            return None
        return [(fact.st_ino, fact.st_size, fact.st_mtime_ns) for fact in facts]
