"""Names and values as a rule spells them."""

import json
import re

from ruleproof.table.dates import INFINITE_WORDS

_BARE = re.compile(r"[^\W]([\w./+-]*\w)?")
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?)?")
SIGNS_IN_WORDS = {"<=": "is at most", ">=": "is at least", "<": "is below", ">": "is above"}
SIGNS_OF_DATES_IN_WORDS = {"<=": "is on or before", ">=": "is on or after", "<": "is before", ">": "is after"}
_KEYWORDS = {"and", "or", "not", "in", "is", "missing", "true", "false", "if", "then", "else"}


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def word_text(word: str) -> str:
    if _BARE.fullmatch(word) and word.lower() not in _KEYWORDS:
        return word
    return quoted_text(word)


def name_text(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if name[:1].isdigit() and name.isprintable() else word_text(name)


def target_text(name: str) -> str:
    """A typed condition may hold quotes of its own, which are easier to read in backticks than escaped."""
    if '"' in name and "`" not in name and name.isprintable():
        return f"`{name}`"
    return name_text(name)


def quoted_text(word: object) -> str:
    return printable(json.dumps(word, ensure_ascii=False))


def other_name_text(name: str) -> str:
    """After a comparison, where `infinity` would be read as a date."""
    return json.dumps(name) if name.lower() in INFINITE_WORDS else name_text(name)
