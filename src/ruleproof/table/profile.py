"""What a column holds, in a form that can be added up over the parts of a large table."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from ruleproof import limits
from ruleproof.table import arrays
from ruleproof.table.aliases import NULL_WORDS
from ruleproof.table.arrays import Cells
from ruleproof.table.casting import Parsed, cast_whole, missing_marks, parse_words
from ruleproof.table.codes import Widths, are_small_versions
from ruleproof.table.dates import Moments
from ruleproof.table.numbers import Array, Mask, is_narrow_float
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawColumn, RawTable, as_text
from ruleproof.table.spellings import DATE_SPELLINGS, NUMBER_SPELLINGS, SPELLINGS, TWO_DIGIT_YEAR, number
from ruleproof.table.stems import MOST_STEMS, STEM_PARTS, stems
from ruleproof.table.text import Text, normalised
from ruleproof.table.traits import Trait
from ruleproof.table.units import FRACTION, NO_UNIT, PERCENT, SIGNS, split_unit, without_units
from ruleproof.table.zones import offset_text

_FEW_VALUES = 30  # a column with no more is cheap to look at word by word
_LEADING_ROWS = limits.CATEGORIES + 1  # a column whose cells differ in so many rows is not one of categories
_FREE_TEXT_ROWS = 2 * limits.CATEGORIES
_STRAYS_KEPT = 64
_HEAD_CELLS = 200
_BARE_FRACTION = r"^-?0?[.,][0-9]*[1-9][0-9]*$"


@dataclass(frozen=True)
class Fit:
    """How well one spelling reads a column."""

    cells: int = 0  # that are not missing
    failures: int = 0
    strays: frozenset[str] = frozenset()
    first_stray: str = ""  # with its place
    last_stray: int = -1  # positions, known where there are strays
    first_value: float = math.inf
    missing: bool = False
    binary: bool = True
    spelled: bool = False
    odd: bool = False
    largest: float = 0  # in size

    def __add__(self, other: "Fit") -> "Fit":
        return Fit(
            self.cells + other.cells,
            self.failures + other.failures,
            frozenset(sorted(self.strays | other.strays)[:_STRAYS_KEPT]),
            self.first_stray or other.first_stray,
            max(self.last_stray, other.last_stray),
            min(self.first_value, other.first_value),
            self.missing or other.missing,
            self.binary and other.binary,
            self.spelled or other.spelled,
            self.odd or other.odd,
            max(self.largest, other.largest),
        )


@dataclass(frozen=True)
class Profile:
    """A quick profile has no `words`, and tells only which spellings read every cell."""

    rows: int
    fits: dict[str, Fit]
    words: Counter[str | None] | None = None  # as categories, cut off once past the limit on those
    leading: tuple[str | None, ...] = ()  # the first cells, up to the first that repeats one
    declared: bool = False
    order: tuple[str, ...] | None = None
    ambiguous: dict[str, str] = field(default_factory=dict)  # a word that "," or "mdy" reads another way
    units: frozenset[str] = frozenset()  # as written beside its numbers
    needs_nanoseconds: bool = False
    traits: frozenset[Trait] = frozenset()
    widths: Widths = field(default_factory=Widths)  # of text that reads as numbers
    may_be_versions: bool = False
    blank_words: frozenset[str] = frozenset()  # such as null, which is a category among words and missing among numbers
    short_years: frozenset[int] = frozenset()  # those of its dates that have two digits
    zones: frozenset[str] = frozenset()  # names or offsets
    first_number: int | None = None  # if it counts the rows
    stems: dict[int, Counter[str | None]] = field(default_factory=dict)  # by their parts, where they are few
    measured: "Profile | None" = None  # of the numbers alone, if some have a named unit such as kg
    absent: int = 0  # the cells that are missing, if they are read as words

    def __add__(self, other: "Profile") -> "Profile":
        if not self.rows or not other.rows:
            return self if self.rows else other
        words = None
        if self.words is not None and other.words is not None:
            words = self.words if len(self.words) > limits.CATEGORIES else self.words + other.words
        return Profile(
            self.rows + other.rows,
            {spelling: fit + other.fits[spelling] for spelling, fit in self.fits.items()},
            words,
            (self.leading + other.leading)[:_LEADING_ROWS] if len(self.leading) == self.rows else self.leading,
            self.declared or other.declared,
            self.order if self.order == other.order else None,
            other.ambiguous | self.ambiguous,
            self.units | other.units,
            self.needs_nanoseconds or other.needs_nanoseconds,
            self.traits | other.traits,
            self.widths + other.widths,
            self.may_be_versions or other.may_be_versions,
            self.blank_words | other.blank_words,
            self.short_years | other.short_years,
            self.zones | other.zones,
            self.first_number if self.first_number == other.first_number else None,
            {parts: stems + other.stems[parts] for parts, stems in self.stems.items() if parts in other.stems},
            self.as_measured + other.as_measured if self.measured or other.measured else None,
            self.absent + other.absent,
        )

    @property
    def as_measured(self) -> "Profile":
        has_numbers = self.fits["."].cells > 0
        return self.measured or replace(self, units=self.units or frozenset([NO_UNIT] if has_numbers else []))

    @property
    def distinct(self) -> bool:
        """Whether all cells differ, as far as `_LEADING_ROWS`."""
        return len(set(self.leading)) == min(self.rows, _LEADING_ROWS)

    @property
    def is_too_quick(self) -> bool:
        """Whether its parts disagree in a way that only their words can settle."""
        may_be_codes = self.widths.are_uneven or self.may_be_versions
        return self.words is None and (self.declared or may_be_codes or all(fit.failures for fit in self.fits.values()))

    @property
    def listed_words(self) -> list[str]:
        """Those that are not missing, in any letter case."""
        return [word for word in self.words or () if word is not None and word not in self.blank_words]


def leading_cells(column: RawColumn) -> tuple[str | None, ...]:
    head = as_text(column.take(np.arange(min(len(column), _LEADING_ROWS))))
    is_new = np.zeros(len(head) + 1, bool)
    is_new[np.unique(head.row_words, return_index=True)[1]] = True
    return tuple(arrays.take(head.words, head.row_words[: np.argmin(is_new) + 1]).to_pylist())


def _is_binary(values: Array | Moments) -> bool:
    if isinstance(values, Moments):
        return False
    return all(((part == 0) | (part == 1) | (part != part)).all() for part in (values[:_HEAD_CELLS], values))


def _largest(values: Array | Moments) -> float:
    if isinstance(values, Moments) or values.dtype == bool:
        return 0
    numbers = values.astype(np.float64) if values.dtype == object else values
    ends = (float(extreme.reduce(numbers)) for extreme in (np.fmin, np.fmax) if len(numbers))
    return max((abs(end) for end in ends if end == end), default=0)


def _fit(raw: RawTable, text: Text, parsed: Parsed) -> Fit:
    fit = Fit(
        cells=len(text) - int(text.counts[parsed.blank].sum()),
        failures=int(text.counts[parsed.failed].sum()),
        missing=bool(parsed.blank.any()),
        binary=not parsed.failed.any() and _is_binary(parsed.values),
        spelled=parsed.spelled,
        odd=parsed.odd,
        largest=0 if parsed.failed.any() else _largest(parsed.values),
    )
    if fit.failures < fit.cells:
        is_value = ~parsed.failed & ~parsed.blank
        first = 0 if is_value[text.row_words[0]] else int(np.argmax(is_value[text.row_words]))
        fit = replace(fit, first_value=raw.position(first))
    if not fit.failures:
        return fit
    failed = np.flatnonzero(parsed.failed)[:_STRAYS_KEPT]
    strays = arrays.take(text.words, failed).to_pylist()
    last = len(text) - 1
    if not parsed.failed[text.row_words[last]]:
        last = int(np.flatnonzero(parsed.failed[text.row_words])[-1])
    first_stray = f"{strays[0]!r} at {raw.place(text.first_row(failed[0]))}"
    return replace(fit, strays=frozenset(strays), first_stray=first_stray, last_stray=raw.position(last))


def _differing(one: Parsed, other: Parsed) -> Mask:
    if isinstance(one.values, Moments) and isinstance(other.values, Moments):
        return (one.values.microseconds != other.values.microseconds) & ~one.blank
    return np.asarray(one.values != other.values) & ~one.blank


def category_of(word: str | None, options: ReadOptions) -> str | None:
    """A missing word is still a word here."""
    return normalised(word) if word and options.reads.normalise else word or None


def are_absent(words: Cells, options: ReadOptions) -> Mask:
    marks = arrays.strings(["", *options.missing])
    return arrays.nulls(words) | arrays.holds(pc.is_in(pc.utf8_trim_whitespace(words), marks))


def _categories(text: Text, options: ReadOptions) -> Counter[str | None]:
    counts: Counter[str | None] = Counter()
    for word, count in zip(arrays.each(text.words), text.counts, strict=True):
        counts[None if word in options.missing else category_of(word, options)] += int(count)
        if len(counts) > limits.CATEGORIES:
            break
    return counts


def few_stems(text: Text, options: ReadOptions) -> dict[int, Counter[str | None]]:
    """For each number of parts that gives few. The first cells often show that it does not."""
    found = {}
    for parts in STEM_PARTS:
        head = text.take(np.arange(min(len(text), _HEAD_CELLS)))
        if len(stems(head, parts, options.missing).words) <= MOST_STEMS:
            found[parts] = _categories(stems(text, parts, options.missing), options)
    return found


def _text_traits(raw: RawTable, text: Text) -> set[Trait]:
    if text.stored is not None and (text.stored | arrays.nulls(text.words)).all():
        return {Trait.NUMBER}
    traits = {Trait.PADDED} if text.padded else set()
    return traits | {Trait.TEXT} if raw.typed and text.values is None else traits


def _zones(moments: Moments) -> frozenset[str]:
    if moments.offsets is None or moments.zone is not None:
        return frozenset(filter(None, [moments.zone]))
    return frozenset(map(offset_text, np.unique(moments.offsets[~moments.missing]).tolist()))


def _short_years(words: Cells) -> frozenset[int]:
    years = pc.unique(pc.struct_field(pc.extract_regex(words, TWO_DIGIT_YEAR), "year"))
    return frozenset(map(int, years.drop_null().to_pylist()))


def _may_be_versions(words: Cells) -> bool:
    head = [word for word in words.slice(0, _HEAD_CELLS).to_pylist() if word]
    return any(len(word.partition(".")[2]) > 1 for word in head) and are_small_versions(head)


def _thorough_profile(raw: RawTable, text: Text, options: ReadOptions) -> Profile:
    parsed = {spelling: parse_words(text, spelling, options.missing) for spelling in SPELLINGS}
    fits = {spelling: _fit(raw, text, reading) for spelling, reading in parsed.items()}
    ambiguous, traits, signs = {}, _text_traits(raw, text), set()
    for usual, other in (NUMBER_SPELLINGS, DATE_SPELLINGS):
        if not fits[usual].failures and not fits[other].failures:
            for word in np.flatnonzero(_differing(parsed[usual], parsed[other]))[:1].tolist():
                ambiguous[other] = text.words[word].as_py()
    null_words = arrays.strings([word for word in NULL_WORDS if word not in options.missing])
    if arrays.holds(pc.is_in(text.words, null_words)).any():
        traits.add(Trait.NULL_WORD)
    blank = parsed["."].blank
    if any(fits[mark].spelled and not fits[mark].failures for mark in NUMBER_SPELLINGS):
        numbers = arrays.where(text.words, ~blank)
        signs = {sign for sign in SIGNS if arrays.any_contains(numbers, sign)}
        traits |= {Trait.GROUPED} if arrays.any_contains(numbers, ",") else set()
    moments = [reading.values for reading in parsed.values() if isinstance(reading.values, Moments)]
    if PERCENT in signs:
        traits.add(Trait.PERCENT)
        signs |= {FRACTION} if arrays.matches(text.words, _BARE_FRACTION).any() else set()
    if any(moment.zoned for moment in moments):
        traits.add(Trait.ZONED)
    return Profile(
        len(text),
        fits,
        _categories(text, options),
        leading_cells(text),
        text.declared,
        text.order,
        ambiguous,
        frozenset(signs),
        any(moment.needs_nanoseconds for moment in moments),
        frozenset(traits),
        Widths() if fits["."].failures else Widths.of(text.words, blank),
        not fits["."].failures and _may_be_versions(arrays.where(text.words, ~blank)),
        frozenset(arrays.each(arrays.where(text.words, blank))),
        _short_years(text.words) if any(fits[order].odd for order in DATE_SPELLINGS) else frozenset(),
        frozenset().union(*map(_zones, moments)),
        absent=int(text.counts[are_absent(text.words, options)].sum()),
    )


def _text_profile(raw: RawTable, text: Text, options: ReadOptions) -> Profile:
    found = _thorough_profile(raw, text, options)
    is_unread = all(fit.failures for fit in found.fits.values())
    if not is_unread or all(split_unit(word)[1] == NO_UNIT for word in found.fits["."].strays):
        return found
    numbers, units = without_units(text)
    measured = _thorough_profile(raw, numbers, options)
    return replace(found, measured=replace(measured, units=measured.units | units))


def quick_profile(rows: int, fit: Fit, readable: tuple[str, ...], *traits: Trait) -> Profile:
    """`fit` is that of the `readable` spellings."""
    if not fit.cells:
        readable = tuple(SPELLINGS)
    elif fit.binary and "." in readable:
        readable = (*readable, "words")
    failing = Fit(fit.cells, fit.cells, binary=False)
    fits = {spelling: fit if spelling in readable else failing for spelling in SPELLINGS}
    return Profile(rows, fits, traits=frozenset(traits))


def _values_profile(values: Array | Moments, blank: Mask, marks: tuple[str, ...], *traits: Trait) -> Profile:
    absent = int(np.count_nonzero(blank))
    fit = Fit(len(blank) - absent, missing=absent > 0, binary=_is_binary(values), largest=_largest(values))
    if not isinstance(values, Moments):
        return quick_profile(len(blank), fit, marks, *traits)
    found = quick_profile(len(blank), fit, DATE_SPELLINGS, *traits, *([Trait.ZONED] if values.zoned else []))
    if not fit.cells:  # dates, though there are none
        found = replace(found, fits=found.fits | {"words": Fit(failures=1)} | dict.fromkeys(marks, Fit(failures=1)))
    return replace(found, needs_nanoseconds=values.needs_nanoseconds, zones=_zones(values))


def has_point(text: Text) -> bool:
    """Whether a plain number among these words may mean something else under a decimal comma."""
    if text.stored is not None:
        return False
    if "point" not in text.parsed:
        some_then_all = arrays.head_then_all(text.words, _HEAD_CELLS)
        text.parsed["point"] = any(arrays.any_contains(some, ".") for some in some_then_all)
    return bool(text.parsed["point"])


def _whole_profile(raw: RawTable, text: Text, options: ReadOptions) -> Profile | None:
    """Of a column that Arrow casts whole, unless its words could change how it is read."""
    if text.declared or (whole := cast_whole(text, options.missing)) is None:
        return None
    marks: tuple[str, ...] = NUMBER_SPELLINGS
    if _is_binary(whole.values):
        if (pc.max(pc.binary_length(text.words)).as_py() or 0) > 1:
            return None  # how such flags are spelled matters to SQL
    elif not isinstance(whole.values, Moments) and has_point(text):
        head = {word for word in text.words.slice(0, _HEAD_CELLS).to_pylist() if word and "." in word}
        if options.decimal == "," or len(head) <= _FEW_VALUES or all(number(word, ",") is not None for word in head):
            return None
        marks = (".",)
    found = _values_profile(whole.values, whole.blank, marks, *_text_traits(raw, text))
    if text.stored is None and not isinstance(whole.values, Moments):
        first_numbers = arrays.take(text.words, np.flatnonzero(~whole.blank[:_HEAD_CELLS]))
        widths = Widths.of(text.words, whole.blank)
        found = replace(found, widths=widths, may_be_versions=_may_be_versions(first_numbers))
    if not whole.spelled:
        return found
    fits = {spelling: replace(fit, spelled=True, odd=whole.odd) for spelling, fit in found.fits.items()}
    return replace(found, fits=fits)


def _free_text_profile(raw: RawTable, text: Text, options: ReadOptions) -> Profile | None:
    """Of a column whose first rows show it to be text with too many values. Finding all its distinct words is slow."""
    if text.codes is not None or len(text) <= _FREE_TEXT_ROWS:
        return None
    head = text.take(np.arange(_FREE_TEXT_ROWS)).coded
    if len(head.words) <= limits.CATEGORIES:
        return None
    found = _text_profile(raw, head, options)
    fits_of_any_kind = [*found.fits.values(), *found.as_measured.fits.values()]
    if len(found.words or ()) <= limits.CATEGORIES or any(2 * fit.failures <= fit.cells for fit in fits_of_any_kind):
        return None
    rest = len(text) - len(head)
    unread = Fit(rest, rest, last_stray=raw.position(len(text) - 1))
    fits = {spelling: fit + unread for spelling, fit in found.fits.items()}
    return replace(found, rows=len(text), fits=fits, measured=None, absent=int(are_absent(text.words, options).sum()))


def stored_numbers(column: Array, missing: tuple[str, ...]) -> tuple[Array, Mask]:
    """The numbers, with a duration as its seconds, and where one is null or is named as missing, such as -999."""
    if column.dtype.kind == "m":
        column = column / np.timedelta64(1, "s")
    values = np.ma.getdata(column)
    blank = np.isnan(values) if values.dtype.kind == "f" else np.ma.getmaskarray(column)
    for mark in missing_marks(missing):
        with np.errstate(over="ignore"):  # a narrow float holds its own nearest number to the mark
            blank = blank | (values == (values.dtype.type(mark) if values.dtype.kind == "f" else mark))
    return values, blank


def _stored_traits(column: Array) -> tuple[Trait, ...]:
    if is_narrow_float(column):
        return Trait.NUMBER, Trait.FLOAT, Trait.FLOAT32
    by_kind = {"b": (), "m": (Trait.DURATION,), "f": (Trait.NUMBER, Trait.FLOAT)}
    return by_kind.get(column.dtype.kind, (Trait.NUMBER,))


def profile(raw: RawTable, column: RawColumn, options: ReadOptions, *, thorough: bool = False) -> Profile:
    if not len(column):
        return quick_profile(0, Fit(), ())
    if isinstance(column, Text):
        quick = None if thorough else _whole_profile(raw, column, options)
        return quick or _free_text_profile(raw, column, options) or _text_profile(raw, column.coded, options)
    if isinstance(column, Moments):
        found = _values_profile(column, column.missing, NUMBER_SPELLINGS, Trait.DATE)
    else:
        values, blank = stored_numbers(column, options.missing)
        present = values[~blank] if blank.any() else values
        found = _values_profile(present, blank, NUMBER_SPELLINGS, *_stored_traits(column))
    return replace(_thorough_profile(raw, as_text(column), options), traits=found.traits) if thorough else found
