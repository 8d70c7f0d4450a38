"""Moving a rule's thresholds to where it errs least on all rows."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.features.criteria import total
from ruleproof.features.cuts import CutSums
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.formulas import negation
from ruleproof.model.rules.thresholds import are_whole, as_value, threshold_in, value_between
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.numbers import Array, Mask, below, exact, plain
from ruleproof.table.schema import Batch
from ruleproof.table.table import Column, Table, joined

_VALUES_NEAR = 5000  # on either side of a threshold


class _Near(NamedTuple):
    """The values next to a threshold, in order, among the rows that its condition alone decides."""

    values: Array
    gains: Array  # what accepting the rows of each would save


def _can_move(condition: Condition) -> bool:
    """A pair's values are rough here, which is enough to propose a threshold."""
    if condition.derived is None:
        return condition.op in (Op.LE, Op.GT)
    has_number = isinstance(condition.value, int | float) and not condition.is_comparison
    return condition.quantity.is_pair and condition.op in (Op.LE, Op.GT) and has_number


def _nearest(values: Array, gains: Array, condition: Condition, column: Column) -> _Near:
    distinct, inverse = np.unique(values, return_inverse=True)
    middle = int(np.count_nonzero(below(distinct, condition.threshold_on(column), inclusive=True)))
    window = slice(max(0, middle - _VALUES_NEAR), middle + _VALUES_NEAR)
    return _Near(distinct[window], np.bincount(inverse, gains, len(distinct))[window])


def _deciding(rule: Dnf | Scorecard, table: Table) -> Iterator[tuple[Mask, int]]:
    """For each condition, the rows whose label it alone decides, and 1 if its holding accepts them or else -1."""
    if isinstance(rule, Scorecard):
        totals = rule.totals(table)
        for award in rule.awards:
            others = totals - award.points * award.condition.evaluate(table)
            yield (others >= rule.needed) != (others + award.points >= rule.needed), 1 if award.points > 0 else -1
        return
    fails = [[~condition.evaluate(table) for condition in term] for term in rule.terms]
    failures = [np.sum(fail, axis=0, dtype=np.int16) for fail in fails]
    terms_holding = np.sum([failure == 0 for failure in failures], axis=0, dtype=np.int16)
    for of_term, failure in zip(fails, failures, strict=True):
        no_other_holds = terms_holding == (failure == 0)
        yield from ((no_other_holds & (failure == fail), 1) for fail in of_term)


def _near_thresholds(rule: Dnf | Scorecard, task: BinaryTask, batch: Batch) -> dict[int, _Near]:
    """By the place of the condition."""
    examples = task.examples(batch)
    table, gains, near = examples.table, np.where(examples.labels, 1.0, -1.0) * examples.weights, {}
    for at, (condition, (decided, sign)) in enumerate(zip(rule.conditions, _deciding(rule, table), strict=True)):
        if _can_move(condition):
            quantity = condition.quantity
            rows, column = decided & ~quantity.missing(table), quantity.described(table.column)
            near[at] = _nearest(quantity.cells(table)[rows], sign * gains[rows], condition, column)
    return near


def _best_threshold(condition: Condition, column: Column, near: _Near) -> Condition:
    gains_below = near.gains if condition.op is Op.LE else -near.gains
    if not len(near.values) or (best := CutSums.along(gains_below[None]).best(total)) is None:
        return condition
    gap = best.literal.cut
    low, high = plain(near.values[gap]), plain(near.values[gap + 1])
    if condition.derived is not None:
        if not math.isfinite(low - high):
            return condition
        threshold = threshold_in(exact(low), exact(high), is_difference=False, whole=are_whole(column, near.values))
        if threshold == exact(high):
            return replace(condition, op=Op.LT if condition.op is Op.LE else Op.GE, value=as_value(threshold))
        return replace(condition, value=as_value(threshold))
    value = value_between(column, low, high, whole=are_whole(column, near.values))
    return replace(condition, value=column.value_of(low) if value is None else value)


def with_best_thresholds(rule: Rule, source: RowSource, task: BinaryTask, budget: Budget) -> Rule:
    """Each is moved as if the others stayed, so the result is still to be counted. Raises TimeUp."""
    columns = source.schema.columns
    if isinstance(rule, Cnf):
        moved = with_best_thresholds(negation(rule, columns), source, task.complement(), budget)
        return negation(moved, columns) if isinstance(moved, Dnf) else rule
    if not isinstance(rule, Dnf | Scorecard) or not any(map(_can_move, rule.conditions)):
        return rule
    by_name, conditions, near = source.schema.columns_by_name(), list(rule.conditions), dict[int, _Near]()
    described = [condition.quantity.described(by_name.__getitem__) for condition in conditions]
    for part in source.narrowed(rule.columns).map(partial(_near_thresholds, rule, task), budget):
        for at, of_part in part.items():
            both = [of_part, near[at]] if at in near else [of_part]
            values, gains = joined([each.values for each in both]), np.concatenate([each.gains for each in both])
            near[at] = _nearest(values, gains, conditions[at], described[at])
    for at, of_all in near.items():
        conditions[at] = _best_threshold(conditions[at], described[at], of_all)
    in_order = iter(conditions)
    if isinstance(rule, Scorecard):
        return replace(rule, awards=tuple(replace(award, condition=next(in_order)) for award in rule.awards))
    return Dnf(tuple(tuple(next(in_order) for _ in term) for term in rule.terms))
