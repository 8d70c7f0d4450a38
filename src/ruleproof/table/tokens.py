"""The words of a text and the items of a list. The search, the checker and the exports all go by these definitions."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, Literal

from ruleproof.table.text import normalised

Layout = Literal["words", "array", ";", "|", ","]  # free text, lists in brackets, or what stands between items
SEPARATORS: tuple[Layout, ...] = (";", "|", ",")
# As the insides of a character class. Chinese and Japanese have no spaces, so each ideograph counts as a word.
LETTERS = r"\p{L}\p{N}\p{Mn}\p{Mc}_"
IDEOGRAPH_RANGES = ((0x3041, 0x3096), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF))
SELECTOR_RANGE = (0xFE00, 0xFE0F)  # these marks style an emoji, and are no part of a word
IDEOGRAPHS = "".join(f"{chr(first)}-{chr(last)}" for first, last in IDEOGRAPH_RANGES)
_SELECTORS = "-".join(map(chr, SELECTOR_RANGE))
BLANKS = " \t\r\n"
# Lists that are not JSON
_QUOTED = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')"""
QUOTED_ITEMS = rf"[\[({{](?:\s*+(?:{_QUOTED}|None|nan)\s*+,?)*+[\])}}]"
BARE_ITEMS = rf"[\[{{](?:[\s,]++|{_QUOTED}(?!\s*:)|[^\[\]{{}}\"',][^\[\]{{}},]*+)*+[\]}}]"
ITEM = r"""(?s)(["'])((?:\\.|(?!\1)[^\\])*)\1|([^,\s][^,]*)"""
DECIMAL = r"-?[0-9]+\.[0-9]*"
NUMBERS = r"[-0-9.\s]+(?:nan[-0-9.\s]*)*"
NULLS = ("None", "NULL", "nan")
_RUN_OF_BLANKS = re.compile(f"[{BLANKS}]+")


@cache
def word_pattern() -> Any:
    import regex

    return regex.compile(f"[{IDEOGRAPHS}]|[[{LETTERS}]--[{IDEOGRAPHS}{_SELECTORS}]]+", regex.VERSION1)


def is_ideograph(word: str) -> bool:
    return any(first <= ord(word[0]) <= last for first, last in IDEOGRAPH_RANGES)


def caseless(text: str) -> str:
    """Turkish İ is a plain i, as databases have it."""
    return normalised(normalised(text).replace("İ", "i").casefold())


def words_in(text: str) -> list[str]:
    """In folded letter case."""
    words: list[str] = word_pattern().findall(caseless(text))
    return words


def is_worded(text: str) -> bool:
    """Whether it starts and ends with a word. `C++` does not, and looking for it would find every C."""
    words, folded = words_in(text), caseless(text).strip()
    return bool(words) and folded.startswith(words[0]) and folded.endswith(words[-1])


def tidied(item: str) -> str:
    return _RUN_OF_BLANKS.sub(" ", item).strip(" ")


def _listed(inner: str) -> Iterator[Any]:
    """What stands between the brackets, in quotes or bare. NumPy puts no commas between its items."""
    for _, quoted, bare in re.findall(ITEM, inner):
        for word in bare.split() if re.fullmatch(NUMBERS, bare) else [bare.strip()]:
            if not word:
                yield re.sub(r"\\(.)", r"\1", quoted)
            elif word not in NULLS:
                yield float(word) if re.fullmatch(DECIMAL, word) else word


def array_in(text: str, *, may_be_bare: bool = True) -> list[Any] | None:
    """In JSON, or as Python, NumPy or a database prints a list. Bare items are those that have no quotes."""
    if text == "set()":
        return []
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
    if re.fullmatch(QUOTED_ITEMS, text) or (may_be_bare and re.fullmatch(BARE_ITEMS, text)):
        return list(_listed(text[1:-1]))
    return None


def _item_text(item: Any) -> str:
    """A list of whole numbers becomes one of floats where a loader meets a null."""
    item = int(item) if isinstance(item, float) and item.is_integer() else item
    return item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)


def items_in(text: str, layout: Layout) -> list[str]:
    """As they are spelled. An array is one in any column of lists, and any other cell among arrays is one item."""
    parts: Iterable[str] = [text] if layout == "array" else text.split(layout)
    if (array := array_in(text, may_be_bare=layout == "array")) is not None:
        parts = (_item_text(item) for item in array if item is not None and item == item)
    return list(filter(None, map(tidied, parts)))


def tokens_sought(needle: str, layout: Layout) -> list[str]:
    """What `contains` looks for: words in a row, or one item."""
    return words_in(needle) if layout == "words" else [caseless(tidied(needle))]
