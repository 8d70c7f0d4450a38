"""Short cards for noisy rows: a sparse logistic model over every split, scaled and rounded.

This follows FasterRisk (Liu, Zhong, Li, Seltzer and Rudin, 2022). Rows that agree on the splits are fitted as one.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.partial_scorecards import PartialScorecard, holding, patterns_of
from ruleproof.features.criteria import newton_score
from ruleproof.features.splits import Axes
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.guarantees.logistic import chance, fitted
from ruleproof.runtime import costs
from ruleproof.search.portfolio import CountsWork
from ruleproof.table.numbers import Array, Mask

_RIDGE = 0.5
_REFITTED = 4  # of the splits that promise most
_HIGHEST_POINTS = np.arange(1, 9.1, 0.5)  # tried for the largest weight; more are cut to limits.POINTS
_POLISHING_ROUNDS = 3
_HIGHEST_MEAN_COUNT = 100  # weights are read as counts of rows, of which the lightest is one
_TINY = 1e-9


class Groups(NamedTuple):
    """Of rows that agree on some splits."""

    matrix: Mask
    negatives: Array
    positives: Array
    of_row: Array


class LogisticModel(NamedTuple):
    chosen: tuple[int, ...]  # places among the splits
    weights: Array  # and last the offset
    loss: float


class Regression(CountsWork):
    def __init__(self, axes: Axes, splits: Splits) -> None:
        self.axes = axes
        self.splits = splits
        self.signs = axes.signs(splits.feature, splits.cut)
        examples = axes.examples
        self._everyone = np.arange(len(examples))
        a_row = max(examples.weights.min(), examples.weights.mean() / _HIGHEST_MEAN_COUNT, _TINY)
        self._weights = examples.weights / a_row

    def _label_weights(self, groups: Array, count: int) -> tuple[Array, Array]:
        both = np.bincount(2 * groups + self.axes.examples.labels, self._weights, 2 * count)
        return both[::2], both[1::2]

    def _groups(self, chosen: tuple[int, ...]) -> Groups:
        matrix = holding(self.axes, [self.splits[at] for at in chosen], self._everyone)
        first, of_row = patterns_of(matrix)
        self.work += costs.STEP + costs.PATTERN_A_ROW * len(matrix)
        return Groups(matrix[first], *self._label_weights(of_row, len(first)), of_row)

    def _fitted(
        self, chosen: tuple[int, ...], matrix: Mask, negatives: Array, positives: Array, start: Array
    ) -> LogisticModel:
        weights, loss = fitted(matrix, negatives, positives, _RIDGE, start)
        self.work += costs.NEWTON + costs.NEWTON_A_CELL * matrix.size
        follows_directions = (weights[:-1] * self.signs[list(chosen)] >= 0).all()
        return LogisticModel(chosen, weights, loss if follows_directions else math.inf)

    def _on(self, chosen: tuple[int, ...], groups: Groups, start: Array) -> LogisticModel:
        return self._fitted(chosen, groups.matrix, groups.negatives, groups.positives, start)

    def constant(self) -> LogisticModel:
        return self._on((), self._groups(()), np.zeros(1))

    def without(self, model: LogisticModel, place: int) -> LogisticModel:
        chosen = model.chosen[:place] + model.chosen[place + 1 :]
        return self._on(chosen, self._groups(chosen), np.delete(model.weights, place))

    def _promising(self, model: LogisticModel, groups: Groups) -> list[int]:
        """By the score test, with the other weights held."""
        chances = chance(groups.matrix @ model.weights[:-1] + model.weights[-1])[groups.of_row]
        slopes: Array = self.axes.examples.labels - chances
        curvatures = chances * (1 - chances)
        sums = self.splits.cut_sums(self._weights * np.array([slopes, curvatures]))
        gains = sums.scores(newton_score(_RIDGE))
        gains[sums.inside[0] * self.signs < 0] = 0
        gains[list(model.chosen)] = 0
        self.work += 2 * costs.SPLIT_SUMS_A_CELL * self.splits.cells
        return [at for at in sums.leading(gains, _REFITTED) if gains[at] > _TINY]

    def longer(self, model: LogisticModel) -> LogisticModel | None:
        groups, options = self._groups(model.chosen), []
        count, start = len(groups.matrix), np.insert(model.weights, -1, 0)
        matrix = np.column_stack([np.tile(groups.matrix, (2, 1)), np.repeat([False, True], count)])
        for at in self._promising(model, groups):
            halves = groups.of_row + count * self.axes.holds(self.splits[at])
            negatives, positives = self._label_weights(halves, 2 * count)
            occurs = negatives + positives > 0
            option = self._fitted((*model.chosen, at), matrix[occurs], negatives[occurs], positives[occurs], start)
            if math.isfinite(option.loss):
                options.append(option)
        return min(options, key=lambda option: option.loss, default=None)

    def _loss(self, points: Array, groups: Groups) -> float:
        """Of the best logistic curve on the totals."""
        totals = groups.matrix @ points
        places = totals - totals.min()
        negatives, positives = np.bincount(places, groups.negatives), np.bincount(places, groups.positives)
        self.work += costs.NEWTON
        return fitted(np.arange(len(negatives))[:, None] - places.mean(), negatives, positives, _TINY).loss

    def _polished(self, points: Array, signs: Array, groups: Groups) -> Array:
        loss = self._loss(points, groups)
        for _ in range(_POLISHING_ROUNDS):
            before = loss
            for step in (*np.eye(len(points), dtype=np.int64), *-np.eye(len(points), dtype=np.int64)):
                trial = points + step
                is_allowed = np.abs(trial).max() <= limits.POINTS and (trial * signs >= 0).all()
                if is_allowed and (trial_loss := self._loss(trial, groups)) < loss - _TINY:
                    points, loss = trial, trial_loss
            if loss == before:
                break
        return points

    def _with_best_total(self, model: LogisticModel, points: Array, groups: Groups) -> PartialScorecard:
        points = points // max(1, np.gcd.reduce(points))
        totals = groups.matrix @ points
        gains = np.bincount(totals - totals.min(), groups.positives - groups.negatives)
        needed = totals.min() + int(np.append(0, gains.cumsum()).argmin())
        return PartialScorecard.of([self.splits[at] for at in model.chosen], points.tolist(), needed)

    def cards(self, model: LogisticModel, *, polish: bool) -> Iterator[tuple[PartialScorecard, int]]:
        """Each with its errors."""
        groups, weights = self._groups(model.chosen), model.weights[:-1]
        scaled = np.outer(_HIGHEST_POINTS, weights / max(np.abs(weights).max(), _TINY))
        roundings = np.unique(np.rint(scaled).clip(-limits.POINTS, limits.POINTS).astype(np.int64), axis=0)
        best = [min(roundings, key=lambda points: self._loss(points, groups))]
        if polish:
            best.append(self._polished(best[0], self.signs[list(model.chosen)], groups))
        for points in best:
            card = self._with_best_total(model, points, groups)
            yield card, self.axes.examples.cost(card.totals(self.axes, self._everyone) >= card.needed)
