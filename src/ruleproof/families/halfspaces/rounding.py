"""Turning a direction into a half-space that reads well, and finding good directions on noisy rows."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ruleproof.linear.vectors import Direction, Vectors
from ruleproof.model.rules.halfspace import Halfspace, Weight, as_decimal
from ruleproof.model.rules.thresholds import short_decimal
from ruleproof.solvers.exact import lowest_terms
from ruleproof.table.numbers import Array


def halfspace(vectors: Vectors, direction: Direction) -> Halfspace:
    """The direction's entries must be decimals."""
    weights = (Weight(f, as_decimal(Fraction(w))) for f, w in zip(vectors.features, direction, strict=False) if w)
    return Halfspace(
        tuple(sorted(weights, key=lambda item: item.weight < 0)),
        as_decimal(-Fraction(direction[-1] if vectors.offset else 0)),
    )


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
    while size < 1e15:
        yield np.rint(unit * size) * steps
        size = size + 1 if size < 30 else np.ceil(size * (1.05 if size < 1000 else 1.5))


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
    near = np.arange(len(vectors)) if len(vectors) <= 600 else np.argpartition(vectors.margins(floats), 600)[:600]
    matrix = vectors.matrix[near]

    def gap(sums: Array, positive: Array) -> tuple[float, float]:
        return float(sums.max(initial=-np.inf, where=~positive)), float(sums.min(initial=np.inf, where=positive))

    with np.errstate(all="ignore"):
        for weights in roundings(vectors, floats[: len(vectors.features)]):
            low, high = gap(matrix @ weights, labels[near])
            if low < high and (vectors.offset or low < 0 <= high):
                low, high = gap(sums := vectors.matrix @ weights, labels)
                if (
                    low < high
                    and np.isfinite(sums).all()
                    and fits(vectors, candidate := _with_bound(vectors, weights, low, high))
                ):
                    return halfspace(vectors, candidate)
    return None


def scorecard(vectors: Vectors, direction: Direction) -> Halfspace:
    """A half-space that fits, as `direction` does, with as few digits as can be found."""
    if (rule := readable(vectors, direction)) is not None:
        return rule
    whole = [Fraction(weight) for weight in lowest_terms(direction)]
    longest = max(weight.numerator.bit_length() for weight in whole) * 3 // 10
    for dropped in range(longest - 16, 0, -8):
        if fits(vectors, shorter := [Fraction(round(weight / 10**dropped)) for weight in whole]):
            return halfspace(vectors, shorter)
    return halfspace(vectors, whole)


def _best_cut(vectors: Vectors, weights: Array) -> tuple[int, float, float]:
    """The least cost that these weights reach with any bound, and the gap in which that bound lies."""
    examples, sums = vectors.examples, vectors.matrix @ weights
    if not vectors.offset:
        return examples.cost(sums >= 0), 0, 0
    order = np.argsort(sums, kind="stable")
    edges = np.concatenate([[-np.inf], sums[order], [np.inf]])
    costs = examples.weights[~examples.labels].sum() + np.append(
        0, np.cumsum((examples.weights * vectors.signs)[order])
    )
    cuts = np.flatnonzero(edges[1:] - edges[:-1] > 1e-12 * np.abs(sums).max())
    best = cuts[costs[cuts].argmin()]
    return int(costs[best]), float(edges[best]), float(edges[best + 1])


def noisy_scorecard(vectors: Vectors, weights: Array, slack: float) -> Halfspace | None:
    """Small whole weights that err at most `slack` (a share) more than `weights` do, with their best bound."""
    with np.errstate(all="ignore"):
        if not np.isfinite(vectors.matrix @ weights).all():
            return None
        goal, last = _best_cut(vectors, weights)[0] * (1 + slack), 0.0
        for whole in roundings(vectors, weights):
            if (size := np.abs(whole).max()) >= 1.3 * last and np.isfinite(vectors.matrix @ whole).all():
                cost, low, high = _best_cut(vectors, whole)
                if cost <= goal:
                    return halfspace(vectors, _with_bound(vectors, whole, low, high))
                last = size
    return None


def logistic(vectors: Vectors, support: Array, pull: Array | None = None, ridge: float = 1.0) -> tuple[Array, Array]:
    """Ridge logistic regression on some features by Newton's method: the weights, and each row's margin."""
    basis = vectors.standard_basis(support)
    shares = vectors.examples.weights / max(vectors.examples.weights.mean(), 1e-9)
    centre, spread = vectors.frame
    with np.errstate(all="ignore"):
        rows = np.hstack(
            [
                (vectors.matrix[:, support] - centre[support]) / spread[support],
                np.ones((len(vectors), int(vectors.offset))),
            ]
        )
        rows = np.nan_to_num(rows, posinf=0, neginf=0).clip(-1e6, 1e6) * vectors.signs[:, None]
    shares = shares if pull is None else shares * pull
    penalty = ridge * ((rows * vectors.signs[:, None]).var(axis=0) + 1e-4)
    point = np.zeros(rows.shape[1])
    for _ in range(12):
        miss = 1 / (1 + np.exp((rows @ point).clip(-40, 40)))
        curvature = (rows.T * (shares * miss * (1 - miss))) @ rows + np.diag(penalty)
        point += (step := np.linalg.solve(curvature, rows.T @ (shares * miss) - penalty * point))
        if np.abs(step).max() < 1e-2:
            break
    with np.errstate(all="ignore"):
        return (basis @ point)[: len(vectors.features)], rows @ point


def forward_selection(vectors: Vectors, most: int) -> Iterator[Array]:
    """Logistic weights on one feature, then two, and so on, each time adding the one that the residuals ask for."""
    with np.errstate(all="ignore"):
        standard = np.nan_to_num(
            (vectors.matrix - vectors.matrix.mean(axis=0) * vectors.offset) / vectors.frame[1], posinf=0, neginf=0
        ).clip(-1e6, 1e6)
    support, margins = np.zeros(0, np.int64), np.zeros(len(vectors))
    for _ in range(min(most, len(vectors.features))):
        miss = 1 / (1 + np.exp(margins.clip(-40, 40)))
        shares = vectors.examples.weights * miss * (1 - miss)
        held = np.hstack([standard[:, support], np.ones((len(vectors), int(vectors.offset)))])
        overlap = (held.T * shares) @ standard
        explained = (
            (overlap * np.linalg.lstsq((held.T * shares) @ held, overlap)[0]).sum(axis=0) if held.shape[1] else 0
        )
        variance = np.einsum("i,ij,ij->j", shares, standard, standard)
        merit = ((vectors.examples.weights * miss * vectors.signs) @ standard) ** 2 / (
            variance * 1.001 - explained + 1e-9
        )
        merit[support] = -1
        weights, margins = logistic(vectors, support := np.append(support, merit.argmax()))
        yield weights
