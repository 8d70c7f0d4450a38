"""Finding the column that orders the rows in time."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ruleproof.errors import DataError, OptionError
from ruleproof.table.column_names import words_of
from ruleproof.table.convert import convert
from ruleproof.table.deciding import column_named
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import RawRows, Roles
from ruleproof.table.schema import Schema
from ruleproof.table.survey import Passes
from ruleproof.table.table import Column, Kind, Table

_TIME_WORDS = {
    "date", "time", "timestamp", "datetime", "ts", "dt", "hour", "day", "week", "month", "quarter", "year", "period",
    "epoch", "created", "when",
}  # fmt: skip
_EVENT_ENDINGS = {"at", "on"}  # as in sold_at
_NO_EVENT_WORDS = {
    "birth", "birthday", "birthdate", "born", "dob", "due", "duedate", "deadline", "promised", "expected", "expiry",
    "expire", "expires", "expiration", "exp", "maturity", "renewal", "until", "valid", "last", "next",
}  # fmt: skip
_PERIOD_WORDS = {"week", "month", "quarter", "year", "period"}  # whose end is a time like any other
_STAMP_WORDS = {"date", "timestamp", "datetime"}  # under which a number, such as 20240131, is a time too
# These are dates of a customer more often than of a row.
_JOINING_WORDS = {"signup", "signed", "join", "joined", "registered", "registration", "hire", "hired", "since", "first"}
_FEWEST_ROWS = 20
_MOST_MISSING = 0.05
_MOST_OUT_OF_ORDER = 0.02  # of the steps from one row to the next
_FEWEST_DAYS = 20  # with fewer, a period is shorter than a day
_PERIODS = 256  # about so many, where they are not days
_MOST_DATE_COLUMNS = 20


def is_named_like_time(name: str) -> bool:
    words = words_of(name) or [""]
    has_time_word = not _TIME_WORDS.isdisjoint(words) or words[-1].endswith("date")
    return has_time_word or (len(words) > 1 and words[-1] in _EVENT_ENDINGS)


def _is_of_no_event(name: str) -> bool:
    words = words_of(name)
    return not _NO_EVENT_WORDS.isdisjoint(words) or ("end" in words and _PERIOD_WORDS.isdisjoint(words))


def _is_a_date(column: Column) -> bool:
    is_number = column.kind is Kind.NUMBER and not column.levels
    return column.kind is Kind.DATE or (is_number and (words_of(column.name) or [""])[-1] in _STAMP_WORDS)


def times_in(table: Table, name: str) -> Array:
    """In days, if they are dates."""
    return table.cells(name).astype(np.float64) / table.column(name).ticks_a_day


@dataclass(frozen=True)
class _Course:
    """How the cells that are present run through the rows."""

    rows: int = 0
    first: float = 0
    last: float = 0
    least: float = 0
    greatest: float = 0
    rises: int = 0
    falls: int = 0

    @classmethod
    def of(cls, times: Array) -> "_Course":
        if not len(times := times[~np.isnan(times)]):
            return cls()
        steps = np.diff(times)
        return cls(len(times), times[0], times[-1], times.min(), times.max(), (steps > 0).sum(), (steps < 0).sum())

    def __add__(self, later: "_Course") -> "_Course":
        if not self.rows or not later.rows:
            return self if self.rows else later
        return _Course(
            self.rows + later.rows,
            self.first,
            later.last,
            min(self.least, later.least),
            max(self.greatest, later.greatest),
            self.rises + later.rises + int(later.first > self.last),
            self.falls + later.falls + int(later.first < self.last),
        )

    @property
    def is_sorted(self) -> bool:
        return min(self.rises, self.falls) <= _MOST_OUT_OF_ORDER * (self.rises + self.falls)

    def period(self, column: Column) -> float:
        span = self.greatest - self.least
        if column.kind is Kind.DATE and span >= _FEWEST_DAYS:
            return 1
        return float(2.0 ** math.floor(math.log2(span / _PERIODS)))


def _course_in(column: Column, options: ReadOptions, rows: RawRows) -> _Course:
    if not rows.raw.rows:
        return _Course()
    return _Course.of(times_in(convert(rows.raw, [column], options), column.name))


def _course_of(column: Column, passes: Passes, options: ReadOptions) -> _Course:
    return passes(partial(_course_in, column, options), [column.name])


def _event_dates(
    outline: RawTable, known: Sequence[Column], passes: Passes, roles: Roles, options: ReadOptions
) -> Iterator[Column]:
    """A column that takes no part in rules still orders the rows."""
    columns = {column.name: column for column in known}
    names = [column.name for column in known if _is_a_date(column)]
    if len(columns) + len(roles.named) < len(outline.names):
        unread = (name for name in outline.names if name not in columns and name not in roles.named)
        names += filter(is_named_like_time, unread)
    for name in [name for name in names if not _is_of_no_event(name)][:_MOST_DATE_COLUMNS]:
        with suppress(DataError):
            column = columns.get(name) or column_named(name, passes, roles, options)
            if isinstance(column, Column) and _is_a_date(column):
                yield column


def _given_time(
    name: str, known: Sequence[Column], passes: Passes, roles: Roles, options: ReadOptions
) -> tuple[Column, float]:
    column = next((column for column in known if column.name == name), None) or column_named(
        name, passes, roles, options
    )
    if not isinstance(column, Column) or column.kind is Kind.CATEGORICAL:
        raise OptionError(f"column {name!r} holds neither dates nor numbers, so it cannot be the time")
    course = _course_of(column, passes, options)
    if course.least == course.greatest:
        raise OptionError(f"column {name!r} has only one value, so it cannot be the time")
    return column, course.period(column)


def time_of(
    outline: RawTable, schema: Schema, known: Sequence[Column], passes: Passes, roles: Roles, rows: int
) -> tuple[Column, float] | None:
    """The column and the length of a period. `known` are the columns whose kinds are decided, named as here."""
    if roles.time is not None:
        return _given_time(roles.time, known, passes, roles, schema.reading)
    if (of_a_model := schema.relations.time_name) is not None:
        with suppress(DataError, OptionError):
            return _given_time(outline.spelled(of_a_model), known, passes, roles, schema.reading)
    if rows < _FEWEST_ROWS:
        return None
    candidates = []
    for column in _event_dates(outline, known, passes, roles, schema.reading):
        course = _course_of(column, passes, schema.reading)
        is_whole = course.rows >= (1 - _MOST_MISSING) * rows and course.least < course.greatest
        if is_whole and (course.is_sorted or is_named_like_time(column.name)):
            merit = _JOINING_WORDS.isdisjoint(words_of(column.name)), course.is_sorted
            candidates.append((merit, column, course.period(column)))
            if all(merit):
                break
    return max(candidates, key=lambda candidate: candidate[0])[1:] if candidates else None
