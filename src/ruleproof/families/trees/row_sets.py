"""Sets of rows as Python's integers, which can be intersected, counted and hashed without a kernel."""

from functools import lru_cache

import numpy as np

from ruleproof.features.cuts import Literal
from ruleproof.features.packing import RowSet, as_bits, pack, row_set, unpack
from ruleproof.features.splits import Axes
from ruleproof.table.numbers import Array, Mask

_CACHED_BITS = 1 << 29


def _strata(weights: Array) -> list[tuple[int, RowSet]]:
    """Sets that add up to the weights when each is multiplied by its number: by weight, or by binary digit."""
    distinct, digits = np.unique(weights[weights > 0]).tolist(), int(weights.max(initial=0)).bit_length()
    if len(distinct) <= digits:
        return [(weight, row_set(weights == weight)) for weight in distinct]
    return [(1 << digit, row_set(weights >> digit & 1 == 1)) for digit in range(digits)]


class RowSets:
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.count = len(axes.examples)
        self.words = len(pack(axes.examples.labels))
        self.everyone: RowSet = (1 << self.count) - 1
        self.left_of = lru_cache(max(1, _CACHED_BITS // self.count))(self._left_of)
        self._positives = row_set(axes.examples.labels)
        self._strata = _strata(axes.examples.weights)

    def _left_of(self, split: Literal) -> RowSet:
        return row_set(self.axes.holds(split))

    def weight(self, rows: RowSet) -> int:
        total = 0
        for weight, stratum in self._strata:
            total += weight * (rows & stratum).bit_count()
        return total

    def label_weights(self, rows: RowSet) -> tuple[int, int]:
        """Of the negatives and the positives."""
        positives = rows & self._positives
        return self.weight(rows ^ positives), self.weight(positives)

    def is_pure(self, rows: RowSet) -> bool:
        return rows & self._positives in (0, rows)

    def as_mask(self, rows: RowSet) -> Mask:
        return unpack(as_bits(rows, self.count), self.count)
