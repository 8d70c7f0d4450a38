"""Logistic regression by Newton's method, for two labels or more.

Two labels have one *score*, the log-odds of the second. With more, each label has a score, and its chance is in
proportion to the exponential of that. Arrays have a line for each label or score, and an entry for each row.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.table.numbers import Array

_MOST_STEPS = 50
_ENOUGH_GAIN = 1e-4  # nats
_ENOUGH_GAIN_A_SCORE = 1e-3  # of the offsets of several, whose fit closes in slowly
_STEPS_A_CURVATURE = 9  # with several scores, where it is dear, and only a part of the whole anyway
_SHORTEST_STEP = 1e-4
_FLOOR = 1e-9  # added to the curvature


class LogisticFit(NamedTuple):
    weights: Array  # for each score, of the design's columns
    loss: float  # in nats, with the ridge's
    chances: Array  # of the scored labels, on each row
    curvature: Array  # for each score, the second derivatives of the loss in its weights


def chance(log_odds: Array) -> Array:
    return (1 + np.tanh(log_odds / 2)) / 2


def scored(by_label: Array) -> Array:
    """The lines of the labels that have a score."""
    return by_label[1:] if len(by_label) == 2 else by_label


def log_chances(scores: Array) -> Array:
    """Of every label."""
    if len(scores) == 1:
        return -np.vstack([scores, -scores]).clip(0) - np.log1p(np.exp(-np.abs(scores)))
    shifted = scores - scores.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def log_loss(scores: Array, counts: Array) -> float:
    """In nats, over all the rows. `counts` has each row's weight in the line of its label."""
    return float(-(counts * log_chances(scores)).sum())


def _loss_and_chances(scores: Array, hits: Array, rows: Array) -> tuple[float, Array]:
    highest = scores.max(axis=0, initial=0 if len(scores) == 1 else -np.inf)
    odds = np.exp(scores - highest)
    total = odds[0] + np.exp(-highest) if len(scores) == 1 else odds.sum(axis=0)
    return float(rows @ (highest + np.log(total)) - np.vdot(hits, scores)), odds / total


def _curvature(design: Array, rows: Array, chances: Array, penalty: Array) -> Array:
    rooted = (design * spread for spread in np.sqrt(rows * chances * (1 - chances)))
    curvature = np.array([lines @ lines.T for lines in rooted])
    return curvature + np.diag(penalty + _FLOOR * (1 + curvature.max()))


def newton_fit(
    design: Array,
    counts: Array,
    penalty: Array,
    start: Array | None = None,
    *,
    known: Array | float = 0.0,
    enough_gain: float = _ENOUGH_GAIN,
    most_steps: int = _MOST_STEPS,
) -> LogisticFit:
    """`design` has a line for each predictor, with a ridge `penalty`. There is no offset but a line of ones.

    `known` is added to the scores.
    With several scores, each takes its own Newton step, and the steps are shortened together until the loss falls.
    """
    rows, hits = counts.sum(axis=0), scored(counts)

    def loss_at(weights: Array) -> tuple[float, Array]:
        loss, chances = _loss_and_chances(known + weights @ design, hits, rows)
        return loss + float((weights**2 @ penalty).sum()) / 2, chances

    weights = np.zeros((len(hits), len(design))) if start is None else start
    loss, chances = loss_at(weights)
    curvature = _curvature(design, rows, chances, penalty)
    for steps in range(most_steps + 1):
        slope = (rows * chances - hits) @ design.T + penalty * weights
        if steps and (len(hits) == 1 or steps % _STEPS_A_CURVATURE == 0):
            curvature = _curvature(design, rows, chances, penalty)
        step = np.linalg.solve(curvature, slope[:, :, None])[:, :, 0]
        if np.vdot(slope, step) < enough_gain or steps == most_steps:
            break
        # Between two labels that share the rows, a full step for each is twice too long.
        length = 1.0 if len(hits) == 1 else 2 / 3
        while (trial := loss_at(weights - length * step))[0] > loss and length > _SHORTEST_STEP:
            length /= 2
        if trial[0] > loss:
            break
        weights, (loss, chances) = weights - length * step, trial
    return LogisticFit(weights, loss, chances, curvature)


def best_offsets(scores: Array, counts: Array) -> LogisticFit:
    """To add to these scores, so that each label's mean chance is its share."""
    shares = np.log(counts.sum(axis=1) + _FLOOR)
    start = (shares[1:] - shares[0] if len(scores) == 1 else shares) - np.average(scores, 1, counts.sum(axis=0))
    enough_gain = _ENOUGH_GAIN if len(scores) == 1 else _ENOUGH_GAIN_A_SCORE * len(scores)
    return newton_fit(
        np.ones((1, scores.shape[1])), counts, np.zeros(1), start[:, None], known=scores, enough_gain=enough_gain
    )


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
        design = np.array([(scores - centre) / spread, np.ones(len(scores))])
        slope, offset = newton_fit(design, np.array([negatives - doubted, positives + doubted]), np.zeros(2)).weights[0]
        return cls(float(slope / spread), float(offset - slope * centre / spread))

    def log_odds(self, scores: Array) -> Array:
        return self.slope * scores + self.offset

    def risks(self, scores: Array) -> Array:
        return chance(self.log_odds(scores))
