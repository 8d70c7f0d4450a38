"""One label against the rest, and how a rule fares at telling them apart."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ruleproof.model.findings import LISTED_EXCEPTIONS
from ruleproof.model.rules import Rule
from ruleproof.model.rules.base import settle
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema

_MOST_UNITS = 2**52  # up to here floats hold sums of weights exactly
_ROUNDED_UNITS = 2**50  # the weight of each label where whole factors would pass that


@dataclass(frozen=True)
class BinaryTask:
    label: int  # its place in the schema's labels; past the end if no row has it
    factors: tuple[float, float] = (1, 1)  # on the weights of the other rows and of its own; products are rounded up
    unit: Fraction = Fraction(1)  # what one unit of weight is worth to the user
    overstated: int = 0  # the most by which rounded weights can raise a rule's cost,
    understated: int = 0  # and lower it
    inverted: bool = False  # whether the rows of that label are the negative ones

    def complement(self) -> "BinaryTask":
        return replace(self, inverted=not self.inverted)

    def examples(self, batch: Batch) -> Examples:
        """The rows that count: all but those of weight zero."""
        labels = batch.labels == self.label
        weights = np.broadcast_to(np.int64(1), len(labels)) if batch.weights is None else batch.weights
        if self.factors != (1, 1):
            weights = np.ceil(weights * np.where(labels, self.factors[1], self.factors[0])).astype(np.int64)
        examples = Examples(batch.table, ~labels if self.inverted else labels, weights)
        return examples if batch.weights is None or weights.all() else examples.take(weights > 0)


def plain_task(schema: Schema, label: int) -> BinaryTask:
    """Each weight that was rounded up gained less than a unit."""
    return BinaryTask(label, unit=schema.weight_unit, overstated=sum(schema.counts) if schema.weights_rounded else 0)


def balanced_task(schema: Schema, label: int, positive_weight: int, negative_weight: int) -> BinaryTask:
    """Both labels get the same total weight, and the sum of all weights is unchanged."""
    total, rows = positive_weight + negative_weight, sum(schema.counts)
    each = math.lcm(positive_weight, negative_weight)
    overstated = understated = 0
    if each // min(positive_weight, negative_weight) * total > _MOST_UNITS:
        each = _ROUNDED_UNITS
        overstated = 2 * rows  # a unit a row for rounding up, and one for the float product
    factors = (each / negative_weight, each / positive_weight)
    if schema.weights_rounded:
        # A unit a row is uncertain in each of three sums: the rule's errors, their label's weight, and the total.
        positives = schema.counts[label]
        understated = 3 * math.ceil((rows - positives) * factors[0] + positives * factors[1])
        overstated += understated
    return BinaryTask(label, factors, Fraction(total, 2 * each) * schema.weight_unit, overstated, understated)


def with_miss_cost(
    task: BinaryTask, cost: Fraction, negative_weight: int, positive_weight: int, rows: int
) -> BinaryTask:
    """The positive rows weigh `cost` times as much. The weights given are those before the task's factors."""
    on_negatives = Fraction(task.factors[0]) * cost.denominator
    on_positives = Fraction(task.factors[1]) * cost.numerator
    total = on_negatives * max(1, negative_weight) + on_positives * max(1, positive_weight)
    scale = Fraction(1) if total <= _MOST_UNITS else _ROUNDED_UNITS / total
    growth = max(cost.numerator, cost.denominator) * scale  # of whatever was uncertain before
    overstated, understated = math.ceil(task.overstated * growth), math.ceil(task.understated * growth)
    if scale != 1:
        overstated += 2 * rows  # a unit a row for rounding up, and one for the float product
    factors = float(on_negatives * scale), float(on_positives * scale)
    return BinaryTask(task.label, factors, task.unit / cost.denominator / scale, overstated, understated)


@dataclass(frozen=True)
class Tally:
    """Counts over some rows. `rows` and `weights` are indexed by label, then by prediction."""

    rows: Array
    weights: Array
    coverage: Array  # for each part of the rule: the rows that it settles, and the positive ones among them
    wrong: Array  # the positions of the first mistakes
    close: int = 0

    @property
    def cost(self) -> int:
        return int(self.weights[0, 1] + self.weights[1, 0])

    @property
    def mistakes(self) -> int:
        return int(self.rows[0, 1] + self.rows[1, 0])

    @property
    def label_weights(self) -> dict[bool, int]:
        return {label: int(self.weights[int(label)].sum()) for label in (False, True)}

    def complement(self) -> "Tally":
        """Of the rule's negation, with the labels swapped."""
        settled, positives = self.coverage.T
        coverage = np.column_stack([settled, settled - positives])
        return replace(self, rows=self.rows[::-1, ::-1], weights=self.weights[::-1, ::-1], coverage=coverage)

    def __add__(self, other: "Tally") -> "Tally":
        wrong = np.sort(np.concatenate([self.wrong, other.wrong]))[:LISTED_EXCEPTIONS]
        rows, weights = self.rows + other.rows, self.weights + other.weights
        return Tally(rows, weights, self.coverage + other.coverage, wrong, self.close + other.close)


def tally_of(rule: Rule, examples: Examples) -> Tally:
    decisions = rule.decisions(examples.table)
    accepted = np.full(len(examples), rule.otherwise)
    coverage = []
    for rows, answer in zip(decisions.by_part, rule.answers, strict=True):
        coverage.append((int(np.count_nonzero(rows)), int(np.count_nonzero(rows & examples.labels))))
        settle(accepted, rows, answer=answer)
    return tally_from(examples, accepted, coverage, decisions.close_rows)


def tally_from(examples: Examples, accepted: Array, coverage: Array | list[tuple[int, int]], close: int = 0) -> Tally:
    labels = examples.labels
    both = np.count_nonzero(labels & accepted)
    positives = np.count_nonzero(labels)
    fired = np.count_nonzero(accepted)
    rows = weights = np.array([[len(labels) - positives - fired + both, fired - both], [positives - both, both]])
    if examples.weights.strides != (0,):
        sides = [(labels == label) & (accepted == answer) for label in (False, True) for answer in (False, True)]
        weights = np.array([examples.weights[side].sum() for side in sides]).reshape(2, 2)
    wrong = examples.table.positions_of(np.flatnonzero(labels != accepted)[:LISTED_EXCEPTIONS])
    return Tally(rows, weights, np.array(coverage, np.int64).reshape(-1, 2), wrong, close)
