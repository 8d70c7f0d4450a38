"""Good directions on noisy rows, by logistic regression."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.logistic import chance, newton_fit
from ruleproof.linear.vectors import Vectors
from ruleproof.table.numbers import Array

_LARGEST_STANDARDISED = 1e6
_LEAST_VARIANCE = 1e-4
_DAMPING = 1.001  # keeps a feature that the others explain from dividing by zero
_TINY = 1e-9
# Of the categories that are written out as columns
_FEWEST_CATEGORIES = 30
_MOST_CATEGORIES = 300
_MOST_CELLS = 5_000_000


def _tamed(matrix: Array) -> Array:
    return np.nan_to_num(matrix, posinf=0, neginf=0).clip(-_LARGEST_STANDARDISED, _LARGEST_STANDARDISED)


def _with_offset(vectors: Vectors, matrix: Array) -> Array:
    return np.hstack([matrix, np.ones((len(vectors), 1))]) if vectors.offset else matrix


class Fit(NamedTuple):
    weights: Array  # of all the features
    margins: Array  # of each row
    point: Array  # the weights of the standardised features that were fitted, and the offset if there is one


def logistic(
    vectors: Vectors, support: Array, pull: Array | None = None, ridge: float = 1.0, start: Array | None = None
) -> Fit:
    """Ridge logistic regression on some features. `pull` scales the rows' weights, and `start` is a point."""
    shares = vectors.examples.weights / max(vectors.examples.weights.mean(), _TINY)
    if pull is not None:
        shares = shares * pull
    centre, spread = vectors.frame
    with np.errstate(all="ignore"):
        standard = _tamed(_with_offset(vectors, (vectors.matrix.dense(support) - centre[support]) / spread[support]))
    penalty, positives = ridge * (standard.var(axis=0) + _LEAST_VARIANCE), np.where(vectors.signs > 0, shares, 0)
    counts = np.array([shares - positives, positives])
    point = newton_fit(standard.T, counts, penalty, None if start is None else start[None]).weights[0]
    margins = vectors.signs * (standard @ point)
    with np.errstate(all="ignore"):
        return Fit(vectors.standard(support).direction(point)[: len(vectors.features)], margins, point)


def _screened(vectors: Vectors) -> Array:
    """Every number, and the categories whose rows differ most in label from the whole."""
    design, weights = vectors.matrix, vectors.examples.weights
    room = max(_FEWEST_CATEGORIES, _MOST_CELLS // len(vectors) - len(design.numbered))
    if design.width - len(design.numbered) <= min(room, _MOST_CATEGORIES):
        return np.arange(design.width)
    residuals = weights * (vectors.signs - vectors.signs @ weights / max(1, weights.sum()))
    merit = design.totals_of_categories(residuals) ** 2 / (design.totals_of_categories(weights) + _TINY)
    return np.union1d(design.numbered, np.argsort(-merit, kind="stable")[: min(room, _MOST_CATEGORIES)])


def forward_selection(vectors: Vectors, most: int) -> Iterator[Array]:
    """Logistic weights on one feature, then two, and so on, adding the one with the highest score statistic."""
    candidates = _screened(vectors)
    with np.errstate(all="ignore"):
        standard = vectors.matrix.dense(candidates)
        standard -= standard.mean(axis=0) if vectors.offset else 0
        standard /= vectors.frame[1][candidates]
        standard = _tamed(standard)
    support, margins, point = np.zeros(0, np.int64), np.zeros(len(vectors)), np.zeros(1 if vectors.offset else 0)
    for _ in range(min(most, len(candidates))):
        miss = chance(-margins)
        shares = vectors.examples.weights * miss * (1 - miss)
        chosen = _with_offset(vectors, standard[:, support])
        overlap = (chosen.T * shares) @ standard
        explained = 0
        if chosen.shape[1]:
            explained = (overlap * np.linalg.lstsq((chosen.T * shares) @ chosen, overlap)[0]).sum(axis=0)
        variance = np.einsum("i,ij,ij->j", shares, standard, standard)
        gradient = (vectors.examples.weights * miss * vectors.signs) @ standard
        merit = gradient**2 / (variance * _DAMPING - explained + _TINY)
        merit[support] = -1
        support = np.append(support, merit.argmax())
        weights, margins, point = logistic(vectors, candidates[support], start=np.insert(point, len(support) - 1, 0))
        yield weights
