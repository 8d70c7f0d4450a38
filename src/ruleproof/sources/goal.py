"""One label against the rest, and how a rule fares at telling them apart."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat

import numpy as np

from ruleproof.data.examples import Examples
from ruleproof.data.numbers import Array
from ruleproof.data.schema import Batch
from ruleproof.rules import Cnf, DecisionList, Halfspace, Rule

LISTED_EXCEPTIONS = 1000


@dataclass(frozen=True)
class Goal:
    label: int  # its place in the schema's labels; past the end if no row has it
    factors: tuple[int, int] = (1, 1)  # on the weights of negative and of positive rows
    unit: Fraction = Fraction(1)  # what one unit of weight is worth to the user

    def examples(self, batch: Batch) -> Examples:
        """The rows that count: all but those of weight zero."""
        labels = batch.labels == self.label
        weights = np.broadcast_to(np.int64(1), len(labels)) if batch.weights is None else batch.weights
        if self.factors != (1, 1):
            weights = weights * np.where(labels, self.factors[1], self.factors[0])
        examples = Examples(batch.table, labels, weights)
        return examples if batch.weights is None or weights.all() else examples.take(weights > 0)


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

    def __add__(self, other: "Tally") -> "Tally":
        wrong = np.sort(np.concatenate([self.wrong, other.wrong]))[:LISTED_EXCEPTIONS]
        return Tally(
            self.rows + other.rows,
            self.weights + other.weights,
            self.coverage + other.coverage,
            wrong,
            self.close + other.close,
        )


def _applied(rule: Rule, examples: Examples) -> tuple[Array, list[tuple[int, int]], int]:
    """The rule's predictions, the coverage of its parts and the number of close rows, from one evaluation."""
    close, parts = 0, rule.decided(examples.table)
    if isinstance(rule, Halfspace):
        accepted, close = rule.sides(examples.table)
        parts = iter([accepted])
    answers = (
        [entry.positive for entry in rule.entries]
        if isinstance(rule, DecisionList)
        else repeat(not isinstance(rule, Cnf))
    )
    accepted = np.full(len(examples), rule.default if isinstance(rule, DecisionList) else isinstance(rule, Cnf))
    coverage = []
    for rows, answer in zip(parts, answers, strict=False):
        coverage.append((int(np.count_nonzero(rows)), int(np.count_nonzero(rows & examples.labels))))
        accepted = accepted | rows if answer else accepted & ~rows
    return accepted, coverage, close


def tally_of(rule: Rule, examples: Examples) -> Tally:
    return tally_from(examples, *_applied(rule, examples))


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
