"""Whole points for each of some tests, which add up to a total for each score.

Two labels have one score, which speaks for the positive label. With more, each label has its own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ruleproof.model.rules import Dnf
from ruleproof.model.rules.base import columns_of
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.stored import StoredRule
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table


@dataclass(frozen=True)
class Factor:
    """Its points are earned where its rule holds. That is mostly one condition."""

    rule: StoredRule
    points: tuple[int, ...]  # for each score

    @classmethod
    def on(cls, condition: Condition, points: tuple[int, ...]) -> "Factor":
        return cls(Dnf(((condition,),)), points)

    @property
    def condition(self) -> Condition | None:
        """If it is just one."""
        is_one = isinstance(self.rule, Dnf) and len(self.rule.terms) == len(self.rule.conditions) == 1
        return self.rule.conditions[0] if is_one else None


@dataclass(frozen=True)
class Points:
    factors: tuple[Factor, ...]
    base: tuple[int, ...]  # that every row starts with, for each score

    @property
    def literals(self) -> int:
        return sum(factor.rule.size.literals for factor in self.factors)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for factor in self.factors for condition in factor.rule.conditions)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        of_rules = (name for factor in self.factors for name in factor.rule.columns)
        return tuple(dict.fromkeys([*columns_of(self.conditions), *of_rules]))

    @property
    def possible_totals(self) -> range:
        """Of the first score. Some may be out of any row's reach."""
        points = [factor.points[0] for factor in self.factors]
        lowest, highest = sum(min(0, each) for each in points), sum(max(0, each) for each in points)
        return range(self.base[0] + lowest, self.base[0] + highest + 1)

    def totals(self, table: Table) -> Array:
        """A line for each score, and an entry for each row."""
        holds = np.array([np.ones(table.rows, bool), *(factor.rule.evaluate(table) for factor in self.factors)])
        points = np.array([self.base, *(factor.points for factor in self.factors)], np.float32)
        return (points.T @ holds).astype(np.int64)  # floats are quicker, and exact for points as small as these

    def text(self, score: int = 0) -> str:
        parts = [f"{factor.points[score]} if {factor.rule}" for factor in self.factors if factor.points[score]]
        return "{" + ", ".join([str(self.base[score]), *parts] if self.base[score] or not parts else parts) + "}"
