"""Tests of one value: a cell, a difference, a ratio, a part of a date or the place of a band."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ruleproof.checkers.claims import NotChecked
from ruleproof.checkers.conditions.base import ConditionChecker
from ruleproof.checkers.derived import band_places, calendar_cells, combined, exact, exact_cells
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.quantities import WEEKDAYS, Derivation
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind, Table

_CLEAR = 1e-9  # floats settle a difference or ratio that is further from its threshold than this share of its parts
_TINY = 1e-290


def _compared(cells: Array, threshold: float) -> Array:
    """-1, 0 or 1 as a cell is below, at or above the threshold, and NaN where it is missing.

    Rounding to floats never reverses an order. It can only make a tie, and ties are settled in fractions.
    """
    floats = cells.astype(np.float64)
    with np.errstate(over="ignore"):
        signs = np.sign(floats - float(threshold))
    tied = np.flatnonzero(signs == 0)
    for value in set(cells[tied].tolist()):
        difference = exact(value) - exact(threshold)
        signs[tied[cells[tied] == value]] = np.sign(difference.numerator)
    return signs


def _is_category(table: Table, name: str, value: object) -> Mask:
    return np.array([category == value for category in table.column(name).categories])[table.cells(name)]


def is_missing(table: Table, name: str) -> Mask:
    if table.column(name).kind is Kind.CATEGORICAL:
        return _is_category(table, name, None)
    return np.isnan(table.cells(name).astype(np.float64))


def _pair_compared(condition: Condition, other: str, table: Table) -> tuple[Array, Mask]:
    """Like `_compared`, and where floats settled it. With no threshold, it only shows where the pair is missing."""
    value = condition.value
    threshold = Fraction(value) if isinstance(value, str) else exact(value if isinstance(value, int | float) else 0)
    names = condition.column, other
    first, second = (table.cells(name).astype(float) / table.column(name).ticks_a_day for name in names)
    with np.errstate(all="ignore"):
        rough = np.float64(threshold if _TINY < abs(threshold) < 1 / _TINY or not threshold else np.nan)
        parts = [first, -second, -rough] if condition.derived is Derivation.DIFFERENCE else [first, -rough * second]
        signs = np.sign(sum(parts))
        is_clear = np.abs(sum(parts)) > _CLEAR * sum(map(np.abs, parts)) + _TINY * (1 + abs(rough))
    if condition.derived is Derivation.RATIO:
        is_clear &= second > 0
    unclear = table.take(~is_clear)
    cells = list(zip(exact_cells(unclear, condition.column), exact_cells(unclear, other), strict=True))
    values = {pair: combined(condition.derived, *pair) for pair in set(cells)}
    known = {pair: np.nan if each is None else np.sign((each - threshold).numerator) for pair, each in values.items()}
    signs[~is_clear] = [known[pair] for pair in cells]
    return signs, is_clear


def nearly_tied(condition: Condition, table: Table) -> Mask:
    """The rows near the threshold of a difference or ratio, and not on it."""
    if condition.derived is None or condition.other is None:
        return np.zeros(table.rows, bool)
    signs, is_clear = _pair_compared(condition, condition.other, table)
    return ~is_clear & (np.abs(signs) == 1)


def _signs(condition: Condition, table: Table) -> Array:
    """Of what it tests, less its threshold."""
    name, value = condition.column, condition.value
    if condition.derived is None:
        return _compared(table.cells(name), condition.threshold_on(table.column(name)))
    if condition.other is not None:
        return _pair_compared(condition, condition.other, table)[0]
    if condition.derived is Derivation.BAND:
        return _compared(np.array(band_places(table, name), float), table.column(name).bands.index(str(value)))
    parts = np.array(calendar_cells(table, name, condition.derived), float)
    return _compared(parts, value if isinstance(value, int | float) else WEEKDAYS.index(str(value)))


def _lacks_value(condition: Condition, table: Table) -> Mask:
    if condition.derived is Derivation.BAND:
        return np.isnan(np.array(band_places(table, condition.column), float))
    if condition.derived is None or condition.other is None:
        return is_missing(table, condition.column)
    return np.isnan(_pair_compared(condition, condition.other, table)[0])


def _equals(condition: Condition, value: int | float | str | tuple | None, table: Table) -> Mask:
    if value is None:
        return is_missing(table, condition.column)
    if condition.derived is None:
        return _is_category(table, condition.column, value)
    return _signs(replace(condition, value=value), table) == 0


def _is_member(condition: Condition, table: Table) -> Mask:
    members = condition.value if isinstance(condition.value, tuple) else ()
    return np.any([_equals(condition, member, table) for member in members], axis=0)


def _passes(condition: Condition, table: Table) -> Mask:
    match condition.op:
        case Op.EQ:
            return _equals(condition, condition.value, table)
        case Op.NE:
            return ~_equals(condition, condition.value, table)
        case Op.IN:
            return _is_member(condition, table)
        case Op.NOT_IN:
            return ~_is_member(condition, table)
        case Op.MISSING:
            return _lacks_value(condition, table)
        case Op.PRESENT:
            return ~_lacks_value(condition, table)
        case Op.TRUE:
            return table.cells(condition.column) == 1
        case Op.FALSE:
            return table.cells(condition.column) == 0
        case Op.LT:
            return _signs(condition, table) < 0
        case Op.LE:
            return _signs(condition, table) <= 0
        case Op.GE:
            return _signs(condition, table) >= 0
        case Op.GT:
            return _signs(condition, table) > 0
        case Op.AT:
            return _signs(condition, table) == 0
        case Op.NOT_AT:
            return np.abs(_signs(condition, table)) == 1
        case _:
            raise NotChecked(f"there is no checker for '{condition.op}'")


class ValueChecker(ConditionChecker):
    def holds(self, condition: Condition, table: Table) -> Mask:
        passes = _passes(condition, table)
        return passes | _lacks_value(condition, table) if condition.or_missing else passes

    def is_rich_condition(self, condition: Condition, rich: DerivedConditions) -> bool:
        if condition.op in (Op.AT, Op.NOT_AT):
            return False
        return condition.derived is not Derivation.RATIO or condition.other in rich.denominators

    def flags(self, table: Table, columns: Sequence[Column]) -> Iterator[Sequence[bool]]:
        """None, as the sample ranks these values itself."""
        return iter(())
