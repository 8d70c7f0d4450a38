"""Users' text as CSV on standard output, character for character unless it could be run."""

import re
import sys
from collections.abc import Sequence

from ruleproof.cli.output import write_exactly
from ruleproof.model.rules.conditions import printable

_FORMULA = re.compile(r"[=@].|[+-](?![0-9.]*(?:[eE][+-]?[0-9]+)?\Z)", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_MARKS = ('"', ",", "\r", "\n=", "\n@", "\n+", "\n-")  # in cells joined by line breaks


def _cell(text: str, *, on_terminal: bool) -> str:
    text = printable(text) if on_terminal else text
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class CsvWriter:
    def __init__(self) -> None:
        self.on_terminal = sys.stdout.isatty()
        write_exactly()

    def _column(self, texts: Sequence[str]) -> Sequence[str]:
        """Most columns need nothing done, which one look at all their text shows."""
        joined = "\n" + "\n".join(texts)
        if not self.on_terminal and joined.count("\n") == len(texts) and not any(mark in joined for mark in _MARKS):
            return texts
        cells = {text: _cell(text, on_terminal=self.on_terminal) for text in set(texts)}
        return [cells[text] for text in texts]

    def write(self, columns: Sequence[Sequence[str]]) -> None:
        first, *others = map(self._column, columns)
        lines = map(",".join, zip(first, *others, strict=True)) if others else (cell or '""' for cell in first)
        sys.stdout.write("\n".join(lines) + "\n")
