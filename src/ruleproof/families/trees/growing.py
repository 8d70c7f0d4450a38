"""Greedy trees."""

from collections import deque
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ruleproof.families.trees.partial_trees import End, PartialTree
from ruleproof.features.criteria import Criterion, gini, label_statistics
from ruleproof.features.cuts import CutSums, Literal
from ruleproof.features.splits import Axes
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.runtime import costs
from ruleproof.search.portfolio import CountsWork
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

_Way = str  # to a node, a letter a step. Sorted, ways are in the order of a partial tree
_LEFT, _RIGHT = "l", "r"
_KEPT_SHARE = 1 / 20
_KEPT_CELLS = 20_000_000


class Grower(CountsWork):
    def __init__(self, axes: Axes, statistics: Array | None = None) -> None:
        """`statistics` has each row's weight in the line of its label. By default the labels are the examples' two."""
        self.axes = axes
        self._kept: dict[bytes | None, CutSums] = {}
        examples = axes.examples
        self._statistics = label_statistics(examples.labels, examples.weights) if statistics is None else statistics

    @cached_property
    def first_axes(self) -> list[int]:
        """Those that part all the rows, the most promising first."""
        return [split.feature for split in self.purest(np.arange(len(self.axes.examples)), gini, len(self.axes))]

    def _sums(self, rows: Rows) -> CutSums:
        """Those of large nodes are kept, as other trees have the same nodes."""
        key = rows.tobytes() if _KEPT_SHARE * len(self.axes.examples) < len(rows) else None
        if key in self._kept:
            return self._kept[key]
        splits = Splits(self.axes.storage, rows)
        self.work += costs.GREEDY_SPLIT + costs.GREEDY_SPLIT_A_CELL * splits.cells
        sums = splits.cut_sums(self._statistics)
        if key is not None and (len(self._kept) + 1) * splits.cells < _KEPT_CELLS:
            self._kept[key] = sums
        return sums

    def purest(self, rows: Rows, criterion: Criterion, most: int) -> list[Literal]:
        """One an axis."""
        sums = self._sums(rows)
        self.work += costs.STEP + costs.GREEDY_SPLIT_A_CELL * len(sums.cut)
        return [sums.literal(place) for place in sums.leading(sums.scores(criterion), most)]

    def _best(self, rows: Rows, criterion: Criterion, least_score: float | None) -> Literal | None:
        if least_score is None:
            return next(iter(self.purest(rows, criterion, 1)), None)
        histograms, labels = self.axes.histograms, len(self._statistics)
        self.work += costs.STEP + costs.HISTOGRAM_CELL * len(rows) * (histograms.codes.shape[1] + 2 * labels)
        self.work += costs.GREEDY_SPLIT_A_CELL * labels * min(histograms.bin_count, len(rows) * len(self.axes))
        best = histograms.best(rows, self._statistics, criterion)
        return best.literal if best is not None and best.score >= least_score else None

    def greedy(
        self,
        most_depth: int | None,
        criterion: Criterion,
        must_stop: Callable[[], bool],
        least_score: float | None = None,
    ) -> PartialTree:
        """As in CART. With no limit on depth it parts all rows that can be parted, unless it must stop first.

        With a `least_score` above zero, a node must gain so much to be split, and thresholds are first sought in bins.
        """
        splits: dict[_Way, Literal] = {}
        waiting = deque[tuple[_Way, Rows]]([("", np.arange(len(self.axes.examples)))])
        while waiting and not (splits and must_stop()):  # level by level, so that a stop leaves a shallower greedy tree
            way, rows = waiting.popleft()
            can_grow = len(way) != most_depth and np.count_nonzero(self._statistics[:, rows].any(axis=1)) > 1
            if can_grow and (best := self._best(rows, criterion, least_score)):
                splits[way], holds = best, self.axes.holds(best, rows)
                waiting += [(way + _LEFT, rows[holds]), (way + _RIGHT, rows[~holds])]
        ways = {"", *(way + side for way in splits for side in (_LEFT, _RIGHT))}
        return tuple(splits.get(way, End.LEAF) for way in sorted(ways))
