"""Settling how a table's rows are to be read, over all of them, and then reading them a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table import dates
from ruleproof.table.clues import SpellingClues, one_unit
from ruleproof.table.convert import as_it_is, convert
from ruleproof.table.deciding import decide_schema
from ruleproof.table.labels import label_codes
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.profile import Profile
from ruleproof.table.raw import RawTable
from ruleproof.table.roles import Roles, Rows
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.survey import Passes, Survey
from ruleproof.table.table import Column, Kind, Table
from ruleproof.table.traits import Trait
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

    def __call__(self, rows: Rows) -> Batch:
        assert rows.labels is not None
        table = self.table(rows.raw)
        labels = label_codes(rows.raw, rows.labels, self.schema.labels, closed=self.closed)
        if self.weights is None:
            return Batch(table, labels, None)
        return Batch(table, labels, *self.weights.units(rows, self.schema.weight_places))


@dataclass(frozen=True)
class Reading:
    """What going through a table showed."""

    read: BatchReader
    notes: list[str]
    left_out: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # the positions of the rows with no label


def _weight_reader(found: Survey, roles: Roles, options: ReadOptions) -> WeightReader | None:
    return None if found.weights is None else WeightReader.of(roles.weight_name, found.weights, options)


def first_reading(outline: RawTable, found: Survey, passes: Passes, roles: Roles, options: ReadOptions) -> Reading:
    """Decide the schema."""
    notes = list(outline.notes)
    schema = decide_schema(outline, found, roles, options, notes)
    if (weights := _weight_reader(found, roles, options)) is not None:
        schema = with_weights(schema, roles.weight_name, passes(weights.facts, []), notes)
    return Reading(BatchReader(schema, schema.columns, weights, surveyed=True), notes, found.unlabelled)


def _check_units(column: Column, profile: Profile, schema: Schema, notes: list[str]) -> None:
    """5% is read as 5, while a workbook stores it as 0.05, so the two must not be taken for one another."""
    if schema.traits is None:
        return
    one_unit(column.name, profile)
    was_percent = Trait.PERCENT in schema.traits.get(column.name, ())
    if Trait.PERCENT in profile.traits and not was_percent:
        raise DataError(
            f"column {column.name!r} is written with %, but the model learned it as plain numbers, in which 5% may "
            "have been 0.05 or 5; write it as it was then"
        )
    if was_percent and Trait.PERCENT not in profile.traits and profile.fits["."].cells:
        notes.append(f"column {column.name!r} was learned with % and has none here, so 5 is taken to mean 5%")


def _settled(column: Column, profile: Profile, clues: SpellingClues) -> Column:
    if column.kind is not Kind.DATE:
        profile = profile.as_measured
        return column._replace(spelling=clues.number_spelling(column.name, profile, column.spelling))
    if profile.needs_nanoseconds and column.ticks_a_day == dates.MICROSECONDS:
        column = column._replace(ticks_a_day=dates.NANOSECONDS)
    return column._replace(
        spelling=clues.date_spelling(column.name, profile, column.spelling),
        latest_year=clues.latest_year(column.name, profile, column.latest_year),
    )


def later_reading(
    outline: RawTable, found: Survey, roles: Roles, schema: Schema, columns: Sequence[Column], *, closed: bool = False
) -> Reading:
    """By a model's schema. The survey has the columns whose spelling may differ from that of the model's table."""
    notes, settled = list(outline.notes), []
    clues = SpellingClues.of(found.profiles.values(), schema.reading)
    for column in columns:
        at = outline.find(column.name)
        if at is not None and (profile := found.profiles.get(outline.names[at])):
            _check_units(column, profile, schema, notes)
            column = _settled(column, profile, clues)
        settled.append(column)
    read = BatchReader(schema, settled, _weight_reader(found, roles, schema.reading), closed=closed)
    return Reading(read, notes, found.unlabelled)
