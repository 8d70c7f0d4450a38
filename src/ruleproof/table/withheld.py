"""Finding again, in the table that a model was learned from, the categories and levels that its file withholds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ruleproof.errors import DataError
from ruleproof.table.convert import category_text, locate, words_as_they_are
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import category_of
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import RawRows
from ruleproof.table.schema import Schema
from ruleproof.table.survey import Passes
from ruleproof.table.table import Column, in_category_order


def _words_of(columns: Sequence[Column], options: ReadOptions, rows: RawRows) -> Counter[tuple[str, str | None]]:
    """By column. Stored levels count even if no row has them."""
    found: Counter[tuple[str, str | None]] = Counter()
    for column, at in zip(columns, locate(rows.raw, columns), strict=True):
        column_options = options.for_column(column.name)
        text = category_text(column, rows.raw.columns[at], column_options)
        words = words_as_they_are(text, column.categories, column_options)
        levels = (category_of(level, column_options) for level in text.order or () if column.level_order)
        found.update((column.name, word) for word in (*words, *levels))
    return found


def _with_words(column: Column, words: set[str | None]) -> Column:
    if not column.level_order:
        return column._replace(categories=in_category_order(words), withheld=False)
    in_order = sorted(word for word in words if word is not None)
    if len(in_order) != len(column.level_order):
        raise DataError(
            f"the model was learned with {len(column.level_order)} levels in column {column.name!r}, and this table "
            f"shows {len(in_order)}; give the table as it was stored then"
        )
    return column._replace(levels=tuple(in_order[at] for at in column.level_order), withheld=False, level_order=())


def recovered(schema: Schema, outline: RawTable, passes: Passes) -> Schema:
    """The digest covers the categories, so the wrong ones cannot pass for the right."""
    if not (columns := [column for column in schema.columns if column.withheld]):
        return schema
    names = [outline.names[at] for at in locate(outline, columns)]
    words: dict[str, set[str | None]] = {column.name: set() for column in columns}
    for name, word in passes(partial(_words_of, columns, schema.reading), names):
        words[name].add(word)
    whole = (_with_words(column, words[column.name]) if column.withheld else column for column in schema.columns)
    return replace(schema, columns=tuple(whole))
