"""A table as a reader leaves it: named columns whose kinds are not yet decided."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, OptionError, unknown
from ruleproof.table import dates
from ruleproof.table.dates import Moments
from ruleproof.table.numbers import Array, widened
from ruleproof.table.places import Places
from ruleproof.table.text import Text, folded

RawColumn = Text | Moments | Array  # an array of numbers, truth values or durations; masked if NaN is not among them
FieldPath = tuple[str | None, ...]  # to a field of nested records; None steps into each record of a list


def _distinct(column: Array) -> tuple[Array, list[object]]:
    """Each cell's place among the distinct values, of which None is the last."""
    if isinstance(column, np.ma.MaskedArray):
        values, codes = np.unique(column.compressed(), return_inverse=True)
        every = np.full(len(column), len(values), np.int32)
        every[~np.ma.getmaskarray(column)] = codes
        return every, [*values.tolist(), None] if len(codes) < len(column) else values.tolist()
    if column.dtype.kind in "biu" and len(column) and column.min() == 0 and column.max() == 1:
        codes = column.astype(np.int8) if column.dtype.itemsize > 1 else column.view(np.int8)
        return codes, np.array([0, 1], column.dtype).tolist()
    values, codes = np.unique(column, return_inverse=True)
    return codes.astype(np.int32), list(values) if values.dtype.kind == "m" else widened(values).tolist()


def _date_word(moment: int) -> str:
    """As Python's `isoformat` has it."""
    text = dates.date_text(moment)
    if not dates.is_finite(moment):
        return text
    return text.replace(" ", "T") if " " in text else f"{text}T00:00:00"


def as_text(column: RawColumn) -> Text:
    """With codes."""
    if isinstance(column, Text):
        return column.coded
    if isinstance(column, Moments):
        codes, moments = _distinct(np.ma.masked_array(column.whole(), column.missing))
        return Text.of_values(codes, [_date_word(moment) if isinstance(moment, int) else None for moment in moments])
    return Text.of_values(*_distinct(column))


def check_size(rows: int, columns: int) -> None:
    """For a reader to call before it builds a table in memory."""
    if columns > limits.COLUMNS:
        raise DataError(f"the table has {columns:,} columns; the limit is {limits.COLUMNS:,}")
    if rows * columns > limits.MEMORY_CELLS:
        raise DataError(
            f"the table passes the limit of {limits.MEMORY_CELLS:,} cells in memory; "
            "save it as CSV or Parquet, which stream"
        )


def check_sheet_size(sheet: str, rows: int, columns: int) -> None:
    if rows * columns > limits.SHEET_CELLS:
        raise DataError(
            f"sheet {sheet!r} reaches over {rows:,} rows and {columns:,} columns, and the limit is "
            f"{limits.SHEET_CELLS:,} cells; clear any stray cells, or save it as CSV"
        )


def distinct_names(stored: Sequence[str]) -> list[str]:
    """Trimmed. A name that comes again gets .1, .2 and so on, as in pandas."""
    names = [name.strip() for name in stored]
    if len(taken := set(names)) == len(names):
        return names
    copies: dict[str, int] = {}
    for at, name in enumerate(names):
        if name in copies:
            copies[name] = next(number for number in count(copies[name] + 1) if f"{name}.{number}" not in taken)
            names[at] = f"{name}.{copies[name]}"
        copies.setdefault(name, 0)
    return names


class Header(NamedTuple):
    more_words: tuple[str, ...]  # of its rows below the names
    depths: tuple[int, ...]  # for each of the first rows of data, the header rows that would reach down to it


@dataclass
class RawTable:
    """One with no `columns` is the *outline* of a table that is held in parts."""

    names: list[str]
    columns: Sequence[RawColumn]
    rows: int
    places: Places = field(default_factory=Places)
    named: bool = True  # False when the names were made up
    block: Array | None = None  # the 2-D array that `columns` are views of, if there is one
    positions: Array | None = None  # of these rows in a larger table
    notes: list[str] = field(default_factory=list)
    header: Header | None = None  # of a text file or sheet
    typed: bool = True  # False for a format that stores nothing but text
    aside: tuple[str, ...] = ()  # columns stored beside the table proper, which are used only when named
    row_names: str | None = None  # the one of them that is a data frame's index
    stored_names: dict[str, str] = field(default_factory=dict)  # of columns that were trimmed or told apart
    paths: dict[str, FieldPath] = field(default_factory=dict)  # of the columns that are fields of nested records
    sparse_columns: int = 0  # that the table has as well, and that were not read

    def __post_init__(self) -> None:
        check_size(0, len(self.names))
        stored, self.names = self.names, distinct_names(self.names)
        self.index = {name: number for number, name in enumerate(self.names)}
        if self.names != stored:
            self.stored_names = {name: given for name, given in zip(self.names, stored, strict=True) if name != given}

    @property
    def repeats(self) -> dict[str, str]:
        """For each column whose name an earlier one has, that name."""
        return {name: given.strip() for name, given in self.stored_names.items() if name != given.strip()}

    def take(self, rows: Array) -> "RawTable":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, rows=len(rows), block=None, positions=self.positions_of(rows))

    def positions_of(self, rows: Array) -> Array:
        return rows if self.positions is None else self.positions[rows]

    def position(self, row: int) -> int:
        return row if self.positions is None else int(self.positions[row])

    def place(self, row: int) -> str:
        return self.places.name(self.position(row))

    def find(self, name: str) -> int | None:
        """The column of this name, or the only one that differs from it in letter case or in how accents are stored."""
        if name in self.index:
            return self.index[name]
        wanted = folded(name.strip())
        alike = [at for at, other in enumerate(self.names) if folded(other) == wanted]
        return alike[0] if len(alike) == 1 else None

    def require(self, name: str) -> int:
        if not isinstance(name, str | int):
            raise OptionError(f"a column is named by text, not by {type(name).__name__}")
        if (at := self.find(str(name))) is None:
            raise unknown("column", name, self.names)
        return at

    def spelled(self, name: str) -> str:
        """The name as this table has it."""
        return self.names[self.require(name)]


def default_names(columns: int) -> list[str]:
    return [f"column{number}" for number in range(1, columns + 1)]


def placed(raw: RawTable, first: int) -> RawTable:
    return replace(raw, positions=np.arange(first, first + raw.rows))
