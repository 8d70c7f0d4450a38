"""Rows and errors, which have fractions where the rows have weights."""

from fractions import Fraction

Amount = int | float


def amount(units: int, unit: Fraction) -> Amount:
    """Weighted errors as the user counts them."""
    value = units * unit
    return int(value) if value.denominator == 1 else float(value)
