"""A large sparse table as a source. It is opened with few columns, and the most telling ones are then added."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from ruleproof.sources.memory import MemorySource
from ruleproof.table.raw import RawTable
from ruleproof.table.readers.sparse import SparseTable
from ruleproof.table.roles import Roles
from ruleproof.table.schema import Schema

ColumnChoice = Callable[[MemorySource, SparseTable], Iterable[int]]


def with_named_columns(sparse: SparseTable, roles: Roles, also: Iterable[str]) -> RawTable:
    """Those that the user named, and one more, so that some column is there to learn from."""
    related = [name for name in (roles.group, roles.time) if isinstance(name, str)]
    places = sparse.places_of([*roles.named, *roles.ignore, *roles.of_given_kind, *related, *also])
    return sparse.narrowed([*places, min(set(range(len(places) + 1)) - places)])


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
