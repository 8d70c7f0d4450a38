"""Codes held row by row, and summed in a histogram of each variable. It suits searches that ask of many rows."""

import numpy as np

from ruleproof.features.criteria import Criterion
from ruleproof.features.cuts import EVERY_ROW, BestCut, CutSums, Literal
from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL, OrdinalFeatures
from ruleproof.features.storage import kernels
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

_EVEN_BINS = 64  # and more at either end, each half as wide as the last


class CodedRows:
    """Whole numbers with a line for each row, and tests on their columns with the fields that the kernels name."""

    def __init__(self, codes: Array, tests: Array) -> None:
        self._codes, self._tests = codes, tests
        widths = codes.max(axis=0, initial=0).astype(np.int64) + 1
        np.maximum.at(widths, tests[:, kernels.COLUMN], tests[:, kernels.SIZE] + 1)
        self._offsets = np.concatenate([[0], np.cumsum(widths)])
        self._every_test, self._cut_count = np.arange(len(tests)), int(tests[:, kernels.CUTS].sum())
        self.bin_count = int(self._offsets[-1])

    def sums(self, rows: Rows, statistics: Array, features: Array | None = None) -> CutSums:
        features = self._every_test if features is None else features
        room = 1 + min(self._cut_count, len(features) * (len(rows) + 1))
        cuts = np.empty((2, room), np.int64)
        inside, whole = np.empty((len(statistics), room)), np.empty(len(statistics))
        count = kernels.sum_cuts(
            self._codes, self._offsets, self._tests, features, rows, statistics, cuts, inside, whole
        )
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


def _bin_edges(values: int) -> Array:
    """The first code of each bin, and then the number of values, which is the code for missing."""
    ends = 1 << np.arange((values // _EVEN_BINS).bit_length())
    return np.unique([*np.linspace(0, values, _EVEN_BINS + 1).astype(np.int64), *ends, *(values - ends)])


class BinnedHistograms(Histograms):
    """A variable of many values is summed in bins. Its cuts count bins, and `refined` makes one of them exact."""

    def _bins(self) -> tuple[Array, Array]:
        features = self._features
        self._edges: dict[int, Array] = {}  # by column of codes, for those that have more values than bins
        bins, sizes = self.codes.astype(np.uint16), features.values.copy()
        is_ordered = ~np.isin(features.kinds, (EQUAL, UNEQUAL))
        for feature in np.flatnonzero(is_ordered & (features.values > 2 * _EVEN_BINS)).tolist():
            column, values = int(features.code_column[feature]), int(features.values[feature])
            if column not in self._edges:
                self._edges[column] = _bin_edges(values)
                bin_of_code = np.searchsorted(self._edges[column], np.arange(values + 1), side="right") - 1
                bins[:, column] = bin_of_code[self.codes[:, column]]
            sizes[feature] = len(self._edges[column]) - 1
        return bins, sizes

    def is_binned(self, feature: int) -> bool:
        return int(self._features.code_column[feature]) in self._edges

    def refined(
        self, coarse: Literal, ranks: Array, rows: Rows, statistics: Array, criterion: Criterion
    ) -> BestCut | None:
        """The best cut on the feature's `ranks`, from one bin before the coarse cut to one bin after it."""
        edges = self._edges[int(self._features.code_column[coarse.feature])]
        if self._features.kinds[coarse.feature] in (DOWN, DOWN_OR_MISSING):
            edges = edges[-1] - edges[::-1]
        lowest, highest = int(edges[max(0, coarse.cut - 1)]), int(edges[min(len(edges) - 1, coarse.cut + 1)])
        by_rank = np.zeros((len(statistics), highest - lowest + 2))
        kernels.sum_window(ranks, lowest, rows, statistics, by_rank)
        return CutSums.along(by_rank, coarse.feature, lowest).best(criterion)
