"""What a model keeps of its table, to tell whether later rows are the same ones, or are like them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sketch:
    """A Bloom filter of some rows or units. It holds no cell, and takes about one stranger in fifty for a member."""

    columns: tuple[str, ...]  # by which the rows were compared; none for units
    bits: str  # in base 64
    repeats: float  # at most this share of new rows would equal one of them by chance


@dataclass(frozen=True)
class Baseline:
    """How a column's cells were spread over some bins."""

    column: str
    edges: tuple[float, ...]  # of an ordered column, between its bins; dates are in days
    categories: tuple[str, ...]  # that have a bin of their own, before one for all others
    shares: tuple[float, ...]  # of each bin, and last of the missing cells
