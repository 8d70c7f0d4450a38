"""The highest recall at a given precision or within a share of the rows, by bisection on the cost of a false alarm.

At a cost of P / (1 - P) against a miss, any rule that beats the constant false has a precision above P. A lower cost
buys recall with precision and with rows flagged, so the best rule lies near the cost at which it stops meeting the aim.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.model.amounts import amount
from ruleproof.model.classes import class_named
from ruleproof.model.findings import Confusion
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget, even_share
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.candidates import FORMULAS_AND_HALFSPACES, NOTHING_FOUND, Searcher, plainly_written
from ruleproof.selection.counting import ErrorCounts, counts_on, counts_on_table
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.precision import PrecisionJudge, is_precise, trusted_rules
from ruleproof.selection.question import Question
from ruleproof.selection.rich import promising
from ruleproof.selection.single_conditions import SingleConditions, in_class
from ruleproof.sources.task import BinaryTask, plain_task
from ruleproof.table.examples import Examples

_HIGHEST_COST = 1000.0
_STEP = 3.0  # by which the cost moves until the precision has been seen on both sides
_UNITS = 2**40  # that the weights are scaled to add up to
_FIRST_LIFT = 2  # over the share of positives, at which a row is first thought worth flagging
_PARTS_OF_THE_SHARE = (1, 0.97, 0.9)
# Times the charge for a precision
_CHARGE_WITHIN_A_SHARE = 1.7
_CHARGE_ON_A_CARD = 0.15
_FINALISTS = 40  # of a sample's rules, which are counted on all rows


class Reached(NamedTuple):
    rule: Rule | None  # None if the class lacks the constant false and no other rule is precise enough
    best_precision: float | None  # of any rule seen
    ended: bool
    searched_rows: int
    may_be_chance: bool  # the rows are too few to be sure of its precision


def priced(rows: Examples, false_alarm: float) -> Examples:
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


@dataclass
class CostBisection:
    """Towards the least cost of a false alarm at which the cheapest rule meets an aim."""

    cost: float
    too_low: float = 0.0
    too_high: float = math.inf

    def move(self, *, is_enough: bool) -> None:
        if is_enough:
            self.too_high = self.cost
        else:
            self.too_low = self.cost
        if not self.too_low:
            self.cost = self.too_high / _STEP
        else:
            self.cost = self.too_low * _STEP if self.too_high == math.inf else math.sqrt(self.too_low * self.too_high)


class _Search:
    """`seen` has each rule's counts on the rows searched."""

    def __init__(self, question: Question, budget: Budget, *, is_complete: bool) -> None:
        source, request, label = question.source, question.request, question.task.label
        self.source, self.request, self.budget, self.is_complete = source, request, budget, is_complete
        # On a truth table, or a handful of rows, the figures on the table are all that counts.
        self.is_sample = not is_complete and sum(source.label_weights()) >= POLICY.fewest_rows_to_hold_out
        self.least, self.most_share = request.min_precision or 0.0, request.max_share or 1.0
        self.task, self.sample = (
            plain_task(source.schema, label),
            sampling.sample_by_label(source, request.seed, budget),
        )
        self.rows = rows = self.task.examples(self.sample.weighted)
        mdl = DescriptionLength.of_sample(rows, self.sample, source.schema, label)
        self.judge = PrecisionJudge(self.least, mdl, float(mdl.total * self.task.unit), mdl.rows)
        most_literals = request.restrictions.max_conditions or 0
        searcher = Searcher.of(
            FORMULAS_AND_HALFSPACES, Labelled.evenly(rows, rows.labels), request, most_literals, budget
        )
        if request.rule_class is None:
            self.rich = promising(source, searcher.narrowed(rows), rows.labels, mdl, request, budget)
            self.searcher = searcher.over(self.rich).with_derived(wanted=True)
        else:
            rule_class = request.problem(source, self.task, request.rule_class).rule_class
            self.rich, self.searcher = rule_class.rich, replace(searcher, forms=(rule_class,), columns=None)
        self.seen: dict[Rule, Confusion] = {}
        self.singles: list[Rule] = []
        self.ended = True

    def count(self, rules: Sequence[Rule]) -> None:
        self.seen |= zip(rules, _confusions(counts_on(rules, self.rows), self.task), strict=True)

    def meets_the_aim(self, counts: Confusion) -> bool:
        return is_precise(counts, self.least) and counts.flagged_share <= self.most_share

    def add_single_conditions(self) -> None:
        """The best of a sample may flag too many of the table, so some that flag fewer go with it."""
        request, is_thinned = self.request, self.sample.batch.table.rows < self.source.rows
        if request.restrictions.max_conditions == 0:
            return
        rule_class = self.searcher.forms[0] if request.rule_class else class_named("dnf").under(request.restrictions)
        singles = SingleConditions(self.rows, rule_class, self.rich)
        shares = [self.most_share * part for part in (_PARTS_OF_THE_SHARE if is_thinned else (1,))]
        conditions = [condition for share in shares for condition in singles.best(share, self.least)]
        if self.least and self.is_sample:
            judged: list[Rule] = [Dnf(((each,),)) for each in singles.surely_precise(self.most_share, self.judge)]
            counts = dict(zip(judged, _confusions(counts_on(judged, self.rows), self.task), strict=True))
            trusted = sorted(
                trusted_rules(counts, self.judge, self.rows), key=lambda rule: -counts[rule].true_positives
            )
            conditions += [rule.conditions[0] for rule in trusted[: len(shares)]]
        for condition in dict.fromkeys(conditions):
            if request.rule_class is None:
                self.singles.append(Dnf(((condition,),)))
                continue
            with self.budget.child(
                POLICY.writing_in_a_class, assured_work=POLICY.precision_effort.assured_work
            ) as turn:
                self.singles += filter(None, [in_class(condition, self.rows, rule_class, turn)])
        self.count(self.singles)

    def _hidden(self, rule: Rule) -> float:
        """The positives that it may owe to chance. A card was not fitted to its own count of them, and hides fewer."""
        hidden = self.judge.hidden_alarms(rule) if self.is_sample else 0.0
        if self.least:
            return hidden
        return hidden * (_CHARGE_ON_A_CARD if rule.form == "scorecard" else _CHARGE_WITHIN_A_SHARE)

    def _price(self, false_alarm: float, rule: Rule) -> float:
        counts, hidden = self.seen[rule], self._hidden(rule)
        return counts.false_negatives + hidden + false_alarm * (counts.false_positives + hidden)

    def bisect(self) -> None:
        found, budget = NOTHING_FOUND, self.budget
        break_even = self.least or min(_FIRST_LIFT * self.rows.label_weights[True] / self.judge.mdl.total, 1 / 2)
        bisection = CostBisection(max(break_even, 1 / _HIGHEST_COST) / max(1 - break_even, 1 / _HIGHEST_COST))
        for done in range(POLICY.precision_rounds):
            if done and budget.over:
                self.ended = False
                break
            effort = POLICY.precision_effort._replace(assured_work=0) if done else POLICY.precision_effort
            turn = budget.child(even_share(POLICY.precision_rounds - done))
            found = self.searcher.search(priced(self.rows, bisection.cost), None, effort, turn, found)
            self.count(rules := found.rules if self.request.rule_class is not None else plainly_written(found.rules))
            cheapest = min(rules, key=partial(self._price, bisection.cost))
            is_sure = not (self.is_sample and self.least) or self.judge.is_sure(cheapest, self.seen[cheapest])
            bisection.move(is_enough=is_sure and self.meets_the_aim(self.seen[cheapest]))
            self.ended = found.ended

    def _ranked(self, rules: Iterable[Rule]) -> list[Rule]:
        """Of those that meet the aim. None comes before a single condition that catches more."""
        meeting = [rule for rule in rules if self.meets_the_aim(self.seen[rule])]
        of_a_single = max((self.seen[rule].true_positives for rule in meeting if rule in self.singles), default=0)

        def merit(rule: Rule) -> tuple[bool, float, int, float]:
            hits = self.seen[rule].true_positives
            expected = hits if self.least else hits - self._hidden(rule)
            return hits >= of_a_single, expected, -rule.size.literals, -self.seen[rule].false_positives

        return sorted(meeting, key=merit, reverse=True)

    def reached(self) -> Reached:
        within = {rule: counts for rule, counts in self.seen.items() if counts.flagged_share <= self.most_share}
        ranked = self._ranked(trusted_rules(within, self.judge, self.rows) if self.is_sample and self.least else within)
        if (searched := self.sample.batch.table.rows) < self.source.rows:
            singles = [rule for rule in ranked if rule in self.singles]
            ranked = (
                ranked[:_FINALISTS] + ranked[_FINALISTS :: max(1, len(ranked) // _FINALISTS)] + ranked[-1:] + singles
            )
            finalists = list(dict.fromkeys([*ranked, max(self.seen, key=lambda rule: self.seen[rule].precision or 0)]))
            counts = _confusions(counts_on_table(finalists, self.source, self.task, None), self.task)
            self.seen = dict(zip(finalists, counts, strict=True))
        best = next(iter(self._ranked(ranked)), None)
        precisions = (counts.precision for counts in self.seen.values() if counts.precision is not None)
        is_doubtful = best is not None and self.least and not self.judge.is_sure(best, self.seen[best])
        return Reached(
            best, max(precisions, default=None), self.ended, searched, bool(is_doubtful) and not self.is_complete
        )


def highest_recall(question: Question, given: Sequence[Rule], budget: Budget, *, is_complete: bool) -> Reached:
    """The `given` rules compete with those that are found."""
    search = _Search(question, budget, is_complete=is_complete)
    search.add_single_conditions()
    search.count(given)
    search.bisect()
    return search.reached()
