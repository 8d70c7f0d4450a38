"""Whole numbers that stand for cells and rows. They are the same in every file format and every part of a table."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.numbers import Array
from ruleproof.table.raw import RawColumn, as_text
from ruleproof.table.table import Kind, Table

NO_KEY = np.iinfo(np.int64).min  # of a missing cell
_MIXERS = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # of SplitMix64
_WORD = 2**64
_WHOLE_NUMBER = r"^-?[0-9]{1,18}(\.0*)?$"


def lots(keys: Array, seed: int = 0) -> Array:
    """A number for each key that looks random. Saved models depend on it, so it must never change."""
    mixed = keys.astype(np.uint64) + np.uint64(seed * _MIXERS[0] % _WORD)
    for mixer in _MIXERS:
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(mixer)
    return mixed


def first_drawn(keys: Array, most: int, seed: int = 0) -> Array:
    """The places of so many keys, drawn by lot."""
    return np.arange(len(keys)) if len(keys) <= most else np.argpartition(lots(keys, seed), most)[:most]


def _word_keys(words: Cells) -> Array:
    """A whole number is its own key, so that it does not matter whether it is stored as text."""
    keys, is_whole = np.full(len(words), NO_KEY), arrays.matches(words, _WHOLE_NUMBER)
    digits = pc.replace_substring_regex(arrays.take(words, np.flatnonzero(is_whole)), r"\.0*$", "")
    keys[is_whole] = arrays.to_numpy(pc.cast(digits, pa.int64()), np.int64)
    others = np.flatnonzero(~is_whole & ~arrays.nulls(words))
    encoded = pc.cast(arrays.take(words, others), pa.large_binary()).to_pylist()
    keys[others] = np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64).view(np.int64)
    return keys


def cell_keys(cells: RawColumn, missing: Sequence[str]) -> Array:
    if type(cells) is np.ndarray and cells.dtype.kind in "iu":
        keys = cells.astype(np.int64)
    else:
        text = as_text(cells)
        keys = _word_keys(text.words)[text.row_words]
    return np.where(np.isin(keys, _word_keys(arrays.strings(missing))), NO_KEY, keys)


def text_keys(table: Table, name: str) -> Array:
    """Of a column of free text or lists."""
    return _word_keys(table.contents[name].texts)


def column_lots(table: Table, names: Sequence[str]) -> Iterator[Array]:
    """For each column, a lot for each cell. Their sum tells one row from another."""
    for seed, name in enumerate(names, 1):
        column, cells = table.column(name), table.cells(name)
        if name in table.contents:
            keys = text_keys(table, name)
        elif column.kind is Kind.CATEGORICAL:
            keys = _word_keys(arrays.strings(column.categories))[cells]
        else:
            numbers = cells.astype(np.float64) / column.ticks_a_day + 0.0  # -0.0 becomes 0.0
            keys = np.where(np.isnan(numbers), NO_KEY, numbers.view(np.int64))
        yield lots(keys, seed)


def row_keys(table: Table, names: Sequence[str]) -> Array:
    """Equal for rows that are equal in these columns."""
    return sum(column_lots(table, names), np.zeros(table.rows, np.uint64)).view(np.int64)
