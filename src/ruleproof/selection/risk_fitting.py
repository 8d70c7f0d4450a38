"""Points for the chance of each label, fitted to some rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.predictors import Predictors
from ruleproof.families.scorecards.pricing import PAYING, RANKING, Standards
from ruleproof.families.scorecards.regression import LogisticModel, Regression
from ruleproof.families.scorecards.rounding import rounded
from ruleproof.features.criteria import label_statistics
from ruleproof.features.derivable import derived_in
from ruleproof.features.splits import Axes
from ruleproof.guarantees.logistic import best_offsets
from ruleproof.guarantees.past import is_time
from ruleproof.model.classes import Derived, DerivedConditions, class_named
from ruleproof.model.points import Points
from ruleproof.model.risk import RiskFormula
from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.wide_tables import most_telling_columns
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema

_MOST_CELLS = 1_000_000
_FEWEST_COLUMNS = 60  # that are kept of a wide table
_MOST_PARTS = 200  # of a rule that are tried; a rule that lists its rows has thousands
_SIZES_APART = 1.5
_BEYOND_DOUBT = math.log(5)  # nats, beyond the prices of the conditions


class Hints(NamedTuple):
    """What a search for rules has found out about the table."""

    rules: tuple[Rule, ...] = ()
    derived: tuple[Derived, ...] = ()


class GradedLabels(NamedTuple):
    """Which labels get a chance: one against the rest, or all."""

    positive: int | None  # its place in the schema
    size: int

    @classmethod
    def of(cls, schema: Schema, positive: int | None) -> "GradedLabels":
        return cls(positive, len(schema.labels) if positive is None else 2)

    @property
    def most_conditions(self) -> int:
        return limits.RISK_CONDITIONS if self.size == 2 else limits.RISK_CONDITIONS_OF_LABELS

    def places(self, batch: Batch) -> Array:
        return batch.labels.astype(np.int64) if self.positive is None else np.where(batch.labels == self.positive, 1, 0)

    def counts(self, batch: Batch) -> Array:
        """A line for each label, with each row's weight in its own."""
        weights = np.ones(batch.table.rows) if batch.weights is None else batch.weights
        return label_statistics(self.places(batch), weights, self.size)


def _parts_of(rule: Rule) -> Iterator[Rule]:
    """That could earn points: the rule, and its terms or clauses, the shortest if there are very many."""
    if rule.size.literals and not rule.memorises:
        yield rule
    if isinstance(rule, Dnf | Cnf):
        parts = rule.parts if len(rule.parts) <= _MOST_PARTS else sorted(rule.parts, key=len)[:_MOST_PARTS]
        yield from (type(rule)((part,)) for part in parts if part)


