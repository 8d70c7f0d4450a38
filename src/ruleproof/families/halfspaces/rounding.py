"""Turning a direction into a half-space that reads well."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ruleproof.linear.vectors import Direction, Vectors
from ruleproof.model.rules.halfspace import Halfspace, Weight, as_decimal
from ruleproof.model.rules.thresholds import short_decimal
from ruleproof.solvers.exact import lowest_terms
from ruleproof.table.numbers import Array

_NEAREST_ROWS = 600  # a rounding is tried on those nearest the plane before all
_LARGEST_WEIGHT = 1e15
_GROWTH = ((30, 1.0), (1000, 1.05), (math.inf, 1.5))  # of the largest weight from one rounding to the next, by its size
_NOISY_GROWTH = 1.3
_RELATIVE_GAP = 1e-12  # between sums, below which no bound is put
_DIGITS_A_BIT = 0.3
_FEWEST_DIGITS = 16  # where small whole weights fail
_DIGITS_A_TRY = 8


def halfspace(vectors: Vectors, direction: Direction) -> Halfspace:
    """The direction's entries must be decimals."""
    weights = (Weight(f, as_decimal(Fraction(w))) for f, w in zip(vectors.features, direction, strict=False) if w)
    bound = as_decimal(-Fraction(direction[-1] if vectors.offset else 0))
    return Halfspace(tuple(sorted(weights, key=lambda item: item.weight < 0)), bound)


def fits(vectors: Vectors, direction: Direction) -> bool:
    signs = vectors.exact_signs(direction)
    return bool(((signs > 0) | ((signs == 0) & vectors.examples.labels)).all())


def roundings(vectors: Vectors, weights: Array) -> Iterator[Array]:
    """Whole-number weights in about these proportions, from the smallest up."""
    spread = vectors.frame[1]
    if not (used := weights != 0).any() or not np.isfinite(weights).all():
        return
    with np.errstate(all="ignore"):
        # A column far smaller than the others gets round thousands, not a long run of digits.
        steps = 1000.0 ** np.floor(np.clip(np.log10(spread[used].max() / spread) / 3 - 1, 0, 100))
        unit, size = weights / steps / np.abs(weights / steps).max(), 1.0
    while size < _LARGEST_WEIGHT:
        yield np.rint(unit * size) * steps
        growth = next(growth for below, growth in _GROWTH if size < below)
        size = max(size + 1, np.ceil(size * growth))


def _bound_between(low: float, high: float) -> Fraction:
    if low == -math.inf or high == math.inf:
        return Fraction(math.floor(high) if high < math.inf else math.floor(low) + 1)
    if low.is_integer() and high.is_integer() and high - low <= 2:
        return Fraction(high)
    return short_decimal(Fraction(low), Fraction(high))


def _with_bound(vectors: Vectors, weights: Array, low: float, high: float) -> Direction:
    whole = [Fraction(repr(weight)) for weight in weights.tolist()]
    return [*whole, -_bound_between(low, high)] if vectors.offset else whole


def readable(vectors: Vectors, direction: Direction) -> Halfspace | None:
    """A half-space with small whole weights near `direction` that fits every row, if there is one."""
    size, labels = max(map(abs, direction)) or 1, vectors.examples.labels
    floats = np.array([float(weight / size) for weight in direction])
    near = np.arange(len(vectors))
    if len(vectors) > _NEAREST_ROWS:
        near = np.argpartition(vectors.margins(floats), _NEAREST_ROWS)[:_NEAREST_ROWS]
    matrix = vectors.matrix.take(near)

    def gap(sums: Array, positive: Array) -> tuple[float, float]:
        return float(sums.max(initial=-np.inf, where=~positive)), float(sums.min(initial=np.inf, where=positive))

    with np.errstate(all="ignore"):
        for weights in roundings(vectors, floats[: len(vectors.features)]):
            low, high = gap(matrix @ weights, labels[near])
            if not (low < high if vectors.offset else low < 0 <= high):
                continue
            sums = vectors.matrix @ weights
            low, high = gap(sums, labels)
            if low < high and np.isfinite(sums).all():
                candidate = _with_bound(vectors, weights, low, high)
                if fits(vectors, candidate):
                    return halfspace(vectors, candidate)
    return None


def with_few_digits(vectors: Vectors, direction: Direction) -> Halfspace:
    """A half-space that fits, as `direction` does, with as few digits as can be found."""
    if (rule := readable(vectors, direction)) is not None:
        return rule
    whole = [Fraction(weight) for weight in lowest_terms(direction)]
    longest = int(max(weight.numerator.bit_length() for weight in whole) * _DIGITS_A_BIT)
    for dropped in range(longest - _FEWEST_DIGITS, 0, -_DIGITS_A_TRY):
        if fits(vectors, shorter := [Fraction(round(weight / 10**dropped)) for weight in whole]):
            return halfspace(vectors, shorter)
    return halfspace(vectors, whole)


def _best_cut(vectors: Vectors, weights: Array) -> tuple[int, float, float]:
    """The least cost that these weights reach with any bound, and the gap in which that bound lies."""
    examples, sums = vectors.examples, vectors.matrix @ weights
    if not vectors.offset:
        return examples.cost(sums >= 0), 0, 0
    order = np.argsort(sums)
    edges = np.concatenate([[-np.inf], sums[order], [np.inf]])
    if_all_accepted = examples.weights[~examples.labels].sum()
    costs = if_all_accepted + np.append(0, np.cumsum((examples.weights * vectors.signs)[order]))
    cuts = np.flatnonzero(edges[1:] - edges[:-1] > _RELATIVE_GAP * np.abs(sums).max())
    best = cuts[costs[cuts].argmin()]
    return int(costs[best]), float(edges[best]), float(edges[best + 1])


def least_cost(vectors: Vectors, weights: Array) -> int | None:
    """With their best bound. None if their sums overflow."""
    with np.errstate(all="ignore"):
        return _best_cut(vectors, weights)[0] if np.isfinite(vectors.matrix @ weights).all() else None


def rounded_within(vectors: Vectors, weights: Array, goal: float) -> Halfspace | None:
    """Small whole weights near these that cost at most the goal, with their best bound."""
    with np.errstate(all="ignore"):
        last = 0.0
        for whole in roundings(vectors, weights):
            if (size := np.abs(whole).max()) >= _NOISY_GROWTH * last and np.isfinite(vectors.matrix @ whole).all():
                cost, low, high = _best_cut(vectors, whole)
                if cost <= goal:
                    return halfspace(vectors, _with_bound(vectors, whole, low, high))
                last = size
    return None
