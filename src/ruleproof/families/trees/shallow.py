"""The way into the kernel for depth 2."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ruleproof.families.trees import kernels
from ruleproof.families.trees.partial_trees import LEAF, End, PartialTree
from ruleproof.families.trees.row_sets import RowSets
from ruleproof.features.cuts import Literal
from ruleproof.features.packing import RowSet, as_bits, pack
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.lanes import LANES
from ruleproof.table.numbers import Array

_WORTH_TWO_THREADS = 150_000  # entries swept


class Solved(NamedTuple):
    errors: int
    tree: PartialTree
    work: float


class Shallow:
    """The kernel never visits an axis's last rank, so an axis is *turned* if its first rank has more rows."""

    def __init__(self, sets: RowSets) -> None:
        self.sets = sets
        axes, rows = sets.axes, sets.count
        self._top = axes.ranks.max(axis=1, keepdims=True, initial=0).astype(np.uint32)
        firsts = np.count_nonzero(axes.ranks == axes.ranks.min(axis=1, keepdims=True), axis=1)
        turned = firsts > np.count_nonzero(axes.ranks == self._top, axis=1)
        ranks = np.where(turned[:, None], self._top - axes.ranks, axes.ranks)
        self._turned, sizes = turned.tolist(), [rows] * axes.ordered
        lanes = np.zeros((math.ceil((len(axes) - axes.ordered) / LANES), rows), np.uint32)
        lefts = np.empty((len(axes) - axes.ordered, sets.words), np.uint64)
        for at, axis in enumerate(range(axes.ordered, len(axes))):
            holds = axes.holds(Literal(axis, 0))
            self._turned.append(2 * np.count_nonzero(holds) > rows)
            left = holds != self._turned[axis]
            lanes[at // LANES] |= left.astype(np.uint32) << at % LANES
            lefts[at] = pack(left)
            sizes.append(int(np.count_nonzero(left)))
        starts = np.cumsum([0, *sizes])
        order = np.argsort(ranks.astype(axes.ranks.dtype), axis=1, kind="stable").astype(np.uint32)
        self._layout = kernels.SortedRows(self._gains(), order, ranks, lefts, lanes, starts[:-1])
        entries, ends = np.empty((2, starts[-1]), np.uint32)
        self._node = kernels.NodeRows(np.empty(rows, np.uint32), entries, ends, np.empty(len(axes) + 1, np.int64))
        self._turns = np.arange(axes.ordered + len(lanes))
        self._halves = self._turns[::2].copy(), self._turns[1::2].copy()
        self._sweeping_a_row = len(self._turns) * int(starts[-1]) / rows

    def _gains(self) -> Array:
        """In the narrowest type that holds each label's weight, as more of those fit a register."""
        examples = self.sets.axes.examples
        heavier = max(examples.label_weights.values())
        kind = next(kind for kind in (np.int16, np.int32, np.int64) if heavier <= np.iinfo(kind).max)
        return np.where(examples.labels, examples.weights, -examples.weights).astype(kind)

    @cached_property
    def _helper(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(1)

    def _search(self, splits: int, turns: Array, to_beat: int, budget: Budget) -> list[int]:
        result = np.array([to_beat, kernels.NONE, 0, 0, 0])
        kernels.best_shallow_tree(self._layout, self._node, splits, turns, result, budget.stop)
        return result.tolist()

    def _partial_tree(self, result: list[int], splits: int) -> PartialTree:
        axis, cut, left_splits = result[kernels.AXIS], result[kernels.CUT], result[kernels.LEFT_SPLITS]
        if axis == kernels.NONE:
            return LEAF
        left = End.STUMP if left_splits else End.LEAF
        right = End.STUMP if splits - 1 - left_splits else End.LEAF
        if not self._turned[axis]:
            return Literal(axis, cut), left, right
        return Literal(axis, int(self._top[axis, 0]) - cut - 1 if axis < len(self._top) else 0), right, left

    def best(self, rows: RowSet, splits: int, budget: Budget) -> Solved:
        """Of up to three splits. Much work is halved whatever the number of threads, so that ties fall alike."""
        leaf = kernels.list_entries(self._layout, as_bits(rows, self.sets.count), self._node)
        if splits == 1 or self._sweeping_a_row * self._node.counts[-1] < _WORTH_TWO_THREADS:
            results = [self._search(splits, self._turns, leaf, budget)]
        elif budget.jobs == 1:
            results = [self._search(splits, half, leaf, budget) for half in self._halves]
        else:
            second = self._helper.submit(self._search, splits, self._halves[1], leaf, budget)
            results = [self._search(splits, self._halves[0], leaf, budget), second.result()]
        if budget.stop[0]:
            raise TimeUp
        best, swept = min(results), sum(result[kernels.SWEPT] for result in results)
        work = costs.SHALLOW_TREE + costs.SWEEP_AN_ENTRY * (swept + self._layout.order.size + self.sets.count)
        return Solved(best[kernels.ERRORS], self._partial_tree(best, splits), work)
