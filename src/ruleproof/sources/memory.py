"""A table held in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from ruleproof.budget import Budget
from ruleproof.data.numbers import Array
from ruleproof.data.schema import Batch, Schema
from ruleproof.sources.base import RowSource

T = TypeVar("T")
_CHUNK_ROWS = 1 << 17


class MemorySource(RowSource):
    in_memory = True

    def __init__(self, batch: Batch, schema: Schema, notes: Sequence[str] = (), jobs: int = 1) -> None:
        self.batch, self.schema, self.notes, self.jobs = batch, schema, list(notes), jobs
        self.rows = batch.table.rows

    def map(self, function: Callable[[Batch], T], budget: Budget | None = None) -> Iterator[T]:
        for start in range(0, self.rows, _CHUNK_ROWS):
            yield function(self.batch.take(slice(start, start + _CHUNK_ROWS)))

    def fetch(self, positions: Sequence[int] | Array) -> Batch:
        rows = np.asarray(positions, np.int64)
        if not (rows[1:] > rows[:-1]).all():
            rows = np.unique(rows)
        if len(rows) and rows[-1] == len(rows) - 1:
            return self.batch.take(slice(0, len(rows)))
        return self.batch.take(rows)

    def sample(self, size: int, seed: int) -> Batch:
        return self.batch if size >= self.rows else super().sample(size, seed)
