"""Text that reads as numbers but is not: codes such as 042 beside 42, and versions such as 3.10 beside 3.9."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.column_names import words_of
from ruleproof.table.numbers import Mask

ZERO_LED = re.compile(r"0[0-9]")
_DOTTED = re.compile(r"[0-9]+(?:\.[0-9]+)*")
_SMALL_VERSION = re.compile(r"[0-9]+(?:\.[1-3]?[0-9])?")  # prices and measurements soon have 05 or 75 after the point
_VERSION_WORDS = {
    "version", "ver", "release", "firmware", "sdk", "python", "java", "ruby", "php", "gcc", "code", "icd", "diagnosis",
    "diag", "dx",
}  # fmt: skip
_LEAST_SHARE_IN_THREE_PARTS = 0.1  # fewer are slips among numbers
_AMOUNT_WORDS = {"price", "cost", "amount", "fee", "fare", "total", "rate", "value", "time", "size", "score", "ratio"}


@dataclass(frozen=True)
class Widths:
    """Enough to tell, without listing the cells, that no number is written both with and without leading zeros."""

    least: float = np.inf
    most_zero_led: int = 0
    has_plus: bool = False  # as in +44, which like 01 a loader keeps as text

    def __add__(self, other: "Widths") -> "Widths":
        most_zero_led = max(self.most_zero_led, other.most_zero_led)
        return Widths(min(self.least, other.least), most_zero_led, self.has_plus or other.has_plus)

    @property
    def are_uneven(self) -> bool:
        return self.least < self.most_zero_led

    @classmethod
    def of(cls, words: Cells, blank: Mask) -> "Widths":
        widths = arrays.byte_lengths(words)
        zero_led = arrays.holds(pc.starts_with(words, "0")) & (widths > 1) & ~blank
        if zero_led.any():
            zero_led &= ~arrays.holds(pc.starts_with(words, "0.")) & ~arrays.holds(pc.starts_with(words, "0,"))
        least = np.inf if blank.all() else int(widths[~blank].min())
        return cls(least, int(widths[zero_led].max(initial=0)), bool(pc.any(pc.starts_with(words, "+")).as_py()))


def padded_twins(words: Collection[str]) -> list[str]:
    """Two words that differ only in leading zeros, or none."""
    unpadded = Counter(word.lstrip("0") for word in words)
    padded = min((word for word in words if ZERO_LED.match(word) and unpadded[word.lstrip("0")] > 1), default=None)
    return [] if padded is None else sorted(word for word in words if word.lstrip("0") == padded.lstrip("0"))[:2]


def are_small_versions(words: Collection[str]) -> bool:
    """Whether they could be versions, by their looks alone."""
    return all(map(_SMALL_VERSION.fullmatch, words))


def is_named_like_versions(name: str) -> bool:
    return (words_of(name) or [""])[-1] in _VERSION_WORDS


def telling_versions(name: str, words: Collection[str]) -> list[str]:
    """Words that show the column to hold versions, such as 3.9 and 3.10, or none."""
    is_named_so = is_named_like_versions(name)
    looks_so = are_small_versions(words) and _AMOUNT_WORDS.isdisjoint(words_of(name))
    if not (all(map(_DOTTED.fullmatch, words)) if is_named_so else looks_so):
        return []
    parts = {word: word.partition(".") for word in sorted(words)}
    short = {major: word for word, (major, _, minor) in parts.items() if len(minor) == 1}
    for word, (major, _, minor) in parts.items():
        if len(minor) > 1 and minor.endswith("0") and major in short:
            return [short[major], word]
    return [word for word, (_, _, minor) in parts.items() if len(minor) > 1][:1] if is_named_so else []


def have_three_parts(words: Collection[str]) -> bool:
    """As versions such as 1.2 and 1.2.3 have."""
    longer = [word for word in words if word.count(".") > 1]
    return all(map(_DOTTED.fullmatch, words)) and len(longer) > _LEAST_SHARE_IN_THREE_PARTS * len(words)


def in_version_order(words: Collection[str]) -> tuple[str, ...]:
    return tuple(sorted(words, key=lambda word: ([int(part) for part in word.split(".")], word)))
