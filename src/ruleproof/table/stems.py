"""An identifier is of no use in a rule, but its prefix may be. So HAZ-0042 is read as its *stem*: HAZ- and a mark."""

import re

import pyarrow.compute as pc

from ruleproof.table import arrays
from ruleproof.table.text import Text

STEM_MARK = "\N{ASTERISK OPERATOR}"  # not the asterisk that people type, so that no real category is taken for a stem
STEM_PARTS = (2, 1)  # each ends in a separator
MOST_STEMS = 50
_SEPARATORS = "-_/:.#| "


def stem_pattern(parts: int) -> str:
    """For Python and Arrow alike."""
    return f"(?s)^((?:[^{_SEPARATORS}]*[{_SEPARATORS}]){{{parts}}}).*$"


def stem_of(word: str, parts: int) -> str:
    return re.sub(stem_pattern(parts), rf"\1{STEM_MARK}", word)


def prefix_of(category: object) -> str | None:
    """If the category is a stem."""
    is_stem = isinstance(category, str) and category.endswith(tuple(separator + STEM_MARK for separator in _SEPARATORS))
    return str(category).removesuffix(STEM_MARK) if is_stem else None


def reaches_past_stem(prefix: str, parts: int) -> bool:
    return sum(letter in _SEPARATORS for letter in prefix[:-1]) >= parts


def stems(text: Text, parts: int, missing: tuple[str, ...]) -> Text:
    """A word that has too few parts, or is missing, stays as it is."""
    words = pc.utf8_trim_whitespace(text.words)
    cut = pc.replace_substring_regex(words, stem_pattern(parts), rf"\1{STEM_MARK}")
    cut = pc.if_else(pc.is_in(words, arrays.strings(missing)), words, cut)
    return Text(cut if text.codes is None else arrays.take(cut, text.codes)).coded
