"""The ways in which people write Booleans, numbers and dates. Each parser gives a number, or None."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

from ruleproof.table.numbers import Number, days

BOOLEAN_WORDS = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}
_PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?(?i:inf|infinity)")
_DRESSING = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥%]$")
_SPACES = " '’\u00a0\u202f\u2009"
_GROUPED = {
    ".": re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(?:(?:[,{_SPACES}][0-9]{{3}})+|(?:,[0-9]{{2}})+,[0-9]{{3}})(?:\.[0-9]*)?"),
    ",": re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(?:[.{_SPACES}][0-9]{{3}})+(?:,[0-9]*)?"),
}
_MONTHS = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
           "november", "december")  # fmt: skip
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})"
    r"(?:,?[ t](\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,6}))?)? ?([ap]m)?)?"
)


def boolean(word: str) -> Number | None:
    return BOOLEAN_WORDS.get(word.casefold())


def number(word: str, decimal: str = ".") -> Number | None:
    if decimal != "." or not _PLAIN.fullmatch(word):
        word = _DRESSING.sub(r"\1", word.replace("−", "-"))
        if word[:1] == "(" and word[-1:] == ")":  # an accountant's minus
            word = "-" + _DRESSING.sub(r"\1", word[1:-1])
        if _GROUPED[decimal].fullmatch(word):
            word = re.sub(rf"[^0-9+\-{decimal}]", "", word)
        elif decimal == "," and "." in word:
            return None
        if not _PLAIN.fullmatch(word := word.replace(decimal, ".")):
            return None
    return int(word) if len(word) < 309 and word.lstrip("+-").isdigit() else float(word)


def _month(part: str) -> int:
    return int(part) if part.isdigit() else next((at for at, m in enumerate(_MONTHS, 1) if m.startswith(part)), 0)


def date(word: str, order: str) -> Number | None:
    try:
        if word[4:5] == "-" and word[7:8] == "-" and not re.search(r"\.\d{6}0*[1-9]|[AaPp][Mm]$", word):
            return days(datetime.fromisoformat(word.removesuffix(" UTC")))
        if not (match := _DATE.fullmatch(word.lower())):
            return None
        first, second, third, hour, minute, seconds, fraction, half = match.groups()
        if len(first) == 4 and first.isdigit():
            year, month, day = first, second, third
        elif first.isalpha() or (order == "mdy" and second.isdigit() and "." not in word[:6]):
            month, day, year = first, second, third
        else:
            day, month, year = first, second, third
        if len(year) not in (2, 4) or (len(year) == 2 and "." in word[:6] and (len(day), len(month)) != (2, 2)):
            return None  # 1.2.10 is a version
        full_year = int(year) if len(year) == 4 else datetime.strptime(year, "%y").year
        hours = int(hour or 0) % 12 + 12 * (half == "pm") if half else int(hour or 0)
        clock = (hours, int(minute or 0), int(seconds or 0), int((fraction or "").ljust(6, "0")))
        return days(datetime(full_year, _month(month), int(day), *clock))
    except (ValueError, OverflowError):
        return None


SPELLINGS: dict[str, Callable[[str], Number | None]] = {
    ".": number,
    ",": partial(number, decimal=","),
    "words": boolean,
    "dmy": partial(date, order="dmy"),
    "mdy": partial(date, order="mdy"),
}
