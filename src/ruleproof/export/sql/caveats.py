"""Where a rule's SQL may select other rows than `predict`, given how the table that it was learned from was stored."""

import unicodedata
from collections.abc import Iterator, Sequence

from ruleproof.export.sql.dialects import Dialect
from ruleproof.model.findings import Finding
from ruleproof.model.rules import Lookup, Rule
from ruleproof.model.rules.conditions import PREFIXES, SAMENESS, Condition
from ruleproof.table import dates, spellings
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait
from ruleproof.wording import counted

_STORED_AS = {Kind.NUMBER: "numbers", Kind.DATE: "dates or ISO text", Kind.BOOLEAN: "0 and 1, or true and false"}


def _loosely(word: str) -> str:
    """As a collation that ignores letter case and accents sees it."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def _on_words(column: Column, traits: Sequence[Trait], tested: list[str], dialect: Dialect) -> Iterator[str]:
    if Trait.DATE in traits or Trait.DURATION in traits:
        yield "was stored as dates or durations and used as categories, which each database spells in its own way"
    elif Trait.NUMBER in traits:
        return
    for word in tested:
        if (number := spellings.number(word)) is not None and not (isinstance(number, int) and str(number) == word):
            yield f"must be stored as text: as a number, {word!r} would be spelled otherwise"
            break
    loose = {_loosely(word): word for word in tested}
    for other in () if dialect.exact_text else (*column.categories, *column.levels):
        if other is not None and (word := loose.get(_loosely(other), other)) != other:
            yield f"holds {word!r} and {other!r}, which a collation may take for equal; --dialect compares exactly"
            break


def _on_dates(column: Column, traits: Sequence[Trait], tested: list[str], dialect: Dialect) -> Iterator[str]:
    if Trait.ZONED in traits and dialect.zoned_text is not None:
        yield "has time zones, so its times are compared rounded to the millisecond"
    elif Trait.ZONED in traits and dialect.zoned_type is None:
        advice = "" if dialect.name else ", or give --dialect"
        yield f"has time zones and the rule is in UTC, so store it in UTC with no zone{advice}"
    if column.ticks_a_day == dates.NANOSECONDS and dialect.time_type is not None:
        yield "has nanoseconds, which this SQL does not compare"
    if not dialect.has_infinity and not dates.INFINITE_WORDS.keys().isdisjoint(tested):
        yield "is compared with an infinite date, which this database lacks"


def _on_column(column: Column, traits: Sequence[Trait], tested: list[str], dialect: Dialect) -> Iterator[str]:
    if Trait.PADDED in traits:
        yield "has cells with tabs or other white space around them, which predict trims and SQL's TRIM does not"
    if column.categories or column.levels:
        yield from _on_words(column, traits, list(column.levels) or tested, dialect)
        return
    if Trait.SPELLED in traits:
        unit = ", with 5 for 5%" if Trait.PERCENT in traits else ""
        yield (
            "was text that a database would not read as ruleproof does; "
            f"it must be stored as {_STORED_AS[column.kind]}{unit}, and NULL where missing"
        )
    elif Trait.TEXT in traits and column.kind is Kind.NUMBER and not dialect.is_loosely_typed:
        yield "was stored as text; cast it to a number, with NULL where it is missing"
    if Trait.DURATION in traits:
        yield "was stored as durations, and is compared as a number of seconds"
    if column.kind is Kind.DATE:
        yield from _on_dates(column, traits, tested, dialect)


def _conditions(rule: Rule, columns: dict[str, Column]) -> Sequence[Condition]:
    return (rule.as_dnf(columns) if isinstance(rule, Lookup) else rule).conditions


def caveats(rules: Sequence[tuple[Finding, Rule]], schema: Schema, dialect: Dialect) -> Iterator[str]:
    columns = {column.name: column for column in schema.columns}
    tested: dict[str, dict[str, None]] = {name: {} for _, rule in rules for name in rule.columns}
    for condition in (condition for _, rule in rules for condition in _conditions(rule, columns)):
        if condition.op in SAMENESS:
            for name in condition.columns:
                tested[name] |= dict.fromkeys(filter(None, columns[name].categories))
        elif condition.op in PREFIXES:
            prefix, categories = str(condition.value), columns[condition.column].categories
            tested[condition.column] |= dict.fromkeys(own for own in categories if own and own.startswith(prefix))
        elif condition.derived is None:
            values = condition.members or (condition.value,)
            tested[condition.column] |= dict.fromkeys(word for word in values if isinstance(word, str))
    for name, words in tested.items():
        for caveat in _on_column(columns[name], (schema.traits or {}).get(name, ()), list(words), dialect):
            yield f"SQL may differ from predict: column {name!r} {caveat}"
    for finding, _ in rules:
        if finding.close_rows:
            yield (
                f"SQL adds in floats, which may put {counted(finding.close_rows, 'row')} of the table on the "
                "other side of a plane or threshold; the python export is exact"
            )
