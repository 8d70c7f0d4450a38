"""A table as a reader leaves it: named columns whose kinds are not yet decided."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import Any

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, OptionError, unknown
from ruleproof.table.numbers import Array, number_text
from ruleproof.table.places import Places


@dataclass
class Text:
    """A column as codes into its distinct trimmed words. A word of None is a null."""

    codes: Array
    words: list[str | None]
    originals: list[Any]
    declared: bool = False  # the source says that these are categories
    parsed: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array) -> "Text":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Text(codes, [self.words[at] for at in used], [self.originals[at] for at in used], self.declared)

    @classmethod
    def of(cls, cells: Iterable[Any], declared: bool = False) -> "Text":
        cells = cells if isinstance(cells, list | tuple) else list(cells)
        try:
            index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        except TypeError:
            return cls.of([str(cell) if isinstance(cell, list | dict | set | np.ndarray) else cell for cell in cells])
        return cls.coded(np.fromiter(map(index.__getitem__, cells), np.int32, len(cells)), list(index), declared)

    @classmethod
    def coded(cls, codes: Array, values: Sequence[Any], declared: bool = False) -> "Text":
        words = [value.strip() if type(value) is str else word_of(value) for value in values]
        index: dict[str | None, int] = {}
        merged = np.array([index.setdefault(word, len(index)) for word in words], np.int32)
        originals = [values[first] for first in np.unique(merged, return_index=True)[1]]
        return cls(merged[codes] if len(index) < len(words) else codes, list(index), originals, declared)


RawColumn = Text | Array


def word_of(value: Any) -> str | None:
    if isinstance(value, np.generic):
        value = value.astype("M8[us]").item() if isinstance(value, np.datetime64) else value.item()
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return number_text(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value).strip()


def as_text(column: RawColumn) -> Text:
    if isinstance(column, Text):
        return column
    if column.dtype.kind in "biu" and len(column) and column.min() >= 0 and column.max() <= 1:
        codes = column.astype(np.int8) if column.dtype.itemsize > 1 else column.view(np.int8)
        if codes.any() and not codes.all():
            return Text.coded(codes, np.array([0, 1], column.dtype).tolist())
    values, inverse = np.unique(column, return_inverse=True)
    return Text.coded(inverse.astype(np.int32), list(values) if values.dtype.kind == "M" else values.tolist())


@dataclass
class RawTable:
    names: list[str]
    columns: Sequence[RawColumn]
    rows: int
    places: Places = field(default_factory=Places)
    named: bool = True  # False when the names were made up
    block: Array | None = None  # the 2-D array that `columns` are views of, if there is one
    positions: Array | None = None  # of these rows in a larger table
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.names) > limits.COLUMNS:
            raise DataError(f"the table has {len(self.names):,} columns; the limit is {limits.COLUMNS:,}")
        self.index = {name: number for number, name in enumerate(self.names)}
        if len(self.index) < len(self.names):
            first, name = next((at, name) for at, name in enumerate(self.names) if self.index[name] != at)
            raise DataError(f"columns {first + 1} and {self.index[name] + 1} are both named {name!r}; rename one")

    def take(self, rows: Array) -> "RawTable":
        columns = [column.take(rows) for column in self.columns]
        positions = rows if self.positions is None else self.positions[rows]
        return replace(self, columns=columns, rows=len(rows), block=None, positions=positions)

    def place(self, row: int) -> str:
        return self.places.name(row if self.positions is None else int(self.positions[row]))

    def find(self, name: str) -> int | None:
        """The column of this name, or the only one that differs from it in letter case."""
        if name in self.index:
            return self.index[name]
        alike = [at for at, other in enumerate(self.names) if other.casefold() == name.strip().casefold()]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> int:
        if not isinstance(name, str | int):
            raise OptionError(f"a column is named by text, not by {type(name).__name__}")
        if (at := self.find(str(name))) is None:
            raise unknown("column", name, self.names)
        return at


def default_names(count: int) -> list[str]:
    return [f"column{number}" for number in range(1, count + 1)]
