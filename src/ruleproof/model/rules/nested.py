"""Conditions joined by `and` and `or` to any depth, as people type them. No class learns such rules."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.conditions import Condition, phrases
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, Operand, holds_on
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table

Group = AllOf | AnyOf
TRUE, FALSE = AllOf(()), AnyOf(())


def _as_group(expression: Expression) -> Group:
    if not isinstance(expression, AllOf | AnyOf):
        raise TypeError("only conditions are joined by `and` and `or`")
    return expression


def joined(kind: type[Group], operands: Iterable[Expression]) -> Expression:
    """With no group of one operand, and none directly inside another of its kind."""
    flat = tuple(
        inner for operand in operands for inner in (operand.operands if isinstance(operand, kind) else (operand,))
    )
    return flat[0] if len(flat) == 1 else kind(flat)


def complement(expression: Expression) -> Expression:
    """By De Morgan's laws. It holds on just the other rows, whatever cells are missing."""
    if isinstance(expression, Condition):
        return expression.complement
    group = _as_group(expression)
    return joined(AnyOf if isinstance(group, AllOf) else AllOf, map(complement, group.operands))


def conditions_in(expression: Expression) -> Iterator[Condition]:
    if isinstance(expression, Condition):
        yield expression
    else:
        for operand in _as_group(expression).operands:
            yield from conditions_in(operand)


def phrases_of(group: Group) -> Iterator[str]:
    """Its operands as text, in brackets where they need them."""
    for are_conditions, run in groupby(group.operands, lambda operand: isinstance(operand, Condition)):
        if are_conditions:
            yield from phrases([condition for operand in run for condition in conditions_in(operand)], group.joiner)
        else:
            for inner in map(_as_group, run):
                texts = list(phrases_of(inner))
                yield f"({_linked(texts, inner)})" if len(texts) > 1 else _linked(texts, inner)


def _linked(texts: list[str], group: Group) -> str:
    return f" {group.joiner} ".join(texts) or ("true" if isinstance(group, AllOf) else "false")


def text_of(expression: Expression) -> str:
    if isinstance(expression, Condition):
        return str(expression)
    group = _as_group(expression)
    return _linked(list(phrases_of(group)), group)


@dataclass(frozen=True)
class Nested(Rule):
    """True where some branch holds."""

    branches: tuple[Operand, ...]
    form: Literal["nested"] = "nested"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(conditions_in(AnyOf(self.branches)))

    @property
    def answers(self) -> tuple[bool, ...]:
        return (True,) * len(self.branches)

    def decided(self, table: Table) -> Iterator[Mask]:
        return (holds_on(branch, table) for branch in self.branches)

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return joined(AnyOf, self.branches)

    def __str__(self) -> str:
        return text_of(joined(AnyOf, self.branches))
