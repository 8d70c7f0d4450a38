"""The row-source interface. An engine supplies `map` and `fetch`; the rest follows, and may be made faster."""

import hashlib
import json
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import TypeVar

import numpy as np

from ruleproof.model.findings import Fingerprint
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.task import BinaryTask, Tally, balanced_task, plain_task, tally_of
from ruleproof.table.examples import Examples, combined
from ruleproof.table.labels import Label, label_key
from ruleproof.table.numbers import Array, plain
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Kind, stacked

T = TypeVar("T")
_DIGESTED_CELLS = 1 << 20


def joined_batches(batches: Sequence[Batch]) -> Batch:
    weights = [batch.weights for batch in batches if batch.weights is not None]
    labels = np.concatenate([batch.labels for batch in batches])
    return Batch(stacked([batch.table for batch in batches]), labels, np.concatenate(weights) if weights else None)


def _tally(rule: Rule, task: BinaryTask, batch: Batch) -> Tally:
    return tally_of(rule, task.examples(batch))


def spread(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.int64)]


def wrong_rows(rule: Rule, task: BinaryTask, most: int, batch: Batch) -> Examples:
    examples = task.examples(batch)
    return examples.take(spread(np.flatnonzero(rule.evaluate(examples.table) != examples.labels), most))


def _label_weights(labels: int, batch: Batch) -> Array:
    return np.bincount(
        batch.labels[known := batch.labels >= 0], None if batch.weights is None else batch.weights[known], labels
    )


class RowSource(ABC):
    schema: Schema
    rows: int
    notes: list[str]
    in_memory = False

    @property
    def passes(self) -> int:
        """How often a streamed table has been read."""
        return 0

    @abstractmethod
    def map(self, function: Callable[[Batch], T], budget: Budget | None = None) -> Iterator[T]:
        """Apply `function` to every batch of rows, in order. Raises TimeUp once `budget` is over."""

    @abstractmethod
    def fetch(self, positions: Sequence[int] | Array) -> Batch:
        """The rows at these positions, in the table's order."""

    def uniform_sample(self, size: int, seed: int) -> Batch:
        """Every set of so many rows is as likely as any other."""
        return self.fetch(np.random.default_rng(seed).choice(self.rows, min(size, self.rows), replace=False))

    def sample(self, size: int, seed: int) -> Batch:
        """Rows to start a search from. An engine may draw them in any way that is cheap, so no bound rests on them."""
        return self.uniform_sample(size, seed)

    def mistakes(self, rule: Rule, task: BinaryTask, most: int, budget: Budget | None = None) -> Examples:
        """Some rows that the rule gets wrong: about `most`, or all if there are fewer."""
        return self._gather(self.map(partial(wrong_rows, rule, task, most), budget), most)

    @staticmethod
    def _gather(parts: Iterable[Examples], most: int) -> Examples:
        found: list[Examples] = []
        for part in parts:
            found += [part] if len(part) or not found else []
            if sum(map(len, found)) >= most:
                break
        return combined(found)

    def tally(self, rule: Rule, task: BinaryTask) -> Tally:
        return reduce(operator.add, self.map(partial(_tally, rule, task)))

    def label_weights(self) -> list[int]:
        if self.schema.weight is None:
            return list(self.schema.counts)
        return [
            int(total) for total in reduce(operator.add, self.map(partial(_label_weights, len(self.schema.labels))))
        ]

    def task(self, positive: Label, balanced: bool = False) -> BinaryTask:
        """With `balanced`, the two labels get equal total weight and the sum of all weights is unchanged."""
        keys = [label_key(label) for label in self.schema.labels]
        label = keys.index(label_key(positive)) if label_key(positive) in keys else len(keys)
        weights = self.label_weights() if balanced else []
        if not (inside := sum(weights[label : label + 1])) or not (outside := sum(weights) - inside):
            return plain_task(self.schema, label)
        return balanced_task(self.schema, label, inside, outside)

    def fingerprint(self) -> Fingerprint:
        """The number of rows and a digest of the first million cells, whatever the file's format or column order."""
        head = self.fetch(np.arange(min(self.rows, max(1, _DIGESTED_CELLS // len(self.schema.columns)))))
        table, digest = head.table, hashlib.sha256()
        flags = [
            at for at, column in enumerate(table.columns) if column.kind is Kind.BOOLEAN and not column.has_missing
        ]
        flagged = table.matrix(flags, None if table.block is not None else np.float32)
        digest.update(np.packbits(flagged != 0).tobytes() + bytes([bool((flagged != flagged).any())]))
        for at in sorted(set(range(len(table.columns))) - set(flags)):
            column, cells = table.columns[at], table.values[at]
            if column.kind is Kind.CATEGORICAL:
                digest.update(json.dumps(column.categories).encode() + cells.astype("<i4").tobytes())
                continue
            numbers = cells.astype("<f8") + 0.0
            numbers[numbers != numbers] = np.inf
            large = [plain(value) for value in cells[(np.abs(numbers) >= 2**53) & (numbers != np.inf)].tolist()]
            digest.update(numbers.tobytes() + repr(large).encode())
        digest.update(json.dumps([label_key(label) for label in self.schema.labels]).encode())
        digest.update(head.labels.astype("<i4").tobytes())
        digest.update(b"" if head.weights is None else head.weights.astype("<i8").tobytes())
        return Fingerprint(self.rows, digest.hexdigest())
