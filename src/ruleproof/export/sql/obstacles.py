"""Why no SQL could select the rows that `predict` does, on the model's table as a usual loader would store it."""

import re
from collections.abc import Iterator, Sequence

from ruleproof.errors import listing
from ruleproof.export.obstacles import Obstacle, conditions_by_column, in_any_language
from ruleproof.export.sql.calendars import CALENDARS
from ruleproof.export.sql.columns import struct_path
from ruleproof.export.sql.dialects import Dialect
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition, uses_in
from ruleproof.model.rules.quantities import CALENDAR
from ruleproof.table import dates
from ruleproof.table.aliases import aliases_of, has_zone
from ruleproof.table.numbers import EXACT_FLOAT
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait
from ruleproof.table.zones import zone_name
from ruleproof.wording import counted

_STORED_AS = {Kind.NUMBER: "numbers", Kind.DATE: "dates or ISO text", Kind.BOOLEAN: "0 and 1"}
_DECIMAL = re.compile(r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_NAME_A_DIALECT = "give --dialect"


def _on_name(column: Column, schema: Schema, dialect: Dialect) -> Iterator[Obstacle]:
    if not schema.named and schema.is_from_text and dialect.name in ("", "duckdb"):
        yield Obstacle("had no header, and DuckDB numbers such columns from 0", "name them column1, column2, ...")
    if column.name in schema.paths and struct_path(column, schema, dialect) is None:
        way_out = f"flatten it into a column named {column.name!r}"
        yield Obstacle(
            "lies in nested records, which this SQL cannot reach", way_out if dialect.name else _NAME_A_DIALECT
        )
    earlier = schema.names[: schema.names.index(column.name)] if column.name in schema.names else ()
    alike = [name for name in earlier if name.casefold() == column.name.casefold()]
    if alike and not dialect.names_have_case:
        cause = f"differs only in letter case from {alike[0]!r}, which a database would take for it"
        yield Obstacle(cause, "rename one")


def _on_words(
    column: Column, traits: Sequence[Trait], tests: list[Condition], schema: Schema, dialect: Dialect
) -> Iterator[Obstacle]:
    schema_columns = schema.columns_by_name()
    aliases = aliases_of(column.words)
    if Trait.DURATION in traits:
        yield Obstacle("was stored as durations, which each database spells in its own way", "store them as seconds")
    if aliases.possible and all(map(has_zone, aliases.possible)) and not dialect.name:
        yield Obstacle("has time zones, which each database spells in its own way", _NAME_A_DIALECT)
    if Trait.TEXT in traits or Trait.NUMBER in traits:
        return
    others = [schema_columns[name] for test in tests for name in test.columns if name != column.name]
    if aliases.are_flags and not all(aliases_of(other.categories).are_flags for other in others):
        yield Obstacle("holds flags that a loader respells, and is compared with other words", "store it as text")
    tested = [value for test in tests for value in test.members or (test.value,) if value in aliases.possible]
    are_loaded_as_numbers = all(map(_DECIMAL.fullmatch, aliases.possible))
    for word in (column.levels or tested) if are_loaded_as_numbers else ():
        alike = [known for known in aliases.possible if float(known) == float(str(word)) and "." in known + str(word)]
        if len(alike) > 1:
            yield Obstacle(f"holds {listing(alike)}, which a loader makes one number", "store it as text")
    tests_zeros = any(prefix.startswith("0") for prefix in uses_in(tests)[column.name].prefixes)
    if tests_zeros and all(map(str.isdigit, aliases.possible)):
        yield Obstacle("is tested for leading zeros, which a loader may drop", "store it as text")


def _on_contents(column: Column, traits: Sequence[Trait], dialect: Dialect) -> Iterator[Obstacle]:
    way_out = "export to python" if dialect.name else _NAME_A_DIALECT
    if column.layout == "words" and dialect.has_match is None and not dialect.has_glob:
        yield Obstacle("is searched for words, which this SQL cannot tell apart", way_out)
    if column.layout == "array" and dialect.items is None:
        yield Obstacle("holds arrays, which this SQL cannot look into", way_out)
    if Trait.SPELLED in traits:
        yield Obstacle("has lists that are written in several ways, or as Python prints them", "store them as JSON")


def _on_dates(
    column: Column, traits: Sequence[Trait], tests: list[Condition], schema: Schema, dialect: Dialect
) -> Iterator[Obstacle]:
    is_zoned = Trait.ZONED in traits
    if is_zoned and not (dialect.zoned_type or dialect.zoned_text):
        way_out = "store it in UTC with no zone" if dialect.name else _NAME_A_DIALECT
        yield Obstacle("has time zones, which this SQL cannot take into account", way_out)
    has_parts = is_zoned and schema.reading.reads.as_written and any(test.derived in CALENDAR for test in tests)
    forgets_offsets = CALENDARS[dialect.name].time_in_zone is not None and Trait.TEXT not in traits
    if has_parts and forgets_offsets and zone_name(column.zone) is None:
        yield Obstacle("has offsets from UTC, which tell its hour and day and which a loader drops", "store it as text")
    is_subtracted = any(test.other is not None for test in tests)
    if column.ticks_a_day == dates.NANOSECONDS and (dialect.time_type is not None or is_subtracted):
        yield Obstacle("has nanoseconds, which this SQL does not compare", "round it to microseconds and learn again")
    if not dialect.has_infinity and any(test.value in dates.INFINITE_WORDS for test in tests):
        yield Obstacle("is compared with an infinite date, which this database lacks", "export to python")


def _on_column(column: Column, tests: list[Condition], schema: Schema, dialect: Dialect) -> Iterator[Obstacle]:
    traits = schema.traits_of(column.name)
    yield from _on_name(column, schema, dialect)
    if Trait.PADDED in traits and not dialect.trims_any:
        yield Obstacle("has tabs or other white space around cells, which this database does not trim", "trim them")
    if column.layout is not None:
        yield from _on_contents(column, traits, dialect) if any(test.value is not None for test in tests) else ()
        return
    if column.has_words:
        yield from _on_words(column, traits, tests, schema, dialect)
        return
    if Trait.SPELLED in traits:
        unit = ", with 5 for 5%" if Trait.PERCENT in traits else ""
        way_out = f"store it as {_STORED_AS[column.kind]}{unit}, and NULL where it is missing"
        yield Obstacle("is spelled in a way that a database does not read as ruleproof does", way_out)
    if Trait.DURATION in traits:
        yield Obstacle("was stored as durations, and the rule speaks of seconds", "store them as seconds")
    is_large = any(isinstance(test.value, int) and abs(test.value) > EXACT_FLOAT for test in tests)
    if is_large and not {Trait.TEXT, Trait.DRESSED}.isdisjoint(traits):
        yield Obstacle("is text with more digits than a float holds", "store it as whole numbers and learn again")
    if column.kind is Kind.DATE:
        yield from _on_dates(column, traits, tests, schema, dialect)


def obstacles(rules: Sequence[Rule], close_rows: int, schema: Schema, dialect: Dialect) -> Iterator[Obstacle]:
    """`close_rows` of the table lie so near a threshold on a difference or ratio that floats may see a tie."""
    for column, tests in conditions_by_column(rules, schema):
        for obstacle in (*in_any_language(column, tests, schema), *_on_column(column, tests, schema, dialect)):
            yield obstacle.of(column)
    if dialect.long_addition is None and dialect.exact_number is None and close_rows:
        cause = f"this SQL cannot tell {counted(close_rows, 'row')} of the table from a tie"
        yield Obstacle(cause, "round the cells to 15 digits and learn again" if dialect.name else _NAME_A_DIALECT)
