"""One if / else-if list for several labels.

The labels are put in order, and each rule is then learned again in its place, knowing which rows the later ones get
right.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.model.risk import RiskFormula
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, ample_share
from ruleproof.runtime.policy import POLICY, Effort
from ruleproof.selection import sampling
from ruleproof.selection.candidates import FORMULAS_AND_HALFSPACES, Searcher, plainly_written, worth_reading
from ruleproof.selection.description import DescriptionLength, row_counts
from ruleproof.selection.label_forms import Rival, as_list, as_points, best_rival, trees, weighed
from ruleproof.selection.label_lines import ALWAYS, NEVER, LabelledRows, ListLine, Options, classifier_of
from ruleproof.selection.label_order import Ordering, searches_to_order
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.rich import promising
from ruleproof.selection.surcharges import surcharges_on
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array

_BALANCED_UNITS = 2**36  # that each label weighs


def _balanced(labels: Array, weights: Array) -> Array:
    totals = np.bincount(labels, weights)
    return np.ceil(weights * (_BALANCED_UNITS / totals[labels])).astype(np.int64)


def _labelled_rows(source: RowSource, request: Request, budget: Budget) -> LabelledRows:
    sample, schema = sampling.sample_by_label(source, request.seed, budget), source.schema
    batch = sample.weighted
    weights = sample.repeats if batch.weights is None else batch.weights
    counted = weights > 0
    labels = batch.labels[counted].astype(np.int64)
    weights = _balanced(labels, weights[counted]) if request.balanced else weights[counted]
    rows = Examples(batch.table.take(counted), labels == 0, weights)
    searcher = Searcher.of(FORMULAS_AND_HALFSPACES, Labelled.evenly(rows, labels), request, limits.SHORT_RULE, budget)
    is_commonest = sample.batch.labels == np.argmax(schema.counts)
    surcharges = surcharges_on(sample, is_commonest, schema)
    counts = row_counts(sample.batch, schema)
    return LabelledRows(rows, labels, len(schema.labels), searcher, counts, surcharges, sample)


def _description_length(table: LabelledRows) -> DescriptionLength:
    mdl = DescriptionLength.of(table.rows, table.counts)
    return replace(mdl, wrong_labels=table.label_count - 1, surcharges=table.surcharges, discount=table.discount)


class ListSearch:
    """`lines` holds every label once. The last is the fallback."""

    def __init__(self, source: RowSource, request: Request, budget: Budget, *, discount: float = 1.0) -> None:
        """`discount` is the share of its length that a condition pays."""
        self.budget = budget
        self.schema = source.schema
        self.most_literals = request.restrictions.max_conditions
        self.table = replace(_labelled_rows(source, request, budget), discount=discount)
        self.mdl = _description_length(self.table)
        rich = promising(
            source, self.table.searcher.narrowed(self.table.rows), self.table.labels, self.mdl, request, budget
        )
        self.table = replace(self.table, searcher=self.table.searcher.over(rich))
        self.lines = self.table.with_best_fallback([ListLine(label) for label in range(self.table.label_count)])
        self.ended = True
        self.is_noisy = False  # so that a long search would only fit chance
        self._is_given_up = False

    @property
    def searched_rows(self) -> int:
        return self.table.sample.batch.table.rows

    def _patient(self, effort: Effort) -> Effort:
        return effort._replace(patience=POLICY.patience_with_noisy_labels) if self.is_noisy else effort

    def _options_in_place(self, at: int, effort: Effort, budget: Budget) -> Options | None:
        """A line should take the rows of its label, and leave those that the later lines get right."""
        table, line = self.table, self.lines[at]
        has_label = table.labels == line.label
        matters = table.left_after(self.lines[:at]) & (
            has_label | (table.predicted(self.lines[at + 1 :]) == table.labels)
        )
        if not (matters & has_label).any() or not (matters & ~has_label).any():
            return None
        floor = int(table.rows.weights[~matters & (table.predicted(self.lines) != table.labels)].sum())
        return table.options(line, table.rows.relabelled(has_label).take(matters), self.mdl, effort, budget, floor)

    def _refit(self, budget: Budget) -> bool:
        """Says whether any rule changed its size."""
        count, changed = len(self.lines) - 1, False
        effort = self._patient(POLICY.refitting_effort).shared(among=count)
        self.ended = True
        for at, line in enumerate(self.lines[:-1]):
            if budget.over:
                self.ended = False
                break
            if (options := self._options_in_place(at, effort, budget.child(ample_share(count - at)))) is not None:
                before = line.rule.size
                line.found, line.rule = options.found, worth_reading(options.candidates).rule
                self.ended &= options.found.ended
                changed |= line.rule.size != before
        return changed

    def length(self, lines: Sequence[ListLine]) -> float:
        return sum(self.mdl.rule(line.rule) for line in lines) + self.mdl.exceptions(self.table.cost(lines))

    def _with_cheapest_fallback(self) -> list[ListLine]:
        """A label may do better with no rule and all the rows left, as when only a very rare one comes after it."""
        trials = [self.table.with_best_fallback(self.lines)]
        for line in self.lines:
            if line.rule.size.literals:
                others = [replace(other, rule=NEVER) if other is line else other for other in self.lines]
                trials.append(self.table.with_best_fallback(others))
        return min(trials, key=self.length)

    def _fit_within(self, most_literals: int) -> None:
        """Again and again, shorten the line that loses least for each condition that it gives up."""
        while (excess := sum(line.rule.size.literals for line in self.lines) - most_literals) > 0:
            cost, trials = self.table.cost(self.lines), []
            for at, line in enumerate(self.lines):
                for rule in plainly_written([NEVER, *line.found.rules]):
                    if (saved := line.rule.size.literals - rule.size.literals) > 0 and rule != ALWAYS:
                        lines = self.table.with_best_fallback(
                            [*self.lines[:at], replace(line, rule=rule), *self.lines[at + 1 :]]
                        )
                        trials.append(((self.table.cost(lines) - cost) / min(saved, excess), saved, lines))
            self.lines = min(trials, key=lambda trial: trial[:2])[2]

    @property
    def _cost_of_a_constant(self) -> int:
        return self.table.cost(self.table.with_best_fallback([replace(line, rule=NEVER) for line in self.lines]))

    def is_slight(self, cost: int) -> bool:
        return cost <= POLICY.nearly_exact_list * self._cost_of_a_constant

    @property
    def is_nearly_exact(self) -> bool:
        return self.is_slight(self.table.cost(self.lines))

    def rivals(self, points: Sequence[RiskFormula], budget: Budget) -> list[Rival]:
        """The best tree, and the best of these formulas."""
        table, mdl, most = self.table, self.mdl, math.inf if self.most_literals is None else self.most_literals
        with budget.child(POLICY.label_tree, assured_work=POLICY.assured_label_tree_work) as growing:
            tree = best_rival(trees(table, mdl, most, growing), table, mdl, most)
        on_points = best_rival((as_points(each, table) for each in points if each.step), table, mdl, most)
        return [rival for rival in (tree, on_points) if rival is not None]

    def shorter_rival(self, rivals: Sequence[Rival]) -> Rival | None:
        """If one is a shorter description than the list. A tree that can be read as a list takes its place instead."""
        others = []
        for rival in rivals:
            if (lines := as_list(rival.joint, self.table)) is not None:
                self.lines = min(self.lines, lines, key=self.length)
            else:
                others.append(weighed(rival.joint, self.table, self.mdl))
        best = min(others, key=lambda rival: rival.length, default=None)
        return best if best is not None and best.length < self.length(self.lines) else None

    def _is_hopeless_beside(self, rival: Rival) -> bool:
        """A list is, if noisy labels take many conditions, or if there is no time to search for each label's rule."""
        if self.is_noisy and rival.joint.literals > POLICY.longest_noisy_list:
            return True
        rows, count = self.table.rows, self.table.label_count
        a_search = costs.LABEL_SEARCH + costs.LABEL_SEARCH_A_CELL * len(rows) * len(rows.table.columns)
        is_too_dear = a_search * searches_to_order(count) > POLICY.affordable_ordering * self.budget.plan
        return is_too_dear and count > POLICY.few_labels

    def _gives_up_beside(self, rival: Rival | None, excess: float) -> bool:
        """It does if its description is so many times the rival's."""
        if rival is not None and self.most_literals is None:
            self._is_given_up = self.length(self.lines) > excess * weighed(rival.joint, self.table, self.mdl).length
        return self._is_given_up

    def _reordered(self) -> list[ListLine]:
        """A label with more exceptions than others comes too late, and the earlier lines must then keep off its rows.

        So a nearly exact list is put in order again with its own answers as the labels, which leaves no exceptions.
        """
        table = self.table
        if not table.cost(self.lines) or not self.is_nearly_exact or self.budget.over:
            return self.lines
        own_answers = replace(table, labels=table.predicted(self.lines))
        waiting = [replace(line, rule=NEVER) for line in self.lines]
        with self.budget.child(POLICY.ordering) as budget:
            lines = Ordering(own_answers, waiting, POLICY.reordering_effort, budget).lines()
        return min(self.lines, table.with_best_fallback(lines), key=self.length)

    def complete(self, rival: Rival | None = None) -> None:
        """The lines stay without rules if the rival leaves them no hope."""
        self.is_noisy = rival is not None and not self.is_slight(rival.cost)
        self._is_given_up = rival is not None and self._is_hopeless_beside(rival)
        if self._is_given_up:
            return
        waiting, to_order = [ListLine(label) for label in range(self.table.label_count)], self.table
        if self.is_noisy:
            formulas = self.table.searcher.with_derived(wanted=True).only(("dnf", "cnf"))
            self.table = replace(self.table, searcher=formulas)
            to_order = replace(self.table, searcher=formulas.only(("dnf",)))
        with self.budget.child(POLICY.ordering) as budget:
            self.lines = Ordering(to_order, waiting, self._patient(POLICY.ordering_effort), budget).lines()
        is_very_noisy = rival is not None and rival.cost > POLICY.very_noisy_labels * self._cost_of_a_constant
        if is_very_noisy and self._gives_up_beside(rival, POLICY.hopeless_noisy_list):
            return
        if self.is_nearly_exact:  # so the errors are few, and a cheap condition could memorise one
            self.mdl = replace(self.mdl, discount=1.0)
        self._improve(rival)

    def go_on_with(self, source: RowSource, request: Request, budget: Budget) -> None:
        """Fit the lines to more rows. The list of before is left as it was."""
        self.budget = budget
        self.table = replace(_labelled_rows(source, request, budget), searcher=self.table.searcher)
        self.mdl = _description_length(self.table)
        self.lines = [replace(line) for line in self.lines]
        if not self._is_given_up and self.table.cost(self.lines):
            self._improve()

    def _improve(self, rival: Rival | None = None) -> None:
        self.lines = self._with_cheapest_fallback()
        self.mdl = self.mdl.with_errors_of(classifier_of(self.lines), self.table.sample, self.schema)
        with self.budget.child(POLICY.first_refit) as budget:
            changed = self._refit(budget)
        self.lines = self._with_cheapest_fallback()
        if self._gives_up_beside(rival, POLICY.hopeless_list):
            return
        reordered = self._reordered()
        if (changed and self.is_nearly_exact) or reordered is not self.lines:
            self.lines = reordered
            self._refit(self.budget)
            self.lines = self._with_cheapest_fallback()
        if self.most_literals is not None:
            self._fit_within(self.most_literals)
