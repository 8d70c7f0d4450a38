"""What every form of rule offers, so that code which applies, counts or exports a rule need not know its form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import Expression
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Table


def width(conditions: Iterable[Condition]) -> int:
    """A set counts one literal for each value."""
    return sum(condition.literals for condition in conditions)


def columns_of(conditions: Iterable[Condition]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for condition in conditions for name in condition.columns))


class Size(NamedTuple):
    """Ordered as simplicity is: by terms, then by literals."""

    terms: int
    literals: int


class Decisions(NamedTuple):
    by_part: Iterable[Mask]  # the rows whose label each part settles
    close_rows: int  # those to which float arithmetic might give another label


class Rule(ABC):
    """A rule is made of *parts*. Each settles the label of some rows, and the rest get the label `otherwise`.

    Parts that give different labels never settle the same row.
    """

    memorises: ClassVar[bool] = False  # it lists rows, and so says nothing of new ones

    form: str  # its name in the model file, and a field of each form

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads."""
        return columns_of(self.conditions)

    @property
    def size(self) -> Size:
        """By default a term for each part."""
        return Size(len(self.answers), width(self.conditions))

    @property
    @abstractmethod
    def conditions(self) -> tuple[Condition, ...]: ...

    @property
    @abstractmethod
    def answers(self) -> tuple[bool, ...]:
        """The label that each part gives."""

    @property
    def is_basic(self) -> bool:
        return all(condition.is_basic for condition in self.conditions)

    @property
    def otherwise(self) -> bool:
        return False

    @abstractmethod
    def decided(self, table: Table) -> Iterator[Mask]:
        """For each part, the rows whose label it settles."""

    @abstractmethod
    def expression(self, columns: Mapping[str, Column]) -> Expression:
        """The same function, in the terms that exports are written from."""

    def as_conditions(self, columns: Mapping[str, Column]) -> "Rule":
        """The same function, in a form whose `conditions` are all that it tests."""
        return self

    @property
    def literal_shapes(self) -> list[dict[str, str]]:
        """For each part, the texts of its literals by their shapes."""
        return [{condition.shape: str(condition) for condition in self.conditions}]

    @property
    def shape(self) -> Hashable:
        """Equal for rules that differ only in where thresholds lie, in their weights, or in an order that is free."""
        return tuple(sorted(tuple(sorted(part)) for part in self.literal_shapes))

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        """Why a rule read from a file cannot be evaluated on these columns, all of which it names."""
        for condition in self.conditions:
            if not condition.suits(columns.__getitem__):
                column = columns[condition.column]
                return (
                    f"'{condition.op}' with {condition.value!r} is no test for the {column.kind} column {column.name!r}"
                )
        return None

    def structure_nats(self, columns: int) -> float:
        """Its part of the Occam prior, apart from its conditions, among the rules of its form on so many columns."""
        return math.inf

    def description_length(self, of_condition: Callable[[Condition], float]) -> float:
        """In nats, by which `auto` weighs it against its errors. No claim rests on it."""
        return math.inf

    def with_a_part_less(self) -> "Iterator[tuple[str, Rule]]":
        """For `check` to try: each part in words, and the rule without it. Formulas are edited apart."""
        return iter(())

    def variants(self) -> "Iterator[tuple[str, Rule]]":
        """For `check` to try: each change of one number in words, and the rule so changed."""
        return iter(())

    def decisions(self, table: Table) -> Decisions:
        close = [
            condition.kind.close_rows(condition, table)
            for condition in self.conditions
            if condition.derived is not None
        ]
        return Decisions(self.decided(table), int(np.count_nonzero(np.any(close, axis=0))))

    def evaluate(self, table: Table) -> Mask:
        accepted = np.full(table.rows, self.otherwise)
        for rows, answer in zip(self.decided(table), self.answers, strict=True):
            settle(accepted, rows, answer=answer)
        return accepted


def settle(accepted: Mask, rows: Mask, *, answer: bool) -> None:
    """`accepted[rows] = answer`, several times faster."""
    if answer:
        accepted |= rows
    else:
        accepted &= ~rows


def first_firing(rules: Sequence[Rule], table: Table) -> Array:
    """For each row, the first of the rules that fires, or their number if none does."""
    return np.array([*(rule.evaluate(table) for rule in rules), np.ones(table.rows, bool)]).argmax(axis=0)
