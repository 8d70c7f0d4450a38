"""Greedy trees, which need no kernel."""

from collections import deque
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ruleproof.families.trees.partial_trees import End, PartialTree, label_weights
from ruleproof.features.splits import Axes, Split, Splits
from ruleproof.runtime import costs
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

Impurity = Callable[[Array, Array], Array]  # of a side's negatives and positives, by weight
_Sides = tuple[Splits, list[Array], list[Array]]  # the weight of each label on their left, and on their right
_Way = str  # to a node, a letter a step. Sorted, ways are in the order of a sketch
_LEFT, _RIGHT = "l", "r"
_KEPT_SHARE = 1 / 20
_KEPT_CELLS = 20_000_000
_TINY = 1e-300


def gini(negatives: Array, positives: Array) -> Array:
    return negatives * positives / (negatives + positives + _TINY)


def entropy(negatives: Array, positives: Array) -> Array:
    rows = negatives + positives + _TINY
    return -negatives * np.log(negatives / rows + _TINY) - positives * np.log(positives / rows + _TINY)


class Grower:
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.work = 0.0
        self._kept: dict[bytes | None, _Sides] = {}
        weights, labels = axes.examples.weights.astype(float), axes.examples.labels
        self._weights = np.where(labels, 0, weights), np.where(labels, weights, 0)

    @cached_property
    def first_axes(self) -> list[int]:
        """Those that part all the rows, the most promising first."""
        return [split.axis for split in self.purest(np.arange(len(self.axes.examples)), gini, len(self.axes))]

    def _sides(self, rows: Rows) -> _Sides:
        """Those of large nodes are kept, as other trees have the same nodes."""
        key = rows.tobytes() if _KEPT_SHARE * len(self.axes.examples) < len(rows) else None
        if key in self._kept:
            return self._kept[key]
        splits = Splits(self.axes, rows)
        self.work += costs.GREEDY_SPLIT + costs.GREEDY_SPLIT_A_CELL * splits.cells
        left = [splits.sums(weights) for weights in self._weights]
        right = [(weights[rows].sum() - own).clip(0) for weights, own in zip(self._weights, left, strict=True)]
        if key is not None and (len(self._kept) + 1) * splits.cells < _KEPT_CELLS:
            self._kept[key] = splits, left, right
        return splits, left, right

    def purest(self, rows: Rows, impurity: Impurity, most: int) -> list[Split]:
        """One an axis."""
        splits, left, right = self._sides(rows)
        self.work += costs.STEP + costs.GREEDY_SPLIT_A_CELL * len(splits)
        return [splits[at] for at in splits.best_on_each_axis(-impurity(*left) - impurity(*right), most)]

    def greedy(self, most_depth: int | None, impurity: Impurity, must_stop: Callable[[], bool]) -> PartialTree:
        """As in CART. With no limit on depth it parts all rows that can be parted, unless it must stop first."""
        splits: dict[_Way, Split] = {}
        waiting = deque[tuple[_Way, Rows]]([("", np.arange(len(self.axes.examples)))])
        while waiting and not (splits and must_stop()):  # level by level, so that a stop leaves a shallower greedy tree
            way, rows = waiting.popleft()
            can_grow = len(way) != most_depth and all(label_weights(self.axes, rows))
            if can_grow and (best := self.purest(rows, impurity, 1)):
                splits[way], holds = best[0], self.axes.holds(best[0], rows)
                waiting += [(way + _LEFT, rows[holds]), (way + _RIGHT, rows[~holds])]
        ways = {"", *(way + side for way in splits for side in (_LEFT, _RIGHT))}
        return tuple(splits.get(way, End.LEAF) for way in sorted(ways))

    def spent(self) -> float:
        """Since it was last asked."""
        work, self.work = self.work, 0.0
        return work
