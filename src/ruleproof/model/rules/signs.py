"""The sign of a weighted sum less a bound, exactly: floats settle the clear rows and integers the rest."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ruleproof.table.numbers import Array, scaled_integers

ROUNDING = 2.0**-52
UNDERFLOW = 1e-290


def nearest_float(number: Fraction) -> float:
    """NaN where no float is near enough, which sends every row to exact arithmetic."""
    return float(number) if number == 0 or 1e-290 < abs(number) < 1e290 else math.nan


def exact_sums(columns: Sequence[Array], weights: Sequence[Fraction], rows: Array) -> tuple[Array, int]:
    """The weighted sums on `rows`, as Python integers over one denominator."""
    scaled = [(*scaled_integers(cells[rows]), weight) for cells, weight in zip(columns, weights, strict=True) if weight]
    denominator = math.lcm(*(scale * weight.denominator for _, scale, weight in scaled))
    total = np.zeros(len(rows), object)
    for integers, scale, weight in scaled:
        total += integers * (weight.numerator * (denominator // (scale * weight.denominator)))
    return total, denominator


def float_signs(
    columns: Sequence[Array], weights: Sequence[Fraction], bound: Fraction, rows: int
) -> tuple[Array, Array]:
    """The sign of each row's weighted sum less `bound` in floats, and the rows where rounding may change it."""
    total = np.full(rows, -nearest_float(bound))
    size = np.abs(total)
    with np.errstate(all="ignore"):
        for cells, weight in zip(columns, weights, strict=True):
            if weight:
                product = cells.astype(np.float64, copy=False) * nearest_float(weight)
                total += product
                size += np.abs(product)
        slack = UNDERFLOW * (1 + sum(abs(nearest_float(weight)) for weight in weights))
        unsure = np.flatnonzero(~(np.abs(total) > (len(columns) + 4) * ROUNDING * size + slack))
        signs = np.sign(np.nan_to_num(total[unsure])).astype(np.int8)
        result = np.where(total > 0, np.int8(1), np.int8(-1))
        result[unsure] = signs
        if len(unsure) and all(number.denominator == 1 for number in (*weights, bound)):  # small whole sums are exact
            whole = [cells[unsure] % 1 == 0 for cells in columns if cells.dtype.kind in "fO"]
            unsure = unsure[~np.all([size[unsure] < 2**53, *whole], axis=0)]
    return result, unsure


def exact_signs(columns: Sequence[Array], weights: Sequence[Fraction], bound: Fraction, rows: int) -> Array:
    signs, unsure = float_signs(columns, weights, bound, rows)
    if len(unsure):
        sums, denominator = exact_sums(columns, weights, unsure)
        signs[unsure] = np.sign(sums * bound.denominator - bound.numerator * denominator)
    return signs
