"""The few constructs in which every rule can be written, and which every export can therefore translate."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ruleproof.model.rules.conditions import Condition


@dataclass(frozen=True)
class AllOf:
    operands: "tuple[Expression, ...]"
    joiner: Literal["and"] = "and"


@dataclass(frozen=True)
class AnyOf:
    operands: "tuple[Expression, ...]"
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
