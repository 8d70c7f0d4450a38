"""From a logistic model to conditions that a person would write, with whole points."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.predictors import NONE
from ruleproof.families.scorecards.regression import LogisticModel, Regression
from ruleproof.families.scorecards.thresholds import with_round_thresholds
from ruleproof.model.points import Factor, Points
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime import costs
from ruleproof.table.numbers import Array

_SCALES_A_POINT = 2  # that are tried for the largest weight
_BEYOND_THE_MOST = 1.8  # times the most points; a weight that is scaled beyond those is cut to them
_POLISHING_ROUNDS = 3
_SLIGHT_LOSS = 0.002  # of what the weights gain; smaller points are preferred at that cost
_TINY = 1e-9


class Rounded(NamedTuple):
    points: Points
    step: float  # in the scores, for each point


class _Loss:
    """What some points lose beside the best weights, to second order, at the best step and offsets."""

    def __init__(self, design: Array, weights: Array, curvatures: Array) -> None:
        """The design has no offset."""
        # Only the differences between labels matter, so the middle one's points are made 0.
        self.weights = weights if len(weights) == 1 else weights - np.quantile(weights, 1 / 2, axis=0, method="lower")
        about_means = (design - (design @ each / each.sum())[:, None] for each in curvatures + _TINY)
        self._forms = np.array([(lines * each) @ lines.T for lines, each in zip(about_means, curvatures, strict=True)])
        self.of_no_points = self._product(self.weights, self.weights) / 2

    def _product(self, one: Array, other: Array) -> float:
        return float(np.einsum("si,sij,sj->", one, self._forms, other))

    def step(self, points: Array) -> float:
        return max(0.0, self._product(points, self.weights) / (self._product(points, points) + _TINY))

    def __call__(self, points: Array) -> float:
        return self.of_no_points - self.step(points) * self._product(points, self.weights) / 2


def _polished(points: Array, loss: _Loss, most_points: int) -> Array:
    """Of one score. No points change their sign, so a column's bands keep their order."""
    least = loss(points)
    for _ in range(_POLISHING_ROUNDS):
        before = least
        for change in (*np.eye(points.size, dtype=np.int64), *-np.eye(points.size, dtype=np.int64)):
            trial = points + change
            is_allowed = np.abs(trial).max() <= most_points and (trial * loss.weights >= 0).all()
            if is_allowed and (trial_loss := loss(trial)) < least - _TINY:
                points, least = trial, trial_loss
        if least == before:
            break
    return points


def _whole_points(loss: _Loss, most_points: int) -> Array:
    """The smallest that lose little more than the best."""
    largest = np.arange(_SCALES_A_POINT, _BEYOND_THE_MOST * most_points * _SCALES_A_POINT) / _SCALES_A_POINT
    unit = loss.weights / max(np.abs(loss.weights).max(), _TINY)
    roundings = [np.rint(unit * each).clip(-most_points, most_points).astype(np.int64) for each in largest]
    losses = np.array(list(map(loss, roundings)))
    points = roundings[int(np.argmax(losses <= losses.min() + _SLIGHT_LOSS * loss.of_no_points))]
    points = _polished(points, loss, most_points) if len(points) == 1 else points
    return points // max(1, np.gcd.reduce(points.ravel()))


def _weighed_tests(
    regression: Regression, model: LogisticModel, conditions: Mapping[int, Condition]
) -> dict[Rule, Array]:
    """The same scores but for the offsets, column by column.

    A threshold is turned so that it earns points, and presence so that it names the missing cells.
    """
    predictors, tests = regression.predictors, {}
    weights = dict(zip(model.chosen, model.fit.weights.T[1:].copy(), strict=True))
    for at in sorted(model.chosen, key=lambda at: (predictors.variable[at], predictors.is_presence[at], at)):
        if (rule := predictors.rule_at(at)) is not None:
            tests[rule] = weights[at]
            continue
        presence, loses = predictors.presence[at], len(weights[at]) > 1 or weights[at][0] < 0
        is_turned = predictors.is_presence[at] or (
            predictors.is_threshold[at] and loses and presence in (NONE, *weights)
        )
        if presence in weights:  # a threshold fails on a missing cell whichever way it is turned
            weights[presence] += weights[at] * ((1 if is_turned else 0) - regression.missing_share(at))
        condition = conditions[at].negated(has_missing=False) if is_turned else conditions[at]
        tests[Dnf(((condition,),))] = -weights[at] if is_turned else weights[at]
    return tests


def rounded(
    regression: Regression, model: LogisticModel, most_points: int, familiar: Sequence[Condition] = ()
) -> Rounded:
    """No factor has more points than these, either way. The thresholds of `familiar` conditions are preferred."""
    base = (0,) * len(regression.hits)
    if not model.chosen:
        return Rounded(Points((), base), 0.0)
    model, conditions = with_round_thresholds(regression, model, familiar)
    tests = _weighed_tests(regression, model, conditions)
    design = np.array([test.evaluate(regression.predictors.axes.examples.table) for test in tests], float)
    chances = model.fit.chances
    loss = _Loss(design, np.array(list(tests.values())).T, regression.rows * chances * (1 - chances))
    regression.work += costs.ROUNDING + costs.ROUNDING_A_CELL * len(base) * design.size
    points = _whole_points(loss, most_points)
    factors = (Factor(test, tuple(each)) for test, each in zip(tests, points.T.tolist(), strict=True) if any(each))
    return Rounded(Points(tuple(factors), base), loss.step(points))
