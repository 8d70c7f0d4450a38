"""Deciding each column's kind, once, from its profile over the whole table."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from ruleproof import limits
from ruleproof.errors import DataError, listing
from ruleproof.table import codes, dates, zones
from ruleproof.table.bands import in_band_order
from ruleproof.table.centuries import full_year
from ruleproof.table.clues import RIVALS, SpellingClues, one_unit
from ruleproof.table.column_names import is_named_like_identifier, is_named_like_share
from ruleproof.table.counters import FEWEST_COUNTED_ROWS, is_named_like_counter, is_shuffled_count
from ruleproof.table.layouts import layout_of, layout_text, list_layout
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Fit, Profile, category_of
from ruleproof.table.roles import Roles
from ruleproof.table.spellings import NUMBER_SPELLINGS, SPELLINGS, number
from ruleproof.table.stems import MOST_STEMS, prefix_of
from ruleproof.table.table import ANY_CELL, Column, Kind, in_category_order
from ruleproof.table.tokens import Layout
from ruleproof.table.traits import Trait
from ruleproof.table.units import NO_UNIT, PERCENT, distinct_units, is_known

FEWEST_IDENTIFIER_ROWS = 10
MOST_EXTRA_HEADER_ROWS = 4
_ROWS_A_STEM = 5
_MANY_VALUES = 15
_LARGEST_MAGNITUDE = 1e300
_NEARLY_UNIQUE = 0.8  # categories a row


class LeftOut(Enum):
    IDENTIFIER = auto()
    TOO_MANY_VALUES = auto()


def numbers_rows(column: Column, profile: Profile, roles: Roles) -> bool:
    """Whether it counts the rows, or holds distinct whole numbers under the name of an identifier."""
    if column.kind is not Kind.NUMBER or column.unit is not None or profile.rows < FEWEST_IDENTIFIER_ROWS:
        return False
    seeks_counter = roles.leave_out_counters and profile.rows >= FEWEST_COUNTED_ROWS
    if seeks_counter and profile.first_number is not None:
        return True
    if not profile.distinct:
        return False
    if seeks_counter and is_named_like_counter(column.name) and is_shuffled_count(profile.leading, profile.rows):
        return True
    numbers = (number(word) for word in profile.leading if word)
    return is_named_like_identifier(column.name) and all(value is None or value % 1 == 0 for value in numbers)


def stem_column(name: str, profile: Profile) -> Column | None:
    """Of an identifier whose cells all start with one of a few prefixes."""
    for parts, words in profile.stems.items():
        stems = [word for word in words if word is not None]
        are_few = 1 < len(stems) <= min(MOST_STEMS, profile.rows // _ROWS_A_STEM)
        if are_few and all(map(prefix_of, stems)):
            return Column(name, Kind.CATEGORICAL, None in words, in_category_order(words), stem_parts=parts)
    return None


def _with_contents(name: str, profile: Profile, layout: Layout) -> Column:
    categories = [ANY_CELL] if profile.absent < profile.rows else []
    has_missing = profile.absent > 0
    return Column(
        name, Kind.CATEGORICAL, has_missing, (*categories, None) if has_missing else (ANY_CELL,), layout=layout
    )


def _ranked_by_bands(name: str, profile: Profile, bands: tuple[str, ...]) -> Column:
    if others := [word for word in profile.words or () if word is not None and word not in bands]:
        raise DataError(
            f"column {name!r} holds bands but for {listing(others)}; for --ordered, list those in --missing"
        )
    return Column(name, Kind.NUMBER, profile.absent > 0, levels=bands)


def _nearly_fits(fit: Fit, profile: Profile) -> bool:
    """Whether the cells that fail look like slips: a few of them, or a few words for missing among many values."""
    if fit.failures <= max(2, fit.cells // 50):
        return fit.cells >= 3 * fit.failures
    return len(fit.strays) <= 3 and len(profile.words or ()) >= _MANY_VALUES and fit.cells >= 2 * fit.failures


def _telling(profile: Profile, spelling: str) -> str | None:
    """The spelling, if the column's cells depend on it; only then is it worth remembering."""
    rival = RIVALS[spelling]
    return spelling if profile.fits[rival].failures or {spelling, rival} & profile.ambiguous.keys() else None


def _rises(levels: tuple[str, ...], spelling: str) -> bool:
    values = [value for level in levels if (value := SPELLINGS[spelling](level)) is not None]
    return all(low < high for low, high in pairwise(values))


def _zone(profile: Profile) -> str | None:
    return zones.SEVERAL if len(profile.zones) > 1 else next(iter(profile.zones), None)


def _magnitude(fit: Fit) -> float | None:
    return 10.0 ** math.ceil(math.log10(fit.largest)) if 0 < fit.largest < _LARGEST_MAGNITUDE else None


