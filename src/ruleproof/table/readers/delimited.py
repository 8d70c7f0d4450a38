"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from ruleproof.errors import DataError, OptionError
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawTable
from ruleproof.table.readers.grid import Row, grid_table, is_blank

_SEPARATORS = ("\t", ";", ",", "|")
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # tried in turn, unless a byte-order mark names one
_LIBSVM = re.compile(r"[+-]?\d\S*(?:[ \t]+\d+:\S+){2,}\s*")


def decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    from bs4 import UnicodeDammit

    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), []
        except LookupError:
            raise OptionError(f"no encoding {encoding!r}; try utf-8, utf-16, cp1252 or latin-1") from None
        except UnicodeError as error:
            raise DataError(f"not {encoding} text: {error}") from None
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    if "\0" in (text := decoded.unicode_markup or ""):
        raise DataError("not a table in a known format or encoding; if it is text, name its --encoding")
    guessed = not str(decoded.original_encoding or "utf").startswith("utf")
    return text, [f"not UTF-8, so read as {decoded.original_encoding}; --encoding overrides"] if guessed else []


def _reader(text: str, separator: str, strict: bool = False) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _evenness(text: str, separator: str) -> tuple[float, int]:
    """The share of the first rows that have the commonest number of cells, and that number."""
    try:
        widths = [len(row) for row in islice(_reader(text, separator), 100) if not is_blank(row)]
    except csv.Error:
        return 0, 0
    width, count = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(0, 0))
    return (count / len(widths), width) if width > 1 else (0, 0)


def find_separator(text: str, given: str | None) -> str:
    if given is not None:
        if len(separator := _NAMED.get(given.lower(), given)) != 1 or separator in '"\r\n':
            raise OptionError(f"a separator is one character or one of {', '.join(_NAMED)}, not {given!r}")
        return separator
    if declared := re.match(r'"?sep=(.)"?\s*[\r\n]', text, re.IGNORECASE):
        return declared[1]
    head = text[: 1 << 22]
    scores = {separator: _evenness(head, separator) for separator in _SEPARATORS}
    best = max(share for share, _ in scores.values())
    if not best:
        return " " if _evenness(head, " ")[0] >= 0.75 else ","
    even = [separator for separator in _SEPARATORS if scores[separator][0] == best]
    # Decimal commas can be as regular as the separator between them.
    return even[0] if even[0] != "," else max(even, key=lambda separator: scores[separator][1])


def split_rows(text: str, separator: str, most: int | None = None) -> tuple[list[Row], list[int]]:
    """The rows that are not blank, and the line on which each starts."""
    if separator == " ":
        text = re.sub(r"[ \t]+(?=\r|\n|$)", "", text)
    elif separator != "\t":
        text = (
            re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|$)', '"', text)
            if '" ' in text and _padded(text, separator)
            else text
        )
    reader = _reader(text, separator, strict=most is None)
    rows: list[Row] = []
    lines: list[int] = []
    line = 1
    try:
        for row in islice(reader, most):
            if row and (row[0].strip() or not is_blank(row)) and not (line == 1 and row[0].lower().startswith("sep=")):
                rows.append(row)
                lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"line {line} has a quote that is not closed properly ({error})") from None
    return rows, lines


def _padded(text: str, separator: str) -> bool:
    """Whether spaces follow closing quotes, which a strict reader refuses."""
    try:
        for _ in _reader(text, separator, strict=True):
            pass
    except csv.Error:
        return True
    return False


def read_delimited(text: str, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    text = text.removesuffix("\x1a")
    if _LIBSVM.fullmatch(text[:100_000].lstrip().partition("\n")[0]):
        raise DataError("this is LIBSVM's sparse format, which ruleproof does not read; convert it to CSV")
    separator = find_separator(text, options.separator)
    rows, lines = split_rows(text, separator)
    comments = next((at for at, row in enumerate(rows) if not row[0].startswith("#")), 0)
    if comments and len(rows[comments - 1]) == len(rows[comments]):
        comments -= 1  # a header whose first name starts with #
    return grid_table(rows[comments:], lines[comments:], "line", options, expected)
