"""The typed table."""

import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
import pyarrow as pa

from ruleproof.table import arrays, dates
from ruleproof.table.arrays import Cells
from ruleproof.table.contents import Contents
from ruleproof.table.numbers import Array, Number, is_missing, number_text, plain
from ruleproof.table.places import Places
from ruleproof.table.spellings import date
from ruleproof.table.tokens import Layout
from ruleproof.table.zones import offset_text

Cell = Number | str | None
ANY_CELL = " any"  # no other category starts with a space
_SECONDS_AN_HOUR = 3600


class Kind(StrEnum):
    BOOLEAN = "boolean"
    CATEGORICAL = "categorical"
    NUMBER = "number"
    DATE = "date"


class Column(NamedTuple):
    name: str
    kind: Kind
    has_missing: bool = False
    categories: tuple[str | None, ...] = ()  # None is the missing value
    spelling: str | None = None  # settles an ambiguous number or date in a later file
    ticks_a_day: int = dates.FLOAT_DAYS  # the unit of a date column's cells
    levels: tuple[str, ...] = ()  # of ordered categories, which make a number column of their ranks
    unit: str | None = None  # as written beside its numbers: %, $ or kg
    magnitude: float | None = None  # of percentages or shares, the power of ten that none passes
    latest_year: int | None = None  # that a two-digit year can mean
    zone: str | None = None  # of its times: a name, an offset, or "several"
    stem_parts: int = 0  # of an identifier, whose categories are the stems of its cells
    missing_share: float = 0  # of the rows learned from, roughly,
    rare_share: float = 0  # and that of the rows whose category is a rare one
    withheld: bool = False  # from a saved model: some of its categories, or its levels
    level_order: tuple[int, ...] = ()  # in place of withheld levels, where each stands once they are sorted
    layout: Layout | None = None  # of free text or lists, whose one category is ANY_CELL
    bands: tuple[str, ...] = ()  # those of its categories that are ranges of a number, from the lowest

    @property
    def has_words(self) -> bool:
        """Whether its cells are categories, ordered or not."""
        return self.kind is Kind.CATEGORICAL or bool(self.levels)

    @property
    def has_whole_cells(self) -> bool:
        """Whether its values are its cells, and not their stems or their mere presence."""
        return not self.stem_parts and self.layout is None

    @property
    def words(self) -> tuple[str | None, ...]:
        return self.categories or self.levels

    @property
    def spelling_or_usual(self) -> str:
        return self.spelling or ("dmy" if self.kind is Kind.DATE else ".")

    def value_of(self, cell: Number) -> Number | str:
        """A cell of an ordered column as a condition states it: a number, a date in ISO form, or a level."""
        if self.kind is Kind.DATE:
            return dates.date_text(dates.from_ticks(cell, self.ticks_a_day))
        return self.levels[int(cell)] if self.levels else cell

    def cell_of(self, value: object) -> Number | None:
        """The other way. None if no cell of this column could equal the value."""
        if self.levels:
            return self.levels.index(value) if value in self.levels else None
        if self.kind is not Kind.DATE:
            return value if isinstance(value, int | float) and abs(value) <= sys.float_info.max else None
        if not isinstance(value, str) or (moment := date(value)) is None:
            return None
        too_fine = moment % dates.MICROSECOND and self.ticks_a_day != dates.NANOSECONDS
        return None if too_fine else dates.in_ticks(moment, self.ticks_a_day)

    def text(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        if self.kind is Kind.BOOLEAN:
            return "true" if cell else "false"
        value = self.value_of(cell)
        return value if isinstance(value, str) else number_text(value)

    def local_text(self, cell: Cell, offset: int) -> str:
        if not offset or cell is None or isinstance(cell, str):
            return self.text(cell)
        text = dates.date_text(dates.from_ticks(cell, self.ticks_a_day) + offset * dates.SECOND)
        return (text if " " in text else f"{text} 00:00:00") + offset_text(offset)


def in_category_order(words: Iterable[str | None]) -> tuple[str | None, ...]:
    """The missing value comes last."""
    return tuple(sorted(words, key=lambda word: (word is None, word)))


class BlockColumns(Sequence[Array]):
    """The columns of a 2-D array, as views made on demand."""

    def __init__(self, block: Array) -> None:
        self.block = block

    def __len__(self) -> int:
        return self.block.shape[1]

    @overload
    def __getitem__(self, at: int) -> Array: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Array]: ...
    def __getitem__(self, at: Any) -> Any:
        return self.block.T[at]


