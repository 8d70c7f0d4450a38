"""Codes held row by row, and summed in a histogram of each variable. It suits searches that ask of many rows."""

from functools import lru_cache

import numpy as np

from ruleproof.features.criteria import Criterion
from ruleproof.features.cuts import EVERY_ROW, BestCut, CutSums, Literal
from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL, OrdinalFeatures
from ruleproof.features.packing import Bits
from ruleproof.features.storage import kernels
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

_EVEN_BINS = 64  # and more at either end, each half as wide as the last
_EDGES_KEPT = 1024


class CodedRows:
    """Whole numbers with a line for each row, and tests on their columns with the fields that the kernels name."""

    def __init__(self, codes: Array, tests: Array) -> None:
        self._codes, self._tests = codes, tests
        widths = codes.max(axis=0, initial=0).astype(np.int64) + 1
        np.maximum.at(widths, tests[:, kernels.COLUMN], tests[:, kernels.SIZE] + 1)
        self._offsets = np.concatenate([[0], np.cumsum(widths)])
        self._every_test, self._cut_count = np.arange(len(tests)), int(tests[:, kernels.CUTS].sum())
        self.bin_count = int(self._offsets[-1])

    def sums(self, rows: Rows, statistics: Array, features: Array | None = None, *, every_cut: bool = False) -> CutSums:
        features = self._every_test if features is None else features
        room = 1 + (self._cut_count if every_cut else min(self._cut_count, len(features) * (len(rows) + 1)))
        cuts = np.empty((2, room), np.int64)
        inside, whole = np.empty((len(statistics), room)), np.empty(len(statistics))
        layout = self._codes, self._offsets, self._tests
        count = kernels.sum_cuts(*layout, features, rows, statistics, cuts, inside, whole, every_cut)
        return CutSums(cuts[0, :count], cuts[1, :count], inside[:, :count], whole)


class Histograms(CodedRows):
    """A bin for each value, so every cut is summed."""

    def __init__(self, features: OrdinalFeatures) -> None:
        self._features, self.codes = features, features.variables.codes()
        codes, sizes = self._bins()
        cuts = features.top - (features.values - sizes)
        super().__init__(codes, np.column_stack([features.code_column, features.kinds, sizes, cuts]))

    def _bins(self) -> tuple[Array, Array]:
        """Each cell's bin, and the size of each feature in bins."""
        return self.codes, self._features.values

    def ranks(self, feature: int, rows: Rows | slice = EVERY_ROW) -> Array:
        return self._features.ranks(feature, self.codes[rows, self._features.code_column[feature]])


@lru_cache(_EDGES_KEPT)
def _bin_edges(values: int) -> Array:
    """The first code of each bin, and then the number of values, which is the code for missing."""
    ends = 1 << np.arange((values // _EVEN_BINS).bit_length())
    return np.unique([*np.linspace(0, values, _EVEN_BINS + 1).astype(np.int64), *ends, *(values - ends)])


class BinnedHistograms(Histograms):
    """A variable of many values is summed in bins, so the cuts of `sums` count bins.

    The best bin only proposes. The best cut is then chosen among all the values near it.
    """

    def __init__(self, features: OrdinalFeatures) -> None:
        self._edges_by_column: dict[int, Array] = {}  # of those that have more values than bins
        super().__init__(features)
        self._edges = np.full(self.bin_count, kernels.NOT_BINNED)
        for column, edges in self._edges_by_column.items():
            self._edges[self._offsets[column] :][: len(edges)] = edges

    def _bins(self) -> tuple[Array, Array]:
        features = self._features
        bins, sizes = self.codes.astype(np.uint16), features.values.copy()
        is_ordered = (features.kinds != EQUAL) & (features.kinds != UNEQUAL)
        for feature in np.flatnonzero(is_ordered & (features.values > 2 * _EVEN_BINS)).tolist():
            column, edges = int(features.code_column[feature]), _bin_edges(int(features.values[feature]))
            if column not in self._edges_by_column:
                self._edges_by_column[column] = edges
                bin_of_code = np.arange(len(edges)).repeat(np.diff(edges, append=edges[-1] + 1))
                bins[:, column] = bin_of_code[self.codes[:, column]]
            sizes[feature] = len(edges) - 1
        return bins, sizes

    def exact_cuts(self, sums: CutSums) -> Array:
        """Its cuts, counted in values."""
        features, cuts = self._features, sums.cut.copy()
        first = self._offsets[features.code_column[sums.feature]]
        binned = np.flatnonzero(self._edges[first] != kernels.NOT_BINNED)
        feature, first, coarse = sums.feature[binned], first[binned], sums.cut[binned]
        from_the_top = features.values[feature] - self._edges[first + self._tests[feature, kernels.SIZE] - coarse]
        is_falling = np.isin(features.kinds[feature], (DOWN, DOWN_OR_MISSING))
        cuts[binned] = np.where(is_falling, from_the_top, self._edges[first + coarse])
        return cuts

    def best(self, rows: Rows, statistics: Array, criterion: Criterion) -> BestCut | None:
        coarse = self.sums(rows, statistics).best(criterion)
        if coarse is None:
            return None
        feature, cut, _ = coarse.literal
        if (column := self._tests[feature, kernels.COLUMN]) not in self._edges_by_column:
            return coarse
        edges = self._edges[self._offsets[column] :]
        lowest, by_rank = kernels.sum_window(self.codes, edges, self._tests[feature], cut, rows, statistics)
        return CutSums.along(by_rank, feature, lowest).best(criterion)

    def best_by_gain(self, rows: Bits, gains: Array, boost: float, features: Array) -> tuple[int, int, float, float]:
        """As the kernel of that name."""
        layout = self._codes, self._offsets, self._tests, self.codes, self._edges
        best: tuple[int, int, float, float] = kernels.best_by_gain(*layout, features, rows, gains, boost)
        return best


class BinnedSplits:
    """The cuts at the edges of bins that leave some of all the rows on each side, feature by feature."""

    def __init__(self, storage: BinnedHistograms) -> None:
        self._storage, self._rows = storage, np.arange(len(storage.codes))
        counts = storage.sums(self._rows, np.ones((1, len(self._rows))), every_cut=True)
        self._places = np.flatnonzero((counts.inside[0] > 0) & (counts.inside[0] < len(self._rows)))
        self.feature, self.cut = counts.feature[self._places], storage.exact_cuts(counts)[self._places]
        self.cells = storage.codes.size

    def __len__(self) -> int:
        return len(self.feature)

    def __getitem__(self, at: int) -> Literal:
        return Literal(int(self.feature[at]), int(self.cut[at]))

    def cut_sums(self, statistics: Array) -> CutSums:
        sums = self._storage.sums(self._rows, np.ascontiguousarray(statistics), every_cut=True)
        return CutSums(self.feature, self.cut, sums.inside.take(self._places, axis=1), sums.whole)
