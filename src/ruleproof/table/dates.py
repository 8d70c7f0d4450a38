"""Dates as whole numbers.

A *moment* is a count of nanoseconds since 1970-01-01, in UTC where the date names a zone. A column holds its moments in
*ticks*: microseconds, or nanoseconds if it needs them. Models of format 1 were learned on days in floats, and keep
them.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

import numpy as np

from ruleproof.table.numbers import EXACT_FLOAT, Array, Mask, Number, plain

SECOND = 10**9
DAY = 86_400 * SECOND
MICROSECOND = 1000

# The ticks in a day.
FLOAT_DAYS = 1
MICROSECONDS = DAY // MICROSECOND
NANOSECONDS = DAY

_EPOCH = datetime(1970, 1, 1)
_LARGEST_INTEGER = np.iinfo(np.int64).max
_FAR_YEARS = 100_000


def moment_of(time: datetime) -> int:
    elapsed = time.replace(tzinfo=None) - _EPOCH - (time.utcoffset() or timedelta())
    return elapsed // timedelta(microseconds=1) * MICROSECOND


# The days just outside the years 1 to 9999 stand for the dates that databases call infinite.
BEFORE_ALL = moment_of(datetime.min) - DAY
AFTER_ALL = moment_of(datetime.max) + MICROSECOND
INFINITE_WORDS = {"-infinity": BEFORE_ALL, "infinity": AFTER_ALL}


def is_finite(moment: int) -> bool:
    return BEFORE_ALL + DAY <= moment < AFTER_ALL


def are_finite(microseconds: Array) -> Mask:
    return (microseconds >= (BEFORE_ALL + DAY) // MICROSECOND) & (microseconds < AFTER_ALL // MICROSECOND)


def date_text(moment: int) -> str:
    if not is_finite(moment):
        return "infinity" if moment > 0 else "-infinity"
    microseconds, nanoseconds = divmod(moment, MICROSECOND)
    time = _EPOCH + timedelta(microseconds=microseconds)
    if nanoseconds:
        return f"{time.isoformat(' ', 'microseconds')}{nanoseconds:03}"
    return time.isoformat(" ") if moment % DAY else time.date().isoformat()


def in_ticks(moment: int, ticks_a_day: int) -> Number:
    return moment / DAY if ticks_a_day == FLOAT_DAYS else moment * ticks_a_day // DAY


def from_ticks(ticks: Number, ticks_a_day: int) -> int:
    if ticks_a_day == FLOAT_DAYS:
        return round(Fraction(ticks) * MICROSECONDS) * MICROSECOND
    return int(plain(ticks)) * (DAY // ticks_a_day)


def fits_float_days(moment: int) -> bool:
    """Whether its days since 1970-01-01, as a float, give the moment back."""
    return from_ticks(in_ticks(moment, FLOAT_DAYS), FLOAT_DAYS) == moment


@dataclass(frozen=True)
class Moments:
    """A column of moments. 64 bits do not hold the years 1 to 9999 in nanoseconds, so those are kept apart."""

    microseconds: Array
    missing: Mask
    nanoseconds: Array | None = None  # from 0 to 999; None if all are 0
    offsets: Array | None = None  # if they have a zone, the seconds by which it is ahead of UTC
    zone: str | None = None  # if they are stored with one

    def __len__(self) -> int:
        return len(self.microseconds)

    def take(self, rows: Array) -> "Moments":
        nanoseconds, offsets = (None if cells is None else cells[rows] for cells in (self.nanoseconds, self.offsets))
        return Moments(self.microseconds[rows], self.missing[rows], nanoseconds, offsets, self.zone)

    @property
    def zoned(self) -> bool:
        return self.offsets is not None

    @property
    def needs_nanoseconds(self) -> bool:
        return self.nanoseconds is not None and bool(self.nanoseconds[~self.missing].any())

    @property
    def out_of_range(self) -> Mask:
        low, high = BEFORE_ALL // MICROSECOND, AFTER_ALL // MICROSECOND
        return ((self.microseconds < low) | (self.microseconds > high)) & ~self.missing

    def whole(self) -> Array:
        """In nanoseconds, and 0 where missing."""
        microseconds = np.where(self.missing, 0, self.microseconds)
        if np.abs(microseconds).max(initial=0) >= _LARGEST_INTEGER // MICROSECOND:
            microseconds = microseconds.astype(object)
        return microseconds * MICROSECOND + (0 if self.nanoseconds is None else self.nanoseconds.astype(np.int64))

    def ticks(self, ticks_a_day: int) -> Array:
        """As a table holds them, with NaN where they are missing."""
        if ticks_a_day == FLOAT_DAYS:
            return np.where(self.missing, np.nan, self.microseconds / MICROSECONDS)
        ticks = self.whole() if ticks_a_day == NANOSECONDS else self.microseconds
        if not self.missing.any():
            return ticks
        # A float means its shortest decimal, and a whole millisecond has at most 15 digits that are not trailing zeros.
        millisecond = ticks_a_day // (DAY // SECOND) // 1000
        fits_float = (np.abs(ticks) <= EXACT_FLOAT) | (ticks % millisecond == 0) | self.missing
        return np.where(self.missing, np.nan, ticks.astype(np.float64 if fits_float.all() else object))

    @classmethod
    def of(cls, times: Array) -> "Moments":
        """From NumPy's dates, of any unit."""
        missing = np.isnat(times)
        if np.datetime_data(times.dtype)[0] in ("ns", "ps", "fs", "as"):
            microseconds, nanoseconds = np.divmod(times.astype("M8[ns]").view(np.int64), MICROSECOND)
            return cls(microseconds, missing, nanoseconds.astype(np.int16))
        # A coarse unit reaches further than microseconds do. Such dates stay out of range, and must not wrap round.
        far = np.abs(times.astype("M8[Y]").view(np.int64)) > _FAR_YEARS
        microseconds = np.where(far | missing, np.datetime64(0, "D"), times).astype("M8[us]").view(np.int64)
        return cls(np.where(far & ~missing, _LARGEST_INTEGER, microseconds), missing)