@dataclass(frozen=True, eq=False)
class Table:
    """Categorical columns hold codes into their categories; the others hold numbers, with NaN for missing."""

    columns: tuple[Column, ...]
    values: Sequence[Array]
    rows: int
    places: Places = field(default_factory=Places)
    origin: Array | int = 0  # each row's position in the whole table, or that of the first of a run
    identifiers: Cells | None = None
    index: dict[str, int] = field(default_factory=dict)  # by name; shared with the tables taken from this one
    offsets: dict[str, Array] = field(default_factory=dict)  # of the times that were not written in UTC, by column
    contents: dict[str, Contents] = field(default_factory=dict)  # of free text and lists, by column

    def __post_init__(self) -> None:
        if not self.index:
            self.index.update((column.name, at) for at, column in enumerate(self.columns))

    @property
    def block(self) -> Array | None:
        return self.values.block if isinstance(self.values, BlockColumns) else None

    @cached_property
    def positions(self) -> Array:
        return np.arange(self.origin, self.origin + self.rows) if isinstance(self.origin, int) else self.origin

    def positions_of(self, rows: Array) -> Array:
        return rows + self.origin if isinstance(self.origin, int) else self.origin[rows]

    def column(self, name: str) -> Column:
        return self.columns[self.index[name]]

    def cells(self, name: str) -> Array:
        return self.values[self.index[name]]

    def equals(self, name: str, category: str | None) -> Array:
        return self.cells(name) == self.codes_of(name).get(category, -1)

    def codes_of(self, name: str) -> dict[str | None, int]:
        if name not in self._codes:
            self._codes[name] = {category: code for code, category in enumerate(self.column(name).categories)}
        return self._codes[name]

    @cached_property
    def _codes(self) -> dict[str, dict[str | None, int]]:
        return {}

    def missing(self, name: str) -> Array:
        return self.equals(name, None) if self.column(name).kind is Kind.CATEGORICAL else is_missing(self.cells(name))

    def cell_list(self, name: str) -> list[Cell]:
        column, values = self.column(name), self.cells(name).tolist()
        if column.kind is Kind.CATEGORICAL:
            return [column.categories[code] for code in values]
        if self.cells(name).dtype.kind in "biu":
            return list(map(int, values))
        return [None if value != value else plain(value) for value in values]

    def local_hours(self, name: str) -> Array:
        """The whole hours since 1970-01-01 on the clock of whoever wrote each time; 0 where it is missing."""
        cells, ticks_a_second = self.cells(name), self.column(name).ticks_a_day * dates.SECOND // dates.DAY
        missing = is_missing(cells)
        seconds = ((np.where(missing, 0, cells) if missing.any() else cells) // ticks_a_second).astype(np.int64)
        return np.where(missing, 0, (seconds + self.offsets.get(name, 0)) // _SECONDS_AN_HOUR)

    def texts(self, name: str) -> list[str]:
        """The cells as they are shown. A time is that of its own zone."""
        if name in self.contents:
            return [text or "" for text in self.contents[name].texts.to_pylist()]
        column, cells = self.column(name), self.cell_list(name)
        if name not in self.offsets:
            return list(map(column.text, cells))
        return list(map(column.local_text, cells, self.offsets[name].tolist()))

    def matrix(self, columns: Sequence[int] | Array, dtype: Any) -> Array:
        """The given columns side by side, one row a row."""
        if (block := self.block) is not None:
            return np.asarray(block if len(columns) == block.shape[1] else block[:, columns], dtype)
        result = np.empty((len(columns), self.rows), dtype)
        for at, column in enumerate(columns):
            result[at] = self.values[column]
        return result.T

    def only(self, names: Collection[str]) -> "Table":
        """With just these columns, in the table's order."""
        kept = sorted(self.index[name] for name in set(names))
        values = [np.ascontiguousarray(self.values[at]) for at in kept]
        columns = tuple(self.columns[at] for at in kept)
        contents = {column.name: self.contents[column.name] for column in columns if column.name in self.contents}
        return replace(self, columns=columns, values=values, index={}, contents=contents)

    def unstrided(self, names: Collection[str]) -> "Table":
        """With at least these columns. Those of a 2-D array are copied out, as reading one crosses all of it."""
        return self if self.block is None else self.only(names)

    def take(self, rows: Array | slice) -> "Table":
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(self.rows)
            count = stop - start
            origin: Array | int = self.origin + start if isinstance(self.origin, int) else self.origin[rows]
        else:
            rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64, copy=False)
            count = len(rows)
            origin = self.positions_of(rows)
        block = self.block
        values = [cells[rows] for cells in self.values] if block is None else BlockColumns(block[rows])
        identifiers = self.identifiers
        if identifiers is not None:
            identifiers = identifiers[rows] if isinstance(rows, slice) else arrays.take(identifiers, rows)
        offsets = {name: offsets[rows] for name, offsets in self.offsets.items()}
        contents = {name: cells.take(rows) for name, cells in self.contents.items()}
        return replace(
            self, values=values, rows=count, origin=origin, identifiers=identifiers, offsets=offsets, contents=contents
        )


def joined(arrays: Sequence[Array]) -> Array:
    """Concatenate numbers of different types without rounding any."""
    if len({array.dtype for array in arrays}) > 1 and any(
        array.dtype.kind == "O" or (array.dtype.kind in "iu" and np.abs(array.astype(float)).max(initial=0) >= 2**53)
        for array in arrays
    ):
        return np.array([plain(value) for array in arrays for value in array.tolist()], object)
    return np.concatenate(arrays)


def _widest(versions: Sequence[Column]) -> Column:
    categories = tuple(dict.fromkeys(category for column in versions for category in column.categories))
    return versions[0]._replace(
        has_missing=any(column.has_missing for column in versions),
        categories=categories,
        ticks_a_day=max(column.ticks_a_day for column in versions),
    )


def _under(columns: tuple[Column, ...], table: Table) -> Table:
    values = list(table.values)
    for at, (old, new) in enumerate(zip(table.columns, columns, strict=True)):
        if old.categories:
            codes = {category: code for code, category in enumerate(new.categories)}
            values[at] = np.array([codes[category] for category in old.categories], np.int32)[values[at]]
        elif old.ticks_a_day != new.ticks_a_day:
            finer = new.ticks_a_day // old.ticks_a_day
            values[at] = np.array([plain(cell) * finer for cell in values[at].tolist()], object)
    return replace(table, columns=columns, values=values)


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all the tables, whose columns may differ in their categories, ticks and missing cells."""
    if any(table.columns != tables[0].columns for table in tables):
        columns = tuple(_widest(versions) for versions in zip(*(table.columns for table in tables), strict=True))
        tables = [_under(columns, table) for table in tables]
    last, blocks = tables[-1], [table.block for table in tables if table.block is not None]
    if len(blocks) == len(tables) and len({block.dtype for block in blocks}) == 1:
        values: Sequence[Array] = BlockColumns(np.concatenate(blocks))
    else:
        values = [joined([table.values[at] for table in tables]) for at in range(len(last.columns))]
    names = [table.identifiers for table in tables if table.identifiers is not None]
    with_contents = [name for name in last.contents if all(name in table.contents for table in tables)]
    return replace(
        last,
        values=values,
        rows=sum(table.rows for table in tables),
        origin=np.concatenate([table.positions for table in tables]),
        identifiers=pa.concat_arrays(names) if len(names) == len(tables) else None,
        offsets={
            name: np.concatenate([table.offsets.get(name, np.zeros(table.rows, np.int32)) for table in tables])
            for name in {name for table in tables for name in table.offsets}
        },
        contents={name: Contents.stacked([table.contents[name] for table in tables]) for name in with_contents},
    )
