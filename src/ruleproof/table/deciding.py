"""From the survey of a table to its schema."""

import re
from collections.abc import Iterator

from ruleproof import limits
from ruleproof.errors import DataError, listing
from ruleproof.table.clues import SpellingClues
from ruleproof.table.kinds import FEWEST_IDENTIFIER_ROWS, MOST_EXTRA_HEADER_ROWS, Decider, LeftOut, numbers_rows
from ruleproof.table.labels import LabelCounts
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import Roles, index_name
from ruleproof.table.schema import Schema
from ruleproof.table.spellings import number
from ruleproof.table.survey import Survey
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait
from ruleproof.wording import counted

_DONT_CARES = ("x", "-")
_USUAL_FLAG = re.compile(r"[01](?:\.0*(?:e[+-]?0+)?)?|\+1|-0")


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
        label = next(own.label for own in labels.values() if own.first == decider.lone_label_rows - 1)
        place = outline.places.name(decider.lone_label_rows - 1)
        yield f"only {place} has the label {label!r}; {decider.header_advice(0)}"
    if {"0", "1"} <= labels.keys() <= {"0", "1", *_DONT_CARES}:
        for label in (labels[key].label for key in _DONT_CARES if key in labels):
            yield f"{label!r} counts as a label beside 0 and 1; --missing={label} would make it a don't-care"


def _traits(column: Column, profile: Profile) -> tuple[Trait, ...]:
    traits = set(profile.traits)
    if column.kind is Kind.CATEGORICAL or column.levels:
        traits &= {Trait.NUMBER, Trait.FLOAT, Trait.PADDED, Trait.DATE, Trait.DURATION}
    elif column.kind is Kind.BOOLEAN:
        traits &= {Trait.PADDED, Trait.PERCENT}
        numbers = (word for word in profile.words or () if word and number(word, column.spelling or ".") is not None)
        if not all(map(_USUAL_FLAG.fullmatch, numbers)):
            traits.add(Trait.SPELLED)
    else:
        traits -= {Trait.NUMBER, Trait.DATE}
        if profile.fits[column.spelling or ("dmy" if column.kind is Kind.DATE else ".")].spelled:
            traits.add(Trait.SPELLED)
    return tuple(sorted(traits))


def _columns(found: Survey, decider: Decider) -> tuple[dict[str, Column | LeftOut], dict[str, tuple[Trait, ...]]]:
    decided: dict[str, Column | LeftOut] = {}
    traits: dict[str, tuple[Trait, ...]] = {}
    alike: dict[int, Column] = {}  # a wide array shares a few profiles among its columns
    for name, profile in found.profiles.items():
        is_usual = name not in decider.roles.ordered
        if is_usual and (twin := alike.get(id(profile))):
            decided[name], own = Column(name, *twin[1:]), traits.get(twin.name)
        elif isinstance(column := decided.setdefault(name, decider.column(name, profile)), Column):
            own = _traits(column, profile)
            alike |= {id(profile): column} if is_usual else {}
        else:
            continue
        if own:
            traits[name] = own
    return decided, traits


def decide_schema(outline: RawTable, found: Survey, roles: Roles, options: ReadOptions, notes: list[str]) -> Schema:
    """All but the weights."""
    notes.extend(unlabelled_notes(outline, found, roles.target_name))
    labels, counts = found.labels.ordered(roles.target_name)
    clues = SpellingClues.of({id(seen): seen for seen in found.profiles.values()}.values(), options)
    lone = _lone_label_rows(found.labels, found.unlabelled[:MOST_EXTRA_HEADER_ROWS].tolist())
    depths = () if outline.header is None else outline.header.depths
    decider = Decider(roles, clues, depths, lone if lone <= len(depths) else 0, notes)
    notes.extend(_label_notes(outline, found, decider))
    decided, traits = _columns(found, decider)

    columns = [column for column in decided.values() if isinstance(column, Column)]
    identifiers = [name for name, column in decided.items() if column is LeftOut.IDENTIFIER]
    candidates = (column for column in columns if found.profiles[column.name].leading)
    numbered = [
        own.name for own in candidates if own.name not in roles.ordered and numbers_rows(own, found.profiles[own.name])
    ]
    for name in identifiers:
        seen = len(found.profiles[name].leading)
        why = "all values differ" if seen == sum(counts) else f"its first {seen:,} values differ"
        notes.append(f"column {name!r} is an identifier ({why}): it names rows and is not used in rules")
    if roles.leave_out_row_numbers and 0 < len(numbered) < len(columns):
        notes += [f"column {name!r} is taken for an identifier and left out; --ordered keeps it" for name in numbered]
        columns = [column for column in columns if column.name not in numbered]
        identifiers, numbered = identifiers + numbered, []
    if (index := index_name(outline, roles)) is not None:
        subject = "the unnamed first column" if outline.row_names is None else f"the saved index {index!r}"
        notes.append(f"{subject} is an identifier: it names rows and is not used in rules")
        identifiers.append(index)
    if too_many := [name for name, column in decided.items() if column is LeftOut.TOO_MANY_VALUES]:
        notes.append(f"left out {listing(too_many, 50)}: text with more than {limits.CATEGORIES:,} different values")
    if not columns:
        raise DataError(
            "no column is left to build a rule from: each is the label, ignored, an identifier or of too many values"
        )
    return Schema(
        tuple(columns),
        tuple(outline.names),
        roles.target_name,
        labels,
        counts,
        identifier=next(iter(identifiers), None),
        named=outline.named,
        reading=options,
        row_numbers=tuple(numbered),
        traits=traits,
    )
