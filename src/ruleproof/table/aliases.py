"""The other ways in which a later table may spell a category: Female for female, 2139 for 02139, true for t.

People change letter case, and loaders turn what looks like a number, a flag or a time into one. `predict` and both
exports go by this one list.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from ruleproof.table import dates, spellings
from ruleproof.table.numbers import number_text
from ruleproof.table.table import ANY_CELL

_FLAGS = (("t", "true", "y", "yes", "1", "1.0"), ("f", "false", "n", "no", "0", "0.0"))
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,300}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
_CLOCK = re.compile(r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9])(?:\.([0-9]{1,6}))?)?")
_ZONE_AT_END = re.compile(r"(?i)(?<=[0-9]:[0-9]{2})([0-9:.]*) ?(?:z|utc|[+-][0-9:]+)$")
_PREFIXED_NUMBER = re.compile(r"0x[0-9a-fA-F]{1,16}|0b[01]{1,64}")
_SHORT_DATE = re.compile(r"[0-9]{1,2}([./-])[0-9]{1,2}\1[0-9]{2}(?:[0-9]{2})?")
_SHORT_DATE_FORMATS = ("%y-%m-%d", "%d-%m-%y", "%d-%m-%Y", "%m-%d-%y", "%m-%d-%Y")  # as DuckDB tries them
_FLAG_PAIRS = ((("y", "yes"), ("n", "no")), (("t", "true"), ("f", "false")))
NULL_WORDS = ("None", "null", "n/a", "nan", "<NA>", "#NA")  # categories here, which pandas reads as missing
_MICROSECOND_DIGITS = 6
_COLUMNS_KEPT = 64


def _as_number(word: str) -> list[str]:
    if _PREFIXED_NUMBER.fullmatch(word):
        word = str(int(word, 0))
    if not _NUMBER.fullmatch(word) or (number := spellings.number(word)) is None:
        return []
    text = number_text(number)
    return [text, f"{text}.0"] if text.lstrip("-").isdigit() else [text]


def _as_clock(word: str) -> list[str]:
    if (match := _CLOCK.fullmatch(word)) is None:
        return []
    hour, minute, second, fraction = match.groups(default="")
    minutes = f"{hour:0>2}:{minute}"
    seconds = f"{minutes}:{second or '00'}"
    in_full = f"{seconds}.{fraction.ljust(_MICROSECOND_DIGITS, '0')}"
    shortest = in_full.rstrip("0").removesuffix(".")
    return [in_full, shortest, *([minutes] if shortest == f"{minutes}:00" else [])]


def has_zone(word: str) -> bool:
    return _ZONE_AT_END.search(word) is not None and spellings.date(word) is not None


def _as_date(word: str, order: str) -> list[str]:
    if (moment := spellings.date(word, order)) is None or not dates.is_finite(moment):
        return []
    day, _, clock = dates.date_text(moment).partition(" ")
    times = [f"{day}{between}{time}" for between in " t" for time in _as_clock(clock or "00:00")]
    if has_zone(word):
        in_utc = [time + zone for time in times for zone in ("z", "+00", "+00:00")]
        return [word.casefold().replace("t", " ", 1), *in_utc]
    return times if clock else [day, *times]


def _date_order(categories: Sequence[str]) -> str | None:
    """A loader makes dates only of a column that has nothing else."""
    for order in spellings.DATE_SPELLINGS:
        if all(spellings.date(category, order) is not None for category in categories):
            return order
    return None


def _as_short_dates(categories: Sequence[str]) -> list[str] | None:
    """In ISO form, if a loader would take them all for dates, as it does the version 10.2.11."""
    if not all(map(_SHORT_DATE.fullmatch, categories)):
        return None
    for pattern in _SHORT_DATE_FORMATS:
        with suppress(ValueError):
            return [datetime.strptime(re.sub("[./]", "-", word), pattern).date().isoformat() for word in categories]
    return None


def _flag_spellings(folded: set[str]) -> Sequence[tuple[str, ...]]:
    """Any, in a column of flags. Beside other categories, `Y` is `yes` only if there is an `N` too."""
    if folded <= {*_FLAGS[0], *_FLAGS[1]}:
        return _FLAGS
    return [words for pair in _FLAG_PAIRS if all(folded.intersection(side) for side in pair) for words in pair]


class Aliases:
    """An alias is in folded letter case. One that two categories share stands for neither."""

    def __init__(self, known: Iterable[str | None]) -> None:
        categories = [category for category in known if category is not None]
        flags = _flag_spellings({category.casefold() for category in categories})
        self.are_flags = flags is _FLAGS
        as_dates = _as_short_dates(categories) or categories
        order = _date_order(as_dates)
        self.possible: dict[str, set[str]] = {}  # by category, shared ones too
        for category, as_date in zip(categories, as_dates, strict=True):
            aliases = {category.casefold(), *_as_number(category), *_as_clock(category)}
            aliases.update(*(words for words in flags if category.casefold() in words))
            self.possible[category] = aliases.union(_as_date(as_date, order) if order else ())
        self.users = Counter(alias for spellings in self.possible.values() for alias in spellings)
        self.category_of = {alias: category for category in categories for alias in self.of(category)}

    def of(self, category: str) -> list[str]:
        if category not in self.possible:  # a typed rule may name one that its table lacks
            return []
        return sorted(alias for alias in self.possible[category] if self.users[alias] == 1)

    def respelled(self, word: str) -> str:
        """The category that the word stands for, or else the word."""
        return word if word in self.possible else self.category_of.get(word.casefold(), word)

    def has_other_case(self, prefix: str) -> bool:
        """Whether some category starts with the prefix in another letter case, so that case matters there."""
        starts = {category[: len(prefix)] for category in self.possible}
        return any(start != prefix and start.casefold() == prefix.casefold() for start in starts)


@lru_cache(_COLUMNS_KEPT)
def aliases_of(known: tuple[str | None, ...]) -> Aliases:
    return Aliases(known)


class Nulls(NamedTuple):
    """pandas stores a category such as `None` as missing, and DuckDB keeps it. So each stands for the other."""

    category: str | None = None  # that a missing cell stands for, where there were none
    words: tuple[str, ...] = ()  # that stand for a missing cell, where none of them was a category
    confusable: tuple[str, ...] = ()  # categories that pandas would merge with missing cells or with one another


def nulls_of(categories: tuple[str | None, ...]) -> Nulls:
    if ANY_CELL in categories:  # in free text and lists, `None` is always a word
        return Nulls()
    words = tuple(word for word in NULL_WORDS if word in categories)
    if None in categories:
        return Nulls(confusable=words) if words else Nulls(words=NULL_WORDS)
    return Nulls(category=words[0]) if len(words) == 1 else Nulls(confusable=words)
