"""Rows of uneven length, stored end to end: the compressed sparse row layout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ruleproof.table.numbers import Array


def _starts(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True, eq=False)
class Ragged:
    starts: Array  # of each row among the values, and then their number
    values: Array

    @classmethod
    def of(cls, lengths: Array, values: Array) -> "Ragged":
        return cls(_starts(lengths), values)

    @classmethod
    def stacked(cls, parts: Sequence["Ragged"]) -> "Ragged":
        return cls.of(np.concatenate([part.lengths for part in parts]), np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def spread(self, by_row: Array) -> Array:
        """For each value, the entry of its row."""
        return by_row.repeat(self.lengths)

    def rows_at(self, places: Array) -> Array:
        """Of the values at these places."""
        return np.searchsorted(self.starts, places, side="right") - 1

    def take(self, rows: Array | slice) -> "Ragged":
        if isinstance(rows, slice):
            first, last, _ = rows.indices(len(self))
            starts = self.starts[first : last + 1]
            return Ragged(starts - starts[0], self.values[starts[0] : starts[-1]])
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = _starts(lengths)
        places = (self.starts[rows] - starts[:-1]).repeat(lengths)
        places += np.arange(len(places))
        return Ragged(starts, self.values[places])

    def expanded(self, meanings: "Ragged") -> "Ragged":
        """With each value replaced by the row of `meanings` that it numbers."""
        meant = meanings.take(self.values)
        return Ragged(meant.starts[self.starts], meant.values)

    def row_bytes(self) -> Iterator[bytes]:
        return (self.values[start:stop].tobytes() for start, stop in pairwise(self.starts.tolist()))

    def row_numbers(self) -> Array:
        """For each row, the first that has the same values in the same order."""
        first: dict[bytes, int] = {}
        return np.array([first.setdefault(data, row) for row, data in enumerate(self.row_bytes())], np.int64)
