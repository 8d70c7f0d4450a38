"""What a condition must pay extra where rows belong together.

A column that is the same throughout a unit can pick out units, so its evidence is in units and not in rows. One that
varies freely within them loses nothing. A condition's length is multiplied by the design effect for its column, which
is the same as dividing its evidence by that.
"""

from collections.abc import Mapping

import numpy as np

from ruleproof.selection.sampling import WeightedSample
from ruleproof.sources.related import periods_of, units_of
from ruleproof.table.clustering import Clustering, KeyedSums, clustering, clustering_in_time
from ruleproof.table.keys import lots
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Schema
from ruleproof.table.table import Kind, Table

_MOST_PAIRS = 2000  # of rows of one unit, on which a column's likeness is measured
_MOST_MEASURED = 2000  # columns; any others are taken to be the same throughout a unit


def _likeness(cells: Array, kind: Kind, first: Array, second: Array) -> float:
    """The correlation between the cells of paired rows: 1 if they are equal, and 0 if they are like any two."""
    _, codes, counts = np.unique(
        np.concatenate([cells[first], cells[second]]).astype(float), return_inverse=True, return_counts=True
    )
    if len(counts) < 2:
        return 1.0
    one, other = codes.reshape(2, -1)
    if kind is Kind.CATEGORICAL:
        return max(0.0, float(1 - np.mean(one != other) / (1 - ((counts / len(codes)) ** 2).sum())))
    return max(0.0, float(1 - np.mean((one - other) ** 2) / (2 * codes.var())))


def _likenesses(table: Table, keys: Array) -> dict[str, float]:
    order = np.lexsort((lots(np.arange(table.rows)), keys))
    paired = np.flatnonzero(keys[order][1:] == keys[order][:-1])
    paired = paired[:: len(paired) // _MOST_PAIRS + 1]
    measured = {
        column.name: _likeness(table.cells(column.name), column.kind, order[paired], order[paired + 1])
        for column in table.columns[:_MOST_MEASURED]
    }
    return dict.fromkeys(table.index, 1.0) | measured


def _excess(found: Clustering, marks: Mask, repeats: Array) -> float:
    """The whole table's design effect, less 1. A sample thins it as it does the rows with the rarer mark."""
    if not found.is_beyond_chance:
        return 0.0
    return (found.design_effect - 1) * float(repeats[marks if marks.mean() <= 1 / 2 else ~marks].mean())


def _by_column(table: Table, keys: Array, excess: float) -> dict[str, float]:
    return {name: 1 + likeness * excess for name, likeness in _likenesses(table, keys).items()} if excess else {}


def highest(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    return {name: max(first.get(name, 0.0), second.get(name, 0.0)) for name in {**first, **second}}


def surcharges_on(sample: WeightedSample, marks: Mask, schema: Schema) -> dict[str, float]:
    """For each column its design effect, or nothing if the marks do not cluster. They are labels, or a rule's errors.

    The time itself may name a spell, so it pays only for the rows of each period.
    """
    batch, figures, by_unit, by_period = sample.batch, [marks, np.ones(len(marks))], {}, {}
    if (units := units_of(batch, schema)) is not None:
        found = clustering(*KeyedSums.of(units, figures).sums)
        by_unit = _by_column(batch.table, units, _excess(found, marks, sample.repeats))
    if (periods := periods_of(batch, schema)) is not None:
        keys = np.nan_to_num(periods).astype(np.int64)
        hits, rows = KeyedSums.of(keys, figures).sums
        by_period = _by_column(batch.table, keys, _excess(clustering_in_time(hits, rows), marks, sample.repeats))
        if (time := schema.relations.time_name) is not None and time in by_period:
            by_period[time] = 1 + _excess(clustering(hits, rows), marks, sample.repeats)
    return highest(by_unit, by_period)
