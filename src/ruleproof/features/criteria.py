"""How good a cut is, from the sums of some statistics over the rows that pass it and over all the rows.

A criterion takes `inside`, with a line for each statistic and an entry for each cut, and `whole`, with one entry a
line. It gives each cut a score, and higher is better. It knows nothing of how the rows are stored.
"""

from collections.abc import Callable

import numpy as np

from ruleproof.table.numbers import Array

Criterion = Callable[[Array, Array], Array]
_TINY = 1e-300  # keeps an empty side from dividing by zero
_LEAST_CURVATURE = 1e-9


def label_statistics(labels: Array, weights: Array, count: int = 2) -> Array:
    """A line for each label, with the weights of its rows and zero for the rest. Negatives come before positives."""
    return np.where(labels == np.arange(count)[:, None], weights.astype(float), 0.0)


def total(inside: Array, whole: Array) -> Array:
    """Of one statistic. Where that is what accepting a row saves, the best cut has the fewest errors."""
    return inside[0]


def boosted_gain(boost: float) -> Criterion:
    """Of two labels: the positives that pass, each counted `boost` times, less the negatives."""
    return lambda inside, whole: boost * inside[1] - inside[0]


def _gini_impurity(sums: Array) -> Array:
    negatives, positives = sums
    return negatives * positives / (negatives + positives + _TINY)


def gini(inside: Array, whole: Array) -> Array:
    """Of two labels: minus the impurity that is left on both sides, as in CART."""
    return -_gini_impurity(inside) - _gini_impurity((whole - inside).clip(0))


def log_likelihood(sums: Array) -> Array:
    """Of rows with these weights of each label, if each label has its share as its chance."""
    return (sums * np.log(sums / (sums.sum(axis=0) + _TINY) + _TINY)).sum(axis=0)


def information(inside: Array, whole: Array) -> Array:
    """Of any number of labels: the entropy that the cut removes, in nats."""
    return log_likelihood(inside) + log_likelihood((whole - inside).clip(0)) - log_likelihood(whole)


def information_beyond_chance(inside: Array, whole: Array) -> Array:
    """Less a nat for each label beyond two, as each lets a cut gain so much more on noise (Akaike, 1974)."""
    present = np.flatnonzero(whole[:, 0])
    return information(inside[present], whole[present]) - max(0, len(present) - 2)


def likelihood_ratio(population: Array) -> Criterion:
    """Of two labels: the evidence that positives are commoner inside than in the rest of a population, or else zero."""
    negatives, positives = population

    def criterion(inside: Array, whole: Array) -> Array:
        scores, richer = np.zeros(inside.shape[1]), np.flatnonzero(inside[1] * negatives > inside[0] * positives)
        scores[richer] = information(inside.take(richer, axis=1), population[:, None])
        return scores

    return criterion


def newton_score(ridge: float) -> Criterion:
    """Of a loss's slopes and then its curvatures, in one or more scores that each have a free offset.

    It is twice what one Newton step on the cut would save.
    """

    def criterion(inside: Array, whole: Array) -> Array:
        (slope, curvature), (all_slope, all_curvature) = np.split(inside, 2), np.split(whole, 2)
        share = curvature / (all_curvature + _LEAST_CURVATURE)
        return ((slope - share * all_slope) ** 2 / (np.abs(curvature * (1 - share)) + ridge)).sum(axis=0)

    return criterion