def _is_measurement(profile: Profile) -> bool:
    """Whether its words are numbers in one unit, or so many that other units and words among them are faults."""
    if (measured := profile.measured) is None:
        return False
    units = distinct_units(measured.units)
    are_known = all(map(is_known, units))
    if not are_known and (len(units) > 1 or NO_UNIT in measured.units):  # such as 12 beside 12 bis
        return False
    fit = min((measured.fits[mark] for mark in NUMBER_SPELLINGS), key=lambda fit: fit.failures)
    is_clean = len(units) == 1 and not fit.failures
    return is_clean or (are_known and len(profile.listed_words) >= _MANY_VALUES and _nearly_fits(fit, profile))


def versions_in(name: str, profile: Profile, options: ReadOptions) -> list[str]:
    """Words that show the column to hold versions, if it does."""
    words = profile.listed_words
    if options.decimal or Trait.NUMBER in profile.traits or len(words) > limits.CATEGORIES:
        return []
    if not profile.fits["."].failures:
        return codes.telling_versions(name, words)
    is_unreadable = all(fit.failures for fit in profile.fits.values())
    return [max(words, key=len)] if is_unreadable and codes.have_three_parts(words) else []


def padded_codes_in(profile: Profile) -> list[str]:
    """Words that show the column to write one number in two ways, as 042 and 42, if it does or may."""
    if not profile.widths.are_uneven or profile.fits["."].failures:
        return []
    words = profile.listed_words
    if len(words) <= limits.CATEGORIES:
        return codes.padded_twins(words)
    return codes.padded_twins(words) or [min(words), min(words, key=len)]


