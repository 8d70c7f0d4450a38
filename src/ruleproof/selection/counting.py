"""What several rules cost on all rows, in one pass."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.model.rules import Cnf, Dnf, Rule
from ruleproof.model.rules.expressions import CachingEvaluator
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table


class ErrorCounts(NamedTuple):
    """In units of weight. The first two have an entry a rule."""

    misses: Array
    false_alarms: Array
    positives: int
    total: int
    squares: float  # of the weights

    @property
    def costs(self) -> list[int]:
        return (self.misses + self.false_alarms).tolist()


def _columns_of(rules: Sequence[Rule]) -> set[str]:
    return {name for rule in rules for name in rule.columns}


def _accepted(rules: Sequence[Rule], table: Table) -> Iterator[Mask]:
    """Rules of neighbouring sizes share most of their conditions."""
    evaluator = CachingEvaluator(table.unstrided(_columns_of(rules)))
    return (evaluator.holds(rule.expression({}) if isinstance(rule, Dnf | Cnf) else rule) for rule in rules)


def counts_on(rules: Sequence[Rule], examples: Examples) -> ErrorCounts:
    labels, weights = examples.labels, examples.weights
    pairs = [
        (weights[labels & ~accepted].sum(), weights[accepted & ~labels].sum())
        for accepted in _accepted(rules, examples.table)
    ]
    misses, false_alarms = np.array(pairs, np.int64).reshape(-1, 2).T
    squares = float(np.square(weights, dtype=float).sum())
    return ErrorCounts(misses, false_alarms, int(weights[labels].sum()), int(weights.sum()), squares)


def costs_on(rules: Sequence[Rule], examples: Examples) -> dict[Rule, int]:
    return dict(zip(rules, counts_on(rules, examples).costs, strict=True))


def _counts_on_batch(rules: Sequence[Rule], task: BinaryTask, batch: Batch) -> ErrorCounts:
    return counts_on(rules, task.examples(batch))


def counts_on_table(rules: Sequence[Rule], source: RowSource, task: BinaryTask, budget: Budget | None) -> ErrorCounts:
    """Raises TimeUp."""
    narrowed = source.narrowed(_columns_of(rules))
    parts = narrowed.map(partial(_counts_on_batch, rules, task), budget)
    return ErrorCounts._make(map(sum, zip(*parts, strict=True)))