@dataclass(frozen=True, eq=False)
class RiskFitter:
    """Of a large table, it takes a sample in which rare labels are kept whole."""

    source: RowSource
    graded: GradedLabels
    request: Request
    hints: Hints
    budget: Budget
    most_conditions: int  # of a formula
    _passed: list[tuple[Regression, tuple[int, ...], Array]] = field(default_factory=list)

    @cached_property
    def _sample(self) -> sampling.WeightedSample:
        most_rows = int(POLICY.risk_cells / math.sqrt(1 if self.graded.size == 2 else self.graded.size))
        sample = sampling.sample_by_label(self.source, self.request.seed, self.budget, most_rows)
        if (weights := sample.batch.weights) is None:
            return sample
        return sampling.WeightedSample(sample.batch.take(weights > 0), sample.repeats[weights > 0])

    @cached_property
    def _examples(self) -> Examples:
        """With the sample's own weights. Thinning one label moves only the offsets, which are set again at the end."""
        batch = self._sample.batch
        weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
        examples, labels = Examples(batch.table, batch.labels == 0, weights), self.graded.places(batch)
        table, most = batch.table, max(_FEWEST_COLUMNS, min(POLICY.columns_searched, _MOST_CELLS // batch.table.rows))
        names = set(most_telling_columns(Labelled(table, labels, weights), most, self.budget))
        if (group := self.source.schema.relations.group) in names and not table.column(str(group)).stem_parts:
            names = names - {group} or names  # a new unit has a name of its own
        names.update(name for each in (*self.hints.rules, *self.hints.derived) for name in each.columns)
        return replace(examples, table=table.only(names.union(self.request.restrictions.directed)))

    @cached_property
    def mdl(self) -> DescriptionLength:
        label = int(np.argmax(self.source.schema.counts)) if self.graded.positive is None else self.graded.positive
        return DescriptionLength.of_sample(self._examples, self._sample, self.source.schema, label)

    @cached_property
    def _counts(self) -> Array:
        """As evidence, in independent rows."""
        return self.graded.counts(self._sample.batch) * (self.mdl.rows / self.mdl.total)

    def _is_new(self, rule: Rule) -> bool:
        """The bands find any single condition for themselves, unless it holds on too few rows."""
        share = float(rule.evaluate(self._examples.table).mean())
        return rule.size.literals > 1 or min(share, 1 - share) < PAYING.thinnest_share

    @cached_property
    def _predictors(self) -> Predictors:
        conditions = (condition for rule in self.hints.rules for condition in rule.conditions)
        derived = tuple(dict.fromkeys([*self.hints.derived, *filter(None, map(derived_in, conditions))]))
        directions = replace(self.request.restrictions, max_conditions=None)
        rule_class = replace(class_named("scorecard").under(directions), rich=DerivedConditions(derived, untried=True))
        parts = dict.fromkeys(part for rule in self.hints.rules for part in _parts_of(rule))
        rules = [each for each in parts if each.size.literals <= self.most_conditions and self._is_new(each)]
        self.budget.charge(costs.RANKING_A_CELL * len(self._examples) * len(self._examples.table.columns))
        return Predictors(Axes(self._examples, rule_class), rules)

    def regression(self, standards: Standards) -> Regression:
        left_out = (
            len(self.source.schema.columns) + self.source.schema.untried_columns - len(self._examples.table.columns)
        )
        return Regression(self._predictors, self._counts, standards._replace(left_out=left_out), self.mdl.surcharges)

    def steps(self, regression: Regression, steps: Iterator[LogisticModel]) -> Iterator[LogisticModel]:
        """For as long as the budget lasts."""
        for model in steps:
            yield model
            self.budget.charge(regression.spent())
            if self.budget.over:
                return

    def _grown(self, regression: Regression, model: LogisticModel, most_literals: int) -> LogisticModel:
        for longer in self.steps(regression, regression.grown(model, most_literals)):
            model = longer
            if len(model.chosen) >= _SIZES_APART * max((len(chosen) for _, chosen, _ in self._passed), default=1):
                self._passed.append((regression, model.chosen, model.fit.weights))
        return model

    def on_the_way(self, most_points: int) -> Iterator[RiskFormula]:
        """Some of the shorter ones through which it has grown."""
        for regression, chosen, weights in self._passed:
            yield self.written(regression, regression.on(chosen, weights), most_points)

    @cached_property
    def _strict(self) -> Regression:
        return self.regression(PAYING)

    @cached_property
    def _constant(self) -> LogisticModel:
        return self._strict.constant()

    @cached_property
    def _paying(self) -> LogisticModel:
        """Single conditions come first, and are idle once the rule's terms are in. So it has room for both."""
        most = self.most_conditions
        room = most + min(most, sum(rule.size.literals for rule in self._predictors.rules))
        return self._strict.pruned(self._grown(self._strict, self._constant, room), most)

    @property
    def is_beyond_chance(self) -> bool:
        return self._paying.objective + _BEYOND_DOUBT < self._constant.objective

    @property
    def _only_repeats_the_rules(self) -> bool:
        """Whether these rows, though many, show nothing more."""
        literals = sum(rule.size.literals for rule in self.hints.rules)
        are_many = self._counts.sum(axis=1).min() >= POLICY.surely_enough_rows
        return are_many and self._strict.literals(self._paying.chosen) <= literals and bool(literals)

    def formula_of(self, points: Points, step: float) -> RiskFormula:
        """With the offsets that give each label its share of the table."""
        scores = step * points.totals(self._examples.table)
        offsets = best_offsets(scores, self._counts * self._sample.repeats + _doubt(self._counts)).weights[:, 0]
        return RiskFormula(points, step, tuple(offsets.tolist()))

    def written(self, regression: Regression, model: LogisticModel, most_points: int) -> RiskFormula:
        familiar = [condition for rule in self.hints.rules for condition in rule.conditions]
        return self.formula_of(*rounded(regression, model, most_points, familiar))

    def paying(self, most_points: int) -> RiskFormula:
        """Each of its conditions pays for itself."""
        return self.written(self._strict, self._paying, most_points)

    def ranking(self, most_points: int) -> RiskFormula:
        """With whatever else is likely to help. A threshold on the time cannot, as all new rows lie beyond it."""
        if self._only_repeats_the_rules:
            return self.paying(most_points)
        most_literals = self.most_conditions
        time = next((name for name in self._examples.table.index if is_time(name, self.source.schema)), None)
        lenient = self.regression(RANKING._replace(least=POLICY.risk_toll * self._constant.fit.loss, settled=time))
        model = lenient.pruned(lenient.on(self._paying.chosen, self._paying.fit.weights), most_literals)
        model = self._grown(lenient, model, most_literals)
        if most_literals < self.graded.most_conditions:  # so few that the first to come may not be the best
            for better in self.steps(lenient, lenient.exchanged(model, most_literals)):
                model = better
        return self.written(lenient, model, most_points)


def _doubt(counts: Array) -> float:
    """Half a row of each label, spread over all rows, so that no chance is 0."""
    return 1 / 2 / counts.shape[1]


def leans_on_a_rule(formula: RiskFormula) -> bool:
    """Whether it has a part that bands of the columns alone would not give."""
    return any(factor.condition is None or not factor.condition.is_basic for factor in formula.points.factors)
