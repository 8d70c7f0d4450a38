"""From a logistic model to conditions that a person would write, with whole points."""

from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.predictors import NONE
from ruleproof.families.scorecards.regression import LogisticModel, Regression
from ruleproof.families.scorecards.thresholds import with_round_thresholds
from ruleproof.model.points import Factor, Points
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.rules.conditions import COMPARISONS, Op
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

    def __init__(self, design: Array, scores: Array, curvatures: Array) -> None:
        """The design has no offset."""
        centred = design - design.mean(axis=1, keepdims=True)
        gram = centred @ centred.T + _TINY * np.eye(len(design))
        self.weights = np.linalg.solve(gram, centred @ scores.T).T
        if len(scores) > 1:  # only the differences between labels matter, and the commonest points should be 0
            self.weights -= np.quantile(self.weights, 1 / 2, axis=0, method="lower")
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


def _tests(regression: Regression, model: LogisticModel) -> tuple[LogisticModel, list[Rule]]:
    """Column by column. A threshold is turned so that it earns points, and presence so that it names missing cells."""
    model, conditions = with_round_thresholds(regression, model)
    predictors, tests = regression.predictors, {}
    for at, weights in zip(model.chosen, model.fit.weights.T[1:], strict=True):
        if (rule := predictors.rule_at(at)) is None:
            condition = conditions[at]
            loses = condition.op in COMPARISONS and (len(weights) > 1 or weights[0] < 0)
            can_turn = predictors.presence[at] == NONE or predictors.presence[at] in model.chosen
            is_turned = condition.op is Op.PRESENT or (loses and can_turn)
            rule = Dnf(((condition.negated(has_missing=False) if is_turned else condition,),))
        tests[predictors.variable[at], at] = rule
    return model, [tests[place] for place in sorted(tests)]


def rounded(regression: Regression, model: LogisticModel, most_points: int) -> Rounded:
    """No factor has more points than these, either way. Every row starts from none."""
    base = (0,) * len(regression.hits)
    if not model.chosen:
        return Rounded(Points((), base), 0.0)
    model, tests = _tests(regression, model)
    design = np.array([test.evaluate(regression.predictors.axes.examples.table) for test in tests], float)
    chances = model.fit.chances
    loss = _Loss(design, model.fit.weights @ model.design, regression.rows * chances * (1 - chances))
    regression.work += costs.ROUNDING + costs.ROUNDING_A_CELL * len(base) * design.size
    points = _whole_points(loss, most_points)
    factors = (Factor(test, tuple(each)) for test, each in zip(tests, points.T.tolist(), strict=True) if any(each))
    return Rounded(Points(tuple(factors), base), loss.step(points))
