"""Text to numbers and dates, a column at a time.

Arrow casts the usual spellings. Only the distinct words that it leaves go to the parsers in `spellings`, which define
what a word means.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleproof.table import arrays, dates, spellings
from ruleproof.table.arrays import Cells
from ruleproof.table.centuries import POSIX_LATEST_YEAR
from ruleproof.table.dates import Moments
from ruleproof.table.numbers import EXACT_FLOAT, Array, Mask, Number, plain
from ruleproof.table.text import Text
from ruleproof.table.zones import written_offsets

_TRIAL_CELLS = 32  # a cast that fails is slow, so it is tried on a few cells first
_FEW_WORDS = 60  # Python parses so many before Arrow has compiled a pattern
_GIVE_UP = 64  # odd words that fail to parse before the rest are taken to fail too
_PLAIN = {
    mark: rf"^[+-]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$"
    for mark in spellings.NUMBER_SPELLINGS
}
_IS_PLAIN = re.compile(_PLAIN["."]).match
_DRESSED = {
    mark: rf"^[+-]?[$€£¥]?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)(?:[{mark}][0-9]+)?(?: ?[%$€£¥])?$"
    for mark, thousands in ((".", ","), (",", "."))
}
_PLAIN_OR_DRESSED = f"{_PLAIN['.']}|{_DRESSED['.']}"
_ISO_DATE = r"^(?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:$|[ T][0-9]{2}:[0-9]{2}[-+:.0-9Z]*$)|-?infinity$)"
_ZONE = r"(?i)(?:[0-9]T|:)[0-9][0-9:.,]* ?(?:[ap]m ?)?(?:z|utc|[+-][0-9:]+)"
_HOUR_ONLY_LENGTH = len("2024-01-31 08")
_MOMENT_TYPES = (pa.timestamp("us"), pa.timestamp("us", "UTC"))


@dataclass(frozen=True)
class Parsed:
    """What a spelling makes of each word. A value is missing where the word is blank or fails."""

    values: Array | Moments
    blank: Mask
    failed: Mask
    spelled: bool = False  # some word is neither empty nor written as a database would write its value
    odd: bool = False  # some value needs more than to lose its sign of a unit and its commas between thousands


@cache
def _lower_case(missing: tuple[str, ...]) -> Cells:
    return pc.utf8_lower(arrays.strings(["", *missing]))


@cache
def _usual_cases(missing: tuple[str, ...]) -> Cells:
    return arrays.strings(["", *(case for word in missing for case in (word, word.lower(), word.upper()))])


@cache
def missing_marks(missing: tuple[str, ...], decimal: str = ".") -> tuple[Number, ...]:
    """The missing words that are numbers, so that -999 also stands for -999.0."""
    return tuple(mark for word in missing if (mark := spellings.number(word, decimal)) is not None)


def _has_text(words: Cells, among: Mask) -> bool:
    return bool(among.any()) and bool(pc.max(pc.binary_length(arrays.where(words, among))).as_py())


def _cast(cells: Cells, to: Any, missing: tuple[str, ...]) -> Cells | None:
    """Null where a cell is missing. None unless every other cell is in the plain spelling of that type."""
    for some in arrays.head_then_all(cells, _TRIAL_CELLS):
        blank = pc.is_in(some, _usual_cases(missing))
        if any(chunk.true_count for chunk in arrays.chunks(blank)):
            some = pc.if_else(blank, pa.nulls(1, some.type)[0], some)
        try:
            cast = pc.cast(some, to)
        except pa.ArrowInvalid:
            return None
    return cast


def _plain_numbers(words: Cells, missing: tuple[str, ...]) -> Parsed | None:
    if (cast := _cast(words, pa.float64(), missing)) is None:
        return None
    values, blank = arrays.to_floats(cast), arrays.nulls(cast)
    if not ((np.abs(values) < EXACT_FLOAT) | blank).all():  # past that a float may have rounded, and NaN is no number
        return None
    spelled = _has_text(words, blank)
    if marks := missing_marks(missing):
        blank = blank | np.isin(values, marks)
        values = np.where(blank, np.nan, values)
    return Parsed(values, blank, np.zeros(len(words), bool), spelled)


def _iso_dates(words: Cells, missing: tuple[str, ...]) -> Parsed | None:
    for to in _MOMENT_TYPES:
        if (cast := _cast(words, to, missing)) is None:
            continue
        blank = arrays.nulls(cast)
        offsets = None if to.tz is None else written_offsets(words)
        moments = Moments(arrays.to_numpy(cast, np.int64), blank, offsets=offsets)
        finite = dates.are_finite(moments.microseconds)
        odd = bool((arrays.byte_lengths(words)[~blank] == _HOUR_ONLY_LENGTH).any())
        parsed = Parsed(moments, blank, np.zeros(len(words), bool), odd or _has_text(words, blank), odd)
        return parsed if (finite | blank).all() else None
    return None


def cast_whole(text: Text, missing: tuple[str, ...]) -> Parsed | None:
    """For each row, if all are plain numbers with a decimal point, or all ISO dates. It needs no distinct words."""
    if text.codes is not None:
        return None
    if missing not in text.parsed:
        first = text.words[0].as_py() if len(text) else None
        if first and first[0].isalpha() and first.lower() not in map(str.lower, missing):
            return None
        text.parsed[missing] = _plain_numbers(text.words, missing) or _iso_dates(text.words, missing)
    whole: Parsed | None = text.parsed[missing]
    return whole


def _one_by_one(words: Cells, among: Mask, parse: Callable[[str], Number | None]) -> tuple[Array, list[Number]]:
    """The places of the words that parse, and their values."""
    if not len(candidates := np.flatnonzero(among)):
        return candidates, []
    some = words if among.all() else arrays.take(words, candidates)
    parsed, values, failures = [], [], 0
    for at, word in enumerate(arrays.each(some)):
        if (value := parse(word)) is not None:
            parsed.append(at)
            values.append(value)
        elif (failures := failures + 1) > _GIVE_UP:
            break
    return candidates[parsed], values


def _usual_numbers(words: Cells, mark: str) -> tuple[Array, bool]:
    """NaN where a word is not in a usual spelling, and whether any that is has more than digits and a decimal point."""
    values = np.full(len(words), np.nan)
    if len(words) <= _FEW_WORDS:
        return values, False
    is_plain = arrays.matches(words, _PLAIN[mark])
    usual = is_plain if is_plain.all() else is_plain | arrays.matches(words, _DRESSED[mark])
    given = bare = arrays.where(words, usual)
    if (usual & ~is_plain).any():
        bare = pc.replace_substring_regex(bare, rf"[^-+0-9eE{mark}]", "")
    bare = bare if mark == "." else pc.replace_substring(bare, mark, ".")
    values[usual] = arrays.to_floats(pc.cast(bare, pa.float64()))
    return values, not bare.equals(given)


def _stored_number(word: str) -> Number | None:
    """A decimal type may write a whole number with zeros after the point, which must not send it through a float."""
    return spellings.number(re.sub(r"\.0*$", "", word))


def _numbers(text: Text, mark: str, blank: Mask, missing: tuple[str, ...]) -> Parsed:
    values, spelled = _usual_numbers(text.words, mark)
    stored = np.zeros(len(values), bool) if text.stored is None else text.stored
    if mark != "." and stored.any():
        values[stored] = _usual_numbers(text.words, ".")[0][stored]
    values[blank | (np.abs(values) >= EXACT_FLOAT)] = np.nan
    failed = np.isnan(values) & ~blank
    for among, parse in ((failed & stored, _stored_number), (failed & ~stored, spellings.SPELLINGS[mark])):
        places, odd = _one_by_one(text.words, among, parse)
        if any(isinstance(number, int) and abs(number) > EXACT_FLOAT for number in odd) or values.dtype == object:
            values = np.array([plain(value) for value in values.tolist()], object)
            odd = [plain(number) for number in odd]
        values[places] = odd
        failed[places] = False
        spelled = spelled or (len(places) > 0 and not all(map(_IS_PLAIN, arrays.each(arrays.take(text.words, places)))))
    is_odd = spelled and (mark != "." or not (blank | failed | arrays.matches(text.words, _PLAIN_OR_DRESSED)).all())
    spelled |= _has_text(text.words, blank)
    if marks := missing_marks(missing, mark):
        blank = blank | np.isin(values, marks)
        values[blank] = np.nan
    return Parsed(values, blank, failed, spelled, is_odd)


def _in_parts(words: Cells, among: Mask, order: str, latest_year: int) -> tuple[Array, Array, Array]:
    """The places, microseconds and nanoseconds of dates with a time. Days and times repeat, so each is parsed apart."""
    places = np.flatnonzero(among & arrays.matches(words, spellings.DAY_AND_CLOCK))
    timed = arrays.take(words, places)
    parsed = np.ones(len(places), bool)
    microseconds, nanoseconds = np.zeros((2, len(places)), np.int64)
    parts = pc.extract_regex(timed, spellings.DAY_AND_CLOCK)
    parse_day = partial(spellings.day, order=order, latest_year=latest_year)
    for name, parse in (("day", parse_day), ("clock", spellings.clock)):
        codes, distinct = arrays.coded(pc.struct_field(parts, name))
        good, moments = _one_by_one(distinct, np.ones(len(distinct), bool), parse)
        known, split = np.zeros(len(distinct), bool), np.zeros((len(distinct), 2), np.int64)
        known[good], split[good] = True, _split(moments)
        parsed &= known[codes]
        microseconds += split[codes, 0]
        nanoseconds += split[codes, 1]
    parsed &= dates.are_finite(microseconds)
    return places[parsed], microseconds[parsed], nanoseconds[parsed]


def _split(moments: Sequence[Number]) -> Array:
    return np.array([divmod(moment, dates.MICROSECOND) for moment in moments], np.int64).reshape(-1, 2)


def _dates(words: Cells, order: str, blank: Mask, latest_year: int) -> Parsed:
    microseconds, nanoseconds = np.zeros((2, len(words)), np.int64)
    failed = ~blank
    if len(words) > _FEW_WORDS:
        places, own_microseconds, own_nanoseconds = _in_parts(words, failed, order, latest_year)
        microseconds[places], nanoseconds[places], failed[places] = own_microseconds, own_nanoseconds, False
    places, moments = _one_by_one(words, failed, partial(spellings.date, order=order, latest_year=latest_year))
    microseconds[places], nanoseconds[places] = _split(moments).T
    failed[places] = False
    moments_read = Moments(microseconds, blank | failed, nanoseconds if nanoseconds.any() else None)
    if failed.any():
        return Parsed(moments_read, blank, failed)
    has_zone = arrays.matches(words, _ZONE)
    is_partly_zoned = has_zone.any() and not (has_zone | blank).all()
    odd = bool(is_partly_zoned or not (blank | arrays.matches(words, _ISO_DATE)).all())
    offsets = written_offsets(words) if has_zone.any() else None
    return Parsed(replace(moments_read, offsets=offsets), blank, failed, odd or _has_text(words, blank), odd)


def _booleans(words: Cells, blank: Mask) -> Parsed:
    values, failed = np.full(len(words), np.nan), ~blank
    places, truths = _one_by_one(words, failed, spellings.boolean)
    values[places], failed[places] = truths, False
    return Parsed(values, blank, failed)


def _blank(text: Text, missing: tuple[str, ...]) -> Mask:
    if ("blank", missing) not in text.parsed:
        listed = arrays.holds(pc.is_in(pc.utf8_lower(text.words), _lower_case(missing)))
        text.parsed["blank", missing] = listed | arrays.nulls(text.words)
    blank: Mask = text.parsed["blank", missing]
    return blank


def parse_words(text: Text, spelling: str, missing: tuple[str, ...], latest_year: int = POSIX_LATEST_YEAR) -> Parsed:
    """For each of `text.coded.words`."""
    text = text.coded
    if (key := (spelling, missing, latest_year)) not in text.parsed:
        blank = _blank(text, missing)
        if spelling in spellings.NUMBER_SPELLINGS:
            parsed = _numbers(text, spelling, blank, missing)
        elif spelling in spellings.DATE_SPELLINGS:
            parsed = _dates(text.words, spelling, blank, latest_year)
        else:
            parsed = _booleans(text.words, blank)
        text.parsed[key] = parsed
    known: Parsed = text.parsed[key]
    return known
