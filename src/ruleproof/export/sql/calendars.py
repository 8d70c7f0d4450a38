"""How each database takes dates apart and subtracts them. `{t}` is a time in UTC, and `{a}` and `{b}` are two."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ruleproof.model.rules.quantities import Derivation


@dataclass(frozen=True)
class Calendar:
    time: str  # of the cell `{x}`,
    zoned_time: str  # and of one that has a zone
    weekday: str  # from 0 for Monday
    microseconds: str  # from b to a
    part: str = "EXTRACT({name} FROM {t})"
    places: Mapping[Derivation, str] | None = None  # in place of the parts' names
    time_in_zone: str | None = None  # on the clock of `{zone}`, for a type that forgets the offset
    written_time: str | None = None  # from text, or from a type that keeps the offset; None if `time` gives that

    def part_of(self, time: str, part: Derivation) -> str:
        if part is Derivation.WEEKDAY:
            return self.weekday.format(t=time)
        return self.part.format(name=part.upper() if self.places is None else self.places[part], t=time)


# With no functions on dates in common, the portable SQL reads ISO text, padded to its full length.
_PADDED = "({text} || SUBSTR('0000-00-00 00:00:00.000000', LENGTH({text}) + 1))"
_FIELD = "CAST(SUBSTR({t}, {name}) AS INTEGER)"
_PLACES = {Derivation.MONTH: "6, 2", Derivation.DAY: "9, 2", Derivation.HOUR: "12, 2"}


def _field(time: str, place: str) -> str:
    return _FIELD.format(t=time, name=place)


def _quotient(dividend: str, divisor: int) -> str:
    """Rounded down, whether or not `/` does that."""
    return f"({dividend} - {dividend} % {divisor}) / {divisor}"


def _day_number(time: str) -> str:
    """Counted in years that start in March, so that the leap day comes last. Day 0 was a Tuesday."""
    month = _field(time, _PLACES[Derivation.MONTH])
    year = f"({_field(time, '1, 4')} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
    leap_days = f"{_quotient(year, 4)} - {_quotient(year, 100)} + {_quotient(year, 400)}"
    before_month = f"CAST(SUBSTR('306337000031061092122153184214245275', 3 * {month} - 2, 3) AS INTEGER)"
    return f"(365 * {year} + {leap_days} + {before_month} + {_field(time, _PLACES[Derivation.DAY])})"


def _seconds(time: str) -> str:
    clock = f"{_field(time, '12, 2')} * 3600 + {_field(time, '15, 2')} * 60 + {_field(time, '18, 2')}"
    return f"({_day_number(time)} * 86400e0 + {clock})"


def _from_text(seconds_between: str) -> str:
    return f"(({seconds_between}) * 1000000 + {_field('{a}', '21, 6')} - {_field('{b}', '21, 6')})"


_PORTABLE_TIME = _PADDED.format(text="REPLACE(CAST({x} AS VARCHAR), 'T', ' ')")
_SQLITE_SECONDS = "STRFTIME('%s', SUBSTR({}, 1, 19))"
_POSTGRES = Calendar(
    "CAST({x} AS TIMESTAMP)",
    "(CAST({x} AS TIMESTAMPTZ) AT TIME ZONE 'UTC')",
    "(EXTRACT(ISODOW FROM {t}) - 1)",
    "(EXTRACT(EPOCH FROM {a} - {b}) * 1000000)",
    time_in_zone="(CAST({x} AS TIMESTAMPTZ) AT TIME ZONE '{zone}')",
    written_time="CAST(SUBSTR(CAST({x} AS TEXT), 1, 16) AS TIMESTAMP)",
)
CALENDARS = {
    "": Calendar(
        _PORTABLE_TIME,
        _PORTABLE_TIME,
        f"(({_day_number('{t}')} + 1) % 7)",
        _from_text(f"{_seconds('{a}')} - {_seconds('{b}')}"),
        _FIELD,
        _PLACES,
    ),
    "sqlite": Calendar(
        _PADDED.format(text="REPLACE(CAST({x} AS TEXT), 'T', ' ')"),
        "",  # the dialect's own text in UTC is taken for a time with no zone
        "((STRFTIME('%w', SUBSTR({t}, 1, 10)) + 6) % 7)",
        _from_text(f"{_SQLITE_SECONDS.format('{a}')} - {_SQLITE_SECONDS.format('{b}')}"),
        _FIELD,
        _PLACES,
    ),
    "duckdb": replace(_POSTGRES, microseconds="(EPOCH_US({a}) - EPOCH_US({b}))"),
    "postgres": _POSTGRES,
    "mysql": Calendar(
        "CAST({x} AS DATETIME(6))", "CAST({x} AS DATETIME(6))", "WEEKDAY({t})", "TIMESTAMPDIFF(MICROSECOND, {b}, {a})"
    ),
    "tsql": Calendar(
        "CAST({x} AS DATETIME2)",
        "CAST(SWITCHOFFSET(CAST({x} AS DATETIMEOFFSET), 0) AS DATETIME2)",
        "((DATEPART(WEEKDAY, {t}) + @@DATEFIRST + 5) % 7)",
        "DATEDIFF_BIG(MICROSECOND, {b}, {a})",
        "DATEPART({name}, {t})",
        written_time="CAST(CAST({x} AS DATETIMEOFFSET) AS DATETIME2)",
    ),
    "bigquery": Calendar(
        "CAST({x} AS DATETIME)",
        "DATETIME(CAST({x} AS TIMESTAMP), 'UTC')",
        "MOD(EXTRACT(DAYOFWEEK FROM {t}) + 5, 7)",
        "DATETIME_DIFF({a}, {b}, MICROSECOND)",
        time_in_zone="DATETIME(CAST({x} AS TIMESTAMP), '{zone}')",
        written_time="CAST(SUBSTR(CAST({x} AS STRING), 1, 16) || ':00' AS DATETIME)",
    ),
    "snowflake": Calendar(
        "CAST({x} AS TIMESTAMP_NTZ)",
        "CAST(CONVERT_TIMEZONE('UTC', CAST({x} AS TIMESTAMP_TZ)) AS TIMESTAMP_NTZ)",
        "(DAYOFWEEKISO({t}) - 1)",
        "DATEDIFF(MICROSECOND, {b}, {a})",
        written_time="CAST(CAST({x} AS TIMESTAMP_TZ) AS TIMESTAMP_NTZ)",
    ),
}
