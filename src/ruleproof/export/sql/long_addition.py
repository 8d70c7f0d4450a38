"""Adding weighted decimals a digit at a time, as on paper, for databases whose exact types are too short.

A term is a weight w * 10 ** k and a cell's text s. That text has the digits d, of which the first stands p places
before the point. The total takes in one place at a time, from the highest. It is exact for as long as it is small, and
once it is large the places left cannot change its sign.
"""

from collections.abc import Sequence
from typing import NamedTuple

_DOUBLE_DIGITS = (15, 16, 17)  # that the shortest decimal may have
_FLOAT32_DIGITS = (6, 7, 8, 9)
_ROUNDED = "r * {0} - (r * {0} - {0})"  # Veltkamp's way to round a double to fewer bits; if r is 1, to all of them
_FLOAT32_SPLITTER = 2**29 + 1
_DIGITS = "REPLACE(REPLACE({s}, LTRIM({s}, '-+0123456789.'), ''), '.', '')"
_PLACE = "{k} + LENGTH({s}) - LENGTH(LTRIM({s}, '-+0123456789')) + {exponent}"


class Addend(NamedTuple):
    weight: int
    power: int
    text: str  # SQL for the cell's text,
    number: str  # and for its float
    is_float32: bool


def in_duckdb(addends: Sequence[Addend]) -> str:
    """By lists, as a subquery would change the order of the rows. A sign counts as a leading zero."""
    cells = ", ".join(f"{{'w': {addend.weight}, 'k': {addend.power}, 's': LOWER({addend.text})}}" for addend in addends)
    exponent = "COALESCE(TRY_CAST(SPLIT_PART(_t.s, 'e', 2) AS INTEGER), 0)"
    digits = f"TRANSLATE({_DIGITS.format(s='_t.s')}, '-+', '00')"
    place = _PLACE.format(k="_t.k", s="_t.s", exponent=exponent)
    terms = f"[{{'w': IF(_t.s LIKE '-%', -_t.w, _t.w), 'd': {digits}, 'p': {place}}} for _t in [{cells}]]"
    column = "LIST_SUM([_t.w * CAST('0' || _t.d[_t.p - _p + 1] AS DOUBLE) for _t in _terms if _t.p >= _p])"
    places = "RANGE(LIST_MAX([_t.p for _t in _terms]), LIST_MIN([_t.p - LENGTH(_t.d) for _t in _terms]), -1)"
    total = f"LIST_REDUCE([{column} for _p in {places}], lambda _total, _column: 10 * _total + _column)"
    return f"[{total} for _terms in [{terms}]][1]"


def _shortest_in_sqlite(*, has_float32: bool) -> str:
    """It writes a float with a fixed number of digits, where others write as many as it needs."""
    *shorter, longest = (*_FLOAT32_DIGITS, *_DOUBLE_DIGITS) if has_float32 else _DOUBLE_DIGITS
    rounded, cases = _ROUNDED if has_float32 else "{0}", ""
    for text in (f"PRINTF('%!.{digits}g', x)" for digits in shorter):
        cases += f" WHEN {rounded.format(f'CAST({text} AS REAL)')} = {rounded.format('x')} THEN {text}"
    return f"CASE WHEN s NOT LIKE '%.%' THEN s{cases} ELSE PRINTF('%!.{longest}g', x) END"


def in_sqlite(addends: Sequence[Addend]) -> str:
    cells = ", ".join(
        f"({addend.weight}, {addend.power}, {addend.text}, {addend.number}, "
        f"{_FLOAT32_SPLITTER if addend.is_float32 else 1})"
        for addend in addends
    )
    shortest = _shortest_in_sqlite(has_float32=any(addend.is_float32 for addend in addends))
    place = _PLACE.format(k="k", s="s", exponent="CAST(LTRIM(s, '0123456789.e') AS INTEGER)")
    return (
        f"(WITH RECURSIVE cell(w, k, s, x, r) AS (VALUES {cells}), "
        f"spelled(w, k, s) AS (SELECT IIF(x < 0, -w, w), k, LTRIM(LOWER({shortest}), '+-') FROM cell), "
        f"term(w, d, p) AS (SELECT w, {_DIGITS.format(s='s')}, {place} FROM spelled), "
        "total(place, t) AS (SELECT MAX(p), 0.0 FROM term UNION ALL SELECT place - 1, "
        "10 * t + (SELECT TOTAL(w * SUBSTR(d, p - place + 1, 1)) FROM term WHERE p >= place) "
        "FROM total WHERE place > (SELECT MIN(p - LENGTH(d)) FROM term)) "
        "SELECT t FROM total ORDER BY place LIMIT 1)"
    )
