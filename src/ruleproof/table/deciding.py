"""From the survey of a table to its schema."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ruleproof import limits
from ruleproof.errors import DataError, listing
from ruleproof.table.clues import SpellingClues
from ruleproof.table.kinds import (
    FEWEST_IDENTIFIER_ROWS,
    MOST_EXTRA_HEADER_ROWS,
    Decider,
    LeftOut,
    numbers_rows,
    stem_column,
)
from ruleproof.table.label_names import Label, label_key
from ruleproof.table.labels import LabelCounts
from ruleproof.table.layouts import is_uniform
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import Computed, Roles, index_name
from ruleproof.table.schema import Schema
from ruleproof.table.spellings import number
from ruleproof.table.survey import Passes, Survey, surveyed, surveyor_of
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait
from ruleproof.wording import counted

_NAMES_LISTED = 50
_FEW_CATEGORIES = 10
_RARE_ROWS = 5  # the usual least count that statistical offices publish
_SHARE_PLACES = 2
_DONT_CARES = ("x", "-")
_USUAL_FLAG = re.compile(r"[01](?:[.,]0*(?:e[+-]?0+)?)?|0[01]|\+1|-0")


def _lone_label_rows(labels: LabelCounts, unlabelled: list[int]) -> int:
    """The first rows, if each has a label that no other row has, or none, while the later labels all repeat."""
    lone = [found.first for found in labels.found.values() if found.rows == 1]
    rows = sum(found.rows for found in labels.found.values())
    if not lone or max(lone) >= MOST_EXTRA_HEADER_ROWS or rows < FEWEST_IDENTIFIER_ROWS:
        return 0
    return max(lone) + 1 if set(range(max(lone))) <= {*lone, *unlabelled} else 0


def unlabelled_notes(outline: RawTable, found: Survey, target: str) -> Iterator[str]:
    if not found.labels.found:
        raise DataError(f"every label in column {target!r} is missing; choose the label column with --target")
    if len(positions := found.unlabelled):
        where = "at" if len(positions) == 1 else "the first at"
        place = outline.places.name(int(positions[0]))
        yield f"left out {counted(len(positions), 'row')} with no label in column {target!r}, {where} {place}"


def _label_notes(outline: RawTable, found: Survey, decider: Decider) -> Iterator[str]:
    labels = found.labels.found
    if decider.lone_label_rows:
        label = next(count.label for count in labels.values() if count.first == decider.lone_label_rows - 1)
        place = outline.places.name(decider.lone_label_rows - 1)
        yield f"only {place} has the label {label!r}; {decider.header_advice(0)}"
    spelled_alike: dict[str, list[Label]] = {}
    for count in labels.values():
        spelled_alike.setdefault(label_key(count.label), []).append(count.label)
    if alike := next((group for group in spelled_alike.values() if len(group) > 1), None):
        yield f"{listing(alike)} count as different labels"
    if {"0", "1"} <= labels.keys() <= {"0", "1", *_DONT_CARES}:
        for label in (labels[key].label for key in _DONT_CARES if key in labels):
            yield f"{label!r} counts as a label beside 0 and 1; --missing={label} would make it a don't-care"


def _traits(column: Column, profile: Profile) -> tuple[Trait, ...]:
    traits = set(profile.traits)
    if column.layout is not None:
        traits &= {Trait.PADDED, Trait.NULL_WORD}
        if not is_uniform(column.layout, profile):
            traits.add(Trait.SPELLED)
    elif column.has_words:
        traits &= {Trait.NUMBER, Trait.FLOAT, Trait.FLOAT32, Trait.PADDED, Trait.DATE, Trait.DURATION}
    elif column.kind is Kind.BOOLEAN:
        traits &= {Trait.PADDED, Trait.PERCENT}
        numbers = (word for word in profile.words or () if word and number(word, column.spelling or ".") is not None)
        if not all(map(_USUAL_FLAG.fullmatch, numbers)):
            traits.add(Trait.SPELLED)
    else:
        traits = (traits | profile.as_measured.traits) - {Trait.NUMBER, Trait.DATE, Trait.NULL_WORD}
        fit = profile.as_measured.fits[column.spelling_or_usual]
        if fit.spelled or column.unit:
            traits.add(Trait.SPELLED if fit.odd else Trait.DRESSED)
        elif column.kind is Kind.NUMBER and (profile.widths.most_zero_led or profile.widths.has_plus):
            traits.add(Trait.DRESSED)
    return tuple(sorted(traits))


def _rare_categories(column: Column, profile: Profile) -> frozenset[str]:
    """Among many categories, those of so few rows that they may tell who or what a row is."""
    if len(column.categories) <= _FEW_CATEGORIES or column.stem_parts or column.bands:
        return frozenset()
    return frozenset(word for word, rows in (profile.words or {}).items() if word is not None and rows < _RARE_ROWS)


def _with_shares(column: Column, profile: Profile) -> Column:
    words = profile.words or Counter()
    missing = words[None] if column.words else profile.rows - profile.fits["."].cells
    if column.layout is not None:
        missing = profile.absent
    rare = sum(words[word] for word in _rare_categories(column, profile))
    missing_share, rare_share = (round(rows / profile.rows, _SHARE_PLACES) for rows in (missing, rare))
    return column._replace(missing_share=missing_share, rare_share=rare_share)


@dataclass
class _Sorted:
    """The table's features, by what becomes of them."""

    columns: list[Column] = field(default_factory=list)
    traits: dict[str, tuple[Trait, ...]] = field(default_factory=dict)  # of the columns that have any
    identifiers: list[str] = field(default_factory=list)
    too_many_values: list[str] = field(default_factory=list)
    row_numbers: list[str] = field(default_factory=list)  # among the columns

    def keep(self, column: Column, traits: tuple[Trait, ...]) -> None:
        self.columns.append(column)
        if traits:
            self.traits[column.name] = traits


