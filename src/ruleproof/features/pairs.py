"""The exact order of a difference or ratio over some rows, and thresholds between its values."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ruleproof.model.rules.halfspace import as_decimal
from ruleproof.model.rules.quantities import Derivation, Quantity
from ruleproof.model.rules.signs import ROUNDING, UNDERFLOW
from ruleproof.model.rules.thresholds import short_decimal, whole_between
from ruleproof.table.numbers import Array, Number, decimal_places, exact, plain
from ruleproof.table.table import Table

_ROUNDINGS = 8  # more than two values of a pair can be off by together, in floats
_WHOLE_PRODUCTS = 2**51  # while every ad is below this, a / b and c / d are equal as floats only if they are equal
_WHOLE_DIFFERENCES = 2**62
_LARGEST_FLOAT = 10**308
_ROUNDER_BY = 100  # an end of a gap is taken for the threshold if its last digit is worth so many times the middle's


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
    scales = [
        scale * table.column(name).ticks_a_day
        for (_, scale), name in zip((first, second), quantity.columns, strict=True)
    ]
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
            largest = [
                np.abs(table.cells(name).astype(float)).max() / table.column(name).ticks_a_day
                for name in quantity.columns
            ]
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
    own = Table(columns, [table.cells(name)[present] for name in quantity.columns], len(present))
    keys = _whole_keys(quantity, own)
    distinct, ranks = np.unique(_keys_by_fractions(quantity, own) if keys is None else keys, return_inverse=True)
    codes, rows = np.full(table.rows, len(distinct), np.int32), np.empty(len(distinct), np.int64)
    codes[present], rows[ranks] = ranks, present
    return PairRanks(codes, rows)


def as_value(threshold: Fraction) -> Number | str:
    """A decimal as a condition holds it."""
    if abs(threshold) < _LARGEST_FLOAT and exact(float(threshold)) == threshold:
        return plain(float(threshold))
    return f"{as_decimal(threshold):f}"


def _last_place(number: Fraction) -> Fraction:
    """What the last digit of a decimal is worth."""
    _, digits, exponent = as_decimal(number).as_tuple()
    return Fraction(10) ** (int(exponent) + len(digits) - len("".join(map(str, digits)).rstrip("0")))


def threshold_in(low: Fraction, high: Fraction, *, is_difference: bool, whole: bool) -> Fraction:
    """A decimal from `low` to `high`. Zero makes a difference a comparison, and rows often lie on a round limit."""
    if is_difference and low <= 0 <= high:
        return Fraction(0)
    if is_difference and high < 0:  # it will be written the other way round
        return -threshold_in(-high, -low, is_difference=True, whole=whole)
    if whole:
        return Fraction(whole_between(math.floor(low), math.ceil(high)))
    middle = short_decimal(low, high)
    round_ends = [end for end in (low, high) if end % (_ROUNDER_BY * _last_place(middle)) == 0]
    return round_ends[0] if middle and round_ends else middle
