"""What a formula or a weighted sum says of each row, from its fields. None of its methods is called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from operator import and_, or_

import numpy as np

from ruleproof.checkers.conditions import holds
from ruleproof.checkers.conditions.values import is_missing
from ruleproof.checkers.derived import exact
from ruleproof.model.points import Points
from ruleproof.model.rules import Cnf, Dnf, Halfspace, Nested, Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Table

_EPSILON = 2.0**-52
WHOLE_FLOATS = 2.0**53  # below this, sums of whole numbers are exact in floats
_SMALL_POINTS = 2**40  # so that totals fit in a machine word
_TINY = 1e-290  # nearer to zero than this, or further than its inverse, floats may lose digits
_SAFETY = 1000  # floats settle a row only if its sum is so many times their worst error


PartCounter = Callable[[Mask], tuple[int, ...]]  # of the rows that one part settles


@dataclass(frozen=True)
class Predicted:
    accepted: Mask
    coverage: list[tuple[int, ...]]  # for each part
    close_rows: tuple[int, int] = (0, 0)  # the fewest and the most that can be said to lie too near a plane for floats


def all_hold(term: Sequence[Condition], table: Table) -> Mask:
    rows = np.ones(table.rows, bool)
    for condition in term:
        rows &= holds(condition, table)
    return rows


def _none_holds(clause: Sequence[Condition], table: Table) -> Mask:
    rows = np.ones(table.rows, bool)
    for condition in clause:
        rows &= ~holds(condition, table)
    return rows


def _operand_holds(operand: Expression, table: Table) -> Mask:
    match operand:
        case Condition():
            return holds(operand, table)
        case AllOf(operands):
            return reduce(and_, (_operand_holds(each, table) for each in operands), np.ones(table.rows, bool))
        case AnyOf(operands):
            return reduce(or_, (_operand_holds(each, table) for each in operands), np.zeros(table.rows, bool))
    raise TypeError("a nested rule has only conditions, `and` and `or`")


def evaluate_formula(rule: Dnf | Cnf | Nested, table: Table, count: PartCounter) -> Predicted:
    """A term or a branch settles the rows that it accepts, and a clause those that it rejects."""
    if isinstance(rule, Dnf):
        parts = (all_hold(term, table) for term in rule.terms)
    elif isinstance(rule, Cnf):
        parts = (_none_holds(clause, table) for clause in rule.clauses)
    else:
        parts = (_operand_holds(branch, table) for branch in rule.branches)
    settled, coverage = np.zeros(table.rows, bool), []
    for rows in parts:
        settled |= rows
        coverage.append(count(rows))
    return Predicted(~settled if isinstance(rule, Cnf) else settled, coverage)


def starting_points(points: Points, rows: int) -> Array:
    """A line for each row, of what every row starts with."""
    is_small = all(abs(each) < _SMALL_POINTS for factor in points.factors for each in factor.points)
    return np.zeros((rows, len(points.base)), np.int64 if is_small else object) + points.base


def totals_of(points: Points, table: Table, accepted_by: Callable[[Rule, Table], Mask]) -> Array:
    """A line for each row."""
    totals = starting_points(points, table.rows)
    for factor in points.factors:
        totals[accepted_by(factor.rule, table)] += factor.points
    return totals


def highest_totals(points: Points, table: Table) -> Array:
    """For each row, the first label that has the most points. Each factor is one term."""
    return totals_of(points, table, lambda rule, rows: all_hold(rule.conditions, rows)).argmax(axis=1)


def _as_float(number: Fraction) -> float:
    """NaN, which settles nothing, where floats would lose its digits."""
    return float(number) if number == 0 or _TINY < abs(number) < 1 / _TINY else np.nan


def evaluate_halfspace(rule: Halfspace, table: Table, count: PartCounter) -> Predicted:
    weights, bound = [Fraction(item.weight) for item in rule.weights], Fraction(rule.bound)
    features = []
    for at, feature in enumerate(item.feature for item in rule.weights):
        if feature.test is not None:
            features.append(holds(feature.test, table))
        else:
            features.append(np.where(is_missing(table, feature.column), 0, table.cells(feature.column)))
            weights[at] /= table.column(feature.column).ticks_a_day  # a date weighs as its days

    @cache
    def reaches_bound(*values: float) -> bool:
        return sum(weight * exact(value) for weight, value in zip(weights, values, strict=True)) >= bound

    with np.errstate(all="ignore"):
        total = np.full(table.rows, -_as_float(bound))
        size = np.abs(total)
        whole = np.full(table.rows, all(number.denominator == 1 for number in (*weights, bound)))
        for weight, values in zip(weights, features, strict=True):
            product = _as_float(weight) * values.astype(np.float64)
            total += product
            size += np.abs(product)
            whole &= values.astype(np.float64) % 1 == 0
        exact_in_floats = whole & (size < WHOLE_FLOATS)
        underflow = _TINY * (1 + sum(abs(_as_float(weight)) for weight in weights))
        worst_error = (len(weights) + 4) * _EPSILON * size + underflow

        def within(distance: Array) -> Mask:
            return ~(np.abs(total) > distance) & ~exact_in_floats

        accepted = total >= 0
        unsure = np.flatnonzero(within(_SAFETY * worst_error))
        close_rows = int(within(_EPSILON * size).sum()), int(within(worst_error).sum())
    cells = [values[unsure].tolist() for values in features]
    accepted[unsure] = [reaches_bound(*(column[at] for column in cells)) for at in range(len(unsure))]
    return Predicted(accepted, [count(accepted)], close_rows)
