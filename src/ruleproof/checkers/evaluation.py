"""What a rule says of each row, worked out from its fields. None of the rule's own methods is called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import assert_never

import numpy as np

from ruleproof.checkers.conditions import holds, is_missing
from ruleproof.checkers.derived import exact
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup, Nested, Rule, Scorecard, Tree
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression
from ruleproof.model.rules.lookup import table_cell
from ruleproof.model.rules.scorecard import MOST_TOTALS
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Table

_EPSILON = 2.0**-52
_WHOLE_FLOATS = 2.0**53  # below this, sums of whole numbers are exact in floats
_TINY = 1e-290  # nearer to zero than this, or further than its inverse, floats may lose digits
_SAFETY = 1000  # floats settle a row only if its sum is so many times their worst error


PartCounter = Callable[[Mask], tuple[int, ...]]  # of the rows that one part settles


@dataclass(frozen=True)
class Predicted:
    accepted: Mask
    coverage: list[tuple[int, ...]]  # for each part
    close_rows: tuple[int, int] = (0, 0)  # the fewest and the most that can be said to lie too near a plane for floats


def _all_hold(term: Sequence[Condition], table: Table) -> Mask:
    rows = np.ones(table.rows, bool)
    for condition in term:
        rows &= holds(condition, table)
    return rows


def _none_holds(clause: Sequence[Condition], table: Table) -> Mask:
    rows = np.ones(table.rows, bool)
    for condition in clause:
        rows &= ~holds(condition, table)
    return rows


def _dnf(rule: Dnf, table: Table, count: PartCounter) -> Predicted:
    accepted, coverage = np.zeros(table.rows, bool), []
    for term in rule.terms:
        rows = _all_hold(term, table)
        accepted |= rows
        coverage.append(count(rows))
    return Predicted(accepted, coverage)


def _cnf(rule: Cnf, table: Table, count: PartCounter) -> Predicted:
    rejected, coverage = np.zeros(table.rows, bool), []
    for clause in rule.clauses:
        rows = _none_holds(clause, table)
        rejected |= rows
        coverage.append(count(rows))
    return Predicted(~rejected, coverage)


def _decision_list(rule: DecisionList, table: Table, count: PartCounter) -> Predicted:
    accepted, left, coverage = np.full(table.rows, rule.default), np.ones(table.rows, bool), []
    for entry in rule.entries:
        rows = left & _all_hold(entry.term, table)
        accepted[rows] = entry.positive
        left &= ~rows
        coverage.append(count(rows))
    return Predicted(accepted, coverage)


def _tree(rule: Tree, table: Table, count: PartCounter) -> Predicted:
    accepted, coverage, reaching = np.zeros(table.rows, bool), [], [np.ones(table.rows, bool)]
    for node in rule.nodes:
        rows = reaching.pop()
        if isinstance(node, bool):
            accepted[rows] = node
            coverage.append(count(rows))
        else:
            passing = rows & holds(node, table)
            reaching += [rows & ~passing, passing]
    return Predicted(accepted, coverage)


def _scorecard(rule: Scorecard, table: Table, count: PartCounter) -> Predicted:
    points = [award.points for award in rule.awards]
    lowest, highest = sum(own for own in points if own < 0), sum(own for own in points if own > 0)
    totals = np.zeros(table.rows, np.int64 if abs(rule.needed) + highest - lowest < _WHOLE_FLOATS else object)
    for award in rule.awards:
        totals[holds(award.condition, table)] += award.points
    accepted = totals >= rule.needed
    if highest - lowest >= MOST_TOTALS:
        return Predicted(accepted, [count(accepted)])
    return Predicted(accepted, [count(totals == total) for total in range(lowest, highest + 1)])


def _operand_holds(operand: Expression, table: Table) -> Mask:
    match operand:
        case Condition():
            return holds(operand, table)
        case AllOf(operands):
            return np.all([np.ones(table.rows, bool), *(_operand_holds(own, table) for own in operands)], axis=0)
        case AnyOf(operands):
            return np.any([np.zeros(table.rows, bool), *(_operand_holds(own, table) for own in operands)], axis=0)
    raise TypeError("a nested rule has only conditions, `and` and `or`")


def _nested(rule: Nested, table: Table, count: PartCounter) -> Predicted:
    coverage = [count(_operand_holds(branch, table)) for branch in rule.branches]
    return Predicted(_operand_holds(AnyOf(rule.branches), table), coverage)


def _lookup(rule: Lookup, table: Table, count: PartCounter) -> Predicted:
    columns = [table.column(name) for name in rule.columns]
    listed = {tuple(map(table_cell, columns, row)) for row in rule.rows}
    accepted = np.array([row in listed for row in zip(*map(table.cell_list, rule.columns), strict=True)], bool)
    return Predicted(accepted, [count(accepted)])


def _as_float(number: Fraction) -> float:
    """NaN, which settles nothing, where floats would lose its digits."""
    return float(number) if number == 0 or _TINY < abs(number) < 1 / _TINY else np.nan


def _halfspace(rule: Halfspace, table: Table, count: PartCounter) -> Predicted:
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
        exact_in_floats = whole & (size < _WHOLE_FLOATS)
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


def evaluate(rule: Rule, table: Table, count: PartCounter = lambda rows: ()) -> Predicted:
    match rule:
        case Dnf():
            return _dnf(rule, table, count)
        case Cnf():
            return _cnf(rule, table, count)
        case DecisionList():
            return _decision_list(rule, table, count)
        case Halfspace():
            return _halfspace(rule, table, count)
        case Lookup():
            return _lookup(rule, table, count)
        case Nested():
            return _nested(rule, table, count)
        case Tree():
            return _tree(rule, table, count)
        case Scorecard():
            return _scorecard(rule, table, count)
        case _:
            assert_never(rule)
