"""A large sparse table as a source. It is opened with few columns, and the most telling ones are then added."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import xxhash

from ruleproof.sources.memory import MemorySource
from ruleproof.table.numbers import Array
from ruleproof.table.raw import RawTable
from ruleproof.table.readers.sparse import SparseTable
from ruleproof.table.roles import Roles
from ruleproof.table.schema import Schema

ColumnChoice = Callable[[MemorySource, SparseTable], Iterable[int]]
COPIES = "(copied rows)"  # a column that is worked out, whose values are the units
_FEWEST_CELLS = 3
_COPIES_THAT_MATTER = 0.1  # as a share of the rows


def _row_keys(sparse: SparseTable) -> Array:
    """Equal for rows that have the same cells set. Masked where those are so few that it may be chance."""
    by_row = sparse.by_row()
    places = replace(by_row, values=by_row.values.astype("<i4", copy=False))
    keys = np.fromiter(map(xxhash.xxh3_64_intdigest, places.row_bytes()), np.uint64, sparse.rows).view(np.int64)
    return np.ma.masked_array(keys, by_row.lengths < _FEWEST_CELLS)


def has_copied_rows(sparse: SparseTable) -> bool:
    keys = np.ma.compressed(_row_keys(sparse))
    return len(keys) - len(np.unique(keys)) >= _COPIES_THAT_MATTER * sparse.rows


def with_named_columns(sparse: SparseTable, roles: Roles, also: Iterable[str]) -> RawTable:
    """Those that the user named, and one more, so that some column is there to learn from."""
    related = [name for name in (roles.group, roles.time) if isinstance(name, str)]
    places = sparse.places_of(names := [*roles.named, *roles.ignore, *roles.of_given_kind, *related, *also])
    raw = sparse.narrowed([*places, min(set(range(len(places) + 1)) - places)])
    if COPIES not in names:
        return raw
    return replace(raw, names=[COPIES, *raw.names], columns=[_row_keys(sparse), *raw.columns], block=None)


def for_a_model(sparse: SparseTable, schema: Schema, roles: Roles) -> RawTable:
    """With the columns that the model may read, by name or by position."""
    return sparse.whole() if sparse.width <= len(schema.names) else with_named_columns(sparse, roles, schema.names)


def widened(source: MemorySource, more: MemorySource) -> MemorySource:
    """With the columns of another source of the same rows first, so that the last is still the label."""
    schema, added, table = source.schema, more.schema, source.batch.table
    schema = replace(
        schema,
        columns=(*added.columns, *schema.columns),
        names=(*added.names, *schema.names),
        traits={**(schema.traits or {}), **(added.traits or {})},
        rare=schema.rare | added.rare,
        untried_columns=schema.untried_columns - len(added.names),
    )
    table = replace(table, columns=schema.columns, values=[*more.batch.table.values, *table.values], index={})
    return MemorySource(replace(source.batch, table=table), schema, source.notes, source.jobs, source.left_out)
