"""Choosing the number that stands in a gap between two values."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ruleproof.model.rules.halfspace import as_decimal
from ruleproof.table import dates
from ruleproof.table.numbers import Array, Number, exact, plain
from ruleproof.table.table import Column, Kind

_WHOLE_FLOATS = 2**52  # from here on every float is whole, and so is any threshold between two
_TELLING_CELLS = 16  # a column of fractions nearly always shows one among its first
_LARGEST_FLOAT = 10**308
_ROUNDER_BY = 100  # an end of a gap is taken for the threshold if its last digit is worth so many times the middle's
_GAPS_KEPT = 4096  # rules of neighbouring sizes share most of their thresholds
_ROUND_TIMES = (dates.DAY, 3600 * dates.SECOND, 60 * dates.SECOND, dates.SECOND)


def short_decimal(low: Fraction, high: Fraction) -> Fraction:
    """The decimal with the fewest digits in the middle half of the gap, and of those the most central."""
    middle, reach = (low + high) / 2, (high - low) / 4
    if abs(middle) <= reach:
        return Fraction(0)
    step = Fraction(10) ** math.ceil(math.log10(reach.numerator) - math.log10(reach.denominator) + 1)
    while abs((nearest := round(middle / step) * step) - middle) > reach:
        step /= 10
    return nearest


@lru_cache(_GAPS_KEPT, typed=True)
def number_between(low: Number, high: Number) -> Number | None:
    """A short decimal strictly between the two, also once all three are parsed as floats."""
    chosen = short_decimal(exact(low), exact(high))
    if float(low) < (number := float(chosen)) < float(high) and exact(number) == chosen:
        return plain(number)
    return None


def _date_between(low: int, high: int) -> str | None:
    """The roundest moment strictly between the two."""
    if not (dates.is_finite(low) and dates.is_finite(high)):
        return None
    for step in _ROUND_TIMES:
        moment = round(Fraction(low + high, 2 * step)) * step
        if low < moment < high:
            return dates.date_text(moment)
    return None


@lru_cache(_GAPS_KEPT)
def whole_between(low: int, high: int) -> int:
    """A round one if the gap has room, and otherwise `low` itself."""
    if high == low + 1:
        return low
    chosen = short_decimal(Fraction(low), Fraction(high))
    return int(chosen) if chosen.denominator == 1 else (low + high) // 2


def are_whole(column: Column, values: Array) -> bool:
    """Whether these cells, of which none is missing, are whole numbers or whole days."""
    with np.errstate(invalid="ignore"):
        return all((cells % column.ticks_a_day == 0).all() for cells in (values[:_TELLING_CELLS], values))


def value_between(column: Column, low: Number, high: Number, *, whole: bool) -> Number | str | None:
    """A threshold that the cell `high` exceeds and `low` does not. None if only one of the cells will do.

    It is whole if the column is.
    """
    if column.levels:
        return column.value_of(low)
    if column.kind is Kind.DATE:
        moments = dates.from_ticks(low, column.ticks_a_day), dates.from_ticks(high, column.ticks_a_day)
        if whole and all(map(dates.is_finite, moments)):
            return dates.date_text(sum(moments) // (2 * dates.DAY) * dates.DAY)
        return _date_between(*moments)
    if whole and max(abs(low), abs(high)) < _WHOLE_FLOATS:
        return whole_between(int(low), int(high))
    return number_between(low, high)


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


def roundest(low: Fraction, high: Fraction, *, with_high: bool) -> Fraction:
    """As a policy would have it: a multiple of the largest step in the gap, which takes in one of its ends."""
    step = Fraction(10) ** math.ceil(math.log10(max(abs(low), abs(high))) + 1)
    while True:
        for size in (step, step / 2):
            multiple = math.floor(high / size) * size if with_high else math.ceil(low / size) * size
            if low < multiple if with_high else multiple < high:
                return multiple
        step /= 10
