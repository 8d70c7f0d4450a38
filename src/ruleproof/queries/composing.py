"""Rows made up of the values that a table's columns hold, for when there is no pool to choose from."""

import math
from typing import NamedTuple

import numpy as np

from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind, Table

_WHOLE_GRID = 5000
_DRAWN = 1500
_MOST_NEIGHBOURS = 20_000


class Composed(NamedTuple):
    rows: Table
    exhaustive: bool  # whether rules that agree on these agree on every such row


def _values(column: Column, cells: Array) -> Array:
    if column.kind is Kind.CATEGORICAL:
        return np.arange(len(column.categories))
    seen = np.arange(2.0) if column.kind is Kind.BOOLEAN else np.unique(cells[cells == cells])
    return np.append(seen.astype(object if seen.dtype.kind in "iO" else float), np.nan) if column.has_missing else seen


def _grid(choices: list[Array]) -> list[Array]:
    count = math.prod(map(len, choices))
    columns, run = [], count
    for seen in choices:
        run //= len(seen)
        columns.append(seen[np.arange(count) // run % len(seen)])
    return columns


def _neighbours(table: Table, choices: list[Array], row: int) -> list[Array]:
    """Every row that differs from this one in at most one cell."""
    changed = np.repeat(np.arange(len(choices)), [len(seen) for seen in choices])
    columns = []
    for at, (cells, seen) in enumerate(zip(table.values, choices, strict=True)):
        column = np.repeat(cells[row : row + 1].astype(seen.dtype), len(changed))
        column[changed == at] = seen
        columns.append(column)
    return columns


def _offsets_seen(table: Table, name: str, times: Array) -> Array:
    seen = dict(zip(table.cells(name).tolist(), table.offsets[name].tolist(), strict=True))
    return np.array([seen.get(time, 0) for time in times.tolist()], np.int32)


def composed(table: Table, covered: Mask, random: np.random.Generator, *, one_term: bool) -> Composed:
    """All such rows if they are few, and otherwise mutations of the rows that a term must cover.

    A single term that covers more than the tightest one covers some row one cell away from any of those.
    """
    choices = [_values(column, cells) for column, cells in zip(table.columns, table.values, strict=True)]
    if math.prod(map(len, choices)) <= _WHOLE_GRID:
        columns, exhaustive = _grid(choices), True
    else:
        stems = random.choice(np.flatnonzero(covered) if covered.any() else table.rows, _DRAWN)
        rates = random.random(_DRAWN) ** 2 if covered.any() else 1
        columns = [
            np.where(random.random(_DRAWN) < rates, random.choice(seen, _DRAWN), cells[stems])
            for cells, seen in zip(table.values, choices, strict=True)
        ]
        exhaustive = one_term and bool(covered.any()) and sum(map(len, choices)) <= _MOST_NEIGHBOURS
        if exhaustive:
            near = _neighbours(table, choices, int(stems[0]))
            columns = [np.concatenate(parts) for parts in zip(columns, near, strict=True)]
    offsets = {name: _offsets_seen(table, name, columns[table.index[name]]) for name in table.offsets}
    rows = Table(table.columns, columns, len(columns[0]), offsets=offsets)
    return Composed(rows, exhaustive)
