"""A column whose cells are text, or of several types and so spelled as text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.numbers import Array, Mask, number_text


def normalised(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFC", word)


def folded(name: str) -> str:
    """Equal for names that differ in letter case, or in how accents are stored."""
    return normalised(name).casefold()


def python_value(value: Any) -> Any:
    """None for every library's null."""
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.timedelta64):
        return None if np.isnat(value) else float(value / np.timedelta64(1, "s"))
    if isinstance(value, np.float16 | np.float32):
        value = float(str(value))
    if isinstance(value, np.generic):
        value = value.item()
    return None if type(value).__name__ == "NAType" or value != value else value


def word_of(value: Any) -> str | None:
    if (value := python_value(value)) is None:
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return number_text(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value).strip()


@dataclass(frozen=True, eq=False)
class Text:
    """Either one word a row, as given, or with `codes`: trimmed words, each of which some row has. None is a null."""

    words: Cells
    codes: Array | None = None
    values: Sequence[Any] | None = None  # what each word spells, if that is not text
    stored: Mask | None = None  # the words that spell a stored number, and so always have a decimal point
    declared: bool = False  # the source says that these are categories,
    order: tuple[str, ...] | None = None  # and that they come in this order
    padded: bool = False  # white space other than spaces was trimmed
    parsed: dict[Any, Any] = field(default_factory=dict)  # what was made of the words, so that it is made once

    def __len__(self) -> int:
        return len(self.words if self.codes is None else self.codes)

    @cached_property
    def _encoded(self) -> "Text":
        codes, words = arrays.coded(self.words)
        stored = None if self.stored is None else np.ones(len(words), bool)
        return replace(Text.of_words(codes, words), stored=stored, declared=self.declared, order=self.order)

    @property
    def coded(self) -> "Text":
        return self._encoded if self.codes is None else self

    @property
    def row_words(self) -> Array:
        """For each row, its place in `coded.words`."""
        return np.asarray(self.coded.codes)

    @cached_property
    def counts(self) -> Array:
        """The rows that have each of `coded.words`."""
        codes = self.row_words
        if len(self.coded.words) == 2:  # far quicker than counting in general
            return np.array([len(codes) - (ones := np.count_nonzero(codes)), ones])
        return np.bincount(codes, minlength=len(self.coded.words))

    def first_row(self, word: int) -> int:
        return int(np.argmax(self.row_words == word))

    def take(self, rows: Array) -> "Text":
        if self.codes is None:
            stored = None if self.stored is None else self.stored[rows]
            return replace(self, words=arrays.take(self.words, rows), stored=stored, parsed={})
        codes, kept = arrays.coded(arrays.from_numpy(self.codes[rows]))
        used = arrays.to_numpy(kept, self.codes.dtype)
        return replace(
            self,
            words=arrays.take(self.words, used),
            codes=codes,
            values=None if self.values is None else [self.values[at] for at in used.tolist()],
            stored=None if self.stored is None else self.stored[used],
            parsed={},
        )

    @classmethod
    def of_words(cls, codes: Array, words: Cells) -> "Text":
        trimmed = pc.utf8_trim_whitespace(words)
        if trimmed.equals(words):
            return cls(words, codes)
        merged, distinct = arrays.coded(trimmed)
        return cls(distinct, merged[codes], padded=not trimmed.equals(pc.utf8_trim(words, " ")))

    @classmethod
    def of_values(cls, codes: Array, values: Sequence[Any], *, keep_types: bool = True) -> "Text":
        if all(type(value) is str for value in values):
            return cls.of_words(codes, arrays.strings(values))
        padded = any(isinstance(value, str) and value.strip() != value.strip(" ") for value in values)
        values = [python_value(value) for value in values]
        stored = None
        if keep_types:
            values = [value.total_seconds() if isinstance(value, timedelta) else value for value in values]
            stored = np.array([type(value) in (int, float, Decimal) for value in values], bool)
        return cls(arrays.strings([word_of(value) for value in values]), codes, values, stored, padded=padded)

    @classmethod
    def of(cls, cells: Sequence[Any], *, keep_types: bool = True) -> "Text":
        try:
            index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        except TypeError:
            flat = [
                str(cell) if isinstance(cell, list | dict | set | np.ndarray | bytearray) else cell for cell in cells
            ]
            return cls.of(flat, keep_types=keep_types)
        codes = np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
        return cls.of_values(codes, list(index), keep_types=keep_types)
