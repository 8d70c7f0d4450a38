"""From whatever the user passed to a row source, with the schema that its rows call for."""

from collections.abc import Callable, Sequence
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
from ruleproof.sources.pushdown import DuckSource, quick_survey
from ruleproof.sources.related import has_copies
from ruleproof.sources.sparse import COPIES, ColumnChoice, has_copied_rows, widened, with_named_columns
from ruleproof.sources.streaming import Runner, StreamSource
from ruleproof.table.batches import (
    Reading,
    first_reading,
)
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.raw import RawTable, as_text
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
    resolve,
    with_missing_resolved,
)
from ruleproof.table.schema import Schema
from ruleproof.table.survey import Passes, Survey, surveyed, surveyor_of

T = TypeVar("T")


@dataclass(frozen=True)
class Resources:
    jobs: int = 1
    client: Any = None
    progress: Progress | None = None


def raw_rows(
    data: Any, roles: Roles, options: ReadOptions, hints: Hints, resources: Resources, streaming: Streaming
) -> RawTable | Parts | SparseTable:
    streaming = streaming if roles.are_in_table else Streaming.IF_SEVERAL
    streaming = Streaming.ALWAYS if resources.client is not None else streaming
    table = Gatherer(options, hints, streaming, resources.jobs).gather(data)
    if isinstance(table, Parts) and not roles.are_in_table:
        raise OptionError("a streamed table must hold its own labels, weights and groups; name their columns")
    return table


def outline_of(table: RawTable | Parts) -> RawTable:
    return table if isinstance(table, RawTable) else table.outline


def in_one_pass(rows: RawRows, function: Callable[[RawRows], T], names: Sequence[str]) -> T:
    return function(rows)


def held_in_memory(rows: RawRows, reading: Reading, resources: Resources) -> MemorySource:
    return MemorySource(reading.read(rows), reading.read.schema, reading.notes, resources.jobs, reading.left_out)


def _open_in_memory(raw: RawTable, labelling: Labelling, resources: Resources) -> MemorySource:
    roles, options, rows = labelling.roles, labelling.options, labelling(raw)
    passes = partial(in_one_pass, rows)
    found = surveyed(passes, surveyor_of(feature_names(raw, roles), roles, options, resources.jobs))
    reading = first_reading(raw, found, passes, roles, options)
    return held_in_memory(rows, with_relations(reading, raw, passes, roles, rows.raw.rows), resources)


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
        return partial(in_one_pass, RawRows(table))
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
    measured = targets.measured_target(
        target, outline_of(table), _unlabelled_passes(table, options, resources), options
    )
    if measured is None:
        return source or as_labels()
    if roles.numbers is Numbers.REFUSED:
        raise targets.no_label(roles.target_name, measured[1])
    return _open_labelled(table, Labelling(replace(roles, target=measured[0]), options), resources)


def _open(data: Any, table: RawTable | Parts, roles: Roles, options: ReadOptions, resources: Resources) -> RowSource:
    outline = outline_of(table)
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


def note_copies(source: RowSource) -> None:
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
    table = raw_rows(data, roles, options, hints, resources, streaming)
    if isinstance(table, SparseTable):
        source = _open_sparse(data, table, roles, options, resources, choose)
    else:
        source = _open(data, table, roles, options, resources)
    source.files = input_files(data)
    note_copies(source)
    pa.default_memory_pool().release_unused()  # the text is gone, and the search cannot use Arrow's spare memory
    return source


def columns_named_in(
    texts: Sequence[str], data: Any, roles: Roles, options: ReadOptions, resources: Resources
) -> Schema:
    """Of a table that needs no labels, with just the columns that these rules may name."""
    table = raw_rows(data, roles, options, Hints(), resources, Streaming.IF_LARGE)
    if isinstance(table, SparseTable):
        raise OptionError("a large sparse table cannot give the kinds of its columns; compare saved models on it")
    outline, roles = outline_of(table), replace(roles, is_rich=True)
    options = with_missing_resolved(replace(options, header=outline.named) if is_path(data) else options, outline)
    passes = _unlabelled_passes(table, options, resources)
    columns = {each.name: each for text in texts for each in targets.columns_in(text, outline, passes, roles, options)}
    return Schema(tuple(columns.values()), tuple(outline.names), "", (), (), named=outline.named, reading=options)


def _first_texts(names: Sequence[str], rows: int, raw: RawTable) -> dict[str, list[str | None]]:
    first = np.arange(min(rows, raw.rows))
    columns = {name: as_text(raw.columns[raw.index[name]].take(first)) for name in names}
    return {name: cells.words.take(cells.row_words).to_pylist() for name, cells in columns.items()}


class Glimpse(NamedTuple):
    """Of a table whose columns have no kinds or roles yet."""

    rows: int
    names: list[str]
    first_cells: dict[str, list[str | None]]  # of some of the columns


def glimpse_of(
    data: Any, target: str | None, options: ReadOptions, resources: Resources, *, rows: int, columns: int
) -> Glimpse:
    """With the first cells of so many columns: the first ones, and the last, which is the label unless one is named."""
    table = raw_rows(data, Roles(), options, Hints(target=target), resources, Streaming.IF_LARGE)
    table = table.narrowed(range(min(columns, table.width))) if isinstance(table, SparseTable) else table
    outline = outline_of(table)
    names = list(dict.fromkeys([*outline.names[: columns - 1], outline.names[-1]]))
    texts = partial(_first_texts, names, rows)
    if isinstance(table, RawTable):
        return Glimpse(outline.rows, outline.names, texts(table))
    first_cells = next(Runner(table).map(texts, names, positions=np.arange(min(rows, outline.rows))))
    return Glimpse(outline.rows, outline.names, first_cells)
