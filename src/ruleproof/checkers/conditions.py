"""Whether a condition holds on each row, worked out from its fields. None of its own methods is called."""

from fractions import Fraction
from typing import assert_never

import numpy as np

from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Kind, Table


def exact(number: float) -> Fraction:
    """A float means the shortest decimal that gives it back."""
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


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


def _passes(condition: Condition, table: Table) -> Mask:
    name, cells = condition.column, table.cells(condition.column)
    match condition.op:
        case Op.EQ:
            return _is_category(table, name, condition.value)
        case Op.NE:
            return ~_is_category(table, name, condition.value)
        case Op.MISSING:
            return is_missing(table, name)
        case Op.PRESENT:
            return ~is_missing(table, name)
        case Op.TRUE:
            return cells == 1
        case Op.FALSE:
            return cells == 0
        case Op.LT:
            return _compared(cells, condition.threshold_on(table.column(name))) < 0
        case Op.LE:
            return _compared(cells, condition.threshold_on(table.column(name))) <= 0
        case Op.GE:
            return _compared(cells, condition.threshold_on(table.column(name))) >= 0
        case Op.GT:
            return _compared(cells, condition.threshold_on(table.column(name))) > 0
        case _:
            assert_never(condition.op)


def holds(condition: Condition, table: Table) -> Mask:
    passes = _passes(condition, table)
    return passes | is_missing(table, condition.column) if condition.or_missing else passes


