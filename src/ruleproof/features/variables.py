"""The quantities that conditions test, and the way back from one to a condition on the table.

This is the only place where learners on terms meet the table's columns. Each column is a variable. Whatever is derived
from the columns is one more: ordinal features, bit planes and kernels take any. A part of a date is two, one ordered
and one of categories.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ruleproof.features.derivable import derived_in, is_redundant
from ruleproof.features.pairs import pair_ranks
from ruleproof.model.classes import Derived, DerivedConditions
from ruleproof.model.rules.conditions import Condition, Member, Op, set_test
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.table.examples import Examples, Ranking
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind, Table

FEWEST_FOR_SETS = 5  # with fewer categories, no set is shorter than saying `!=` of each of the others


class _Variable(NamedTuple):
    derived: Derived
    described: Column
    codes: Array  # as in a ranking; of a test, whether it holds
    values: Array  # likewise; of a pair, a row that has each value


def _calendar_variables(quantity: Quantity, part: Derivation, table: Table) -> Iterator[_Variable]:
    cells, column = quantity.cells(table), quantity.described(table.column)
    present, members = cells == cells, CALENDAR[part]
    first = 0 if part is Derivation.WEEKDAY else int(members[0])
    codes = np.where(present, cells - first, len(members)).astype(np.int32)
    occurs = np.bincount(codes, minlength=len(members) + 1)[:-1] > 0
    ranks = np.append(np.cumsum(occurs) - 1, occurs.sum())[codes]
    yield _Variable(quantity, column, ranks, np.flatnonzero(occurs) + first)
    categories = (*map(str, members), None) if column.has_missing else tuple(map(str, members))
    yield _Variable(quantity, Column(column.name, Kind.CATEGORICAL, column.has_missing, categories), codes, codes[:0])


def _band_variable(quantity: Quantity, table: Table) -> _Variable:
    cells = quantity.cells(table)
    places = np.unique(cells[cells == cells])
    return _Variable(
        quantity, quantity.described(table.column), np.searchsorted(places, cells), places.astype(np.int64)
    )


def _variables_of(derived: Derived, table: Table) -> Iterator[_Variable]:
    if isinstance(derived, Condition):
        holds = derived.evaluate(table)
        if holds.any() and not holds.all():
            yield _Variable(derived, Column(str(derived), Kind.BOOLEAN), holds, holds[:0])
    elif derived.derived in CALENDAR:
        yield from _calendar_variables(derived, derived.derived, table)
    elif derived.derived is Derivation.BAND:
        yield _band_variable(derived, table)
    else:
        column, (codes, rows) = derived.described(table.column), pair_ranks(derived, table)
        has_missing = column.has_missing or bool((codes == len(rows)).any())  # a new row may have b <= 0
        yield _Variable(derived, column._replace(has_missing=has_missing), codes, rows)


def _plainly(condition: Condition, column: Column) -> Condition:
    """`>= Sat` for `> Fri`, and `t is missing` for `hour(t) is missing`."""
    if condition.derived is None or condition.quantity.is_pair:
        return condition
    op, value, members = condition.op, condition.value, CALENDAR.get(condition.derived, column.bands)
    if value is None:
        has_other_categories = not set(column.categories) <= {*column.bands, None}
        return condition if has_other_categories else Condition(condition.column, op)
    if op in (Op.GT, Op.LE) and value in members[:-1]:
        return replace(condition, op=Op.GE if op is Op.GT else Op.LT, value=members[members.index(value) + 1])
    return condition


class Variables:
    def __init__(self, examples: Examples, rich: DerivedConditions | None = None) -> None:
        self.table = table = examples.table
        self.takes_sets = rich is not None
        self._derived: list[_Variable] = []
        listed, known = frozenset(rich.derived if rich else ()), examples.work_on_cells
        for derived in rich.derived if rich else ():
            if not is_redundant(derived, listed, table):
                if derived not in known:
                    known[derived] = list(_variables_of(derived, table))
                self._derived += known[derived]
        # Each one's kind, categories and missing cells
        self.described: tuple[Column, ...] = table.columns + tuple(variable.described for variable in self._derived)
        self._columns_ranking = examples.ranking
        self.ranking = self._with_derived(examples.ranking) if self._derived else examples.ranking

    def _with_derived(self, ranking: Ranking) -> Ranking:
        numbers = len(self.table.columns) + np.arange(len(self._derived))
        is_flag = np.array([variable.described.kind is Kind.BOOLEAN for variable in self._derived])
        others = [variable for variable in self._derived if variable.described.kind is not Kind.BOOLEAN]
        return Ranking(
            np.append(ranking.flags, numbers[is_flag]),
            np.append(ranking.others, numbers[~is_flag]),
            np.column_stack([ranking.codes, *(other.codes.astype(np.int32) for other in others)]),
            ranking.values + [other.values for other in others],
        )

    @cached_property
    def flags(self) -> Mask:
        """The Boolean variables that have no missing cell, side by side. The ranking has no codes for those."""
        columns = self.table.matrix(self._columns_ranking.flags, bool)
        tests = [variable.codes for variable in self._derived if variable.described.kind is Kind.BOOLEAN]
        return np.column_stack([columns, *tests]) if tests else columns

    def codes(self) -> Array:
        """The ranking's codes, and after them the flags."""
        return np.hstack([self.ranking.codes, self.flags]).astype(np.int32, order="C")

    def subject(self, variable: int) -> Derived:
        columns = self.table.columns
        if variable < len(columns):
            return Quantity(columns[variable].name)
        return self._derived[variable - len(columns)].derived

    def exact_value(self, pair: Quantity, slot: int, rank: int) -> Fraction:
        """Ranks start from 0, and `slot` is the variable's among the ranking's codes."""
        return pair.exactly(self.table, int(self.ranking.values[slot][rank]))

    def has_sets(self, variable: int) -> bool:
        return self.takes_sets and len(self.described[variable].categories) >= FEWEST_FOR_SETS

    def members(self, variable: int) -> Sequence[Member]:
        """A categorical variable's values, by code."""
        subject, categories = self.subject(variable), self.described[variable].categories
        return (*CALENDAR[subject.derived], None)[: len(categories)] if subject.derived in CALENDAR else categories

    def condition(
        self, variable: int, op: Op, value: float | str | None = None, *, or_missing: bool = False
    ) -> Condition:
        subject = self.subject(variable)
        if isinstance(subject, Condition):
            return subject if op is Op.TRUE else subject.complement
        return _plainly(Condition.on(subject, op, value, or_missing=or_missing), self.table.column(subject.column))

    def set_condition(self, variable: int, codes: Sequence[int]) -> Condition:
        """That a categorical variable has one of these."""
        subject, members = self.subject(variable), self.members(variable)
        quantity = subject.quantity if isinstance(subject, Condition) else subject
        return set_test(quantity, (members[code] for code in codes))

    @cached_property
    def _numbers(self) -> dict[tuple[Derived, bool], int]:
        """By what is derived, and whether as categories."""
        numbers = {}
        for number, variable in enumerate(self._derived, len(self.table.columns)):
            is_categorical = variable.described.kind is Kind.CATEGORICAL
            numbers[variable.derived, is_categorical] = number
            if isinstance(variable.derived, Quantity) and variable.derived.is_pair:
                numbers.setdefault((variable.derived.swapped, is_categorical), number)
        return numbers

    def tested_by(self, condition: Condition) -> int | None:
        if (derived := derived_in(condition)) is None:
            return self.table.index[condition.column]
        return self._numbers.get((derived, condition.op in (Op.EQ, Op.NE, Op.IN, Op.NOT_IN)))

    def of_columns(self, names: Sequence[str]) -> list[int]:
        return [self.table.index[name] for name in names]
