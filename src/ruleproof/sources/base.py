"""The row-source interface. An engine supplies `map` and `fetch`; the rest follows, and may be made faster."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import TypeVar

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Digested, Fingerprint
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.fingerprint import HEAD_CELLS, head_fingerprint, whole_fingerprint
from ruleproof.sources.task import BinaryTask, Tally, balanced_task, plain_task, tally_of, with_miss_cost
from ruleproof.table.examples import Examples, combined
from ruleproof.table.label_names import Label, find_label
from ruleproof.table.numbers import EXACT_FLOAT, Array
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import stacked

T = TypeVar("T")


def joined_batches(batches: Sequence[Batch]) -> Batch:
    labels = np.concatenate([batch.labels for batch in batches])
    by_field = zip(*(batch.extras for batch in batches), strict=True)
    extras = (None if any(cells is None for cells in parts) else np.concatenate(parts) for parts in by_field)
    return Batch(stacked([batch.table for batch in batches]), labels, *extras)


def _unchanged(batch: Batch) -> Batch:
    return batch


def _tally(rule: Rule, task: BinaryTask, batch: Batch) -> Tally:
    return tally_of(rule, task.examples(batch))


def spread(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.int64)]


def wrong_rows(rule: Rule, task: BinaryTask, most: int, batch: Batch) -> Examples:
    examples = task.examples(batch)
    return examples.take(spread(np.flatnonzero(rule.evaluate(examples.table) != examples.labels), most))


def compares_as_floats(rule: Rule) -> bool:
    """Whether the thresholds of a basic rule on numbers are so small that comparing floats is exact."""
    thresholds = (condition.threshold for condition in rule.conditions if condition.value is not None)
    return not any(abs(threshold) >= EXACT_FLOAT / 2 for threshold in thresholds)


def _label_weights(labels: int, batch: Batch) -> Array:
    known = batch.labels >= 0
    return np.bincount(batch.labels[known], None if batch.weights is None else batch.weights[known], labels)


class RowSource(ABC):
    schema: Schema
    rows: int  # those that have a label
    left_out: Array  # the positions of the others, in order
    notes: list[str]
    files: tuple[str, ...] = ()  # that it was read from, which no output may replace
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

    def narrowed(self, columns: Collection[str]) -> "RowSource":
        """The same rows, whose batches need have no other columns."""
        return self

    def positions(self, ranks: Array) -> Array:
        """Of the rows that come so far along among those that have a label."""
        labelled_before = self.left_out - np.arange(len(self.left_out))
        return ranks + np.searchsorted(labelled_before, ranks, side="right") if len(self.left_out) else ranks

    def ranks(self, positions: Array) -> Array:
        """How many rows with a label come before each."""
        return positions - np.searchsorted(self.left_out, positions) if len(self.left_out) else positions

    def has_rows_at(self, positions: Sequence[int]) -> bool:
        inside = all(0 <= position < self.rows + len(self.left_out) for position in positions)
        return inside and not np.isin(positions, self.left_out).any()

    def first_rows(self, count: int) -> Batch:
        return self.fetch(self.positions(np.arange(min(count, self.rows))))

    def sample(self, size: int, seed: int) -> Batch:
        """Rows to start a search from. An engine may draw them in any cheap way, so no guarantee rests on them."""
        ranks = np.random.default_rng(seed).choice(self.rows, min(size, self.rows), replace=False)
        return self.fetch(self.positions(ranks))

    def all_rows(self) -> Batch:
        """In memory."""
        if not self.in_memory and self.rows * len(self.schema.columns) > limits.FETCHED_CELLS:
            raise DataError(f"this needs the training rows in memory, and takes at most {limits.FETCHED_CELLS:,} cells")
        return self.first_rows(self.rows)

    def distinct_examples(self, task: BinaryTask) -> Examples:
        return task.examples(self.all_rows()).distinct

    def mistakes(self, rule: Rule, task: BinaryTask, most: int, budget: Budget | None = None) -> Examples:
        """Some rows that the rule gets wrong: about `most`, or all if there are fewer."""
        return self._gather(self.map(partial(wrong_rows, rule, task, most), budget), most)

    def mistakes_at_hand(self, rule: Rule, task: BinaryTask, most: int) -> Examples | None:
        """Some that can be had for far less than a pass, if there are any."""
        return None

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

    def rows_of(self, task: BinaryTask) -> int:
        """Those that have the task's label."""
        return sum(self.schema.counts[task.label : task.label + 1])

    def label_weights(self) -> list[int]:
        if self.schema.weight is None:
            return list(self.schema.counts)
        totals = reduce(operator.add, self.map(partial(_label_weights, len(self.schema.labels))))
        return [int(total) for total in totals]

    def task(self, positive: Label, *, balanced: bool = False, miss_cost: Amount | None = None) -> BinaryTask:
        """With `balanced`, the two labels get equal total weight and the sum of all weights is unchanged.

        `miss_cost` then multiplies the weights of the positive rows.
        """
        place = find_label(self.schema.labels, positive)
        label = len(self.schema.labels) if place is None else place
        task = plain_task(self.schema, label)
        if not balanced and miss_cost is None:
            return task
        weights = self.label_weights()
        inside = sum(weights[label : label + 1])
        outside = sum(weights) - inside
        if balanced and inside and outside:
            task = balanced_task(self.schema, label, inside, outside)
        if miss_cost is not None:
            task = with_miss_cost(task, Fraction(str(miss_cost)), outside, inside, self.rows)
        return task

    def batches(self) -> Iterable[Batch]:
        """All rows, in order, brought to this process."""
        return self.map(_unchanged)

    def fingerprint(self, covers: Digested = Digested.ALL) -> Fingerprint:
        if covers is Digested.ALL:
            return whole_fingerprint(self.schema, self.batches(), self.rows, self.left_out)
        head = self.first_rows(max(1, HEAD_CELLS // len(self.schema.columns)))
        return head_fingerprint(self.schema, head, self.rows)

    def has_fingerprint(self, fingerprint: Fingerprint) -> bool:
        return self.rows == fingerprint.rows and self.fingerprint(fingerprint.covers) == fingerprint

    def later_fingerprint(self, take: "Callable[[RowSource], Fingerprint]") -> Callable[[], Fingerprint] | None:
        """A way to `take` it of the table as it is now, at some later time. None if it must be taken now."""
        return None
