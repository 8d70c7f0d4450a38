"""What differs between databases, past the quoting and syntax that sqlglot knows. Each template is about a column x."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ruleproof.errors import unknown
from ruleproof.export.sql.long_addition import Addend, in_duckdb, in_sqlite

_DATE_TEXT = "REPLACE(CAST(x AS VARCHAR), 'T', ' ')"
# SQLite's own functions round to the millisecond, and know only zones that are written as +05:00.
_SQLITE_ZONE = "LTRIM(SUBSTR(x, 17), ':.0123456789')"
_SQLITE_HOURS = f"-CAST(SUBSTR({_SQLITE_ZONE}, 1, 3) AS INTEGER)"
_SQLITE_MINUTES = f"-CAST(SUBSTR({_SQLITE_ZONE}, 1, 1) || SUBSTR(REPLACE({_SQLITE_ZONE}, ':', ''), 4, 2) AS INTEGER)"
_SQLITE_UTC_TEXT = (
    f"(STRFTIME('%Y-%m-%d %H:%M', SUBSTR(x, 1, 16), ({_SQLITE_HOURS}) || ' hours', ({_SQLITE_MINUTES}) || ' minutes') "
    f"|| SUBSTR(x, 17, LENGTH(x) - 16 - LENGTH({_SQLITE_ZONE})))"
)


class Names(Enum):
    """How a table that was loaded in the usual way names its columns."""

    AS_STORED = auto()
    TRIMMED_FROM_TEXT = auto()  # the loader trims the names in a text file
    UPPER_CASE = auto()  # a plain name is folded, unless it was quoted


@dataclass(frozen=True)
class Dialect:
    name: str  # sqlglot's
    text_type: str
    collation: str  # a template that makes text compare exactly
    time_type: str | None  # None to compare dates as text
    zoned_type: str | None
    zoned_text: str | None = None  # in UTC
    number: str = "x"
    float_type: str = "DOUBLE PRECISION"
    exact_number: str | None = None  # its shortest decimal, in a type whose arithmetic is exact
    long_addition: Callable[[Sequence[Addend]], str] | None = None  # for want of such a type
    has_nan: bool = False
    has_infinity: bool = False
    has_bits: bool = False  # a flag may be a BIT(1), whose text is a control character
    is_loosely_typed: bool = False  # an empty cell may be '' in a column of any type
    has_unicode_literals: bool = True
    trims_any: bool = True  # TRIM takes a set of characters
    names: Names = Names.AS_STORED
    names_have_case: bool = False
    date_text: str = _DATE_TEXT
    has_match: str | None = None  # whether {text} has a match of the regular expression {pattern}
    knows_letters: bool = False  # those expressions have Unicode's classes
    has_glob: bool = False  # in their place
    items: str | None = None  # a table of the `item`s of the list or JSON array {x}
    has_structs: bool = False


PORTABLE = Dialect("", "VARCHAR", "x", None, None, has_nan=True, has_infinity=True)
DIALECTS = {
    "duckdb": Dialect(
        "duckdb",
        "TEXT",
        'x COLLATE "binary"',
        "TIMESTAMP",
        "TIMESTAMPTZ",
        long_addition=in_duckdb,
        has_nan=True,
        has_infinity=True,
        names=Names.TRIMMED_FROM_TEXT,
        has_match="REGEXP_MATCHES({text}, {pattern})",
        knows_letters=True,
        items="(SELECT UNNEST(JSON_EXTRACT_STRING(CAST({x} AS JSON), '$[*]')) AS item)",
        has_structs=True,
    ),
    "sqlite": Dialect(
        "sqlite",
        "TEXT",
        "x",  # a function's result has no collation
        None,
        None,
        zoned_text=_SQLITE_UTC_TEXT,
        number="(x + 0)",
        float_type="REAL",
        long_addition=in_sqlite,
        has_infinity=True,
        is_loosely_typed=True,
        has_glob=True,
        items="(SELECT CAST(value AS TEXT) AS item FROM (SELECT {x} AS cell), JSON_EACH(cell))",
    ),
    "postgresql": Dialect(
        "postgres",
        "TEXT",
        'x COLLATE "C"',
        "TIMESTAMP",
        "TIMESTAMPTZ",
        exact_number="CAST(CAST(x AS TEXT) AS NUMERIC)",
        has_nan=True,
        has_infinity=True,
        names_have_case=True,
        has_match="({text} ~ {pattern})",
        items="(SELECT JSONB_ARRAY_ELEMENTS_TEXT(CAST(TO_JSONB({x}) #>> '{{}}' AS JSONB)) AS item)",
    ),
    "mysql": Dialect(
        "mysql",
        "CHAR CHARACTER SET utf8mb4",
        "x COLLATE utf8mb4_bin",
        "DATETIME(6)",
        None,
        float_type="DOUBLE",
        exact_number="CAST(CAST(x AS CHAR) AS DECIMAL(65, 30))",
        has_bits=True,
        trims_any=False,
        has_match="({text} REGEXP {pattern})",
        knows_letters=True,
    ),
    "sqlserver": Dialect(
        "tsql",
        "NVARCHAR(MAX)",
        "x COLLATE Latin1_General_100_BIN2",
        "DATETIME2",
        "DATETIMEOFFSET",
        float_type="FLOAT",
        has_unicode_literals=False,
    ),
    "bigquery": Dialect(
        "bigquery",
        "STRING",
        "COLLATE(x, '')",
        "DATETIME",
        "TIMESTAMP",
        float_type="FLOAT64",
        exact_number="CAST(CAST(x AS STRING) AS BIGNUMERIC)",
        has_nan=True,
        has_match="REGEXP_CONTAINS({text}, {pattern})",
        knows_letters=True,
        has_structs=True,
    ),
    "snowflake": Dialect(
        "snowflake",
        "VARCHAR",
        "COLLATE(x, '')",
        "TIMESTAMP_NTZ",
        "TIMESTAMP_TZ",
        has_nan=True,
        names=Names.UPPER_CASE,
        has_match="(REGEXP_INSTR({text}, {pattern}) > 0)",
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
