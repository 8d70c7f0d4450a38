"""Categories that are bands of a number, such as `600-619`, `< 1 year` and `10+ years`, and their order."""

import math
import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import pairwise
from typing import NamedTuple

_FEWEST_BANDS = 3
_MOST_BANDS = 50
_MOST_OTHERS = 3  # such as `Unknown` and `Prefer not to say`
_MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9}
_DAYS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
_THOUSANDS_POINT = re.compile(r"(?<=[0-9])(?<!\b0)\.(?=[0-9]{3}(?![0-9]))")
_BELOW = r"<=?|≤|under|below|less than|fewer than|younger than|up to|at most"
_ABOVE = r">=?|≥|over|above|more than|greater than|older than|at least"
_OR_BELOW = r"(?:or|and) (?:less|fewer|under|below|younger)"
_OR_ABOVE = r"\+|plus|(?:or|and) (?:more|over|above|older|up)"


def _amount(name: str) -> str:
    """A number, with any currency, multiple and unit. Only after a currency is m a million."""
    digits = r"-?(?:inf|[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+(?:\.[0-9]+)?)"
    unit = rf"(?!to\b|{_OR_ABOVE}|{_OR_BELOW})[^\W\d]+\b|[%$€£¥]"
    times = rf"(?({name}_sign)[kmb]|k)\b"
    return rf"(?P<{name}_sign>[$€£¥])? ?(?P<{name}>{digits})(?P<{name}_times>{times})? ?(?P<{name}_unit>{unit})?"


_BAND = re.compile(
    rf"(?:aged? )?(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE})|(?P<bracket>[(\[]))? ?{_amount('first')}"
    rf"(?: ?(?:[-–—]|to|<=? ?x ?<=?|(?(bracket),|(?!))) ?(?:{_BELOW})? ?{_amount('last')})?(?(bracket)[)\]])"
    rf" ?(?:(?P<or_below>{_OR_BELOW})|(?P<or_above>{_OR_ABOVE}))? ?(?P<unit>[^\W\d]+|%)?(?: old)?"
)


class _Band(NamedTuple):
    low: float
    high: float
    units: frozenset[str]  # a unit of time is "time", and its numbers are days


def _band(word: str) -> _Band | None:
    if (match := _BAND.fullmatch(" ".join(word.casefold().split()))) is None:
        return None
    ends, units = [], set()
    for end in ("first", "last") if match["last"] else ("first",):
        unit = (match[f"{end}_unit"] or match["last_unit"] or match["unit"] or "").removesuffix("s")
        number = float(match[end].replace(",", "")) * _DAYS.get(unit, 1)
        ends.append(number * _MULTIPLES.get(match[f"{end}_times"], 1))
        units |= {"time" if unit in _DAYS else unit, match[f"{end}_sign"] or ""}
    if match["last_times"] and not match["first_times"] and ends[0] * _MULTIPLES[match["last_times"]] < ends[1]:
        ends[0] *= _MULTIPLES[match["last_times"]]  # as in 10-20k
    low = -math.inf if match["below"] or match["or_below"] else ends[0]
    high = math.inf if match["above"] or match["or_above"] else ends[-1]
    return _Band(low, high, frozenset(units - {""})) if low <= high else None


def _in_order(words: Collection[str], respelled: Callable[[str], str]) -> tuple[str, ...]:
    bands = {word: band for word in words if (band := _band(respelled(word))) is not None}
    others = [word for word in words if word not in bands]
    if len(bands) < _FEWEST_BANDS or len(others) > _MOST_OTHERS or any(map(str.isdigit, "".join(others))):
        return ()
    ordered = sorted(bands.values(), key=lambda band: (band.low, band.high))
    has_a_range = any(band.low < band.high for band in ordered)
    has_one_unit = len(frozenset().union(*(band.units for band in ordered))) <= 1
    are_apart = all(one.high <= other.low and one[:2] != other[:2] for one, other in pairwise(ordered))
    return tuple(sorted(bands, key=lambda word: bands[word][:2])) if has_a_range and has_one_unit and are_apart else ()


def in_band_order(words: Collection[str]) -> tuple[str, ...]:
    """Those that are bands. None are, unless they have one unit and do not overlap, and the others have no digits.

    Nor are they if their order depends on whether the point in 5.000 marks the thousands.
    """
    if not _FEWEST_BANDS <= len(words) <= _MOST_BANDS:
        return ()
    orders = {_in_order(words, str), _in_order(words, partial(_THOUSANDS_POINT.sub, ""))} - {()}
    return orders.pop() if len(orders) == 1 else ()
