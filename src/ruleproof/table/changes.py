"""Columns of new rows that are plainly not what they were, so that a rule would give them wrong answers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ruleproof.errors import listing
from ruleproof.table import units
from ruleproof.table.aliases import Aliases, aliases_of, nulls_of
from ruleproof.table.codes import ZERO_LED, is_named_like_versions
from ruleproof.table.kinds import versions_in
from ruleproof.table.layouts import layout_text
from ruleproof.table.profile import Profile
from ruleproof.table.schema import Schema
from ruleproof.table.spellings import NUMBER_SPELLINGS
from ruleproof.table.stems import stem_of
from ruleproof.table.table import Column, Kind
from ruleproof.table.tokens import SEPARATORS, Layout, array_in, caseless, items_in
from ruleproof.table.traits import Trait
from ruleproof.table.zones import zone_name

_FEWEST_ROWS = 20  # in which the lack of any known value says something
_BY_CHANCE = 0.001
_PER_CENT = 100
_LEAST_PERCENT = 5  # a fraction may pass 1, but not by so much
_TRAILING_ZERO = re.compile(r"[0-9]*\.[0-9]+0")
_EXAMPLES = 3


class Use(NamedTuple):
    """How the rules test a column, beyond its values one by one."""

    prefixes: tuple[str, ...] = ()
    is_compared: bool = False  # with another column
    has_parts: bool = False  # such as the hour of a time
    tests_nulls: bool = False  # whether it is missing, or a category such as None
    needles: tuple[str, ...] = ()  # that it may contain
    by_bands: bool = False  # with a threshold


def learned_unit(column: Column, schema: Schema) -> str | None:
    """A model of format 2 recorded only the sign of percent."""
    return column.unit or (units.PERCENT if Trait.PERCENT in schema.traits_of(column.name) else None)


def _could_be_fractions(column: Column, profile: Profile) -> bool:
    largest = max(profile.fits[mark].largest for mark in NUMBER_SPELLINGS if mark == "." or profile.fits["."].failures)
    return 0 < largest <= max(1, (column.magnitude or _PER_CENT) / _PER_CENT)


def _other_units(column: Column, profile: Profile, schema: Schema) -> Iterator[str]:
    was, profile = learned_unit(column, schema), profile.as_measured
    now = units.distinct_units(profile.units - (set() if schema.reading.reads.as_written else {units.FRACTION}))
    if len(now) > 1:
        yield f"mixes the units or currencies {listing(now)}"
    elif now and was is not None and units.canonical(now[0]) != units.canonical(was):
        yield f"is in {now[0]}, but was learned in {was}"
    elif now == [units.PERCENT] and was is None:
        yield "is written with %, but was learned as plain numbers, in which 5% may have been 0.05 or 5"
    elif now and was is None and now[0] not in units.SIGNS:
        yield f"is in {now[0]}, but was learned as plain numbers"
    elif not now and was == units.PERCENT and _could_be_fractions(column, profile):
        yield "was learned with %, and here holds small plain numbers, in which 0.05 may mean 5% or 0.05%"


def _words(column: Column, profile: Profile) -> list[str]:
    words = (word for word in profile.words or () if word is not None)
    return sorted({stem_of(word, column.stem_parts) for word in words} if column.stem_parts else words)


def _misses_prefix(word: str, prefix: str, aliases: Aliases, *, kept_zeros: bool) -> bool:
    """Whether it fails the test of a prefix only by its letter case, or by zeros that it has lost."""
    if word.startswith(prefix):
        return False
    lost_zeros = word.isdigit() and not kept_zeros and prefix.startswith("0")
    return lost_zeros or (word.casefold().startswith(prefix.casefold()) and not aliases.has_other_case(prefix))


def _other_spellings(column: Column, profile: Profile, use: Use) -> Iterator[str]:
    """Where an alias is no sure guide."""
    aliases, words = aliases_of(column.words), _words(column, profile)
    are_numbers, kept_zeros = Trait.NUMBER in profile.traits, any(map(ZERO_LED.match, words))
    for word in words:
        category = aliases.respelled(word)
        lost_a_zero = _TRAILING_ZERO.fullmatch(category) or (kept_zeros and ZERO_LED.match(category))
        if are_numbers and aliases.users[word] > 1:
            alike = [category for category, possible in aliases.possible.items() if word in possible]
            yield f"is stored as numbers, so its {word} could be any of {listing(alike)}"
        elif category != word and not are_numbers and (lost_a_zero or use.is_compared):
            yield f"holds {word!r}, which may or may not be the {category!r} that it was learned with"
        elif category not in aliases.possible:
            for prefix in use.prefixes:
                if _misses_prefix(word, prefix, aliases, kept_zeros=kept_zeros):
                    yield f"holds {word!r}, which may or may not be meant to start with {prefix!r}"


def _nothing_known(column: Column, profile: Profile) -> Iterator[str]:
    """Unless the rows learned from so often had no known value that these rows may be like them."""
    known = aliases_of(column.words)
    words = _words(column, profile)
    if profile.rows < _FEWEST_ROWS:
        return
    is_empty = not (words if column.has_words else profile.fits["."].cells)
    if is_empty and column.missing_share**profile.rows < _BY_CHANCE:
        yield f"is empty in all {profile.rows:,} rows"
    are_unknown = column.has_words and words and not any(known.respelled(word) in known.possible for word in words)
    if are_unknown and min(1, column.missing_share + column.rare_share) ** profile.rows < _BY_CHANCE:
        yield f"holds {listing(words, _EXAMPLES)}, and none of the categories that it was learned with"


def _lost_nulls(column: Column, profile: Profile, use: Use) -> Iterator[str]:
    words = profile.words or Counter()
    lost = [word for word in nulls_of(column.categories).confusable if word not in words]
    if use.tests_nulls and lost and words[None]:
        yield f"has missing cells and no {lost[0]!r}, which pandas reads as missing unless keep_default_na=False"


def _lost_null_words(column: Column, profile: Profile, schema: Schema, use: Use) -> Iterator[str]:
    """The same, for free text and lists."""
    has_lost_them = Trait.NULL_WORD in schema.traits_of(column.name) and Trait.NULL_WORD not in profile.traits
    if use.tests_nulls and has_lost_them and profile.absent:
        yield "has missing cells and none such as 'None', which pandas reads as missing unless keep_default_na=False"


def _other_zone(column: Column, profile: Profile) -> Iterator[str]:
    """A loader that converts times to its own zone changes their hours and days."""
    was = zone_name(column.zone) or column.zone
    for zone in sorted(profile.zones) if was is not None and Trait.DATE in profile.traits else ():
        name = zone_name(zone)
        if name is not None and name.removeprefix("Etc/") != str(was).removeprefix("Etc/"):
            yield f"is stored in the zone {zone}, but its hours and days were learned as written in {was}"


def _percents_for_fractions(column: Column, profile: Profile) -> Iterator[str]:
    if column.unit is None and column.magnitude == 1 and _LEAST_PERCENT < profile.fits["."].largest <= _PER_CENT:
        yield "was learned as fractions of 1, and here seems to hold percentages"


def _other_bands(column: Column, profile: Profile) -> Iterator[str]:
    aliases = aliases_of(column.categories)
    for word in profile.listed_words:
        if aliases.respelled(word) not in column.categories and any(map(str.isdigit, word)):
            yield f"holds {word!r}, which is none of the bands that it was learned with"


def _other_layout(column: Column, layout: Layout, profile: Profile, use: Use) -> Iterator[str]:
    """Lists in which another separator hides an item that the rules test."""
    if profile.absent == profile.rows >= _FEWEST_ROWS and column.missing_share**profile.rows < _BY_CHANCE:
        yield f"is empty in all {profile.rows:,} rows"
    cells = [
        cell
        for cell in profile.words or ()
        if cell is not None and array_in(cell, may_be_bare=layout == "array") is None
    ]
    if layout == "words" or (layout != "array" and any(layout in cell for cell in cells)):
        return
    sought = set(map(caseless, use.needles))
    for cell, other in product(cells, SEPARATORS):
        items = items_in(caseless(cell), other)
        if len(items) > 1 and not sought.isdisjoint(items):
            yield f"holds {cell!r}, but was learned as {layout_text(layout)}"


def changes_in(column: Column, profile: Profile, schema: Schema, use: Use | None, *, has_types: bool) -> Iterator[str]:
    """Each follows the column's name in a sentence. `use` is None if no rule tests the column.

    Rows that have types have come through a loader.
    """
    if column.layout is not None:
        if use is not None:
            yield from _other_layout(column, column.layout, profile, use)
        if use is not None and has_types:
            yield from _lost_null_words(column, profile, schema, use)
        return
    if column.has_words:
        if use is not None:
            yield from _other_spellings(column, profile, use)
        if use is not None and use.by_bands:
            yield from _other_bands(column, profile)
        if use is not None and has_types:
            yield from _lost_nulls(column, profile, use)
    elif column.kind is Kind.DATE:
        if use is not None and use.has_parts and schema.reading.reads.as_written:
            yield from _other_zone(column, profile)
    elif schema.traits is not None:
        yield from _other_units(column, profile, schema)
        yield from _percents_for_fractions(column, profile)
        may_be_versions = schema.reading.reads.as_written and is_named_like_versions(column.name)
        if may_be_versions and (versions := versions_in(column.name, profile, schema.reading)):
            yield f"holds versions such as {listing(versions)}, but was learned as numbers"
    if use is not None:
        yield from _nothing_known(column, profile)
