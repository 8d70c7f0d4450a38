"""What differs between databases, past the quoting and syntax that sqlglot knows. Each template is about a column x."""

import re
from dataclasses import dataclass

from ruleproof.errors import unknown

_DATE_TEXT = "REPLACE(CAST(x AS VARCHAR), 'T', ' ')"


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    text: str  # trimmed, and compared exactly if `exact_text`
    time_type: str | None  # None to compare dates as text
    zoned_type: str | None
    zoned_text: str | None = None  # in UTC
    number: str = "x"
    exact_text: bool = True
    has_nan: bool = False
    has_infinity: bool = False
    is_loosely_typed: bool = False  # an empty cell may be '' in a column of any type
    has_unicode_literals: bool = True
    date_text: str = _DATE_TEXT


PORTABLE = Dialect("", "TRIM(CAST(x AS VARCHAR))", None, None, exact_text=False, has_nan=True, has_infinity=True)
DIALECTS = {
    "duckdb": Dialect(
        "duckdb", 'TRIM(CAST(x AS TEXT)) COLLATE "binary"', "TIMESTAMP", "TIMESTAMPTZ", has_nan=True, has_infinity=True
    ),
    "sqlite": Dialect(
        "sqlite",
        "TRIM(CAST(x AS TEXT))",  # a function's result has no collation
        None,
        None,
        zoned_text="STRFTIME('%Y-%m-%d %H:%M:%f', x)",
        number="(x + 0)",
        has_infinity=True,
        is_loosely_typed=True,
    ),
    "postgresql": Dialect(
        "postgres", 'TRIM(CAST(x AS TEXT)) COLLATE "C"', "TIMESTAMP", "TIMESTAMPTZ", has_nan=True, has_infinity=True
    ),
    "mysql": Dialect("mysql", "TRIM(CAST(x AS CHAR CHARACTER SET utf8mb4)) COLLATE utf8mb4_bin", "DATETIME(6)", None),
    "sqlserver": Dialect(
        "tsql",
        "TRIM(CAST(x AS NVARCHAR(MAX))) COLLATE Latin1_General_100_BIN2",
        "DATETIME2",
        "DATETIMEOFFSET",
        has_unicode_literals=False,
    ),
    "bigquery": Dialect("bigquery", "COLLATE(TRIM(CAST(x AS STRING)), '')", "DATETIME", "TIMESTAMP", has_nan=True),
    "snowflake": Dialect(
        "snowflake", "COLLATE(TRIM(CAST(x AS VARCHAR)), '')", "TIMESTAMP_NTZ", "TIMESTAMP_TZ", has_nan=True
    ),
}
_ALIASES = {"postgres": "postgresql", "tsql": "sqlserver", "mssql": "sqlserver", "mariadb": "mysql"}


def dialect_named(name: str | None) -> Dialect:
    if name is None:
        return PORTABLE
    key = re.sub(r"[-_ ]", "", str(name).lower())
    if (dialect := DIALECTS.get(_ALIASES.get(key, key))) is None:
        raise unknown("dialect", name, DIALECTS)
    return dialect
