"""Reading raw columns as the kinds that a schema gives them."""

from collections.abc import Sequence

import numpy as np

from ruleproof.errors import DataError, listing
from ruleproof.table import dates
from ruleproof.table.kinds import SpellingClues
from ruleproof.table.numbers import EXACT_FLOAT, Array, is_missing, number_array
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile, infinity_error, marked_missing, parse_words, profile
from ruleproof.table.raw import RawColumn, RawTable, Text, as_text
from ruleproof.table.table import BlockColumns, Column, Kind, Table

_WANTED = {Kind.BOOLEAN: "Boolean (0/1, true/false, yes/no)", Kind.NUMBER: "a number", Kind.DATE: "a date"}


def _wrong_kind(raw: RawTable, column: Column, cells: RawColumn, row: int) -> DataError:
    text = as_text(cells)
    word = text.words[text.codes[row]]
    return DataError(f"column {column.name!r} holds {word!r} at {raw.place(row)}, which is not {_WANTED[column.kind]}")


def _categories(column: Column, cells: RawColumn, missing: Sequence[str]) -> tuple[Column, Array]:
    text = as_text(cells)
    index = {category: code for code, category in enumerate(column.categories)}
    codes = [index.setdefault(None if not word or word in missing else word, len(index)) for word in text.words]
    if len(index) > len(column.categories):
        column = column._replace(categories=tuple(index))
    return column, np.array(codes, np.int16 if len(index) < 2**15 else np.int32)[text.codes]


def _parsed(raw: RawTable, column: Column, text: Text, seen: Profile | None, clues: SpellingClues) -> Array:
    if seen is None:
        spelling = column.spelling or ("dmy" if column.kind is Kind.DATE else ".")
    elif column.kind is Kind.DATE:
        spelling = clues.date_spelling(column.name, seen, column.spelling)
    else:
        spelling = clues.number_spelling(column.name, seen, column.spelling)
    numbers = parse_words(text, spelling, clues.options.missing)
    if column.kind is Kind.BOOLEAN and None in numbers:
        words = parse_words(text, "words", clues.options.missing)
        numbers = [word if number is None else number for number, word in zip(numbers, words, strict=True)]
    if None in numbers:
        raise _wrong_kind(raw, column, text, int(np.argmax(text.codes == numbers.index(None))))
    return number_array([number for number in numbers if number is not None])[text.codes]


def _stored(raw: RawTable, column: Column, cells: Array, missing: Sequence[str]) -> Array:
    if (cells.dtype.kind == "M") != (column.kind is Kind.DATE):
        if len(present := np.flatnonzero(cells == cells)):
            raise _wrong_kind(raw, column, cells, int(present[0]))
        return np.full(len(cells), np.nan)
    if cells.dtype.kind == "M":
        rounded = cells.astype("M8[us]")
        if len(finer := np.flatnonzero((rounded != cells) & ~np.isnat(cells))):
            raise DataError(f"column {column.name!r} is finer than a microsecond at {raw.place(finer[0])}; round it")
        return np.where(np.isnat(cells), np.nan, rounded.astype(np.int64) / dates.MICROSECONDS)
    if (marked := marked_missing(cells, missing)).any():
        large = cells.dtype.kind in "iu" and np.abs(cells).max() > EXACT_FLOAT
        return np.where(marked, np.nan, cells.astype(object) if large else cells)
    return cells


def convert_column(
    raw: RawTable, column: Column, cells: RawColumn, seen: Profile | None, clues: SpellingClues
) -> tuple[Column, Array]:
    missing = clues.options.missing
    if column.kind is Kind.CATEGORICAL:
        return _categories(column, cells, missing)
    values = (
        _parsed(raw, column, cells, seen, clues) if isinstance(cells, Text) else _stored(raw, column, cells, missing)
    )
    if values.dtype.kind in "fO" and (infinite := np.abs(values) == np.inf).any():
        raise infinity_error(raw, column.name, int(infinite.argmax()))
    if column.kind is Kind.BOOLEAN and values.dtype != bool:
        blank = is_missing(values)
        if (wrong := (values != 0) & (values != 1) & ~blank).any():
            raise _wrong_kind(raw, column, cells, int(wrong.argmax()))
        values = values.astype(np.float32 if blank.any() else bool)
    return column, values


def _locate(raw: RawTable, columns: Sequence[Column]) -> list[int]:
    found = [raw.find(column.name) for column in columns]
    if absent := [column.name for column, at in zip(columns, found, strict=True) if at is None]:
        raise DataError(f"the table lacks the column{'s' * (len(absent) > 1)} {listing(absent)}")
    return [at for at in found if at is not None]


def convert(
    raw: RawTable,
    columns: Sequence[Column],
    options: ReadOptions,
    identifier: str | None = None,
    surveyed: bool = False,
) -> Table:
    """The table of `columns`, matched by name. `surveyed` says that they were decided from these very rows."""
    places = _locate(raw, columns)
    origin = 0 if raw.positions is None else raw.positions
    if surveyed and raw.block is not None and len(places) == raw.block.shape[1] and _is_ready(raw, columns, options):
        return Table(tuple(columns), BlockColumns(raw.block), raw.rows, raw.places, origin)
    profiles = {
        at: profile(raw, cells, options.missing)
        for column, at in zip(columns, places, strict=True)
        if not surveyed and column.kind is not Kind.CATEGORICAL and isinstance(cells := raw.columns[at], Text)
    }
    clues = SpellingClues.of(profiles.values(), options)
    converted = [
        convert_column(raw, column, raw.columns[at], profiles.get(at), clues)
        for column, at in zip(columns, places, strict=True)
    ]
    identifiers = None
    if identifier is not None and (at := raw.find(identifier)) is not None:
        text = as_text(raw.columns[at])
        identifiers = np.array([word or "" for word in text.words], object)[text.codes]
    typed = tuple(column for column, _ in converted)
    return Table(typed, [values for _, values in converted], raw.rows, raw.places, origin, identifiers)


def _is_ready(raw: RawTable, columns: Sequence[Column], options: ReadOptions) -> bool:
    """Whether a surveyed array can serve as it is, with no copy."""
    return options.missing == ReadOptions().missing and all(column.kind is not Kind.CATEGORICAL for column in columns)
