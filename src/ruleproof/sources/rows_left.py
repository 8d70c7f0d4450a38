"""The rows of a table that the earlier lines of an if / else-if list leave."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.memory import MemorySource
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch, Schema

T = TypeVar("T")
Taken = Callable[[Batch], Mask]


def _on_rows_left(function: Callable[[Batch], T], taken: Taken, batch: Batch) -> list[T]:
    left = batch.take(~taken(batch))
    return [function(left)] if left.table.rows else []


def _taken_rows(taken: Taken, labels: int, batch: Batch) -> tuple[Array, Array]:
    """Their positions, and how many have each label."""
    rows = np.flatnonzero(taken(batch))
    return batch.table.positions_of(rows), np.bincount(batch.labels[rows], minlength=labels)


class _Filtered(RowSource):
    def __init__(self, whole: RowSource, taken: Taken, schema: Schema, left_out: Array) -> None:
        self.whole, self.taken, self.schema, self.left_out = whole, taken, schema, left_out
        self.rows = sum(schema.counts)
        self.notes = whole.notes

    def map(self, function: Callable[[Batch], T], budget: Budget | None = None) -> Iterator[T]:
        parts = self.whole.map(partial(_on_rows_left, function, self.taken), budget)
        return (result for part in parts for result in part)

    def fetch(self, positions: Sequence[int] | Array) -> Batch:
        return self.whole.fetch(positions)


def _fires(rule: Rule, batch: Batch) -> Mask:
    return rule.evaluate(batch.table)


def rows_left(source: RowSource, rule: Rule) -> RowSource:
    return rows_not_taken(source, partial(_fires, rule), rule.columns)


def rows_not_taken(source: RowSource, taken: Taken, columns: Sequence[str]) -> RowSource:
    """`taken` reads only these columns. Rows keep their positions, and columns their kinds and categories."""
    schema = source.schema
    parts = list(source.narrowed(columns).map(partial(_taken_rows, taken, len(schema.labels))))
    counts = np.array(schema.counts) - sum(part for _, part in parts)
    schema = replace(schema, counts=tuple(counts.tolist()))
    left_out = np.sort(np.concatenate([source.left_out, *(positions for positions, _ in parts)]))
    if isinstance(source, MemorySource):
        return MemorySource(source.batch.take(~taken(source.batch)), schema, source.notes, source.jobs, left_out)
    return _Filtered(source, taken, schema, left_out)
