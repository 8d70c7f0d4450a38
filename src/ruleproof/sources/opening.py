"""From whatever the user passed to a row source: deciding the schema, or reading by a model's."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ruleproof.errors import DataError, OptionError
from ruleproof.runtime.progress import Progress
from ruleproof.sources import parts as stored
from ruleproof.sources.base import RowSource
from ruleproof.sources.memory import MemorySource
from ruleproof.sources.pushdown import DuckSource, quick_survey
from ruleproof.sources.streaming import Runner, StreamSource
from ruleproof.table.batches import read_batch
from ruleproof.table.convert import convert
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawTable
from ruleproof.table.readers import is_path, read_head, read_raw
from ruleproof.table.roles import Roles, resolve
from ruleproof.table.schema import Schema
from ruleproof.table.survey import decide_schema, survey
from ruleproof.table.table import Column, Table

STREAMED_BYTES = 64 << 20
STREAMED_CELLS = 10_000_000


@dataclass(frozen=True)
class Resources:
    jobs: int = 1
    client: Any = None
    progress: Progress | None = None


def _is_large(path: str) -> bool:
    if not os.path.isfile(path):
        return os.path.isdir(path) or (
            not os.path.exists(path) and glob.escape(path) != path and bool(glob.glob(path, recursive=True))
        )
    size = os.path.getsize(path)
    if size > 1 << 16 and read_head(path, 4) == b"PAR1":
        file = stored.parquet_file(path, path)
        return file.rows * len(file.types) > STREAMED_CELLS
    name = path.lower()
    return (
        name.removesuffix(".gz").endswith((".csv", ".tsv", ".txt"))
        and size * (8 if name.endswith(".gz") else 1) > STREAMED_BYTES
    )


def _runner(data: Any, options: ReadOptions, resources: Resources, expected: Sequence[str] = ()) -> Runner | None:
    if type(data).__name__ == "DuckDBPyRelation":
        parts = stored.relation_parts(data)
    elif hasattr(data, "to_delayed") and hasattr(data, "columns"):
        parts = stored.frame_parts(data)
    elif is_path(data) and (resources.client is not None or _is_large(os.fspath(data))):
        parts = stored.file_parts(os.fspath(data), options, expected)
    else:
        return None
    if not parts.parts:
        raise DataError("the table has no rows")
    return Runner(parts, resources.client, resources.progress)


def _check_named(roles: Roles) -> None:
    if not all(role is None or isinstance(role, str) for role in (roles.target, roles.weight)):
        raise OptionError("a streamed table must hold its own labels and weights; name their columns")


def _remembered(options: ReadOptions, data: Any, named: bool) -> ReadOptions:
    return replace(options, header=named) if is_path(data) else options


def source_of(raw: RawTable, roles: Roles, options: ReadOptions, jobs: int) -> MemorySource:
    roles, notes = resolve(raw, roles), list(raw.notes)
    schema = decide_schema(raw, survey(raw, roles, options, jobs), roles, options, notes)
    batch = read_batch(raw, schema, roles, surveyed=True)
    if batch.weights is not None and (idle := int((batch.weights == 0).sum())):
        notes.append(f"rows of weight 0 do not count, so a rule need not fit them: {idle:,}")
    return MemorySource(batch, schema, notes, jobs)


def open_source(data: Any, roles: Roles, options: ReadOptions, resources: Resources) -> RowSource:
    if (runner := _runner(data, options, resources)) is None:
        raw = read_raw(data, options, target=roles.target if isinstance(roles.target, str) else None)
        return source_of(raw, roles, _remembered(options, data, raw.named), resources.jobs)
    _check_named(roles)
    head = RawTable(runner.parts.names, [], 0, named=runner.parts.named)
    notes = list(runner.parts.notes)
    roles, options = resolve(head, roles), _remembered(options, data, head.named)
    found, plain = quick_survey(runner, head, roles, options) or (
        runner.total(partial(survey, roles=roles, options=options)),
        set(),
    )
    schema = decide_schema(head, found, roles, options, notes)
    if not plain:
        return StreamSource(runner, schema, roles, notes, surveyed=True)
    source = DuckSource(runner, schema, roles, notes, surveyed=True)
    source.plain = plain
    return source


def _by_position(raw: RawTable, schema: Schema, from_file: bool) -> RawTable:
    """Where one side has no column names, the table must have the model's columns, with or without the labels."""
    if raw.named and (schema.named or any(name in raw.index for name in schema.names)):
        return raw
    if from_file and not raw.named and schema.named and schema.reading.header is not False:
        return raw
    for names in (schema.names, [name for name in schema.names if name not in (schema.target, schema.weight)]):
        if len(names) == len(raw.names):
            return replace(raw, names=list(names))
    raise DataError(
        f"the table has {len(raw.names):,} columns, matched by position, and the model was learned on "
        f"{len(schema.names):,}"
    )


def _read_for(data: Any, schema: Schema, expected: Sequence[str]) -> RawTable:
    named = schema.named and schema.reading.header is not False
    try:
        raw = read_raw(data, schema.reading, expected if named else (), schema.target)
    except OptionError:  # a PLA file whose output has another name
        raw = read_raw(data, schema.reading, expected if named else ())
    return _by_position(raw, schema, is_path(data))


def reopen_source(data: Any, schema: Schema, roles: Roles, resources: Resources, closed: bool = False) -> RowSource:
    """Labelled rows, read as the model's table was."""
    expected = [column.name for column in schema.columns] + [schema.target]
    if (runner := _runner(data, schema.reading, resources, expected)) is not None:
        _check_named(roles)
        return StreamSource(runner, schema, roles, runner.parts.notes, surveyed=False, closed=closed)
    raw = _read_for(data, schema, expected)
    return MemorySource(
        read_batch(raw, schema, roles, surveyed=False, closed=closed), schema, raw.notes, resources.jobs
    )


def unlabelled(data: Any, schema: Schema, columns: Sequence[Column], resources: Resources) -> Iterator[Table]:
    """The given columns of new rows, a part at a time."""
    expected = [column.name for column in schema.columns]
    read = partial(convert, columns=columns, options=schema.reading, identifier=schema.identifier)
    if (runner := _runner(data, schema.reading, resources, expected)) is not None:
        yield from runner.map(read)
    else:
        yield read(_read_for(data, schema, expected))
