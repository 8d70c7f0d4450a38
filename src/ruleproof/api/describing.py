"""A table column by column: how `learn` would read it, and what a rule can name in it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ruleproof.api import options as given
from ruleproof.api.learning import opened_to_learn
from ruleproof.errors import RuleproofError
from ruleproof.model.rules.words import name_text, word_text
from ruleproof.sources.base import RowSource
from ruleproof.sources.opening import glimpse_of
from ruleproof.table.label_names import Label
from ruleproof.table.labels import choose_positive
from ruleproof.table.layouts import layout_text
from ruleproof.table.numbers import plain
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind, Table
from ruleproof.wording import counted

_ROWS_LOOKED_AT = 50
_EXAMPLES = 3
_ROWS_SAMPLED = 5000
_VALUES = 40
_KINDS = {Kind.BOOLEAN: "yes or no", Kind.NUMBER: "numbers", Kind.DATE: "dates"}


class ColumnReading(NamedTuple):
    name: str
    examples: list[str]  # as they are written
    read_as: str = ""
    is_used: bool = False  # by rules
    notes: tuple[str, ...] = ()


class TableReading(NamedTuple):
    """If there is a `fault`, it has as much as could be found out."""

    rows: int = 0
    names: tuple[str, ...] = ()
    columns: tuple[ColumnReading, ...] = ()  # of a wide table, only some
    schema: Schema | None = None
    positive: Label | None = None
    notes: tuple[str, ...] = ()  # that speak of none of those columns
    fault: str | None = None


def kind_text(column: Column) -> str:
    if column.layout is not None:
        return layout_text(column.layout)
    if column.stem_parts:
        return "identifiers, of which rules test only the start"
    if column.has_words:
        count = counted(sum(word is not None for word in column.words), "category")
        return f"{count}, in order" if column.levels or column.bands else count
    return _KINDS[column.kind] + (f", in {column.unit}" if column.unit else "")


def _read_as(name: str, schema: Schema, *, ignored: bool) -> str:
    relations, column = schema.relations, schema.columns_by_name().get(name)
    roles = {
        "the outcome": name in schema.label_names,
        "the weight of each row": name == schema.weight,
        "the unit: rows that share it belong together": name == relations.group,
        "the time, which orders the rows": name == relations.time_name,
    }
    said = [*([] if column is None else [kind_text(column)]), *(role for role, has_it in roles.items() if has_it)]
    if column is None and name not in (*schema.label_names, schema.weight):
        said.append("left out, as you chose" if ignored else "left out of rules")
    return "; ".join(said)


def _with_kinds(reading: TableReading, source: RowSource, options: Mapping[str, Any]) -> TableReading:
    schema = source.schema
    used, ignored = schema.columns_by_name(), options.get("ignore", ())
    columns = tuple(
        column._replace(
            read_as=_read_as(column.name, schema, ignored=column.name in ignored),
            is_used=column.name in used,
            notes=tuple(note for note in source.notes if repr(column.name) in note),
        )
        for column in reading.columns
    )
    others = tuple(note for note in source.notes if not any(note in column.notes for column in columns))
    return reading._replace(columns=columns, schema=schema, notes=others)


def reading_of(data: Any, target: str | None, options: Mapping[str, Any], most_columns: int) -> TableReading:
    """`options` are those of `learn`."""
    reading = TableReading()
    try:
        glimpse = glimpse_of(
            data, target, given.reading(options), given.resources(options), rows=_ROWS_LOOKED_AT, columns=most_columns
        )
        columns = tuple(
            ColumnReading(name, [cell for cell in dict.fromkeys(cells) if cell][:_EXAMPLES])
            for name, cells in glimpse.first_cells.items()
        )
        reading = TableReading(glimpse.rows, tuple(glimpse.names), columns)
        source = opened_to_learn(data, target, given.request(options), options)
        reading = _with_kinds(reading, source, options)
        schema = source.schema
        return reading._replace(positive=choose_positive(schema.labels, schema.counts, options.get("positive")))
    except RuleproofError as error:
        return reading._replace(fault=str(error))


class ValuesAtHand(NamedTuple):
    """For someone who writes a rule. The name and the values are spelled as a rule must have them."""

    name: str
    kind: str
    values: list[str]  # the commonest categories, or the least, the middle and the most of some rows
    others: int = 0  # categories


def _values_of(column: Column, table: Table) -> ValuesAtHand:
    name, kind = name_text(column.name), kind_text(column)
    if column.kind is Kind.BOOLEAN or not column.has_whole_cells:
        return ValuesAtHand(name, kind, [])
    if column.has_words:
        counts = Counter(table.texts(column.name))
        words = [word for word in column.words if word is not None]
        words = list(column.levels or column.bands) or sorted(words, key=lambda word: -counts[word])
        return ValuesAtHand(name, kind, list(map(word_text, words[:_VALUES])), len(words[_VALUES:]))
    cells = np.sort(table.cells(column.name)[~table.missing(column.name)])
    spread = [plain(cells[at]) for at in (0, len(cells) // 2, -1)] if len(cells) else []
    return ValuesAtHand(name, kind, list(dict.fromkeys(map(column.text, spread))))


def values_at_hand(source: RowSource, most_columns: int) -> list[ValuesAtHand]:
    table = source.sample(_ROWS_SAMPLED, 0).table
    return [_values_of(column, table) for column in source.schema.columns[:most_columns]]
