"""The few constructs in which every rule can be written, and which every export can therefore translate."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np

from ruleproof.model.rules.conditions import Condition
from ruleproof.model.stored import OneOf
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Table


@dataclass(frozen=True)
class AllOf:
    operands: "tuple[Operand, ...]"
    joiner: Literal["and"] = "and"


@dataclass(frozen=True)
class AnyOf:
    operands: "tuple[Operand, ...]"
    joiner: Literal["or"] = "or"


@dataclass(frozen=True)
class FirstOf:
    """The answer of the first case that holds."""

    cases: "tuple[tuple[Expression, bool], ...]"
    otherwise: bool


@dataclass(frozen=True)
class SumAtLeast:
    """Each product is a weight times a condition (1 where it holds), or a column's name (0 where it is missing)."""

    products: tuple[tuple[Decimal, Condition | str], ...]
    bound: Decimal


Expression = Condition | AllOf | AnyOf | FirstOf | SumAtLeast
Operand = Annotated[
    Expression, OneOf(lambda stored: {"and": AllOf, "or": AnyOf, None: Condition}[stored.get("joiner")])
]


def holds(formula: Any, rows: int, evaluate: Callable[[Any], Mask]) -> Mask:
    """On which of so many rows. `evaluate` is asked of each operand that is not an `and` or an `or`."""
    if not isinstance(formula, AllOf | AnyOf):
        return evaluate(formula)
    is_conjunction = isinstance(formula, AllOf)
    passing, join = np.full(rows, is_conjunction), np.logical_and if is_conjunction else np.logical_or
    for operand in formula.operands:
        join(passing, holds(operand, rows, evaluate), out=passing)
    return passing


def holds_on(formula: Expression, table: Table) -> Mask:
    return holds(formula, table.rows, lambda condition: condition.evaluate(table))


class CachingEvaluator:
    """Remembers the rows of each condition, for many formulas that share most of theirs."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._evaluate = cache(lambda test: test.evaluate(table))

    def holds(self, formula: Any) -> Mask:
        return holds(formula, self.table.rows, self._evaluate)