@dataclass(frozen=True)
class Decider:
    roles: Roles
    clues: SpellingClues
    header_depths: tuple[int, ...]  # none, if the table is not text under a header
    lone_label_rows: int  # the first rows, if they alone hold their labels
    notes: list[str] = field(default_factory=list)

    def header_advice(self, rows: int) -> str:
        rows = max(rows, self.lone_label_rows)
        subject = "the first row is" if rows == 1 else f"the first {rows} rows are"
        return f"if {subject} part of the header, give --header-rows {self.header_depths[rows - 1]}"

    def _advice_on_strays(self, fit: Fit) -> str:
        """Empty unless only the first rows break the column's kind, as units or types under the names would."""
        in_head = 0 <= fit.last_stray < min(fit.first_value, MOST_EXTRA_HEADER_ROWS, len(self.header_depths))
        return f"; {self.header_advice(fit.last_stray + 1)}" if in_head and fit.cells > 2 * fit.failures else ""

    def _with_levels(self, name: str, profile: Profile) -> Column | None:
        """Ordered categories, unless they are numbers or dates in their own order."""
        if profile.order is None:
            return None
        if any(not profile.fits[rival].failures and _rises(profile.order, rival) for rival in RIVALS):
            return None
        options = self.clues.options
        levels = tuple(dict.fromkeys(level for word in profile.order if (level := category_of(word, options))))
        present = sum(count for word, count in (profile.words or {}).items() if word is not None)
        return Column(name, Kind.NUMBER, present < profile.rows, levels=levels)

    def _refuse_strays(self, name: str, profile: Profile, decimal: str, order: str) -> None:
        fits, ordered = profile.fits, name in self.roles.ordered
        what, fit = min(("numbers", fits[decimal]), ("dates", fits[order]), key=lambda pair: pair[1].failures)
        rival = fits[RIVALS[decimal]]
        if what == "numbers" and not rival.failures and self.clues.options.decimal:
            raise DataError(f"column {name!r} holds {fit.first_stray}, which goes against --decimal '{decimal}'")
        if what == "numbers" and fit.strays and all(number(word, RIVALS[decimal]) is not None for word in fit.strays):
            raise DataError(f"column {name!r} mixes decimal points and commas: {fit.first_stray}; correct it")
        if ordered and fit.failures == fit.cells:
            raise DataError(f"column {name!r} holds text with no stored order, so it cannot be --ordered")
        cause = f"column {name!r} holds {what} but for {fit.first_stray}"
        header = self._advice_on_strays(fit)
        if ordered or _nearly_fits(fit, profile):
            instead = " in place of --ordered" if ordered else ""
            raise DataError(
                f"{cause}; correct the cell, list it with any other words for missing in --missing, "
                f"or name the column in --categorical{instead}{header}"
            )
        if header:
            self.notes.append(f"{cause}, so it is not ordered{header}")

    def _latest_year(self, name: str, profile: Profile) -> int | None:
        if (latest := self.clues.latest_year(name, profile)) is not None and self.clues.options.latest_year is None:
            years = [full_year(year, latest) for year in profile.short_years]
            self.notes.append(
                f"column {name!r} has two-digit years, read as {min(years)} to {max(years)}; --latest-year overrides"
            )
        return latest

    def _ordered_column(self, name: str, profile: Profile) -> Column | None:
        fits, ordered = profile.fits, name in self.roles.ordered
        if ordered and profile.declared and profile.order is None and not fits["."].failures:
            self.notes.append(f"column {name!r} has categories with no stored order, so they are ordered as numbers")
        may_order = ordered or not profile.declared
        decimal = self.clues.number_spelling(name, profile) if may_order else "."
        if not (fit := fits[decimal]).failures and (may_order or fit.binary):
            unit = one_unit(name, profile, ", or name the column in --categorical")
            is_flag = fit.binary and not ordered and unit is None and (fit.cells or not fit.missing)
            kind, magnitude = Kind.BOOLEAN if is_flag else Kind.NUMBER, _magnitude(fit) if unit == PERCENT else None
            if unit is None and not fit.binary and 0 < fit.largest <= 1 and is_named_like_share(name):
                magnitude = 1
            return Column(name, kind, fit.missing, (), _telling(profile, decimal), unit=unit, magnitude=magnitude)
        if not fits["words"].failures and not ordered:
            return Column(name, Kind.BOOLEAN, fits["words"].missing)
        if not may_order:
            return None
        order = self.clues.date_spelling(name, profile)
        if not fits[order].failures:
            ticks = dates.NANOSECONDS if profile.needs_nanoseconds else dates.MICROSECONDS
            column = Column(name, Kind.DATE, fits[order].missing, (), _telling(profile, order), ticks)
            return column._replace(latest_year=self._latest_year(name, profile), zone=_zone(profile))
        self._refuse_strays(name, profile, decimal, order)
        return None

    def _numbers_or_dates(self, name: str, profile: Profile) -> Column | None:
        """None for codes and versions, unless they are to be ordered."""
        ordered, words = name in self.roles.ordered, profile.listed_words
        if ordered and (column := self._with_levels(name, profile)):
            return column
        versions = versions_in(name, profile, self.clues.options)
        if ordered and versions:
            return Column(name, Kind.NUMBER, None in (profile.words or ()), levels=codes.in_version_order(words))
        if versions:
            self.notes.append(
                f"column {name!r} holds versions or codes such as {listing(versions)}, so it is categorical; "
                "--ordered compares them as versions, and --decimal . reads them as numbers"
            )
            return None
        if not ordered and not profile.declared and (twins := padded_codes_in(profile)):
            self.notes.append(
                f"column {name!r} holds codes such as {listing(twins)}, so it is categorical; "
                "--ordered reads them as numbers"
            )
            return None
        return self._ordered_column(name, profile.as_measured if _is_measurement(profile) else profile)

    def _category_notes(self, name: str, profile: Profile) -> Iterator[str]:
        words = [word for word in profile.words or () if word is not None]
        if profile.rows >= FEWEST_IDENTIFIER_ROWS and len(words) > _NEARLY_UNIQUE * profile.rows:
            yield f"column {name!r} is nearly unique, so a rule can memorise rows by it; consider --ignore"
        if (fit := profile.fits["words"]).failures and _nearly_fits(fit, profile):
            header = self._advice_on_strays(fit)
            yield f"column {name!r} is categorical, not Boolean, because of {fit.first_stray}{header}"
        folded = Counter(word.casefold() for word in words)
        if alike := [word for word in sorted(sorted(words), key=str.casefold) if folded[word.casefold()] > 1]:
            yield f"column {name!r} holds {alike[0]!r} and {alike[1]!r}, which count as different categories"

    def _found_layout(self, name: str, profile: Profile) -> Layout | None:
        """Only rich conditions can look into a cell."""
        if (layout := layout_of(name, profile)) is None:
            return None
        parts = "words" if layout == "words" else "items"
        use = "--conditions rich would test its {}"
        if self.roles.is_rich:
            use = "rules test its {} with 'contains', unless --categorical or --ignore"
        self.notes.append(f"column {name!r} holds {layout_text(layout)}: {use.format(parts)}")
        return layout if self.roles.is_rich else None

    def column(self, name: str, profile: Profile) -> Column | LeftOut:
        if name in self.roles.text or name in self.roles.lists:
            return _with_contents(name, profile, "words" if name in self.roles.text else list_layout(profile))
        words = profile.words or Counter()
        too_many = len(words) > limits.CATEGORIES
        bands = () if name in self.roles.categorical else in_band_order(profile.listed_words)
        if name in self.roles.ordered and profile.order is not None:
            bands = ()  # its stored order holds
        if bands and name in self.roles.ordered:
            return _ranked_by_bands(name, profile, bands)
        if name not in self.roles.categorical and not bands:
            if column := self._numbers_or_dates(name, profile):
                return column
            if layout := self._found_layout(name, profile):
                return _with_contents(name, profile, layout)
            if profile.distinct and profile.rows >= FEWEST_IDENTIFIER_ROWS:
                return LeftOut.IDENTIFIER
            if too_many:
                return LeftOut.TOO_MANY_VALUES
            self.notes.extend(self._category_notes(name, profile))
        elif too_many:
            raise DataError(
                f"column {name!r} has more than {limits.CATEGORIES:,} values, which is too many for --categorical"
            )
        return Column(name, Kind.CATEGORICAL, None in words, in_category_order(words), bands=bands)
