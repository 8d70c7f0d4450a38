"""The highest recall at a given precision, by bisection on what a false alarm costs against a miss.

At a cost of P / (1 - P), any rule that beats the constant false has a precision above P. A lower cost buys recall with
precision, so the best rule lies near the cost at which the precision falls through P.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ruleproof.model.findings import Confusion, amount
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget, even_share
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.candidates import FORMULAS_AND_HALFSPACES, NOTHING_FOUND, Searcher, plainly_written
from ruleproof.selection.counting import ErrorCounts, counts_on, counts_on_table
from ruleproof.selection.description import DescriptionLength, row_counts
from ruleproof.selection.rich import promising
from ruleproof.selection.tendencies import evidence_for
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask, plain_task
from ruleproof.table.examples import Examples

_HIGHEST_COST = 1000.0
_STEP = 3.0  # by which the cost moves until the precision has been seen on both sides
_UNITS = 2**40  # that the weights are scaled to add up to
_FINALISTS = 40  # of a sample's rules, which are counted on all rows


class Reached(NamedTuple):
    rule: Rule | None  # None if the class lacks the constant false and no other rule is precise enough
    best_precision: float | None  # of any rule seen
    ended: bool
    searched_rows: int
    may_be_chance: bool  # the rule takes longer to write down than it saves on the labels


def _priced(rows: Examples, false_alarm: float) -> Examples:
    weights = rows.weights * np.where(rows.labels, 1.0, false_alarm)
    return replace(rows, weights=np.ceil(weights * (_UNITS / weights.sum())).astype(np.int64))


def _confusions(counts: ErrorCounts, task: BinaryTask) -> list[Confusion]:
    """As a finding states them, so that the precision is compared in the same arithmetic."""
    negatives = counts.total - counts.positives
    return [
        Confusion(
            *(amount(units, task.unit) for units in (counts.positives - misses, alarms, misses, negatives - alarms))
        )
        for misses, alarms in zip(counts.misses.tolist(), counts.false_alarms.tolist(), strict=True)
    ]


def _is_precise(confusion: Confusion, least: float) -> bool:
    return confusion.precision is None or confusion.precision >= least


def _between(too_low: float, too_high: float) -> float:
    if not too_low:
        return too_high / _STEP
    return too_low * _STEP if too_high == math.inf else math.sqrt(too_low * too_high)


def highest_recall(source: RowSource, label: int, request: Request, budget: Budget) -> Reached:
    least, most_literals = request.min_precision or 0.0, request.restrictions.max_conditions or 0
    task, sample = plain_task(source.schema, label), sampling.sample_by_label(source, request.seed, budget)
    rows = task.examples(sample.weighted)
    searcher = Searcher.of(FORMULAS_AND_HALFSPACES, rows, request.restrictions, most_literals, request.seed)
    mdl = DescriptionLength.of(rows, row_counts(sample.batch, source.schema))
    if request.rule_class is not None:
        searcher = replace(searcher, forms=(request.problem(source, task, request.rule_class).rule_class,))
    else:
        rich = promising(source, rows, rows.labels, mdl, request, budget)
        searcher = searcher.over(rich).with_derived(wanted=True)
    seen: dict[Rule, Confusion] = {}
    found, ended = NOTHING_FOUND, True
    cost, too_low, too_high = least / max(1 - least, 1 / _HIGHEST_COST), 0.0, math.inf
    for done in range(POLICY.precision_rounds):
        if done and budget.over:
            ended = False
            break
        effort = POLICY.precision_effort._replace(assured_work=0) if done else POLICY.precision_effort
        found = searcher.search(
            _priced(rows, cost), None, effort, budget.child(even_share(POLICY.precision_rounds - done)), found
        )
        rules = found.rules if request.rule_class is not None else plainly_written(found.rules)
        confusions = _confusions(counts_on(rules, rows), task)
        seen |= zip(rules, confusions, strict=True)
        cheapest = min(confusions, key=lambda counts: counts.false_negatives + cost * counts.false_positives)
        too_low, too_high = (too_low, cost) if _is_precise(cheapest, least) else (cost, too_high)
        cost = _between(too_low, too_high)
        ended = found.ended

    def merit(rule: Rule) -> tuple[bool, float, int, float]:
        rule_counts = seen[rule]
        return (
            _is_precise(rule_counts, least),
            rule_counts.true_positives,
            -rule.size.literals,
            -rule_counts.false_positives,
        )

    if sample.batch.table.rows < source.rows:
        ranked = sorted((rule for rule in seen if _is_precise(seen[rule], least)), key=merit, reverse=True)
        spaced = ranked[:_FINALISTS] + ranked[_FINALISTS :: max(1, len(ranked) // _FINALISTS)] + ranked[-1:]
        finalists = list(dict.fromkeys([*spaced, max(seen, key=lambda rule: seen[rule].precision or 0)]))
        seen = dict(zip(finalists, _confusions(counts_on_table(finalists, source, task, None), task), strict=True))
    best = max(seen, key=merit)
    best_precision = max((counts.precision for counts in seen.values() if counts.precision is not None), default=None)
    may_be_chance = bool(best.size.literals) and evidence_for(best, rows, mdl) < mdl.rule(best)
    rule = best if _is_precise(seen[best], least) else None
    return Reached(rule, best_precision, ended, sample.batch.table.rows, may_be_chance)