def _sort_features(found: Survey, decider: Decider) -> _Sorted:
    features = _Sorted()
    alike: dict[int, tuple[Column, tuple[Trait, ...]]] = {}  # a wide array shares a few profiles among its columns
    for name, profile in found.profiles.items():
        ordered = name in decider.roles.ordered
        if not ordered and id(profile) in alike:
            twin, traits = alike[id(profile)]
            features.keep(Column(name, *twin[1:]), traits)
            continue
        match decider.column(name, profile):
            case LeftOut.IDENTIFIER:
                features.identifiers.append(name)
                if (stems := stem_column(name, profile)) is not None:
                    features.keep(stems, _traits(stems, profile))
            case LeftOut.TOO_MANY_VALUES:
                features.too_many_values.append(name)
            case Column() as column:
                column = _with_shares(column, profile)
                features.keep(column, traits := _traits(column, profile))
                if not ordered:
                    alike[id(profile)] = column, traits
                    if numbers_rows(column, profile, decider.roles):
                        features.row_numbers.append(name)
    return features


def _left_out_notes(features: _Sorted, found: Survey) -> Iterator[str]:
    for name in features.identifiers:
        compared = len(found.profiles[name].leading)
        why = "all values differ" if compared == found.profiles[name].rows else f"its first {compared:,} values differ"
        has_stems = any(column.name == name for column in features.columns if column.stem_parts)
        use = "rules test only its prefix" if has_stems else "is not used in rules"
        yield f"column {name!r} is an identifier ({why}): it names rows and {use}, unless --categorical"
    if names := features.too_many_values:
        yield f"left out {listing(names, _NAMES_LISTED)}: text with more than {limits.CATEGORIES:,} different values"


def _leave_out_row_numbers(features: _Sorted, notes: list[str]) -> None:
    """Unless they are all that there is."""
    if 0 < len(names := features.row_numbers) < sum(not column.stem_parts for column in features.columns):
        notes += [f"column {name!r} is taken for an identifier and left out; --ordered keeps it" for name in names]
        features.columns = [column for column in features.columns if column.name not in names]
        features.identifiers += names
        features.row_numbers = []


def _decider(outline: RawTable, found: Survey, roles: Roles, options: ReadOptions, notes: list[str]) -> Decider:
    clues = SpellingClues.of({id(seen): seen.measured or seen for seen in found.profiles.values()}.values(), options)
    lone = _lone_label_rows(found.labels, found.unlabelled[:MOST_EXTRA_HEADER_ROWS].tolist())
    depths = () if outline.header is None else outline.header.depths
    return Decider(roles, clues, depths, lone if lone <= len(depths) else 0, notes)


def decide_schema(outline: RawTable, found: Survey, roles: Roles, options: ReadOptions, notes: list[str]) -> Schema:
    """All but the weights."""
    notes.extend(unlabelled_notes(outline, found, roles.target_name))
    if outline.repeats:
        notes.append(f"columns that repeat an earlier one's name are called {listing(outline.repeats, _NAMES_LISTED)}")
    found = replace(found, labels=found.labels.merged(roles.target_name))
    labels, counts = found.labels.ordered()
    decider = _decider(outline, found, roles, options, notes)
    notes.extend(_label_notes(outline, found, decider))
    features = _sort_features(found, decider)
    notes.extend(_left_out_notes(features, found))
    if roles.leave_out_row_numbers:
        _leave_out_row_numbers(features, notes)
    if (index := index_name(outline, roles)) is not None:
        subject = "the unnamed first column" if outline.row_names is None else f"the saved index {index!r}"
        notes.append(f"{subject} is an identifier: it names rows and is not used in rules")
        features.identifiers.append(index)
    if not features.columns:
        raise DataError(
            "no column is left to build a rule from: each is the label, ignored, an identifier or of too many values"
        )
    categorical = (column for column in features.columns if column.categories)
    rare = {column.name: _rare_categories(column, found.profiles[column.name]) for column in categorical}
    return Schema(
        tuple(features.columns),
        tuple(outline.names),
        roles.target_name,
        labels,
        counts,
        identifier=next(iter(features.identifiers), None),
        named=outline.named,
        reading=options,
        row_numbers=tuple(features.row_numbers),
        traits=features.traits,
        is_from_text=not outline.typed,
        stored_names=outline.stored_names,
        paths=outline.paths,
        untried_columns=outline.sparse_columns,
        target_columns=roles.target.columns if isinstance(roles.target, Computed) else (),
        rare={name: words for name, words in rare.items() if words},
    )


def column_named(
    name: str, passes: Passes, roles: Roles, options: ReadOptions, others: Sequence[str] = ()
) -> Column | LeftOut:
    """Of a column that the schema lacks. It takes a pass, and one over the `others` if they may settle its spelling."""
    profile = surveyed(passes, surveyor_of([name], roles, options, jobs=1)).profiles[name]
    seen = [profile]
    if others and (profile.measured or profile).ambiguous:
        seen += surveyed(passes, surveyor_of(others, roles, options, jobs=1)).profiles.values()
    clues = SpellingClues.of([each.measured or each for each in seen], options)
    return Decider(roles, clues, (), 0).column(name, profile)
