"""Reading raw columns as the kinds that a schema gives them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleproof.errors import DataError, listing
from ruleproof.table import arrays
from ruleproof.table.aliases import aliases_of, nulls_of
from ruleproof.table.arrays import Cells
from ruleproof.table.casting import Parsed, cast_whole, missing_marks, parse_words
from ruleproof.table.centuries import POSIX_LATEST_YEAR
from ruleproof.table.contents import Contents
from ruleproof.table.dates import Moments
from ruleproof.table.numbers import EXACT_FLOAT, Array, Mask, is_missing, widened
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import are_absent, category_of, has_point, stored_numbers
from ruleproof.table.raw import RawColumn, RawTable, as_text
from ruleproof.table.stems import stems
from ruleproof.table.table import ANY_CELL, BlockColumns, Column, Kind, Table
from ruleproof.table.text import Text
from ruleproof.table.tokens import Layout
from ruleproof.table.units import without_units

_WANTED = {Kind.BOOLEAN: "Boolean (0/1, true/false, yes/no)", Kind.NUMBER: "a number", Kind.DATE: "a date"}
_LONGEST_SHOWN = 60


def infinity_error(raw: RawTable, name: str, row: int) -> DataError:
    return DataError(f"column {name!r} holds an infinite number at {raw.place(row)}; replace it, or use --missing")


def _wrong_kind(raw: RawTable, column: Column, cells: RawColumn, row: int) -> DataError:
    word = as_text(cells.take(np.array([row]))).words[0].as_py()[:_LONGEST_SHOWN]
    wanted = f"one of {listing(column.levels)}" if column.levels else _WANTED[column.kind]
    return DataError(f"column {column.name!r} holds {word!r} at {raw.place(row)}, which is not {wanted}")


def words_as_they_are(text: Text, known: Sequence[str | None], options: ReadOptions) -> list[str | None]:
    """A missing word is a category only if its source declared it as one when the table was surveyed."""
    missing = set(options.missing).difference(known)
    return [None if word in missing else category_of(word, options) for word in text.words.to_pylist()]


def _as_categories(text: Text, column: Column, options: ReadOptions) -> list[str | None]:
    words = words_as_they_are(text, column.words, options)
    if not options.respells or set(column.words).issuperset(words):
        return words
    aliases, nulls = aliases_of(column.words), nulls_of(column.categories)
    return [
        nulls.category if word is None else None if word in nulls.words else aliases.respelled(word) for word in words
    ]


def _texts(cells: RawColumn, options: ReadOptions) -> Cells:
    """Trimmed, and null where they are missing."""
    texts = _as_given(cells)
    return pc.if_else(arrays.from_numpy(are_absent(texts, options)), pa.nulls(len(texts), texts.type), texts)


def _presence(texts: Cells) -> Text:
    codes, are_null = arrays.coded(texts.is_null())
    return Text(arrays.strings([None if is_null else ANY_CELL for is_null in are_null.to_pylist()]), codes)


def category_text(column: Column, cells: RawColumn, options: ReadOptions) -> Text:
    if column.layout is not None:
        return _presence(_texts(cells, options))
    if not column.stem_parts:
        return as_text(cells)
    return stems(cells if isinstance(cells, Text) else as_text(cells), column.stem_parts, options.missing)


def _categories(column: Column, cells: RawColumn, options: ReadOptions) -> tuple[Column, Array]:
    text = category_text(column, cells, options)
    index = {category: code for code, category in enumerate(column.categories)}
    codes = [index.setdefault(word, len(index)) for word in _as_categories(text, column, options)]
    if len(index) > len(column.categories):
        column = column._replace(categories=tuple(index))
    return column, np.array(codes, np.int16 if len(index) < 2**15 else np.int32)[text.row_words]


def _ranks(raw: RawTable, column: Column, cells: RawColumn, options: ReadOptions) -> Array:
    text = as_text(cells)
    ranks: dict[str | None, float] = {None: np.nan} | {level: rank for rank, level in enumerate(column.levels)}
    words = _as_categories(text, column, options)
    if unknown := [code for code, word in enumerate(words) if word not in ranks]:
        raise _wrong_kind(raw, column, text, text.first_row(unknown[0]))
    return np.array([ranks[word] for word in words], np.float64)[text.row_words]


def _with_words(numbers: Parsed, words: Parsed) -> Parsed:
    """A Boolean column may mix 1.0 and yes."""
    values = np.where(numbers.failed, np.asarray(words.values), np.asarray(numbers.values))
    return replace(numbers, values=values, failed=numbers.failed & words.failed)


def _parsed(raw: RawTable, column: Column, text: Text, options: ReadOptions) -> Array | Moments:
    spelling = column.spelling_or_usual
    whole = cast_whole(text, options.missing)
    if whole is not None and isinstance(whole.values, Moments) == (column.kind is Kind.DATE):
        is_misread = spelling == "," and has_point(text)
        if not is_misread:
            return whole.values
    parsed = parse_words(text, spelling, options.missing, column.latest_year or POSIX_LATEST_YEAR)
    if column.unit is not None and parsed.failed.any():
        parsed = parse_words(without_units(text)[0], spelling, options.missing)
    if column.kind is Kind.BOOLEAN and parsed.failed.any():
        parsed = _with_words(parsed, parse_words(text, "words", options.missing))
    if parsed.failed.any():
        raise _wrong_kind(raw, column, text, text.first_row(int(parsed.failed.argmax())))
    values = parsed.values
    if not isinstance(values, Moments) and values.dtype == object and all(map(_fits_64_bits, values.tolist())):
        values = values.astype(np.int64)
    return values.take(text.row_words)


def _fits_64_bits(number: object) -> bool:
    return isinstance(number, int) and abs(number) < 2**63


def _with_gaps(values: Array, blank: Mask) -> Array:
    """NaN where they are blank, with no number rounded."""
    if not blank.any():
        return values
    if values.dtype.kind in "iu" and np.abs(values[~blank].astype(np.float64)).max(initial=0) >= EXACT_FLOAT:
        values = values.astype(object)
    return np.where(blank, np.nan, values)


def _stored(raw: RawTable, column: Column, cells: Array | Moments, options: ReadOptions) -> Array | Moments:
    if isinstance(cells, Moments):
        if column.kind is Kind.DATE:
            return cells
        blank = cells.missing
    else:
        values, blank = stored_numbers(cells, options.missing)
        if column.kind is not Kind.DATE:
            return _with_gaps(widened(values), blank)
    if not blank.all():
        raise _wrong_kind(raw, column, cells, int(blank.argmin()))
    return np.full(len(cells), np.nan)


class Converted(NamedTuple):
    column: Column  # with any new categories after its own
    values: Array
    offsets: Array | None = None
    contents: Contents | None = None


def _contents(column: Column, layout: Layout, cells: RawColumn, options: ReadOptions) -> Contents:
    try:
        return Contents.of(_texts(cells, options), layout)
    except DataError as error:
        raise DataError(f"column {column.name!r} {error}; --ignore leaves it out") from None


def convert_column(raw: RawTable, column: Column, cells: RawColumn, options: ReadOptions) -> Converted:
    options = options.for_column(column.name)
    if column.kind is Kind.CATEGORICAL:
        contents = None if column.layout is None else _contents(column, column.layout, cells, options)
        return Converted(*_categories(column, cells, options), contents=contents)
    if column.levels:
        return Converted(column, _ranks(raw, column, cells, options))
    values = _parsed(raw, column, cells, options) if isinstance(cells, Text) else _stored(raw, column, cells, options)
    if isinstance(values, Moments):
        if (far := values.out_of_range).any():
            place = raw.place(int(far.argmax()))
            raise DataError(f"column {column.name!r} holds a date outside the years 1 to 9999 at {place}")
        is_local = options.reads.as_written and values.offsets is not None and values.offsets.any()
        return Converted(column, values.ticks(column.ticks_a_day), values.offsets if is_local else None)
    if values.dtype.kind in "fO" and (infinite := np.abs(values) == np.inf).any():
        raise infinity_error(raw, column.name, int(infinite.argmax()))
    if column.kind is Kind.BOOLEAN and values.dtype != bool:
        blank = is_missing(values)
        if (wrong := (values != 0) & (values != 1) & ~blank).any():
            raise _wrong_kind(raw, column, cells, int(wrong.argmax()))
        values = values.astype(np.float32 if blank.any() else bool)
    return Converted(column, values)


def locate(raw: RawTable, columns: Sequence[Column]) -> list[int]:
    found = [raw.find(column.name) for column in columns]
    if absent := [column.name for column, at in zip(columns, found, strict=True) if at is None]:
        raise DataError(f"the table lacks the {'columns' if len(absent) > 1 else 'column'} {listing(absent)}")
    return [at for at in found if at is not None]


def _as_given(cells: RawColumn) -> Cells:
    """But trimmed."""
    if isinstance(cells, Text) and cells.codes is None:
        names = pc.utf8_trim_whitespace(cells.words)
    elif type(cells) is np.ndarray and cells.dtype.kind in "iu":
        names = arrays.from_numpy(cells)
    else:
        text = as_text(cells)
        names = arrays.take(text.words, text.row_words)
    names = pa.concat_arrays([arrays.strings([]), *arrays.chunks(pc.cast(names, pa.large_string()))])
    return pc.coalesce(names, arrays.strings([""])[0]) if names.null_count else names


def convert(raw: RawTable, columns: Sequence[Column], options: ReadOptions, identifier: str | None = None) -> Table:
    """The table of `columns`, matched by name."""
    located = zip(columns, locate(raw, columns), strict=True)
    converted = [convert_column(raw, column, raw.columns[at], options) for column, at in located]
    identifiers = None
    if identifier is not None and (at := raw.find(identifier)) is not None:
        identifiers = _as_given(raw.columns[at])
    typed = tuple(conversion.column for conversion in converted)
    origin = 0 if raw.positions is None else raw.positions
    offsets = {conversion.column.name: conversion.offsets for conversion in converted if conversion.offsets is not None}
    values = [conversion.values for conversion in converted]
    contents = {each.column.name: each.contents for each in converted if each.contents is not None}
    return Table(typed, values, raw.rows, raw.places, origin, identifiers, offsets=offsets, contents=contents)


def as_it_is(raw: RawTable, columns: Sequence[Column], options: ReadOptions) -> Table | None:
    """An array as a table with no copy, if that will do. The columns must have been decided from these very rows."""
    if raw.block is None or len(columns) != raw.block.shape[1] or missing_marks(options.missing) or options.missing_in:
        return None
    if any(column.kind is Kind.CATEGORICAL for column in columns):
        return None
    block = raw.block if all(column.kind is Kind.BOOLEAN for column in columns) else widened(raw.block)
    return Table(tuple(columns), BlockColumns(block), raw.rows, raw.places)
