"""The ways in which people write Booleans, numbers and dates. Each parser gives a number, or None."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

from ruleproof.table import dates
from ruleproof.table.centuries import POSIX_LATEST_YEAR, full_year
from ruleproof.table.numbers import Number

BOOLEAN_WORDS = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0}
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?(?i:inf|infinity)")
_DRESSING = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥%]$")
_SPACES = " '’\u00a0\u202f\u2009"
_GROUPED = {
    ".": re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(?:(?:[,{_SPACES}][0-9]{{3}})+|(?:,[0-9]{{2}})+,[0-9]{{3}})(?:\.[0-9]*)?"),
    ",": re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(?:[.{_SPACES}][0-9]{{3}})+(?:,[0-9]*)?"),
}
MONTHS = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
           "november", "december")  # fmt: skip
_DAY = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})"
)
_CLOCK = re.compile(
    r"(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9})0*)?)? ?([ap]m)?"
    r" ?(?:z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?(?: ?utc)?"
)
DAY_AND_CLOCK = r"^(?P<day>.*?),?[ Tt](?P<clock>[0-9]{1,2}:[0-9][0-9].*)$"  # for Python and Arrow alike
TWO_DIGIT_YEAR = (  # for Arrow, in a word that is known to be a date
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:\d{1,2}[a-z]*|[a-z]+)[-/. ]+[0-9a-z]+[-/., ]+(?P<year>\d\d)(?:\D|$)"
)
_DAY_AND_CLOCK = re.compile(DAY_AND_CLOCK)
_LONGEST_DATE = 100
_LONGEST_DRESSED_NUMBER = 500
_MOST_DIGITS = 308
_MINUTE = 60 * dates.SECOND
_HOUR = 60 * _MINUTE


def boolean(word: str) -> Number | None:
    return BOOLEAN_WORDS.get(word.casefold())


def number(word: str, decimal: str = ".") -> Number | None:
    if decimal != "." or not _PLAIN.fullmatch(word):
        if len(word) > _LONGEST_DRESSED_NUMBER:
            return None
        word = _DRESSING.sub(r"\1", word.replace("−", "-"))
        if word[:1] == "(" and word[-1:] == ")":  # an accountant's minus
            word = "-" + _DRESSING.sub(r"\1", word[1:-1])
        if _GROUPED[decimal].fullmatch(word):
            word = re.sub(rf"[^0-9+\-{decimal}]", "", word)
        elif decimal == "," and "." in word:
            return None
        if not _PLAIN.fullmatch(word := word.replace(decimal, ".")):
            return None
    return int(word) if len(word) <= _MOST_DIGITS and word.lstrip("+-").isdigit() else float(word)


def _month(part: str) -> int:
    return int(part) if part.isdigit() else next((at for at, m in enumerate(MONTHS, 1) if m.startswith(part)), 0)


def day(word: str, order: str, latest_year: int = POSIX_LATEST_YEAR) -> int | None:
    if not (match := _DAY.fullmatch(word.lower())):
        return None
    first, second, third = match.groups()
    dotted = "." in word[:6]
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif first.isalpha() or (order == "mdy" and second.isdigit() and not dotted):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if len(year) not in (2, 4) or (len(year) == 2 and dotted and (len(day), len(month)) != (2, 2)):
        return None  # 1.2.10 is a version
    try:
        whole_year = int(year) if len(year) == 4 else full_year(int(year), latest_year)
        return dates.moment_of(datetime(whole_year, _month(month), int(day)))
    except ValueError:
        return None


def clock(word: str) -> int | None:
    """A time of day, as nanoseconds after that day's midnight in UTC."""
    if not (match := _CLOCK.fullmatch(word.lower())):
        return None
    hour, minute, second, fraction, half, sign, zone_hours, zone_minutes = match.groups(default="")
    if int(hour) > 23:
        return None
    hours = int(hour)
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    zone = int(zone_hours or 0) * _HOUR + int(zone_minutes or 0) * _MINUTE
    local = hours * _HOUR + int(minute) * _MINUTE + int(second or 0) * dates.SECOND + int(fraction.ljust(9, "0"))
    return local + zone if sign == "-" else local - zone


def _rare_iso_form(word: str) -> int | None:
    """Such as 2024-01-31T0830. Python would drop any digits past the microsecond."""
    if word[4:5] != "-" or word[7:8] != "-" or re.search(r"[.,]\d{6}0*[1-9]", word):
        return None
    try:
        return dates.moment_of(datetime.fromisoformat(word.removesuffix(" UTC")))
    except ValueError:
        return None


def date(word: str, order: str = "dmy", latest_year: int = POSIX_LATEST_YEAR) -> int | None:
    """The moment."""
    if len(word) > _LONGEST_DATE:
        return None
    if word.lower() in dates.INFINITE_WORDS:
        return dates.INFINITE_WORDS[word.lower()]
    parts = _DAY_AND_CLOCK.match(word)
    midnight = day(parts["day"] if parts else word, order, latest_year)
    time = clock(parts["clock"]) if parts else 0
    moment = _rare_iso_form(word) if midnight is None or time is None else midnight + time
    return moment if moment is not None and dates.is_finite(moment) else None


NUMBER_SPELLINGS = (".", ",")
DATE_SPELLINGS = ("dmy", "mdy")
SPELLINGS: dict[str, Callable[[str], Number | None]] = {
    ".": number,
    ",": partial(number, decimal=","),
    "words": boolean,
    "dmy": partial(date, order="dmy"),
    "mdy": partial(date, order="mdy"),
}
