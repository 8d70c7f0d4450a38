"""Finding out all that a table's schema depends on. Surveys of its parts add up to that of the whole."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Protocol, TypeVar

import numpy as np

from ruleproof.table.blocks import CELLS_WORTH_A_THREAD, column_facts
from ruleproof.table.casting import missing_marks
from ruleproof.table.codes import is_named_like_versions
from ruleproof.table.column_names import is_named_like_identifier
from ruleproof.table.convert import infinity_error
from ruleproof.table.counters import first_number, is_named_like_counter
from ruleproof.table.labels import LabelCounts, count_labels
from ruleproof.table.numbers import Array, is_narrow_float
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Fit, Profile, few_stems, leading_cells, profile, quick_profile
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import RawRows, Roles, missing_words
from ruleproof.table.spellings import NUMBER_SPELLINGS
from ruleproof.table.text import Text
from ruleproof.table.traits import Trait

T = TypeVar("T")
_TEXT_COST = 20  # a cell of text costs as much as so many of an array


class Passes(Protocol):
    """A table that can be gone through, in memory or a part at a time."""

    def __call__(self, function: Callable[[RawRows], T], names: Sequence[str]) -> T:
        """The sum of `function` over the parts, which have at least the columns named."""


@dataclass(frozen=True)
class Survey:
    profiles: dict[str, Profile] = field(default_factory=dict)
    labels: LabelCounts = field(default_factory=LabelCounts)
    weights: Profile | None = None
    left_out: tuple[Array, ...] = ()

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            {name: seen + other.profiles[name] for name, seen in self.profiles.items()},
            self.labels + other.labels,
            None if self.weights is None or other.weights is None else self.weights + other.weights,
            self.left_out + other.left_out,
        )

    @property
    def unlabelled(self) -> Array:
        """The positions of the rows that have no label."""
        return np.concatenate([np.zeros(0, np.int64), *self.left_out])


def stored_profile(rows: int, present: int, *, binary: bool, floats: bool) -> Profile:
    """Of a column of stored numbers."""
    traits = (Trait.NUMBER, Trait.FLOAT) if floats else ()
    return quick_profile(rows, Fit(present, missing=present < rows, binary=binary), NUMBER_SPELLINGS, *traits)


def _block_profiles(raw: RawTable, block: Array, jobs: int) -> list[Profile]:
    """A wide array shares a few profiles among its columns."""

    @cache
    def shared(gaps: int, *, binary: bool) -> Profile:
        traits = [Trait.NUMBER, Trait.FLOAT] if gaps else []
        traits += [Trait.FLOAT32] if is_narrow_float(block) else []
        return quick_profile(raw.rows, Fit(raw.rows - gaps, missing=gaps > 0, binary=binary), NUMBER_SPELLINGS, *traits)

    if block.dtype == bool:
        return [shared(0, binary=True)] * block.shape[1]
    missing, is_binary, infinite = column_facts(block, jobs)
    if infinite.any():
        at = int(infinite.argmax())
        raise infinity_error(raw, raw.names[at], int(np.isinf(block[:, at]).argmax()))
    gaps = np.isnan(block).sum(axis=0).tolist() if missing.any() else [0] * block.shape[1]
    return [shared(gap, binary=binary) for gap, binary in zip(gaps, is_binary.tolist(), strict=True)]


@dataclass(frozen=True)
class Surveyor:
    names: Sequence[str]
    options: ReadOptions
    thorough: Collection[str] = ()  # the columns whose words are needed
    may_be_categories: Collection[str] = ()  # those in which a declared category is never a missing word
    jobs: int = 1
    roles: Roles | None = None  # where the kinds are yet to be decided

    def _with_signs_of_identifier(self, raw: RawTable, name: str, found: Profile, options: ReadOptions) -> Profile:
        if self.roles is None or not found.rows:
            return found
        cells, as_numbers = raw.columns[raw.index[name]], found.fits["."]
        seeks_counter = self.roles.leave_out_counters and not as_numbers.failures and not as_numbers.missing
        if seeks_counter:
            found = replace(found, first_number=first_number(raw, cells, options.missing))
        if found.words is None and (is_named_like_identifier(name) or (seeks_counter and is_named_like_counter(name))):
            found = replace(found, leading=leading_cells(cells))
        if self.roles.is_rich and isinstance(cells, Text) and as_numbers.failures and found.distinct:
            found = replace(found, stems=few_stems(cells, options))
        return found

    def _profile(self, raw: RawTable, name: str) -> Profile:
        cells, options = raw.columns[raw.index[name]], self.options.for_column(name)
        if name in self.may_be_categories and (words := missing_words(name, cells, self.options)) != options.missing:
            options = replace(options, missing=words)
        found = profile(raw, cells, options, thorough=name in self.thorough)
        if found.words is None and Trait.NUMBER not in found.traits and is_named_like_versions(name):
            found = replace(found, may_be_versions=found.fits[","].failures > 0)
        return self._with_signs_of_identifier(raw, name, found, options)

    def _profiles(self, raw: RawTable) -> dict[str, Profile]:
        known: dict[str, Profile] = {}
        if raw.block is not None and len(self.names) == len(raw.names) and not missing_marks(self.options.missing):
            known = dict(zip(self.names, _block_profiles(raw, raw.block, self.jobs), strict=True))
        singled_out = {*self.thorough, *self.options.missing_in}
        others = [name for name in self.names if name not in known or name in singled_out]
        if self.jobs > 1 and raw.rows > len(others) and raw.rows * len(others) * _TEXT_COST > CELLS_WORTH_A_THREAD:
            with ThreadPoolExecutor(self.jobs) as pool:
                return known | dict(zip(others, pool.map(partial(self._profile, raw), others), strict=True))
        return known | {name: self._profile(raw, name) for name in others}

    def __call__(self, rows: RawRows) -> Survey:
        raw, options = rows.raw, self.options
        return Survey(
            self._profiles(raw),
            LabelCounts() if rows.labels is None else count_labels(raw, rows.labels),
            None if rows.weights is None else profile(raw, rows.weights, options),
            (rows.left_out,) if len(rows.left_out) else (),
        )


def surveyed(passes: Passes, surveyor: Surveyor) -> Survey:
    """One pass, and a second over any columns that are numbers or dates in some parts only."""
    found = passes(surveyor, surveyor.names)
    unsettled = [name for name, seen in found.profiles.items() if seen.is_too_quick]
    if not unsettled:
        return found
    again = passes(replace(surveyor, names=unsettled, thorough=unsettled), unsettled)
    return replace(found, profiles=found.profiles | again.profiles)


def surveyor_of(names: Sequence[str], roles: Roles, options: ReadOptions, jobs: int) -> Surveyor:
    """For deciding the kinds of these columns."""
    with_words = {*roles.categorical, *roles.text, *roles.lists}
    return Surveyor(names, options, with_words, set(names).difference(roles.ordered), jobs, roles)
