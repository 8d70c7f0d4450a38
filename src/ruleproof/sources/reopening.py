"""Reading a table by a model's schema."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ruleproof.errors import DataError
from ruleproof.sources import targets
from ruleproof.sources.base import RowSource
from ruleproof.sources.gathering import Streaming
from ruleproof.sources.opening import Resources, held_in_memory, in_one_pass, note_copies, outline_of, raw_rows
from ruleproof.sources.parts import Parts
from ruleproof.sources.pushdown import plain_columns
from ruleproof.sources.sparse import for_a_model
from ruleproof.sources.streaming import Runner, StreamSource
from ruleproof.table.batches import (
    BatchReader,
    Purpose,
    Reading,
    later_reading,
    with_column,
    with_own_weights,
)
from ruleproof.table.convert import locate
from ruleproof.table.dates import Moments
from ruleproof.table.deciding import unlabelled_notes
from ruleproof.table.kinds import padded_codes_in, versions_in
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.original_values import OriginalValues, original_values
from ruleproof.table.profile import profile
from ruleproof.table.raw import RawTable
from ruleproof.table.readers import is_path
from ruleproof.table.readers.sparse import SparseTable
from ruleproof.table.relating import with_relations
from ruleproof.table.roles import (
    Computed,
    Labelling,
    RawRows,
    Roles,
    located,
)
from ruleproof.table.schema import Schema
from ruleproof.table.survey import Passes, Survey, Surveyor, surveyed
from ruleproof.table.table import Column, Kind, Table
from ruleproof.table.text import Text
from ruleproof.table.withheld import recovered


def _names_by_position(outline: RawTable, schema: Schema, *, from_file: bool) -> list[str]:
    """Where one side has no column names, the table must have the model's columns, with or without the labels."""
    if outline.named and (schema.named or any(name in outline.index for name in schema.names)):
        return outline.names
    if from_file and not outline.named and schema.named and schema.reading.header is not False:
        return outline.names
    width = len(outline.names) + outline.sparse_columns
    is_partial = schema.untried_columns > 0 or outline.sparse_columns > 0
    is_as_wide = 0 <= schema.width - width <= len(schema.label_names)
    if is_partial and is_as_wide and "column0" not in schema.names:  # both count from 1, and hold only some columns
        return outline.names
    for names in (schema.names, [name for name in schema.names if name not in (*schema.label_names, schema.weight)]):
        if len(names) == width and not schema.untried_columns:
            return list(names)
    raise DataError(
        f"the table has {width:,} columns, matched by position, and the model was learned on {schema.width:,}"
    )


class _Reopened(NamedTuple):
    rows: RawRows | Runner
    labelling: Labelling
    reading: Reading


def _named_as_learned(table: RawTable | Parts, schema: Schema, *, from_file: bool) -> RawTable | Parts:
    names = _names_by_position(outline_of(table), schema, from_file=from_file)
    if names == outline_of(table).names:
        return table
    return table.renamed(names) if isinstance(table, Parts) else replace(table, names=names)


def _surveyor(table: RawTable | Parts, columns: Sequence[Column], options: ReadOptions, purpose: Purpose) -> Surveyor:
    """New rows may have changed in any column. Otherwise only numbers and dates can be spelled in another way."""
    outline, plain = outline_of(table), plain_columns(table) if isinstance(table, Parts) else {}
    names, with_words = [], []
    for column, at in zip(columns, locate(outline, columns), strict=True):
        name = outline.names[at]
        may_be_text = name not in plain if isinstance(table, Parts) else isinstance(table.columns[at], Text | Moments)
        if purpose.uses is not None or (may_be_text and not column.has_words):
            names.append(name)
        if column.has_words:
            with_words.append(name)
    return Surveyor(names, options, thorough=with_words, may_be_categories=with_words)


def _with_own_weight(roles: Roles, outline: RawTable, name: str) -> Roles:
    if outline.find(name) is None:
        outline.notes.append(f"the table lacks the model's weight column {name!r}, so each row counts once")
        return roles
    return replace(roles, weight=name)


class Gathered(NamedTuple):
    """A table for a model, which can be read several times, as standard input cannot."""

    table: RawTable | Parts

    @property
    def outline(self) -> RawTable:
        return outline_of(self.table)


def gathered(data: Any, schema: Schema, roles: Roles, resources: Resources) -> Gathered:
    if isinstance(data, Gathered):
        return data
    expected = [column.name for column in schema.columns] + ([] if roles.target is None else list(schema.label_names))
    has_header = schema.named and schema.reading.header is not False
    hints = Hints(tuple(expected) if has_header else (), schema.target, from_model=True)
    hints = replace(hints, keeps_blank_records=roles.target is None)
    table = raw_rows(data, roles, schema.reading, hints, resources, Streaming.IF_LARGE)
    if isinstance(table, SparseTable):
        if is_path(data) and not schema.named:
            raise DataError("the model goes by position, and a LIBSVM file may count from 0 or 1; load it as a matrix")
        table = for_a_model(table, schema, roles)
    return Gathered(_named_as_learned(table, schema, from_file=is_path(data)))


