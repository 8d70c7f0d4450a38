"""Which rows are held out. It depends on no label, and a checker can draw them again from the seed."""

from dataclasses import dataclass

import numpy as np
import xxhash

from ruleproof.sources.base import RowSource
from ruleproof.sources.related import periods_of, units_of
from ruleproof.table.keys import first_drawn
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch

_HELD_OUT_ONE_IN = 4
_UNITS_FOR_A_BOUND = 30  # up to half of the units are held out to reach so many


@dataclass(frozen=True, eq=False)
class Split:
    """Rows drawn uniformly from a table, and those of them that are held out."""

    drawn: Batch
    is_held_out: Mask
    checksum: str  # NumPy does not promise the same draws in every version, and this tells whether they are
    is_of_new_unit: Mask | None = None
    is_latest: Mask | None = None

    @property
    def training(self) -> Batch:
        return self.drawn.take(~self.is_held_out)

    @property
    def held_out(self) -> Batch:
        return self.drawn.take(self.is_held_out)


def _whole_units(units: Array, seed: int) -> Mask:
    """A unit is drawn by the place of its first row, so its name does not matter."""
    _, first_rows, places = np.unique(units, return_index=True, return_inverse=True)
    count = max(-(-len(first_rows) // _HELD_OUT_ONE_IN), min(len(first_rows) // 2, _UNITS_FOR_A_BOUND))
    return np.isin(places, first_drawn(first_rows, count, seed))


def _latest_periods(periods: Array) -> Mask:
    """As near a quarter of the rows as whole periods come."""
    distinct, rows = np.unique(periods[~np.isnan(periods)], return_counts=True)
    if len(distinct) < 2:
        return np.zeros(len(periods), bool)
    rows_after = rows.sum() - np.cumsum(rows)[:-1]
    return periods > distinct[np.abs(rows_after - len(periods) / _HELD_OUT_ONE_IN).argmin()]


def split_of(source: RowSource, drawn: int, seed: int) -> Split:
    """Hold out a quarter of the units and the latest quarter of the rows, or else a quarter of the rows at random."""
    ranks = np.sort(np.random.default_rng(seed).choice(source.rows, drawn, replace=False))
    batch = source.fetch(source.positions(ranks))
    units, periods = units_of(batch, source.schema), periods_of(batch, source.schema)
    is_of_new_unit = None if units is None else _whole_units(units, seed)
    is_latest = None if periods is None else _latest_periods(periods)
    is_held_out = np.zeros(drawn, bool)
    if is_of_new_unit is not None:
        is_held_out |= is_of_new_unit
    if is_latest is not None:
        is_held_out |= is_latest
    if units is None and periods is None:
        is_held_out[np.random.default_rng(seed).permutation(drawn)[: drawn // _HELD_OUT_ONE_IN]] = True
    checksum = xxhash.xxh3_64_hexdigest(ranks[is_held_out].astype("<i8").tobytes())
    return Split(batch, is_held_out, checksum, is_of_new_unit, is_latest)
