"""Classifiers that give every label at once: a tree with a label at each leaf, and points for each label.

A label is its place in the schema's. Each label still has a rule of its own, which holds just where it is given.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal
from weakref import WeakKeyDictionary

import numpy as np

from ruleproof.model.points import Points
from ruleproof.model.risk import points_text
from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import AllOf, Expression, SumAtLeast
from ruleproof.model.rules.trees import rows_by_leaf, tree_text
from ruleproof.model.rules.words import name_text, word_text
from ruleproof.model.stored import OneOf
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Table

_last_winners: WeakKeyDictionary[Table, tuple[Points, Array]] = WeakKeyDictionary()


def _winners(points: Points, table: Table) -> Array:
    """The label with the highest total on each row. Every label's rule asks in turn, so the last answer is kept."""
    known = _last_winners.get(table)
    if known is None or known[0] is not points:
        known = _last_winners[table] = points, points.totals(table).argmax(axis=0)
    return known[1]


@dataclass(frozen=True)
class LabelTree:
    """A condition is followed by the subtree for the rows on which it holds, and then by that for the rest."""

    nodes: tuple[Condition | int, ...]
    form: Literal["tree"] = "tree"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(node for node in self.nodes if isinstance(node, Condition))

    @property
    def leaves(self) -> tuple[int, ...]:
        return tuple(node for node in self.nodes if isinstance(node, int))

    @property
    def literals(self) -> int:
        return sum(condition.literals for condition in self.conditions)

    def labels_of(self, table: Table) -> Array:
        labels = np.zeros(table.rows, np.int64)
        for label, rows in zip(self.leaves, rows_by_leaf(self.nodes, table), strict=True):
            labels[rows] = label
        return labels

    def text(self, target: str, labels: Sequence[Label]) -> str:
        return tree_text(self.nodes, lambda leaf: f"{name_text(target)} = {word_text(str(labels[leaf]))}")


@dataclass(frozen=True)
class LabelPoints:
    """The label with the highest total wins, and of several the first. Each factor is a single condition."""

    points: Points
    form: Literal["points"] = "points"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.points.conditions

    @property
    def literals(self) -> int:
        return self.points.literals

    def labels_of(self, table: Table) -> Array:
        return _winners(self.points, table)

    def text(self, target: str, labels: Sequence[Label]) -> str:
        return f"highest {{{points_text(self.points, tuple(labels))}}}"


Joint = LabelTree | LabelPoints
StoredJoint = Annotated[Joint, OneOf(lambda stored: {"tree": LabelTree, "points": LabelPoints}[stored["form"]])]


@dataclass(frozen=True)
class Highest(Rule):
    """True where one label wins on points."""

    points: Points
    label: int
    form: Literal["highest"] = "highest"

    @property
    def size(self) -> Size:
        return Size(1, self.points.literals)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.points.conditions

    @property
    def answers(self) -> tuple[bool, ...]:
        return (True,)

    def decided(self, table: Table) -> Iterator[Mask]:
        yield _winners(self.points, table) == self.label

    def _beats(self, other: int) -> SumAtLeast:
        leads = [(factor.points[self.label] - factor.points[other], factor) for factor in self.points.factors]
        needed = self.points.base[other] - self.points.base[self.label] + (1 if other < self.label else 0)
        products = tuple((Decimal(lead), factor.rule.conditions[0]) for lead, factor in leads if lead)
        return SumAtLeast(products, Decimal(needed))

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return AllOf(tuple(self._beats(other) for other in range(len(self.points.base)) if other != self.label))

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        if not 0 <= self.label < len(self.points.base) or any(each.condition is None for each in self.points.factors):
            return "its points are not for single conditions, or not for its label"
        return super().fault(columns)

    def __str__(self) -> str:
        return f"points {self.points.text(self.label)} are the highest"
