"""The unit and the period of each row, and telling copied rows from those that are equal by chance."""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np

from ruleproof.sources.base import RowSource, spread
from ruleproof.table.groups import FEWEST_UNITS
from ruleproof.table.keys import NO_KEY, column_lots, lots, row_keys
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Kind

_MOST_COMPARED = 200  # columns
_SAMPLED_CELLS = 200_000
_SAMPLED_ROWS = (1000, 20_000)
_LEAST_DESIGN_EFFECT = 1.2  # fewer copies do not move a bound
_FEWEST_EQUAL_PAIRS = 20
_BEYOND_CHANCE = 5  # times the equal pairs that unrelated columns would give
_MOST_DIFFERING = 0.2  # of the equal pairs that would differ in label if it were drawn afresh
_MOST_NEAR_PAIRS = 0.25  # for each equal pair


def compared_columns(schema: Schema) -> list[str]:
    """Those by which rows count as equal."""
    places = spread(np.arange(len(schema.columns)), _MOST_COMPARED).tolist()
    columns = (schema.columns[at] for at in places)
    return [column.name for column in columns if not column.stem_parts and column.name not in schema.row_numbers]


def _copied_columns(schema: Schema) -> list[str]:
    """A copy may have been stamped with a time of its own."""
    return [name for name in compared_columns(schema) if name != schema.relations.time_name]


def with_relations_read(source: RowSource, columns: Collection[str]) -> RowSource:
    """The same rows, whose batches need have only these columns and what `units_of` and `periods_of` read."""
    relations = source.schema.relations
    return source.narrowed(
        [*columns, *relations.names, *(_copied_columns(source.schema) if relations.has_copies else ())]
    )


def units_of(batch: Batch, schema: Schema) -> Array | None:
    """A key for each row. One whose cell is missing is a unit of its own."""
    if schema.relations.has_copies:
        return row_keys(batch.table, _copied_columns(schema))
    if batch.units is None:
        return None
    return np.where(batch.units == NO_KEY, lots(batch.table.positions).view(np.int64), batch.units)


def periods_of(batch: Batch, schema: Schema) -> Array | None:
    """A number for each row, which rises with its time. NaN where that is missing."""
    return None if batch.times is None else np.floor(batch.times / schema.relations.period)


def _equal_pairs(keys: Array) -> int:
    counts = np.unique(keys, return_counts=True)[1]
    return int((counts * (counts - 1)).sum() // 2)


def _parts_to_leave_out(by_column: list[Array], are_flags: list[bool]) -> Iterator[Array]:
    """Each column but the most varied. Flags that spell one category differ two at a time, so neighbours go too."""
    most_varied = min(range(len(by_column)), key=lambda at: _equal_pairs(by_column[at]))
    yield from (cells for at, cells in enumerate(by_column) if at != most_varied)
    for first, second in pairwise(range(len(by_column))):
        if are_flags[first] and are_flags[second]:
            yield by_column[first] + by_column[second]


def has_copies(source: RowSource) -> bool:
    """Rows that are equal by chance come with many more that are nearly equal, and their labels differ.

    Free text is never taken to be equal by chance.
    """
    has_text = any(column.layout == "words" for column in source.schema.columns)
    if len(names := _copied_columns(source.schema)) < (1 if has_text else 2):
        return False
    fewest, most = _SAMPLED_ROWS
    batch = source.sample(max(fewest, min(most, _SAMPLED_CELLS // len(source.schema.columns))), seed=0)
    table, keys = batch.table, row_keys(batch.table, names)
    equal = _equal_pairs(keys)
    design_effect = 1 + 2 * equal / table.rows * (source.rows / table.rows)
    if equal < _FEWEST_EQUAL_PAIRS or design_effect < _LEAST_DESIGN_EFFECT or len(np.unique(keys)) < FEWEST_UNITS:
        return False
    by_column, pairs = list(column_lots(table, names)), math.comb(table.rows, 2)
    differing = equal - _equal_pairs(keys.view(np.uint64) + lots(batch.labels))
    if differing > _MOST_DIFFERING * equal * (1 - _equal_pairs(batch.labels) / pairs):
        return False
    if not has_text and equal < _BEYOND_CHANCE * pairs * math.prod(_equal_pairs(cells) / pairs for cells in by_column):
        return False
    parts = _parts_to_leave_out(by_column, [table.column(name).kind is Kind.BOOLEAN for name in names])
    near = sum(_equal_pairs(keys.view(np.uint64) - part) - equal for part in parts)
    return near <= _MOST_NEAR_PAIRS * equal
