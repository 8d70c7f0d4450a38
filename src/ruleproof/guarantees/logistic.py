"""Logistic regression on grouped rows, by Newton's method."""

from typing import NamedTuple

import numpy as np

from ruleproof.table.numbers import Array

_MOST_STEPS = 50
_ENOUGH_GAIN = 1e-4  # nats
_SHORTEST_STEP = 1e-4
_FLOOR = 1e-9  # added to the curvature


class LogisticFit(NamedTuple):
    weights: Array  # of the columns, and last the offset
    loss: float  # in nats, with the ridge's


def chance(log_odds: Array) -> Array:
    return (1 + np.tanh(log_odds / 2)) / 2


def fitted(columns: Array, negatives: Array, positives: Array, ridge: float, start: Array | None = None) -> LogisticFit:
    """Each line of `columns` stands for rows of these weights. The offset is free of the ridge."""
    design, penalty = np.column_stack([columns, np.ones(len(columns))]), np.append(np.full(columns.shape[1], ridge), 0)
    return newton_fit(design, negatives, positives, penalty, start)


def newton_fit(
    design: Array, negatives: Array, positives: Array, penalty: Array, start: Array | None = None
) -> LogisticFit:
    """With a ridge penalty for each column, and no offset but a column of ones."""
    rows = negatives + positives

    def fit_at(weights: Array) -> LogisticFit:
        log_odds = design @ weights
        return LogisticFit(
            weights, float(rows @ np.logaddexp(0, log_odds) - positives @ log_odds + penalty @ weights**2 / 2)
        )

    fit = fit_at(np.zeros(design.shape[1]) if start is None else start)
    for _ in range(_MOST_STEPS):
        chances = chance(design @ fit.weights)
        slope = design.T @ (rows * chances - positives) + penalty * fit.weights
        curvature = (design.T * (rows * chances * (1 - chances))) @ design
        step = np.linalg.solve(curvature + np.diag(penalty + _FLOOR * (1 + curvature[-1, -1])), slope)
        if slope @ step < _ENOUGH_GAIN:
            break
        length = 1.0
        while (trial := fit_at(fit.weights - length * step)).loss > fit.loss and length > _SHORTEST_STEP:
            length /= 2
        fit = min(fit, trial, key=lambda option: option.loss)
    return fit


class RiskCurve(NamedTuple):
    """The chance of the positive label as a logistic function of a score (Platt, 1999)."""

    slope: float
    offset: float

    @classmethod
    def of(cls, scores: Array, negatives: Array, positives: Array) -> "RiskCurve":
        """Each label is taken to be wrong on about one row, so that an exact rule does not promise certainty."""
        doubted = negatives / (negatives.sum() + 2) - positives / (positives.sum() + 2)
        centre = float(np.average(scores, weights=negatives + positives))
        spread = float(np.average(np.abs(scores - centre), weights=negatives + positives)) or 1.0
        slope, offset = fitted((scores[:, None] - centre) / spread, negatives - doubted, positives + doubted, 0).weights
        return cls(float(slope / spread), float(offset - slope * centre / spread))

    def log_odds(self, scores: Array) -> Array:
        return self.slope * scores + self.offset

    def risks(self, scores: Array) -> Array:
        return chance(self.log_odds(scores))
