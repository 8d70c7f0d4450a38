"""Users' text as CSV, character for character unless a spreadsheet could run it."""

import re
from collections.abc import Sequence

from ruleproof.model.rules.words import printable

_FORMULA = re.compile(r"[=@].|[+-](?![0-9.]*(?:[eE][+-]?[0-9]+)?\Z)", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_MARKS = ('"', ",", "\r", "\n=", "\n@", "\n+", "\n-")  # in cells joined by line breaks


def _cell(text: str, *, on_terminal: bool) -> str:
    text = printable(text) if on_terminal else text
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _column(texts: Sequence[str], *, on_terminal: bool) -> Sequence[str]:
    """Most columns need nothing done, which one look at all their text shows."""
    joined = "\n" + "\n".join(texts)
    if not on_terminal and joined.count("\n") == len(texts) and not any(mark in joined for mark in _MARKS):
        return texts
    cells = {text: _cell(text, on_terminal=on_terminal) for text in set(texts)}
    return [cells[text] for text in texts]


def csv_lines(columns: Sequence[Sequence[str]], *, on_terminal: bool = False) -> str:
    first, *others = (_column(texts, on_terminal=on_terminal) for texts in columns)
    lines = map(",".join, zip(first, *others, strict=True)) if others else (cell or '""' for cell in first)
    return "\n".join(lines) + "\n"
