"""The rule that lists its rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ruleproof.model.rules.base import Rule, Size
from ruleproof.model.rules.conditions import Condition, Op, category_test
from ruleproof.model.rules.expressions import Expression
from ruleproof.model.rules.formulas import Dnf, Term
from ruleproof.model.rules.words import name_text, word_text
from ruleproof.table import dates
from ruleproof.table.numbers import Mask, number_text, plain
from ruleproof.table.table import Cell, Column, Kind, Table


def listed_cell(column: Column, cell: Cell) -> Cell:
    """A table's cell as a lookup lists it. A date is its days, or its ISO text if a float cannot hold those."""
    if column.ticks_a_day == dates.FLOAT_DAYS or not isinstance(cell, int | float):
        return cell
    moment = dates.from_ticks(cell, column.ticks_a_day)
    return plain(dates.in_ticks(moment, dates.FLOAT_DAYS)) if dates.fits_float_days(moment) else dates.date_text(moment)


def table_cell(column: Column, listed: Cell) -> Cell:
    """The other way."""
    if column.ticks_a_day == dates.FLOAT_DAYS or listed is None:
        return listed
    if isinstance(listed, str):
        return column.cell_of(listed)
    return dates.in_ticks(dates.from_ticks(listed, dates.FLOAT_DAYS), column.ticks_a_day)


def _equal_to(column: Column, listed: Cell) -> Term:
    cell = table_cell(column, listed)
    if cell is None or isinstance(cell, str):
        return (category_test(column.name, cell),)
    if column.kind is Kind.BOOLEAN:
        return (Condition(column.name, Op.TRUE if cell else Op.FALSE),)
    value = column.value_of(cell)
    return Condition(column.name, Op.GE, value), Condition(column.name, Op.LE, value)


def _suits(column: Column, listed: Cell) -> bool:
    if listed is None:
        return True
    if isinstance(listed, str):
        return column.kind is Kind.CATEGORICAL or (column.kind is Kind.DATE and column.cell_of(listed) is not None)
    return listed in range(len(column.levels)) if column.levels else column.kind is not Kind.CATEGORICAL


def _cell_text(cell: Cell) -> str:
    if cell is None:
        return "missing"
    return word_text(cell) if isinstance(cell, str) else number_text(cell)


@dataclass(frozen=True)
class Lookup(Rule):
    """True on the listed rows alone. They count as one part."""

    columns: tuple[str, ...] = field()  # and not the property of other forms
    rows: tuple[tuple[Cell, ...], ...]
    form: Literal["lookup"] = "lookup"
    memorises = True

    @property
    def size(self) -> Size:
        return Size(len(self.rows), len(self.rows) * len(self.columns))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return ()

    @property
    def answers(self) -> tuple[bool, ...]:
        return (True,)

    def decided(self, table: Table) -> Iterator[Mask]:
        columns = [table.column(name) for name in self.columns]
        known = {tuple(map(table_cell, columns, row)) for row in self.rows}
        yield np.fromiter((row in known for row in zip(*map(table.cell_list, self.columns), strict=True)), bool)

    def as_conditions(self, columns: Mapping[str, Column]) -> Dnf:
        """With one term a row."""
        rows = (zip(self.columns, row, strict=True) for row in self.rows)
        return Dnf(tuple(tuple(test for name, cell in row for test in _equal_to(columns[name], cell)) for row in rows))

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return self.as_conditions(columns).expression(columns)

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        if self.columns and all(len(row) == len(self.columns) for row in self.rows):
            listed = [columns[name] for name in self.columns]
            if all(all(map(_suits, listed, row)) for row in self.rows):
                return None
        return "the rows of the lookup do not match its columns"

    def __str__(self) -> str:
        rows = ", ".join(f"({', '.join(map(_cell_text, row))})" for row in self.rows)
        return f"({', '.join(map(name_text, self.columns))}) in {{{rows}}}"
