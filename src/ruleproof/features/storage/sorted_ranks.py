"""Ranks held feature by feature, and sorted for each set of rows. It suits few rows, as in the nodes of a tree."""

from collections.abc import Iterator

import numpy as np

from ruleproof.features.cuts import EVERY_ROW, CutSums, Literal
from ruleproof.features.ordinal import EQUAL, OrdinalFeatures
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask

_CELLS_AT_ONCE = 50_000


class SortedRanks:
    """The ordered features come first, and all the others are `=` tests."""

    def __init__(self, features: OrdinalFeatures) -> None:
        self.features = features
        codes = features.variables.codes()
        self._codes = np.ascontiguousarray(codes.astype(np.min_scalar_type(codes.max(initial=0) + 1)).T)
        self.ordered = int(np.count_nonzero(features.kinds != EQUAL))
        self.ordered_ranks = np.empty((self.ordered, len(codes)), np.min_scalar_type(features.top.max(initial=0)))
        for feature in range(self.ordered):
            self.ordered_ranks[feature] = features.ranks(feature, codes[:, features.code_column[feature]])

        # Each code of a column that has `=` tests gets a slot in one histogram.
        tested = features.values[self.ordered :]
        columns, place = np.unique(features.code_column[self.ordered :], return_inverse=True)
        widths = np.full(len(columns), 2, np.int64)
        np.maximum.at(widths, place, tested + 1)
        offsets = np.cumsum(widths) - widths
        self.slot_count = int(widths.sum())
        narrow = np.min_scalar_type(self.slot_count)
        self.row_slots = self._codes[columns].astype(narrow) + offsets.astype(narrow)[:, None]  # a line a column
        self.test_slots = offsets[place] + tested

    def ranks(self, feature: int, rows: Rows | slice = EVERY_ROW) -> Array:
        if feature < self.ordered:
            return self.ordered_ranks[feature, rows]
        return self.features.ranks(feature, self._codes[self.features.code_column[feature], rows]).view(np.uint8)

    def sums(self, rows: Rows, statistics: Array, features: Array | None = None) -> CutSums:
        sums = Splits(self, rows).cut_sums(statistics)
        if features is None:
            return sums
        return sums.take(np.concatenate([np.flatnonzero(sums.feature == feature) for feature in features]))


def _amid_one_label(storage: SortedRanks, ranks: Array, labels: Mask) -> Mask:
    """For each two neighbours in these sorted lines: whether both have values, and all rows with those one label."""
    groups = np.cumsum(np.diff(ranks, axis=1, prepend=-1) != 0).reshape(ranks.shape) - 1
    shares = (np.bincount(groups.ravel(), labels.ravel()) / np.bincount(groups.ravel()))[groups]
    is_pure = np.isin(shares, (0, 1)) & (ranks <= storage.features.values[: storage.ordered, None])
    return is_pure[:, :-1] & is_pure[:, 1:] & (shares[:, :-1] == shares[:, 1:])


class Splits:
    """The cuts that leave some of these rows on each side, feature by feature."""

    def __init__(self, storage: SortedRanks, rows: Rows, *, at_changes_of: Mask | None = None) -> None:
        """Given labels in `at_changes_of`, a threshold is left out if the rows next to it all have one label."""
        self._storage, self._rows = storage, rows
        ranks = storage.ordered_ranks[:, rows]
        order = np.argsort(ranks, axis=1, kind="stable")
        ranks = np.take_along_axis(ranks, order, axis=1)
        is_gap = ranks[:, :-1] < ranks[:, 1:]
        if at_changes_of is not None:
            is_gap &= ~_amid_one_label(storage, ranks, at_changes_of[rows[order]])
        ordered, place = np.nonzero(is_gap)
        self._order, self._ends = rows[order], ordered * len(rows) + place
        self._row_slots = storage.row_slots.take(rows, axis=1)
        counts = self._by_slot(None)[storage.test_slots]
        binary = np.flatnonzero((counts > 0) & (counts < len(rows)))
        self._slots = storage.test_slots[binary]
        self.feature = np.concatenate([ordered, storage.ordered + binary])
        # Each cut lies mid-way in its gap, or if only missing cells follow, after every value.
        inside, outside = (ranks.ravel()[self._ends + step].astype(np.int64) for step in (0, 1))
        values = storage.features.values[ordered]
        cuts = np.where(outside > values, values, (inside + outside - 1) // 2)
        self.cut = np.concatenate([cuts, np.zeros(len(binary), np.int64)])

    def _by_slot(self, values: Array | None) -> Array:
        """A few columns at a time, so that they stay in the processor's cache."""
        sums, step = np.zeros(self._storage.slot_count), max(1, _CELLS_AT_ONCE // len(self._rows))
        repeated = None if values is None else np.tile(values, min(step, len(self._row_slots)))
        for first in range(0, len(self._row_slots), step):
            slots = self._row_slots[first : first + step].ravel()
            sums += np.bincount(slots, None if repeated is None else repeated[: len(slots)], len(sums))
        return sums

    def __len__(self) -> int:
        return len(self.feature)

    def __getitem__(self, at: int) -> Literal:
        return Literal(int(self.feature[at]), int(self.cut[at]))

    def __iter__(self) -> Iterator[Literal]:
        return map(Literal, self.feature.tolist(), self.cut.tolist())

    @property
    def cells(self) -> int:
        return self._order.size + self._row_slots.size

    def sums(self, values: Array) -> Array:
        """Over the rows on which each split holds, in floats. `values` has an entry for each example."""
        by_slot = self._by_slot(values[self._rows])
        return np.concatenate([np.cumsum(values[self._order], axis=1).ravel()[self._ends], by_slot[self._slots]])

    def cut_sums(self, statistics: Array) -> CutSums:
        inside = np.array([self.sums(values) for values in statistics])
        return CutSums(self.feature, self.cut, inside, statistics[:, self._rows].sum(axis=1))

    def tightest(self) -> Array:
        """For each row, and each ordered feature or column of codes: the place of the first split that holds, or -1."""
        count, places = len(self._rows), np.arange(self._order.size)
        following = np.searchsorted(self._ends, places)
        is_own = np.append(self._ends, -1)[following] // count == places // count
        by_rank = np.where(is_own, following, -1).reshape(self._order.shape)
        by_row = np.empty((len(self._order), self._storage.ordered_ranks.shape[1]), np.int64)
        np.put_along_axis(by_row, self._order, by_rank, axis=1)
        by_slot = np.full(self._storage.slot_count, -1)
        by_slot[self._slots] = len(self._ends) + np.arange(len(self._slots))
        return np.hstack([by_row[:, self._rows].T, by_slot[self._row_slots].T])
