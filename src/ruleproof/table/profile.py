"""What a column holds, in a form that can be added up over the parts of a large table."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table.numbers import Array, Number
from ruleproof.table.raw import RawColumn, RawTable, Text, as_text
from ruleproof.table.spellings import SPELLINGS, number

_GIVE_UP = 64  # words that fail to parse before a spelling is ruled out


@dataclass(frozen=True)
class Fit:
    """How well one spelling reads a column."""

    cells: int = 0
    failures: int = 0
    strays: frozenset[str] = frozenset()
    first_stray: str = ""  # with its place
    missing: bool = False
    binary: bool = True

    def __add__(self, other: "Fit") -> "Fit":
        return Fit(
            self.cells + other.cells,
            self.failures + other.failures,
            frozenset(sorted(self.strays | other.strays)[:_GIVE_UP]),
            self.first_stray or other.first_stray,
            self.missing or other.missing,
            self.binary and other.binary,
        )


@dataclass
class Profile:
    rows: int
    fits: dict[str, Fit]
    words: Counter[str | None] = field(default_factory=Counter)  # cut off a little past the limit on categories
    distinct: bool = False
    declared: bool = False
    ambiguous: dict[str, str] = field(default_factory=dict)  # a word that "," or "mdy" reads another way

    def __add__(self, other: "Profile") -> "Profile":
        full = len(self.words) > limits.CATEGORIES
        return Profile(
            self.rows + other.rows,
            {spelling: fit + other.fits[spelling] for spelling, fit in self.fits.items()},
            self.words if full else self.words + other.words,
            self.distinct and other.distinct and not (self.words.keys() & other.words.keys()) - {None},
            self.declared or other.declared,
            other.ambiguous | self.ambiguous,
        )


def parse_words(text: Text, spelling: str, missing: Sequence[str]) -> list[Number | None]:
    """Each word as a number, NaN where it is missing, and None where it is neither."""
    key = (spelling, tuple(missing))
    if key not in text.parsed:
        parse, blank = SPELLINGS[spelling], {word.casefold() for word in missing} | {""}
        marks = set(map(parse, missing)) - {None}  # so that -999 also stands for -999.0
        numbers: list[Number | None] = []
        failures = 0
        for word in text.words:
            if failures > _GIVE_UP and failures * 20 > len(text.words):
                break
            value = math.nan if word is None or word.casefold() in blank else parse(word)
            numbers.append(math.nan if value in marks else value)
            failures += numbers[-1] is None
        text.parsed[key] = numbers + [None] * (len(text.words) - len(numbers))
    return text.parsed[key]


def _fit(raw: RawTable, text: Text, counts: Array, numbers: list[Number | None]) -> Fit:
    failed = [code for code, value in enumerate(numbers) if value is None]
    blank = [code for code, value in enumerate(numbers) if value != value]
    first = f"{text.words[failed[0]]!r} at {raw.place(int(np.argmax(text.codes == failed[0])))}" if failed else ""
    return Fit(
        int(counts.sum() - counts[blank].sum()),
        int(counts[failed].sum()),
        frozenset(str(text.words[code]) for code in failed[:_GIVE_UP]),
        first,
        bool(blank),
        all(value in (0, 1) or value != value for value in numbers),
    )


def _text_profile(raw: RawTable, text: Text, missing: Sequence[str]) -> Profile:
    counts = np.bincount(text.codes, minlength=len(text.words))
    every = "\n".join(word for word in text.words if word)
    fits = {".": _fit(raw, text, counts, parse_words(text, ".", missing))}
    clean = fits["."].cells > 0 and not fits["."].failures
    ambiguous = {}
    for spelling in (",", "words", "dmy", "mdy"):
        if spelling == "," and "," not in every and "." not in every:
            fits[spelling] = fits["."]
        elif clean and spelling != "," and not (spelling == "words" and fits["."].binary):
            fits[spelling] = Fit(fits["."].cells, fits["."].cells)
        else:
            fits[spelling] = _fit(raw, text, counts, parse_words(text, spelling, missing))
    for usual, other in ((".", ","), ("dmy", "mdy")):
        if fits[usual] is not fits[other] and not fits[usual].failures and not fits[other].failures:
            pairs = zip(text.words, parse_words(text, usual, missing), parse_words(text, other, missing), strict=True)
            if word := next((word for word, one, two in pairs if one != two and one == one), None):
                ambiguous[other] = word
    words: Counter[str | None] = Counter()
    for word, count in zip(text.words[: limits.CATEGORIES + 16], counts.tolist(), strict=False):
        words[None if not word or word in missing else word] += count
    return Profile(len(text), fits, words, len(text.words) == len(text), text.declared, ambiguous)


def number_profile(rows: int, missing: bool, binary: bool, dates: bool = False) -> Profile:
    good, bad = Fit(rows, missing=missing, binary=binary), Fit(rows, rows)
    readable = ("dmy", "mdy") if dates else (".", ",", "words") if binary else (".", ",")
    return Profile(rows, {spelling: good if spelling in readable else bad for spelling in SPELLINGS})


def marked_missing(column: Array, missing: Sequence[str]) -> Array:
    """Where a column of stored numbers holds one that was named as missing, such as -999."""
    marks = [mark for word in missing if (mark := number(word)) is not None]
    return np.isin(column, marks) if marks and column.dtype.kind != "M" else np.zeros(0, bool)


def infinity_error(raw: RawTable, name: str, row: int) -> DataError:
    return DataError(f"column {name!r} holds an infinite number at {raw.place(row)}; replace it, or use --missing")


def profile(raw: RawTable, column: RawColumn, missing: Sequence[str], categorical: bool = False) -> Profile:
    if isinstance(column, Text) or categorical:
        return _text_profile(raw, as_text(column), missing)
    if column.dtype.kind == "M":
        return number_profile(len(column), bool(np.isnat(column).any()), False, dates=True)
    if (marked := marked_missing(column, missing)).any():
        column = np.where(marked, np.nan, column)
    binary = all(((part == 0) | (part == 1) | (part != part)).all() for part in (column[:64], column))
    return number_profile(len(column), column.dtype.kind == "f" and bool(np.isnan(column).any()), binary)
