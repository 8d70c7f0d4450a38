"""Choosing the number that stands in a gap between two values."""

import math
from fractions import Fraction

from ruleproof.table.numbers import Number, date_text, exact, plain
from ruleproof.table.spellings import date


def short_decimal(low: Fraction, high: Fraction) -> Fraction:
    """The decimal with the fewest digits in the middle half of the gap, and of those the most central."""
    middle, reach = (low + high) / 2, (high - low) / 4
    if abs(middle) <= reach:
        return Fraction(0)
    step = Fraction(10) ** math.ceil(math.log10(reach.numerator) - math.log10(reach.denominator) + 1)
    while abs((nearest := round(middle / step) * step) - middle) > reach:
        step /= 10
    return nearest


def number_between(low: Number, high: Number) -> Number | None:
    """A short decimal strictly between the two, also once all three are parsed as floats."""
    chosen = short_decimal(exact(low), exact(high))
    if float(low) < (number := float(chosen)) < float(high) and exact(number) == chosen:
        return plain(number)
    return None


def date_between(low: Number, high: Number) -> str | None:
    """The roundest moment strictly between the two."""
    for parts in (1, 24, 24 * 60, 24 * 3600):
        text = date_text(round((low + high) / 2 * parts) / parts)
        if (moment := date(text, "dmy")) is not None and low < moment < high:
            return text
    return None
