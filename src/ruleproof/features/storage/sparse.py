"""Flags that are seldom true, held as the features that each row has. Time and memory grow with those alone."""

import numpy as np

from ruleproof.features.cuts import CutSums
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.ragged import Ragged


class SparseFlags:
    """Each feature has one cut, which passes the rows that have it."""

    def __init__(self, by_row: Ragged, features: int) -> None:
        self.by_row, self.features = by_row, features

    def sums(self, rows: Rows, labels: Array, weights: Array, *, fewest_rows: int = 1) -> CutSums:
        """Each label's weight, as with `label_statistics`, for the features that so many of these rows have."""
        cells, count = self.by_row.take(rows), int(labels.max()) + 1
        is_kept = np.bincount(cells.values, minlength=self.features) >= fewest_rows
        kept = np.flatnonzero(is_kept)
        places = np.where(is_kept, np.cumsum(is_kept) - 1, len(kept))[cells.values]  # the others share a last place
        places += cells.spread(labels[rows] * (len(kept) + 1))
        inside = np.bincount(places, cells.spread(weights[rows]), count * (len(kept) + 1)).reshape(count, -1)
        return CutSums(kept, np.zeros_like(kept), inside[:, :-1], np.bincount(labels[rows], weights[rows], count))

    def holds(self, feature: int) -> Mask:
        holds = np.zeros(len(self.by_row), bool)
        holds[self.by_row.rows_at(np.flatnonzero(self.by_row.values == feature))] = True
        return holds