def _typed_again(table: RawTable | Parts, schema: Schema, resources: Resources) -> Computed:
    """Its columns are read as any others of a model are. No change in them is accepted, as it would change labels."""
    outline, columns = outline_of(table), schema.target_columns
    if lacking := [column.name for column in columns if outline.find(column.name) is None]:
        raise DataError(f"the table lacks the column {lacking[0]!r}, which the target {schema.target!r} tests")
    of_targets = targets.target_schema(columns, schema.reading)
    reading = _reopen(Gathered(table), of_targets, columns, Roles(), resources, Purpose(uses={})).reading
    return targets.typed_again(schema, outline, reading.read.table)


def _reopen(
    data: Any, schema: Schema, columns: Sequence[Column], roles: Roles, resources: Resources, purpose: Purpose
) -> _Reopened:
    """A pass settles how these rows spell their numbers and dates, so that every part is read alike."""
    table = gathered(data, schema, roles, resources).table
    outline = outline_of(table)
    places = {name: outline.find(name) for name in schema.reading.missing_in}
    own_words = {outline.names[at]: schema.reading.missing_in[name] for name, at in places.items() if at is not None}
    options = replace(schema.reading, missing_in=own_words)
    is_test = purpose.uses is not None and roles.target is not None
    if is_test and roles.weight is None and schema.weight in schema.names:
        roles = _with_own_weight(roles, outline, str(schema.weight))
    if schema.target_columns and isinstance(roles.target, str) and roles.target == schema.target:
        roles = replace(roles, target=_typed_again(table, schema, resources))
    labelling = Labelling(located(outline, roles), options, schema.labels)
    rows: RawRows | Runner
    passes: Passes
    if isinstance(table, Parts):
        rows = Runner(table, resources.client, resources.progress)
        passes = partial(rows.total, labelling)
    else:
        rows = labelling(table)
        passes = partial(in_one_pass, rows)
    if purpose.uses is None:
        schema = recovered(schema, outline, passes)
        columns = schema.columns
    surveyor = replace(_surveyor(table, columns, options, purpose), jobs=resources.jobs)
    found = surveyed(passes, surveyor) if surveyor.names or roles.target is not None else Survey()
    reading = later_reading(outline, found, labelling.roles, schema, columns, purpose)
    if is_test:
        reading = with_own_weights(reading, labelling.roles, passes)
        reading = with_relations(reading, outline, passes, labelling.roles, outline.rows - len(reading.left_out))
    if purpose.also_read is not None:
        reading = with_column(reading, purpose.also_read, outline, passes)
    if roles.target is not None:
        reading.notes.extend(unlabelled_notes(outline, found, roles.target_name))
    return _Reopened(rows, labelling, reading)


def reopen_source(data: Any, schema: Schema, roles: Roles, resources: Resources, purpose: Purpose) -> RowSource:
    """Labelled rows, read as the model's table was."""
    rows, labelling, reading = _reopen(data, schema, schema.columns, roles, resources, purpose)
    source = (
        StreamSource(rows, labelling, reading) if isinstance(rows, Runner) else held_in_memory(rows, reading, resources)
    )
    if purpose.uses is not None:
        note_copies(source)
    return source


class NewRows(NamedTuple):
    tables: Iterator[Table]  # a part at a time
    notes: list[str]


def unlabelled(data: Any, schema: Schema, columns: Sequence[Column], resources: Resources, purpose: Purpose) -> NewRows:
    """The given columns of new rows."""
    rows, _, reading = _reopen(data, schema, columns, Roles(), resources, purpose)
    if isinstance(rows, Runner):
        return NewRows(rows.map(reading.read.table, rows.names_for(reading.read)), reading.notes)
    return NewRows(iter([reading.read.table(rows.raw)]), reading.notes)


def _original_values_of(read: BatchReader, raw: RawTable) -> OriginalValues:
    return original_values(raw, read.table(raw))


def values_as_given(data: Any, schema: Schema, resources: Resources) -> OriginalValues:
    rows, _, reading = _reopen(data, schema, schema.columns, Roles(), resources, Purpose(uses={}, accepts_changes=True))
    of_part = partial(_original_values_of, reading.read)
    found: OriginalValues = {}
    for part in rows.map(of_part, rows.names_for(reading.read)) if isinstance(rows, Runner) else [of_part(rows.raw)]:
        for name, values in part.items():
            found[name] = values | found.get(name, {})
    return found


def codes_among(data: Any, schema: Schema, resources: Resources) -> list[str]:
    """The columns of numbers in which these further rows show codes or versions."""
    numbers = [column for column in schema.columns if column.kind is Kind.NUMBER and not column.levels]
    hints = Hints(schema.names, from_model=True)
    table = raw_rows(data, Roles(), schema.reading, hints, resources, Streaming.IF_SEVERAL)
    if isinstance(table, SparseTable):
        return []
    if not isinstance(raw := _named_as_learned(table, schema, from_file=is_path(data)), RawTable):
        return []
    names = []
    for column, at in zip(numbers, locate(raw, numbers), strict=True):
        found = profile(raw, raw.columns[at], schema.reading, thorough=True)
        if versions_in(column.name, found, schema.reading) or padded_codes_in(found):
            names.append(column.name)
    return names
