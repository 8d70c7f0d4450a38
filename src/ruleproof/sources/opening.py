"""From whatever the user passed to a row source: deciding the schema, or reading by a model's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ruleproof import limits
from ruleproof.errors import DataError, OptionError, TooManyLabels
from ruleproof.runtime.runner import Progress
from ruleproof.sources import targets
from ruleproof.sources.base import RowSource
from ruleproof.sources.gathering import Gatherer, Streaming
from ruleproof.sources.listing import input_files
from ruleproof.sources.memory import MemorySource
from ruleproof.sources.parts import Parts
from ruleproof.sources.pushdown import DuckSource, plain_columns, quick_survey
from ruleproof.sources.related import has_copies
from ruleproof.sources.sparse import COPIES, ColumnChoice, for_a_model, has_copied_rows, widened, with_named_columns
from ruleproof.sources.streaming import Runner, StreamSource
from ruleproof.table.batches import (
    BatchReader,
    Purpose,
    Reading,
    first_reading,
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
    Numbers,
    RawRows,
    Roles,
    feature_names,
    located,
    resolve,
    with_missing_resolved,
)
from ruleproof.table.schema import Schema
from ruleproof.table.survey import Passes, Survey, Surveyor, surveyed, surveyor_of
from ruleproof.table.table import Column, Kind, Table
from ruleproof.table.text import Text
from ruleproof.table.withheld import recovered

T = TypeVar("T")


@dataclass(frozen=True)
class Resources:
    jobs: int = 1
    client: Any = None
    progress: Progress | None = None


def _gather(
    data: Any, roles: Roles, options: ReadOptions, hints: Hints, resources: Resources, streaming: Streaming
) -> RawTable | Parts | SparseTable:
    streaming = streaming if roles.are_in_table else Streaming.IF_SEVERAL
    streaming = Streaming.ALWAYS if resources.client is not None else streaming
    table = Gatherer(options, hints, streaming, resources.jobs).gather(data)
    if isinstance(table, Parts) and not roles.are_in_table:
        raise OptionError("a streamed table must hold its own labels, weights and groups; name their columns")
    return table


def _outline(table: RawTable | Parts) -> RawTable:
    return table if isinstance(table, RawTable) else table.outline


def _in_one_pass(rows: RawRows, function: Callable[[RawRows], T], names: Sequence[str]) -> T:
    return function(rows)


def _held(rows: RawRows, reading: Reading, resources: Resources) -> MemorySource:
    return MemorySource(reading.read(rows), reading.read.schema, reading.notes, resources.jobs, reading.left_out)


def _open_in_memory(raw: RawTable, labelling: Labelling, resources: Resources) -> MemorySource:
    roles, options, rows = labelling.roles, labelling.options, labelling(raw)
    passes = partial(_in_one_pass, rows)
    found = surveyed(passes, surveyor_of(feature_names(raw, roles), roles, options, resources.jobs))
    reading = first_reading(raw, found, passes, roles, options)
    return _held(rows, with_relations(reading, raw, passes, roles, rows.raw.rows), resources)


def _open_streamed(parts: Parts, labelling: Labelling, resources: Resources) -> StreamSource:
    roles, options = labelling.roles, labelling.options
    runner = Runner(parts, resources.client, resources.progress)
    passes, names = partial(runner.total, labelling), feature_names(parts.outline, roles)
    quick = quick_survey(runner, names, roles, options)
    found = quick or Survey()
    others = [name for name in names if name not in found.profiles]
    if others or quick is None:
        rest = surveyed(passes, surveyor_of(others, roles, options, 1 if runner.distributed else resources.jobs))
        profiles = found.profiles | rest.profiles
        found = replace(rest, profiles={name: profiles[name] for name in names})
    engine = StreamSource if quick is None else DuckSource
    reading = first_reading(parts.outline, found, passes, roles, options)
    rows = parts.rows - len(reading.left_out)
    return engine(runner, labelling, with_relations(reading, parts.outline, passes, roles, rows))


def _open_labelled(table: RawTable | Parts, labelling: Labelling, resources: Resources) -> RowSource:
    if isinstance(table, RawTable):
        return _open_in_memory(table, labelling, resources)
    return _open_streamed(table, labelling, resources)


def _unlabelled_passes(table: RawTable | Parts, options: ReadOptions, resources: Resources) -> Passes:
    if isinstance(table, RawTable):
        return partial(_in_one_pass, RawRows(table))
    return partial(Runner(table, resources.client, resources.progress).total, Labelling(Roles(), options))


def _open_by_target(table: RawTable | Parts, roles: Roles, options: ReadOptions, resources: Resources) -> RowSource:
    """As labels if they are few. Only otherwise is the column looked at again, to see whether it is a measurement."""
    target, as_labels = roles.target, partial(_open_labelled, table, Labelling(roles, options), resources)
    is_categorical = isinstance(target, str) and target in roles.categorical
    if roles.numbers is Numbers.LABELS or is_categorical or target is None or isinstance(target, Computed):
        return as_labels()
    source = None
    with suppress(TooManyLabels):
        source = as_labels()
        if len(source.schema.labels) <= (2 if roles.numbers is Numbers.MEASUREMENTS else limits.NUMBERS_AS_LABELS):
            return source
    measured = targets.measured_target(target, _outline(table), _unlabelled_passes(table, options, resources), options)
    if measured is None:
        return source or as_labels()
    if roles.numbers is Numbers.REFUSED:
        raise targets.no_label(roles.target_name, measured[1])
    return _open_labelled(table, Labelling(replace(roles, target=measured[0]), options), resources)


def _open(data: Any, table: RawTable | Parts, roles: Roles, options: ReadOptions, resources: Resources) -> RowSource:
    outline = _outline(table)
    options = replace(options, header=outline.named) if is_path(data) else options
    if options.header_rows and outline.header:
        options = replace(options, header_words=outline.header.more_words)
    if not is_path(data) and not outline.named:  # an array is the features that someone chose
        roles = replace(roles, leave_out_counters=False)
    options = with_missing_resolved(options, outline)
    if isinstance(roles.target, str) and targets.is_typed(roles.target, outline):
        passes = _unlabelled_passes(table, options, resources)
        roles = replace(roles, target=targets.typed_target(roles.target, outline, passes, roles, options))
    return _open_by_target(table, resolve(outline, roles), options, resources)


def _may_have_copies(schema: Schema) -> bool:
    return not schema.relations.independent and schema.relations.group is None and schema.weight is None


def _open_sparse(
    data: Any,
    sparse: SparseTable,
    roles: Roles,
    options: ReadOptions,
    resources: Resources,
    choose: ColumnChoice | None,
) -> RowSource:
    if sparse.is_small:
        return _open(data, sparse.whole(), roles, options, resources)
    if choose is None:
        raise DataError(
            f"this needs every column, and a sparse table of {sparse.rows:,} x {sparse.width:,} is too large"
        )
    named = [*targets.possible_names(roles.target), *options.missing_in]
    source = _open(data, few := with_named_columns(sparse, roles, named), roles, options, resources)
    if _may_have_copies(source.schema) and has_copied_rows(sparse):
        roles = replace(roles, group=COPIES, leave_out_units=True)
        source = _open(data, few := with_named_columns(sparse, roles, named), roles, options, resources)
    assert isinstance(source, MemorySource)
    if not (places := sorted(set(choose(source, sparse)) - sparse.places_of(few.names))):
        return source
    more = sparse.read(places)
    more = more.take(source.batch.table.positions) if len(source.left_out) else more
    labelling = Labelling(Roles(target=np.zeros(more.rows, bool)), replace(options, missing_in={}))
    return widened(source, _open_in_memory(more, labelling, resources))


def _note_copies(source: RowSource) -> None:
    schema = source.schema
    if _may_have_copies(schema) and not schema.untried_columns and has_copies(source):
        source.schema = replace(schema, relations=replace(schema.relations, has_copies=True))


def open_source(
    data: Any,
    roles: Roles,
    options: ReadOptions,
    resources: Resources,
    streaming: Streaming = Streaming.IF_LARGE,
    choose: ColumnChoice | None = None,
) -> RowSource:
    """`choose` picks the columns of a sparse table that is too large to be read whole."""
    hints = Hints(target=roles.target if isinstance(roles.target, str) else None)
    table = _gather(data, roles, options, hints, resources, streaming)
    if isinstance(table, SparseTable):
        source = _open_sparse(data, table, roles, options, resources, choose)
    else:
        source = _open(data, table, roles, options, resources)
    source.files = input_files(data)
    _note_copies(source)
    pa.default_memory_pool().release_unused()  # the text is gone, and the search cannot use Arrow's spare memory
    return source


def columns_named_in(
    texts: Sequence[str], data: Any, roles: Roles, options: ReadOptions, resources: Resources
) -> Schema:
    """Of a table that needs no labels, with just the columns that these rules may name."""
    table = _gather(data, roles, options, Hints(), resources, Streaming.IF_LARGE)
    if isinstance(table, SparseTable):
        raise OptionError("a large sparse table cannot give the kinds of its columns; compare saved models on it")
    outline, roles = _outline(table), replace(roles, is_rich=True)
    options = with_missing_resolved(replace(options, header=outline.named) if is_path(data) else options, outline)
    passes = _unlabelled_passes(table, options, resources)
    columns = {each.name: each for text in texts for each in targets.columns_in(text, outline, passes, roles, options)}
    return Schema(tuple(columns.values()), tuple(outline.names), "", (), (), named=outline.named, reading=options)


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
    names = _names_by_position(_outline(table), schema, from_file=from_file)
    if names == _outline(table).names:
        return table
    return table.renamed(names) if isinstance(table, Parts) else replace(table, names=names)


def _surveyor(table: RawTable | Parts, columns: Sequence[Column], options: ReadOptions, purpose: Purpose) -> Surveyor:
    """New rows may have changed in any column. Otherwise only numbers and dates can be spelled in another way."""
    outline, plain = _outline(table), plain_columns(table) if isinstance(table, Parts) else {}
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
        return _outline(self.table)


def gathered(data: Any, schema: Schema, roles: Roles, resources: Resources) -> Gathered:
    if isinstance(data, Gathered):
        return data
    expected = [column.name for column in schema.columns] + ([] if roles.target is None else list(schema.label_names))
    has_header = schema.named and schema.reading.header is not False
    hints = Hints(tuple(expected) if has_header else (), schema.target, from_model=True)
    hints = replace(hints, keeps_blank_records=roles.target is None)
    table = _gather(data, roles, schema.reading, hints, resources, Streaming.IF_LARGE)
    if isinstance(table, SparseTable):
        if is_path(data) and not schema.named:
            raise DataError("the model goes by position, and a LIBSVM file may count from 0 or 1; load it as a matrix")
        table = for_a_model(table, schema, roles)
    return Gathered(_named_as_learned(table, schema, from_file=is_path(data)))


def _typed_again(table: RawTable | Parts, schema: Schema, resources: Resources) -> Computed:
    """Its columns are read as any others of a model are. No change in them is accepted, as it would change labels."""
    outline, columns = _outline(table), schema.target_columns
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
    outline = _outline(table)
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
        passes = partial(_in_one_pass, rows)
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
    source = StreamSource(rows, labelling, reading) if isinstance(rows, Runner) else _held(rows, reading, resources)
    if purpose.uses is not None:
        _note_copies(source)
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
    table = _gather(data, Roles(), schema.reading, hints, resources, Streaming.IF_SEVERAL)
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
