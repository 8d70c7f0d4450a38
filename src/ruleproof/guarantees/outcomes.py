"""How a classifier fares on each unit and in each period."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.sources.base import RowSource
from ruleproof.sources.related import periods_of, units_of, with_relations_read
from ruleproof.table.clustering import KeyedSums
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Table

_OTHER_LABEL = -2
_STRETCHES = 256  # of the file, which stand in for periods where there is no time


class Figures(NamedTuple):
    """Counts of rows, with an entry for each row, unit or period. Of several labels, the first line's is positive."""

    rows: Array
    errors: Array
    positives: Array
    misses: Array
    picked: Array
    false_alarms: Array


def _fires(rule: Rule, table: Table) -> Mask:
    return rule.evaluate(table)


@dataclass(frozen=True)
class Classifier:
    """The first rule that fires gives its label, which is a place in the schema's."""

    lines: tuple[tuple[int, Rule], ...]
    fallback: int | None = None  # None for one label against the rest
    among: tuple[Rule, ...] = ()  # only the rows on which all of these fire are counted
    fires: Callable[[Rule, Table], Mask] = _fires  # a checker has its own
    by_weight: bool = False  # a row counts for its units of weight

    @classmethod
    def of(cls, rule: Rule, label: int) -> "Classifier":
        return cls(((label, rule),))

    @property
    def rules(self) -> list[Rule]:
        return [rule for _, rule in self.lines]

    @property
    def columns(self) -> set[str]:
        return {name for rule in (*self.rules, *self.among) for name in rule.columns}

    def counted(self, batch: Batch) -> Batch:
        for rule in self.among:
            batch = batch.take(self.fires(rule, batch.table))
        return batch

    def figures(self, batch: Batch) -> Figures:
        """Of each row."""
        actual, positive = batch.labels, self.lines[0][0] if self.lines else self.fallback
        if self.fallback is None:
            actual = np.where(actual == positive, actual.astype(np.int16), _OTHER_LABEL)
        predicted = np.full(batch.table.rows, _OTHER_LABEL if self.fallback is None else self.fallback, np.int16)
        for label, rule in reversed(self.lines):
            predicted[self.fires(rule, batch.table)] = label
        is_wrong, is_positive, is_picked = predicted != actual, actual == positive, predicted == positive
        every = np.ones(batch.table.rows, bool)
        figures = Figures(every, is_wrong, is_positive, is_positive & is_wrong, is_picked, is_picked & is_wrong)
        return Figures(*np.array(figures) * batch.weights) if self.by_weight and batch.weights is not None else figures


@dataclass(frozen=True)
class Outcomes:
    totals: Array  # the figures of all the rows counted, in one column
    by_unit: KeyedSums | None
    by_period: KeyedSums  # where there is no time, by stretch of the file

    def __add__(self, other: "Outcomes") -> "Outcomes":
        by_unit = None if self.by_unit is None or other.by_unit is None else self.by_unit + other.by_unit
        return Outcomes(self.totals + other.totals, by_unit, self.by_period + other.by_period)

    @property
    def total(self) -> Figures:
        return Figures(*self.totals)

    @property
    def units(self) -> Figures | None:
        return None if self.by_unit is None else Figures(*self.by_unit.sums)

    @property
    def periods(self) -> Figures:
        return Figures(*self.by_period.sums)


def outcomes_in(classifier: Classifier, schema: Schema, table_rows: int, batch: Batch) -> Outcomes:
    """`table_rows` counts those with no label too."""
    batch = classifier.counted(batch)
    figures = np.array(classifier.figures(batch))
    totals = figures.sum(axis=1, keepdims=True)
    units, periods = units_of(batch, schema), periods_of(batch, schema)
    by_unit = None if units is None else KeyedSums.of(units, figures)
    if periods is None:
        return Outcomes(totals, by_unit, KeyedSums.of(batch.table.positions * _STRETCHES // table_rows, figures))
    is_dated = ~np.isnan(periods)
    return Outcomes(totals, by_unit, KeyedSums.of(periods[is_dated].astype(np.int64), figures[:, is_dated]))


def outcomes_of(classifier: Classifier, source: RowSource) -> Outcomes:
    """It takes a pass."""
    of_batch = partial(outcomes_in, classifier, source.schema, source.rows + len(source.left_out))
    return reduce(operator.add, with_relations_read(source, classifier.columns).map(of_batch))
