"""What a condition must pay extra where rows belong together.

A column that is the same throughout a unit can pick out units, so its evidence is in units and not in rows. One that
varies freely within them loses nothing. A condition's length is multiplied by the design effect for its column, which
is the same as dividing its evidence by that.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ruleproof.sources.related import periods_of, units_of
from ruleproof.table.clustering import Clustering, KeyedSums, clustering, clustering_in_time
from ruleproof.table.keys import lots
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch, Schema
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


def _groupings(batch: Batch, schema: Schema) -> Iterator[tuple[Array, Callable[[Array, Array], Clustering]]]:
    if (units := units_of(batch, schema)) is not None:
        yield units, clustering
    if (periods := periods_of(batch, schema)) is not None:
        yield np.nan_to_num(periods).astype(np.int64), clustering_in_time


def surcharges_on(batch: Batch, labels: Mask, schema: Schema, table_rows: int) -> dict[str, float]:
    """For each column, its design effect in a table of so many rows, of which the batch is a sample."""
    surcharges: dict[str, float] = {}
    for keys, measure in _groupings(batch, schema):
        hits, rows = KeyedSums.of(keys, [labels, np.ones(len(labels))]).sums
        if (found := measure(hits, rows)).is_beyond_chance:
            excess = (found.design_effect - 1) * table_rows / batch.table.rows
            for name, likeness in _likenesses(batch.table, keys).items():
                surcharges[name] = max(surcharges.get(name, 1.0), 1 + likeness * excess)
    return surcharges
