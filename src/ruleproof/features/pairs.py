"""The exact order of a difference or ratio over some rows, and thresholds between its values."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ruleproof.model.rules.quantities import Derivation, Quantity
from ruleproof.model.rules.signs import ROUNDING, UNDERFLOW
from ruleproof.table.numbers import Array, decimal_places
from ruleproof.table.table import Table

_ROUNDINGS = 8  # more than two values of a pair can be off by together, in floats
_WHOLE_PRODUCTS = 2**51  # while every ad is below this, a / b and c / d are equal as floats only if they are equal
_WHOLE_DIFFERENCES = 2**62


class PairRanks(NamedTuple):
    codes: Array  # each row's rank, with missing after the last
    rows: Array  # one that has each rank


def _as_whole(cells: Array) -> tuple[Array, int] | None:
    """The cells times a power of ten, and that power, if 64 bits hold them exactly."""
    if cells.dtype.kind in "iu":
        return (cells.astype(np.int64), 1) if np.abs(cells.astype(float)).max() < _WHOLE_DIFFERENCES else None
    places = decimal_places(cells) if cells.dtype.kind == "f" else None
    return None if places is None else (np.rint(cells.astype(np.float64) * 10**places).astype(np.int64), 10**places)


def _whole_keys(quantity: Quantity, table: Table) -> Array | None:
    """Numbers in the same order as the pair's values, if the cells are short enough decimals to give them."""
    first, second = (_as_whole(table.cells(name)) for name in quantity.columns)
    if first is None or second is None:
        return None
    sizes = [max(1, int(np.abs(cells).max())) for cells, _ in (first, second)]
    if quantity.derived is Derivation.RATIO:
        return first[0] / second[0] if sizes[0] * sizes[1] < _WHOLE_PRODUCTS else None
    ticks = [table.column(name).ticks_a_day for name in quantity.columns]
    scales = [first[1] * ticks[0], second[1] * ticks[1]]
    factors = [max(scales) // scale for scale in scales]
    if max(sizes[0] * factors[0], sizes[1] * factors[1]) >= _WHOLE_DIFFERENCES:
        return None
    return first[0] * factors[0] - second[0] * factors[1]


def _keys_by_fractions(quantity: Quantity, table: Table) -> Array:
    """Floats put the rows in order but for runs of values within their rounding error, which fractions then sort."""
    rough = quantity.cells(table)
    order = np.argsort(rough)
    with np.errstate(all="ignore"):
        if quantity.derived is Derivation.RATIO:
            size = np.abs(rough[order][1:]) + np.abs(rough[order][:-1])
        else:
            columns = map(table.column, quantity.columns)
            largest = [np.abs(table.cells(column.name).astype(float)).max() / column.ticks_a_day for column in columns]
            size = np.full(table.rows - 1, sum(largest))
        are_apart = np.diff(rough[order]) > _ROUNDINGS * ROUNDING * size + UNDERFLOW
    cells = np.abs(np.concatenate([table.cells(name).astype(float) for name in quantity.columns]))
    if ((cells > 0) & (cells < UNDERFLOW)).any():  # such floats have too few digits to order anything
        are_apart[:] = False
    keys = np.empty(table.rows, np.int64)
    keys[order] = np.arange(table.rows)
    starts = np.flatnonzero(np.concatenate([[True], are_apart, [True]]))
    for start, stop in pairwise(starts.tolist()):
        if stop - start > 1:
            values = [quantity.exactly(table, row) for row in order[start:stop].tolist()]
            places = {value: start + at for at, value in enumerate(sorted(set(values)))}
            keys[order[start:stop]] = [places[value] for value in values]
    return keys


def pair_ranks(quantity: Quantity, table: Table) -> PairRanks:
    present = np.flatnonzero(~quantity.missing(table))
    if not len(present):
        return PairRanks(np.zeros(table.rows, np.int32), present)
    columns = tuple(map(table.column, quantity.columns))
    present_rows = Table(columns, [table.cells(name)[present] for name in quantity.columns], len(present))
    keys = _whole_keys(quantity, present_rows)
    keys = _keys_by_fractions(quantity, present_rows) if keys is None else keys
    distinct, ranks = np.unique(keys, return_inverse=True)
    codes, rows = np.full(table.rows, len(distinct), np.int32), np.empty(len(distinct), np.int64)
    codes[present], rows[ranks] = ranks, present
    return PairRanks(codes, rows)
