"""Settling how a table's rows are to be read, over all of them, and then reading them a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ruleproof.errors import DataError, OptionError
from ruleproof.table import dates
from ruleproof.table.changes import Use, changes_in, learned_unit
from ruleproof.table.clues import SpellingClues
from ruleproof.table.convert import as_it_is, convert
from ruleproof.table.deciding import column_named, decide_schema
from ruleproof.table.keys import cell_keys
from ruleproof.table.labels import label_codes
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import RawRows, Roles
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.survey import Passes, Survey
from ruleproof.table.table import Column, Kind, Table
from ruleproof.table.times import times_in
from ruleproof.table.traits import Trait
from ruleproof.table.units import PERCENT, distinct_units
from ruleproof.table.weights import WeightReader, with_weights


@dataclass(frozen=True)
class BatchReader:
    schema: Schema
    columns: Sequence[Column]  # the schema's, or some of them, with the spellings and ticks of these rows
    weights: WeightReader | None = None
    surveyed: bool = False  # the schema was decided from these very rows
    closed: bool = False  # a label that the schema lacks is refused

    def table(self, raw: RawTable) -> Table:
        options = self.schema.reading
        ready = as_it_is(raw, self.columns, options) if self.surveyed else None
        return ready or convert(raw, self.columns, options, self.schema.identifier)

    def _units(self, rows: RawRows) -> Array | None:
        if (name := self.schema.relations.group) is None:
            return None
        if rows.groups is not None:
            return cell_keys(rows.groups, self.schema.reading.missing)
        at = rows.raw.find(name)
        return None if at is None else cell_keys(rows.raw.columns[at], self.schema.reading.for_column(name).missing)

    def _times(self, raw: RawTable, table: Table) -> Array | None:
        if (time := self.schema.relations.time) is None or raw.find(time.name) is None:
            return None
        return times_in(table if time.name in table.index else convert(raw, [time], self.schema.reading), time.name)

    def __call__(self, rows: RawRows) -> Batch:
        assert rows.labels is not None
        table = self.table(rows.raw)
        labels = label_codes(rows.raw, rows.labels, self.schema.labels, closed=self.closed)
        weights, rounded = (None, None) if self.weights is None else self.weights.units(rows, self.schema.weight_places)
        return Batch(table, labels, weights, rounded, self._units(rows), self._times(rows.raw, table), rows.amounts)


@dataclass(frozen=True)
class Reading:
    """What going through a table showed."""

    read: BatchReader
    notes: list[str]
    left_out: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # the positions of the rows with no label


@dataclass(frozen=True)
class Purpose:
    """Why a table is read by a model's schema. By default it is the model's own table, to be read just as it was."""

    uses: Mapping[str, Use] | None = None  # for new rows, which are checked for changes: the columns in the rules
    accepts_changes: bool = False  # which are then noted
    has_known_labels: bool = False  # any other is refused
    checks_unused: bool = True  # columns that are not among the uses are checked for changes too
    also_read: str | None = None  # a column that the model need not have


def _weight_reader(found: Survey, roles: Roles, options: ReadOptions) -> WeightReader | None:
    return None if found.weights is None else WeightReader.of(roles.weight_name, found.weights, options)


def first_reading(outline: RawTable, found: Survey, passes: Passes, roles: Roles, options: ReadOptions) -> Reading:
    """Decide the schema."""
    notes = list(outline.notes)
    schema = decide_schema(outline, found, roles, options, notes)
    if (weights := _weight_reader(found, roles, options)) is not None:
        schema = with_weights(schema, roles.weight_name, passes(weights.facts, []), notes)
    return Reading(BatchReader(schema, schema.columns, weights, surveyed=True), notes, found.unlabelled)


def _settled(column: Column, profile: Profile, clues: SpellingClues) -> Column:
    if column.has_words:
        return column
    if column.kind is not Kind.DATE:
        profile = profile.as_measured
        unit = column.unit or next(iter(distinct_units(profile.units)), None)
        return column._replace(spelling=clues.number_spelling(column.name, profile, column.spelling), unit=unit)
    if profile.needs_nanoseconds and column.ticks_a_day == dates.MICROSECONDS:
        column = column._replace(ticks_a_day=dates.NANOSECONDS)
    return column._replace(
        spelling=clues.date_spelling(column.name, profile, column.spelling),
        latest_year=clues.latest_year(column.name, profile, column.latest_year),
    )


def _changes(outline: RawTable, column: Column, profile: Profile, schema: Schema, use: Use | None) -> Iterator[str]:
    name = outline.spelled(column.name)
    was_repeated = any(stored.strip() == column.name != new for new, stored in schema.stored_names.items())
    if name in outline.repeats.values() and not was_repeated:
        yield "stands twice in the table"
    yield from changes_in(column, profile, schema, use, has_types=outline.typed)


def later_reading(
    outline: RawTable, found: Survey, roles: Roles, schema: Schema, columns: Sequence[Column], purpose: Purpose
) -> Reading:
    """By a model's schema. The survey has the columns whose spelling may differ from that of the model's table."""
    notes, settled, uses = list(outline.notes), [], purpose.uses
    ordered = [column.name for column in columns if not column.has_words]
    profiles = {column.name: found.profiles.get(outline.spelled(column.name)) for column in columns}
    clues = SpellingClues.of((seen.measured or seen for name in ordered if (seen := profiles[name])), schema.reading)
    for column in columns:
        if (profile := profiles[column.name]) is None:
            settled.append(column)
            continue
        if uses is not None and column.name not in uses and not purpose.checks_unused:
            settled.append(_settled(column, profile, clues))
            continue
        changes = () if uses is None else _changes(outline, column, profile, schema, uses.get(column.name))
        for change in islice(changes, 1):
            if not purpose.accepts_changes:
                raise DataError(f"column {column.name!r} {change}; write it as it was, or give --accept-changes")
            notes.append(f"column {column.name!r} {change}")
        if learned_unit(column, schema) == PERCENT and Trait.PERCENT not in profile.traits and profile.fits["."].cells:
            notes.append(f"column {column.name!r} was learned with % and has none here, so 5 is taken to mean 5%")
        settled.append(_settled(column, profile, clues))
    read = BatchReader(schema, settled, _weight_reader(found, roles, schema.reading), closed=purpose.has_known_labels)
    return Reading(read, notes, found.unlabelled)


def with_own_weights(reading: Reading, roles: Roles, passes: Passes) -> Reading:
    """Test rows have their own unit of weight, or no weights."""
    read = reading.read
    schema = replace(read.schema, weight=None, weight_places=0, weights_rounded=False)
    if read.weights is not None:
        schema = with_weights(schema, roles.weight_name, passes(read.weights.facts, []), reading.notes)
    return replace(reading, read=replace(read, schema=schema))


def with_column(reading: Reading, name: str, outline: RawTable, passes: Passes) -> Reading:
    """One that the schema need not have."""
    read = reading.read
    if any(outline.spelled(column.name) == name for column in read.columns):
        return reading
    column = column_named(name, passes, Roles(), read.schema.reading)
    if not isinstance(column, Column):
        raise OptionError(f"column {name!r} has too many different values to count the rows by")
    return replace(reading, read=replace(read, columns=[*read.columns, column]))
