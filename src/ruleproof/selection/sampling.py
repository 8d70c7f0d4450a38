"""Samples of a large table in which rare kinds of rows are kept whole, and common ones are thinned and weighted."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.sources.base import RowSource
from ruleproof.table.keys import first_drawn
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch

Strata = Callable[[Batch], Array]  # a small number for each row

_FEWEST_ROWS = 1000
_MOST_ROWS = 60_000
_SPARSE_ROWS = 30_000
_MOST_CELLS = 2_000_000
_MOST_WIDE_CELLS = 10_000_000  # as only some of the columns are searched


def sample_size(source: RowSource) -> int:
    if source.schema.untried_columns:  # the same rows are held out before and after its columns are chosen
        return min(source.rows, _SPARSE_ROWS)
    columns = len(source.schema.columns)
    cells = _MOST_WIDE_CELLS if columns > POLICY.wide_table else _MOST_CELLS
    return min(source.rows, max(_FEWEST_ROWS, min(_MOST_ROWS, cells // columns)))


def _label(batch: Batch) -> Array:
    return batch.labels


def _first_drawn(positions: Array, most: int, seed: int) -> Array:
    return positions[first_drawn(positions, most, seed)]


def _strata_of_batch(strata: Strata, most: int, seed: int, batch: Batch) -> dict[int, tuple[int, Array]]:
    """For each stratum, its number of rows and the first of them to be drawn."""
    batch_strata = strata(batch)
    members = {
        stratum: batch.table.positions_of(np.flatnonzero(batch_strata == stratum))
        for stratum in np.unique(batch_strata).tolist()
    }
    return {stratum: (len(positions), _first_drawn(positions, most, seed)) for stratum, positions in members.items()}


def _thinnings(counts: dict[int, int], size: int) -> dict[int, int]:
    """One row in so many is kept. The smallest strata come first, and leave their unused room to the others."""
    thinnings = {}
    for done, stratum in enumerate(sorted(counts, key=counts.__getitem__)):
        room = max(1, size // (len(counts) - done))
        thinnings[stratum] = -(-counts[stratum] // room)
        size -= counts[stratum] // thinnings[stratum]
    return thinnings


@dataclass(frozen=True)
class WeightedSample:
    batch: Batch
    repeats: Array  # the rows of the table that each stands for

    @property
    def weighted(self) -> Batch:
        weights = self.batch.weights
        return replace(self.batch, weights=self.repeats if weights is None else weights * self.repeats)


def whole(batch: Batch) -> WeightedSample:
    """Rows that stand for no others."""
    return WeightedSample(batch, np.ones(batch.table.rows, np.int64))


def uniform(source: RowSource, batch: Batch) -> WeightedSample:
    return WeightedSample(batch, np.full(batch.table.rows, round(source.rows / batch.table.rows)))


def stratified(
    source: RowSource, strata: Strata, columns: Collection[str], seed: int, budget: Budget, most_rows: int = _MOST_ROWS
) -> WeightedSample:
    """`strata` reads only these columns. A large table takes a pass, which raises TimeUp if it is streamed."""
    size = min(most_rows, sample_size(source))
    if size == source.rows:
        return uniform(source, source.first_rows(size))
    counts, drawn = dict[int, int](), dict[int, Array]()
    parts = source.narrowed(columns).map(
        partial(_strata_of_batch, strata, size, seed), None if source.in_memory else budget
    )
    for part in parts:
        for stratum, (count, positions) in part.items():
            counts[stratum] = counts.get(stratum, 0) + count
            drawn[stratum] = _first_drawn(np.append(drawn.get(stratum, positions[:0]), positions), size, seed)
    thinnings = _thinnings(counts, size)
    kept = {
        stratum: _first_drawn(drawn[stratum], counts[stratum] // one_in, seed) for stratum, one_in in thinnings.items()
    }
    positions = np.concatenate(list(kept.values()))
    repeats = np.repeat([thinnings[stratum] for stratum in kept], list(map(len, kept.values())))
    return WeightedSample(source.fetch(positions), repeats[np.argsort(positions)])


def sample_by_label(source: RowSource, seed: int, budget: Budget, most_rows: int = _MOST_ROWS) -> WeightedSample:
    """Or, of a streamed table that there is no time to read, any rows that are quick to get."""
    with suppress(TimeUp):
        return stratified(source, _label, (), seed, budget, most_rows)
    return uniform(source, source.sample(min(most_rows, sample_size(source)), seed))
