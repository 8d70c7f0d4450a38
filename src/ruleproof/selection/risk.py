"""The risk model of a noisy answer. docs/derivations/risk.md explains it.

It is fitted twice: to all rows, and without the held-out ones. Those then show how well such a model ranks new rows,
and by how much its scores should be drawn in.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.guarantees.discrimination import mean_auc
from ruleproof.guarantees.logistic import best_offsets, chance, log_chances, log_loss
from ruleproof.model.amounts import amount
from ruleproof.model.points import Points
from ruleproof.model.risk import Risk, RiskFormula, RiskModel, points_text
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.band_counts import counted
from ruleproof.selection.description import effective_rows, row_counts
from ruleproof.selection.hold_out import as_source, split_with_draw
from ruleproof.selection.question import SplitAndDraw
from ruleproof.selection.risk_fitting import GradedLabels, Hints, RiskFitter, leans_on_a_rule
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource

Recipe = Callable[[RiskFitter], RiskFormula]

# The factor by which the scores are multiplied, and what is believed of it before the held-out rows are seen
_FACTORS = np.linspace(0.1, 1.5, 15)
_USUAL_FACTOR = 0.95
_FACTOR_SPREAD = 0.2
_CONVINCING = math.log(20)  # nats on the held-out rows; by Markov's inequality, noise gains as much once in 20 at most


class Trial(NamedTuple):
    """How a formula fared on rows that it had not seen."""

    stand_in: RiskFormula
    auc: float | None
    factor: float  # that its scores should have been multiplied by
    gain: float  # in nats, over a constant


def is_a_sample(source: RowSource) -> bool:
    """A handful of rows is an exercise, and says nothing of chances. A few lines of counts may."""
    if source.rows >= POLICY.fewest_rows_to_hold_out:
        return True
    counts = row_counts(source.all_rows(), source.schema)
    return counts is not None and counts.sum() * source.schema.weight_unit >= POLICY.fewest_rows_to_hold_out


def for_ranking(fitter: RiskFitter) -> RiskFormula:
    return fitter.ranking(limits.RISK_POINTS)


class RiskStudy:
    def __init__(
        self,
        source: RowSource,
        positive: int | None,
        request: Request,
        split: SplitAndDraw | None,
        most_conditions: int | None = None,
    ) -> None:
        """`split` is that of the search for the rule, if it held rows out."""
        self.source, self.request = source, request
        self.graded = GradedLabels.of(source.schema, positive)
        self.most_conditions = self.graded.most_conditions if most_conditions is None else most_conditions
        self.split, draw = split or split_with_draw(source, request.seed)
        self.draw = None if row_counts(self.split.drawn, source.schema) is not None else draw  # counts are no sample

    def on_all_rows(self, hints: Hints, budget: Budget) -> RiskFitter:
        """Or on those that were drawn, if they hold enough of each label, which saves reading a large table again."""
        drawn = self.split.drawn
        fewest = np.bincount(self.graded.places(drawn), minlength=self.graded.size).min()
        will_do = drawn.table.rows < self.source.rows and fewest >= POLICY.enough_of_a_label / (self.graded.size - 1)
        source = as_source(drawn, self.source.schema) if will_do else self.source
        return RiskFitter(source, self.graded, self.request, hints, budget, self.most_conditions)

    def without_held_out_rows(self, hints: Hints, budget: Budget) -> RiskFitter:
        """Nor may the hints have come from those."""
        training = as_source(self.split.training, self.source.schema)
        return RiskFitter(training, self.graded, self.request, hints, budget, self.most_conditions)

    def trial(self, stand_in: RiskFormula) -> Trial:
        held_out = self.split.held_out
        counts, totals = self.graded.counts(held_out), stand_in.points.totals(held_out.table)
        weights, scores = counts.sum(axis=0), stand_in.scores(totals)
        counts *= effective_rows(weights.sum(), weights @ weights) / weights.sum()
        auc = mean_auc(np.exp(log_chances(scores)), counts)
        shares = self.graded.counts(self.split.training).sum(axis=1) + 1
        gain = -float(counts.sum(axis=1) @ np.log(shares / shares.sum())) - log_loss(scores, counts)

        distinct, places = np.unique(totals, axis=1, return_inverse=True)
        by_totals = np.array([np.bincount(places.ravel(), line) for line in counts])
        losses = [best_offsets(factor * stand_in.step * distinct, by_totals).loss for factor in _FACTORS]
        surprises = ((_FACTORS - _USUAL_FACTOR) / _FACTOR_SPREAD) ** 2 / 2
        return Trial(stand_in, auc, float(_FACTORS[np.argmin(losses + surprises)]), gain)

    def _tried(self, recipe: Recipe, hints: Hints, budget: Budget) -> Trial | None:
        if self.draw is None or budget.root.interrupted:
            return None
        with budget.child(POLICY.risk_stand_in, assured_work=assured_work(budget)) as fitting:
            stand_in = recipe(self.without_held_out_rows(hints, fitting))
        return None if budget.root.interrupted else self.trial(stand_in)

    def finished(self, fitter: RiskFitter, formula: RiskFormula, trial: Trial | None) -> RiskModel:
        """With its scores drawn in as the trial says, and its rows counted."""
        points, schema, has_two_labels = formula.points, self.source.schema, self.graded.size == 2
        formula = fitter.formula_of(points, formula.step * (_USUAL_FACTOR if trial is None else trial.factor))
        bands, by_total, close_rows = counted(points, self.source, self.graded, with_totals=has_two_labels)
        risks = []
        if has_two_labels:
            totals = sorted({total for total, _ in by_total})
            weights = np.array([[by_total[total, label] for total in totals] for label in (0, 1)])
            if weights.any(axis=1).all():
                in_rows = weights * (self.source.rows / weights.sum())
                offsets = best_offsets(formula.step * np.array([totals]), in_rows).weights[0]
                formula = replace(formula, offsets=tuple(offsets.tolist()))
            chances = chance(formula.scores(np.array([totals]))[0]).tolist()
            for total, risk, (negatives, positives) in zip(totals, chances, weights.T.tolist(), strict=True):
                rows = amount(negatives + positives, schema.weight_unit)
                risks.append(Risk(total, risk, rows, amount(positives, schema.weight_unit)))
        model = RiskModel(
            **vars(formula),
            text=points_text(points, schema.labels),
            literals=points.literals,
            bands=bands,
            totals=tuple(risks),
            close_rows=close_rows,
        )
        if trial is None or trial.auc is None or not trial.stand_in.points.factors or not points.factors:
            return model
        return replace(model, auc=trial.auc, stand_in=trial.stand_in, held_out=self.draw)

    def flat(self, points: Points, budget: Budget) -> RiskModel:
        """Every row has the same chance, whatever these points say."""
        return self.finished(self.on_all_rows(Hints(), budget), RiskFormula(points, 0.0, ()), None)

    def model(
        self,
        hints: Hints,
        unseen: Callable[[], Hints],
        budget: Budget,
        recipe: Recipe = for_ranking,
        *,
        is_pattern_known: bool = False,
        plain_stand_in: RiskFormula | None = None,
    ) -> tuple[RiskModel, bool]:
        """And whether it is more than chance. `unseen` gives hints like these that owe nothing to the held-out rows.

        `plain_stand_in` was fitted without those rows and with no hints, if that has been done already.
        """
        with budget.child(POLICY.risk_model, assured_work=assured_work(budget)) as fitting:
            fitter = self.on_all_rows(hints, fitting)
            formula = recipe(fitter)
        if plain_stand_in is not None and not leans_on_a_rule(formula):
            trial: Trial | None = self.trial(plain_stand_in)
        else:
            trial = self._tried(recipe, unseen() if leans_on_a_rule(formula) else hints._replace(rules=()), budget)
        surcharge = max(fitter.mdl.surcharges.values(), default=1.0)
        is_real = is_pattern_known or fitter.is_beyond_chance or (trial and trial.gain > _CONVINCING * surcharge)
        return self.finished(fitter, formula, trial), bool(is_real and formula.points.factors)


def assured_work(budget: Budget) -> float:
    return min(POLICY.risk_assured_work, POLICY.risk_model.work * budget.plan)


def seconds_before_risks(budget: Budget) -> float:
    """For a search whose answer will need a risk model."""
    left = budget.seconds_left
    return max(POLICY.least_before_risks * left, left - POLICY.kept_for_risks * budget.plan)
