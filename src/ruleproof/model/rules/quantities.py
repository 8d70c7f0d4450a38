"""What a condition tests: a column, the difference or ratio of two, a part of a date, or the place of a band."""

import re
from collections.abc import Callable
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ruleproof.model.rules.signs import exact_signs
from ruleproof.model.rules.words import name_text
from ruleproof.table import dates
from ruleproof.table.numbers import Array, Mask, exact, is_missing, plain
from ruleproof.table.table import Column, Kind, Table

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
LONG_DECIMAL = re.compile(r"-?[0-9]{1,700}(\.[0-9]{1,1400})?")  # a threshold on a pair that no float holds
_WEEKDAY_OF_EPOCH = WEEKDAYS.index("Thu")
_HOURS = 24
_MONTHS = 12


class Derivation(StrEnum):
    DIFFERENCE = "difference"
    RATIO = "ratio"
    WEEKDAY = "weekday"
    HOUR = "hour"
    MONTH = "month"
    DAY = "day"
    BAND = "band"


OPERATORS = {Derivation.DIFFERENCE: "-", Derivation.RATIO: "/"}
CALENDAR: dict[Derivation, tuple[int | str, ...]] = {
    Derivation.WEEKDAY: WEEKDAYS,
    Derivation.HOUR: tuple(range(_HOURS)),
    Derivation.MONTH: tuple(range(1, _MONTHS + 1)),
    Derivation.DAY: tuple(range(1, 32)),
}


def is_plain_number(column: Column) -> bool:
    return column.kind is Kind.NUMBER and not column.levels


def is_exact_date(column: Column) -> bool:
    return column.kind is Kind.DATE and column.ticks_a_day != dates.FLOAT_DAYS


def _zero_where(missing: Mask, cells: Array) -> Array:
    return np.where(missing, 0, cells) if missing.any() else cells


def _calendar_part(part: Derivation, hours: Array) -> Array:
    """A weekday is its place in `WEEKDAYS`."""
    days, hour = np.divmod(hours, _HOURS)
    if part is Derivation.HOUR:
        return hour
    if part is Derivation.WEEKDAY:
        return (days + _WEEKDAY_OF_EPOCH) % len(WEEKDAYS)
    months = days.astype("M8[D]").astype("M8[M]")
    if part is Derivation.MONTH:
        return months.astype(np.int64) % _MONTHS + 1
    return days - months.astype("M8[D]").astype(np.int64) + 1


class Quantity(NamedTuple):
    """It is missing where a cell is, and a ratio also where `other` is not above 0. Dates differ in days.

    A category that is no band has no place among them, so that quantity is missing there too.
    """

    column: str
    derived: Derivation | None = None
    other: str | None = None

    @property
    def is_pair(self) -> bool:
        return self.derived in OPERATORS

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.other is None else (self.column, self.other)

    @property
    def swapped(self) -> "Quantity":
        """Of a pair."""
        return Quantity(self.columns[-1], self.derived, self.column)

    def suits(self, column_named: Callable[[str], Column]) -> bool:
        """Whether its columns are of the kinds that it needs."""
        columns = [column_named(name) for name in self.columns]
        if self.derived is Derivation.BAND:
            return len(columns) == 1 and bool(columns[0].bands)
        if not self.is_pair:
            return len(columns) == 1 and (self.derived is None or is_exact_date(columns[0]))
        are_dates = self.derived is Derivation.DIFFERENCE and all(map(is_exact_date, columns))
        return len(columns) == 2 and (are_dates or all(map(is_plain_number, columns)))

    def described(self, column_named: Callable[[str], Column]) -> Column:
        """As if it were a column."""
        if self.derived is None:
            return column_named(self.column)
        if self.derived is Derivation.BAND:
            column = column_named(self.column)
            return Column(str(self), Kind.NUMBER, not set(column.categories) <= set(column.bands), levels=column.bands)
        has_missing = any(column_named(name).has_missing for name in self.columns)
        return Column(
            str(self), Kind.NUMBER, has_missing, levels=WEEKDAYS if self.derived is Derivation.WEEKDAY else ()
        )

    def missing(self, table: Table) -> Mask:
        if self.derived is Derivation.BAND:
            return is_missing(self.cells(table))
        if self.other is None:
            return table.missing(self.column)
        missing = table.missing(self.column) | table.missing(self.other)
        if self.derived is Derivation.RATIO:
            with np.errstate(invalid="ignore"):
                missing |= ~(table.cells(self.other) > 0)
        return missing

    def cells(self, table: Table) -> Array:
        """NaN where it is missing. Those of a pair are rounded, so no claim may rest on them."""
        cells, ticks = table.cells(self.column), table.column(self.column).ticks_a_day
        if self.derived is None:
            return cells
        if self.derived is Derivation.BAND:
            column = table.column(self.column)
            places: dict[str | None, int] = {band: place for place, band in enumerate(column.bands)}
            return np.array([places.get(category, np.nan) for category in column.categories], float)[cells]
        if self.other is None:
            missing = is_missing(cells)
            parts = _calendar_part(self.derived, table.local_hours(self.column))
            return np.where(missing, np.nan, parts) if missing.any() else parts
        others = table.cells(self.other)
        are_whole = cells.dtype == others.dtype == np.int64 and ticks == table.column(self.other).ticks_a_day
        if self.derived is Derivation.DIFFERENCE and are_whole:  # halved first, so that nothing overflows
            return (2.0 * ((cells >> 1) - (others >> 1)) + ((cells & 1) - (others & 1))) / ticks
        first, second = cells.astype(np.float64), others.astype(np.float64)
        with np.errstate(all="ignore"):
            if self.derived is Derivation.RATIO:
                return np.where(second > 0, first / second, np.nan)
            return (first - second * (ticks / table.column(self.other).ticks_a_day)) / ticks

    def exactly(self, table: Table, row: int) -> Fraction:
        """Of a pair that is not missing."""
        first, second = (exact(plain(table.cells(name)[row])) / table.column(name).ticks_a_day for name in self.columns)
        return first / second if self.derived is Derivation.RATIO else first - second

    def signs(self, table: Table, threshold: Fraction) -> Array:
        """Of a pair less the threshold, exactly; NaN where it is missing. Whole weights keep ties quick to settle."""
        missing = self.missing(table)
        cells = [_zero_where(missing, table.cells(name)) for name in self.columns]
        if self.derived is Derivation.RATIO:  # as b > 0, a / b - p / q has the sign of qa - pb
            weights, bound = [Fraction(threshold.denominator), Fraction(-threshold.numerator)], Fraction(0)
        else:
            first, second = (table.column(name).ticks_a_day for name in self.columns)
            ticks = max(first, second)
            weights, bound = [Fraction(ticks, first), -Fraction(ticks, second)], threshold * ticks
        return np.where(missing, np.nan, exact_signs(cells, weights, bound, table.rows))

    def __str__(self) -> str:
        if self.derived is None:
            return name_text(self.column)
        if self.other is None:
            return f"{self.derived}({name_text(self.column)})"
        return f"{name_text(self.column)} {OPERATORS[self.derived]} {name_text(self.other)}"
