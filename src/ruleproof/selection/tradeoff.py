"""The table of size against errors: the best short rule at each size that pays for its length.

Rules are first learned without a quarter of the rows, which then show how such rules fare on new ones. The search then
goes on with all rows, or with a sample of a large table that keeps the rare label and the exceptions whole.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ruleproof import limits
from ruleproof.guarantees import occam
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.splitting import split_rows
from ruleproof.model.classes import Family, class_named
from ruleproof.model.findings import Confusion, Guarantee, HeldOut, Tradeoff, amount
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.candidates import (
    EVERY_FORM,
    Candidate,
    RulesByForm,
    Searcher,
    in_narrowest_class,
    pareto_front,
    plainly_written,
    uses_derived,
    worth_reading,
)
from ruleproof.selection.counting import counts_on, counts_on_table
from ruleproof.selection.description import DescriptionLength, row_counts
from ruleproof.selection.readability import without_needless_weights
from ruleproof.selection.rich import promising
from ruleproof.selection.screening import Labelled
from ruleproof.selection.tendencies import Tendency, tendency_in
from ruleproof.selection.thresholds import with_best_thresholds
from ruleproof.solve import Problem, Request, solve
from ruleproof.sources.base import RowSource
from ruleproof.sources.memory import MemorySource, source_of_examples
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch


def _label_and_mistake(rule: Rule, task: BinaryTask, batch: Batch) -> Array:
    labels = batch.labels == task.label
    return 2 * labels + (rule.evaluate(batch.table) != labels)


def _error_share(rule: Rule, rows: Examples) -> float:
    return rows.cost(rule.evaluate(rows.table)) / int(rows.weights.sum())


class ShortRules:
    """Once `search` has run, `candidates` are the rows of the table, the first of them a constant."""

    def __init__(self, source: RowSource, task: BinaryTask, request: Request) -> None:
        self.source = source
        self.task = task
        self.request = request
        self.drawn = sampling.sample_size(source)
        ranks = split_rows(source.rows, self.drawn, request.seed)
        self._batch = self._training_batch = source.fetch(source.positions(np.concatenate(ranks)))
        self._rows = self._training = self._held_out = task.examples(self._batch)
        is_held_out = np.isin(self._rows.table.positions, source.positions(ranks.held_out))
        self.draw: HeldOut | None = None
        if len(self._rows) >= POLICY.fewest_rows_to_hold_out and is_held_out.any() and not is_held_out.all():
            self.draw = HeldOut(request.seed, self.drawn, ranks.checksum)
            self._training, self._held_out = self._rows.take(~is_held_out), self._rows.take(is_held_out)
            self._training_batch = self._batch.take(
                np.isin(self._batch.table.positions, source.positions(ranks.training))
            )
        most_literals = max(limits.SHORT_RULE, request.restrictions.max_conditions or 0)
        self._searcher = Searcher.of(EVERY_FORM, self._rows, request.restrictions, most_literals, request.seed)
        self._unseen: list[Rule] = []  # the rules that never saw the held-out rows
        self.candidates: list[Candidate] = []
        self.mdl: DescriptionLength
        self.tendency: Tendency | None = None
        self.ended = False
        self.searched_rows = self.drawn
        self._counted_all = self.drawn == source.rows

    @property
    def has_contradiction(self) -> bool:
        return self._rows.contradiction() is not None

    @cached_property
    def _unseen_costs(self) -> dict[Rule, int]:
        """On the rows that are not held out."""
        return dict(zip(self._unseen, counts_on(self._unseen, self._training).costs, strict=True))

    def _mdl(self, rows: Examples, batch: Batch) -> DescriptionLength:
        return DescriptionLength.of(rows, row_counts(batch, self.source.schema))

    def _unseen_rows(self) -> Examples:
        """The task's balance was struck over all rows, the held-out ones too, so it is struck again."""
        batch, schema = self._training_batch, self.source.schema
        counts = tuple(np.bincount(batch.labels, minlength=len(schema.labels)).tolist())
        own = MemorySource(batch, replace(schema, counts=counts))
        if self.task.label >= len(schema.labels):
            return self._training
        return self.request.task(own, schema.labels[self.task.label]).examples(batch)

    def _sample(self, rule: Rule, budget: Budget) -> sampling.WeightedSample:
        if self.drawn < self.source.rows and not budget.root.over:
            with suppress(TimeUp):
                strata = partial(_label_and_mistake, rule, self.task)
                return sampling.stratified(self.source, strata, rule.columns, self.request.seed, budget)
        return sampling.uniform(self.source, self._batch)

    def _costs(self, rules: Sequence[Rule], rows: Examples, budget: Budget) -> dict[Rule, int]:
        """On all rows. A table that there is no time to read is judged by the sample."""
        counts = counts_on(rules, rows)
        if self.drawn < self.source.rows:
            with suppress(TimeUp):
                counts = counts_on_table(
                    rules, self.source, self.task, budget.root if self.source.in_memory else budget
                )
                self.mdl = self.mdl.for_more_rows(counts.total, counts.squares)
                self._counted_all = True
        return dict(zip(rules, counts.costs, strict=True))

    def _worthy_on(self, found: RulesByForm, rows: Examples, mdl: DescriptionLength) -> list[Candidate]:
        rules = plainly_written(found.rules)
        return pareto_front(rules, counts_on(rules, rows).costs, mdl)

    def _competing(self, rows: Examples, mdl: DescriptionLength) -> set[Family]:
        costs = counts_on(self._unseen, rows).costs
        lengths = {rule: mdl.length(rule, cost) for rule, cost in zip(self._unseen, costs, strict=True)}
        longest = POLICY.competing_excess * min(lengths.values())
        families = {in_narrowest_class(rule)[1].family for rule, length in lengths.items() if length <= longest}
        return families | {Family.SCORECARD} if Family.HALFSPACE in families else families

    def _keeps_first(self, first: Candidate, second: Candidate, constant: Candidate) -> bool:
        if second.cost <= POLICY.nearly_exact * constant.cost or second.cost <= POLICY.much_better * first.cost:
            return False
        held_out = self.held_out_guarantee(first.rule)
        if held_out is None or self.source.schema.weight is not None or not first.literals:
            return False
        rows, columns = self.source.rows, len(self.source.schema.names)
        mistakes = round(rows * float(np.mean(second.rule.evaluate(self._rows.table) != self._rows.labels)))
        by_length = occam.occam(
            second.rule,
            mistakes,
            rows,
            columns,
            self.request.confidence,
            auto=True,
            prior=self.request.prior,
        )
        return by_length is None or by_length.error_at_most > POLICY.as_sure * held_out.error_at_most

    def search(self, budget: Budget) -> None:
        training = self._unseen_rows()
        mdl = self._mdl(training, self._training_batch)
        labelled = Labelled.of(training, training.labels, mdl)
        self._searcher = self._searcher.over(promising(self.source, labelled, mdl, self.request, budget))
        effort = POLICY.first_effort
        first = self._searcher.search(training, mdl, effort, budget.child(POLICY.first_search))
        self._unseen = plainly_written(first.rules)

        worthiest = self._worthy_on(first, training, mdl)
        sample = self._sample(worth_reading(worthiest).rule, budget)
        rows = self._rows if self.drawn == self.source.rows else self.task.examples(sample.weighted)
        self.mdl, self.searched_rows = self._mdl(rows, sample.batch), sample.batch.table.rows
        searcher = self._searcher.with_formulas_and(self._competing(training, mdl))
        searcher = searcher.with_derived(wanted=any(uses_derived(each.rule) for each in worthiest))
        effort = POLICY.second_effort
        second = searcher.search(rows, self.mdl, effort, budget.child(POLICY.second_search), first)
        self.ended = second.ended

        costs = self._costs(plainly_written([*self._unseen, *second.rules]), rows, budget)
        costs = without_needless_weights(costs, self.mdl)
        self.candidates = pareto_front(list(costs), costs.values(), self.mdl)
        unseen_costs = {rule: costs[rule] for rule in self._unseen if rule in costs}
        unseen = pareto_front(list(unseen_costs), unseen_costs.values(), self.mdl)
        if self._keeps_first(worth_reading(unseen), worth_reading(self.candidates), self.candidates[0]):
            self.candidates, self.ended = unseen, first.ended
        self._drop_chance_rules(rows, budget)

    def _drop_chance_rules(self, rows: Examples, budget: Budget) -> None:
        constant, *others = self.candidates
        has_own_costs = self.request.balanced or self.request.miss_cost is not None
        if has_own_costs or worth_reading(self.candidates).cost <= POLICY.weak * constant.cost:
            return
        self.tendency = tendency = tendency_in(rows, self.mdl, self._searcher, budget)
        if tendency is not None:
            self.candidates = [constant, *(own for own in others if not tendency.explains(own.rule, rows, self.mdl))]

    def choice(self, budget: Budget) -> Candidate:
        """With a limit on conditions, the last row that is within it."""
        most = self.request.restrictions.max_conditions
        chosen = (
            worth_reading(self.candidates) if most is None else [c for c in self.candidates if c.literals <= most][-1]
        )
        if self.drawn < self.source.rows and chosen.cost <= POLICY.nearly_exact * self.candidates[0].cost:
            with suppress(TimeUp):
                moved = with_best_thresholds(chosen.rule, self.source, self.task, budget)
                before, after = counts_on_table([chosen.rule, moved], self.source, self.task, budget).costs
                if after <= before:
                    at, chosen = (
                        self.candidates.index(chosen),
                        Candidate(moved, after, self.mdl.length(moved, after)),
                    )
                    self.candidates[at] = chosen
        return chosen

    def held_out_guarantee(self, rule: Rule) -> Guarantee | None:
        if self.draw is None or rule not in self._unseen:
            return None
        confusion = Confusion.of(self._held_out.labels, rule.evaluate(self._held_out.table))
        mistakes = int(confusion.false_positives + confusion.false_negatives)
        guarantee = occam.held_out(mistakes, len(self._held_out), len(self._unseen), self.request.confidence)
        return guarantee and with_rates(guarantee, confusion)

    def _stand_in(self, rule: Rule) -> Rule:
        """Of the rules that did not see the held-out rows and are no longer, the best on the rest."""
        rules = [own for own in self._unseen if own.size.literals <= rule.size.literals]
        return min(rules, key=self._unseen_costs.__getitem__)

    def exact_stand_in(self, problem: Problem, budget: Budget) -> Rule | None:
        """An exact rule of the problem's class, learned without the held-out rows."""
        source, task = source_of_examples(self._training)
        own = Problem(source=source, task=task, rule_class=problem.rule_class, seed=problem.seed, shrink_witness=False)
        best = solve(own, budget).best
        return best.rule if best else None

    def row(self, rule: Rule, class_name: str, cost: int, *, chosen: bool, stand_in: Rule | None = None) -> Tradeoff:
        stand_in = None if rule in self._unseen else stand_in or self._stand_in(rule)
        judged = stand_in or rule
        return Tradeoff(
            class_name,
            *class_named(class_name).size(rule),
            training_error=_error_share(judged, self._training),
            held_out_error=_error_share(judged, self._held_out),
            chosen=chosen,
            exact=cost == 0,
            rule=rule,
            errors=amount(cost, self.task.unit) if self._counted_all or chosen else None,
            stand_in=stand_in,
        )

    def table(self, chosen: Tradeoff) -> tuple[Tradeoff, ...]:
        """The chosen rule takes the place of those that are as long and no better."""
        literals = chosen.literals
        others = [
            each
            for each in self.candidates
            if each.literals < literals or (each.literals > literals and not chosen.exact)
        ]
        rows = [self.row(each.rule, in_narrowest_class(each.rule)[1].name, each.cost, chosen=False) for each in others]
        rows.append(chosen)
        return tuple(sorted(rows, key=lambda row: row.literals))
