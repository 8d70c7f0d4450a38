"""Rules made of conditions: DNFs, CNFs and decision lists."""

import math
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.code_lengths import BIT, count_nats, ordering_nats
from ruleproof.model.rules.conditions import Condition, Op, phrases
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, holds_on
from ruleproof.model.rules.quantities import Derivation
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table

Term = tuple[Condition, ...]


def spelled_out(conditions: Term, op: Op) -> Term:
    """With each set as a test of each value: `in` for a clause, or `not in` for a term."""
    return tuple(
        test for condition in conditions for test in (condition.by_member if condition.op is op else (condition,))
    )


def all_hold(term: Term, table: Table) -> Mask:
    return holds_on(AllOf(term), table)


def group_text(conditions: Term, joiner: str) -> str:
    return f" {joiner} ".join(phrases(conditions, joiner)) or ("true" if joiner == "and" else "false")


def _nested_text(groups: Sequence[Term], inner: str, outer: str) -> str:
    if len(groups) == 1:
        return group_text(groups[0], inner)
    texts = [(group_text(group, inner), len(list(phrases(group, inner))) > 1) for group in groups]
    return f" {outer} ".join(f"({text})" if long else text for text, long in texts) or group_text((), outer)


class Formula(Rule):
    """A rule each of whose parts is a group of conditions."""

    @property
    @abstractmethod
    def parts(self) -> tuple[Term, ...]: ...

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(condition for part in self.parts for condition in part)

    @property
    def literal_shapes(self) -> list[dict[str, str]]:
        return [{condition.shape: str(condition) for condition in part} for part in self.parts]

    def _order_nats(self, *, distinct: int) -> float:
        """The order of the parts need not be written."""
        return -math.lgamma(distinct + 1)

    def structure_nats(self, columns: int) -> float:
        parts = count_nats(len(self.parts)) + sum(count_nats(len(part)) - ordering_nats(part) for part in self.parts)
        return parts + self._order_nats(distinct=len(set(map(frozenset, self.parts))))

    def description_length(self, of_condition: Callable[[Condition], float]) -> float:
        parts = sum(sum(map(of_condition, part)) + BIT - math.lgamma(len(part) + 1) for part in self.parts)
        return parts + self._order_nats(distinct=len(self.parts))


@dataclass(frozen=True)
class Dnf(Formula):
    """True where some term holds. A conjunction is a DNF of one term."""

    terms: tuple[Term, ...]
    form: Literal["dnf"] = "dnf"

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.terms

    @property
    def answers(self) -> tuple[bool, ...]:
        return (True,) * len(self.terms)

    def decided(self, table: Table) -> Iterator[Mask]:
        return (all_hold(term, table) for term in self.terms)

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return AnyOf(tuple(map(AllOf, self.terms)))

    def __str__(self) -> str:
        return _nested_text(self.terms, "and", "or")


@dataclass(frozen=True)
class Cnf(Formula):
    """True where every clause holds. A disjunction is a CNF of one clause."""

    clauses: tuple[Term, ...]
    form: Literal["cnf"] = "cnf"

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.clauses

    @property
    def answers(self) -> tuple[bool, ...]:
        return (False,) * len(self.clauses)

    @property
    def otherwise(self) -> bool:
        return True

    def decided(self, table: Table) -> Iterator[Mask]:
        return (~holds_on(AnyOf(clause), table) for clause in self.clauses)

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return AllOf(tuple(map(AnyOf, self.clauses)))

    def __str__(self) -> str:
        return _nested_text(self.clauses, "or", "and")


@dataclass(frozen=True)
class Entry:
    term: Term
    positive: bool


@dataclass(frozen=True)
class DecisionList(Formula):
    entries: tuple[Entry, ...]
    default: bool
    form: Literal["list"] = "list"

    @property
    def parts(self) -> tuple[Term, ...]:
        return tuple(entry.term for entry in self.entries)

    @property
    def answers(self) -> tuple[bool, ...]:
        return tuple(entry.positive for entry in self.entries)

    @property
    def otherwise(self) -> bool:
        return self.default

    @property
    def shape(self) -> Hashable:
        return tuple(tuple(sorted(part)) for part in self.literal_shapes), self.answers, self.default

    def _order_nats(self, *, distinct: int) -> float:
        """The order matters, and each entry has an answer."""
        return len(self.entries) * BIT

    def structure_nats(self, columns: int) -> float:
        return super().structure_nats(columns) + BIT  # the default

    def decided(self, table: Table) -> Iterator[Mask]:
        left = np.ones(table.rows, bool)
        for entry in self.entries:
            rows = left & all_hold(entry.term, table)
            yield rows
            left &= ~rows

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        return FirstOf(tuple((AllOf(entry.term), entry.positive) for entry in self.entries), self.default)

    def __str__(self) -> str:
        steps = [f"if {group_text(entry.term, 'and')} then {str(entry.positive).lower()}" for entry in self.entries]
        return " else ".join([*steps, str(self.default).lower()])


def negation(rule: Dnf | Cnf, columns: Sequence[Column], with_zeros: Collection[str] = ()) -> Dnf | Cnf:
    """By De Morgan's laws. It is exact on any table whose missing cells lie in the columns that say they have some.

    Of the columns that ratios divide by, only those `with_zeros` may have a number of 0 or below.
    """
    gapped = {column.name for column in columns if column.has_missing}

    def may_be_missing(condition: Condition) -> bool:
        divides_by_zero = condition.derived is Derivation.RATIO and condition.other in with_zeros
        return divides_by_zero or not gapped.isdisjoint(condition.columns)

    parts = tuple(
        tuple(condition.negated(has_missing=may_be_missing(condition)) for condition in part) for part in rule.parts
    )
    return Cnf(parts) if isinstance(rule, Dnf) else Dnf(parts)
