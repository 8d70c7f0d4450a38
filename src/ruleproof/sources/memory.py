"""A table held in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource, spread
from ruleproof.sources.task import BinaryTask, Tally, tally_from
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.places import Places
from ruleproof.table.schema import Batch, Schema

T = TypeVar("T")
_CHUNK_ROWS = 1 << 17
_KERNEL_CELLS = 1 << 22


class MemorySource(RowSource):
    in_memory = True

    def __init__(
        self, batch: Batch, schema: Schema, notes: Sequence[str] = (), jobs: int = 1, left_out: Array | None = None
    ) -> None:
        self.batch, self.schema, self.notes, self.jobs = batch, schema, list(notes), jobs
        self.rows = batch.table.rows
        self.left_out = np.zeros(0, np.int64) if left_out is None else left_out
        self._last_scan: tuple[Rule, BinaryTask, tuple[Examples, Array, Array] | None] | None = None

    def _scanned(self, rule: Rule, task: BinaryTask) -> tuple[Examples, Array, Array] | None:
        """The examples, predictions and coverage by the kernel, which pays on large arrays. The last is kept."""
        if (block := self.batch.table.block) is None or block.size < _KERNEL_CELLS or not isinstance(rule, Dnf):
            return None
        if (last := self._last_scan) is None or last[0] is not rule or last[1] != task:
            from ruleproof.sources.scanning import scan

            examples = task.examples(self.batch)
            found = scan(rule, examples.table, examples.labels, self.jobs)
            last = self._last_scan = rule, task, found and (examples, *found)
        return last[2]

    def mistakes(self, rule: Rule, task: BinaryTask, most: int, budget: Budget | None = None) -> Examples:
        if (scanned := self._scanned(rule, task)) is None:
            return super().mistakes(rule, task, most, budget)
        return scanned[0].take(spread(np.flatnonzero(scanned[0].labels != scanned[1]), most))

    def tally(self, rule: Rule, task: BinaryTask) -> Tally:
        return super().tally(rule, task) if (scanned := self._scanned(rule, task)) is None else tally_from(*scanned)

    @cached_property
    def _chunks(self) -> list[Batch]:
        """The same ones in every pass, so that what is known of a table serves the next."""
        return [self.batch.take(slice(start, start + _CHUNK_ROWS)) for start in range(0, self.rows, _CHUNK_ROWS)]

    def map(self, function: Callable[[Batch], T], budget: Budget | None = None) -> Iterator[T]:
        for chunk in self._chunks:
            if budget is not None:
                budget.check()
            yield function(chunk)

    def batches(self) -> Iterable[Batch]:
        return [self.batch]

    def fetch(self, positions: Sequence[int] | Array) -> Batch:
        rows = self.ranks(np.asarray(positions, np.int64))
        if not (rows[1:] > rows[:-1]).all():
            rows = np.sort(rows)
            rows = rows[np.append(True, rows[1:] > rows[:-1])]
        if len(rows) and rows[-1] == len(rows) - 1:
            return self.batch.take(slice(0, len(rows)))
        return self.batch.take(rows)

    def sample(self, size: int, seed: int) -> Batch:
        return self.batch if size >= self.rows else super().sample(size, seed)


def source_of_examples(examples: Examples) -> tuple[MemorySource, BinaryTask]:
    """The examples as a table of their own, in which their positions start from 0."""
    table = replace(examples.table, origin=0, places=Places())
    positives = int(np.count_nonzero(examples.labels))
    names = tuple(column.name for column in table.columns)
    schema = Schema(table.columns, names, "label", (False, True), (len(examples) - positives, positives))
    return MemorySource(Batch(table, examples.labels.astype(np.int8), examples.weights), schema), BinaryTask(label=1)
