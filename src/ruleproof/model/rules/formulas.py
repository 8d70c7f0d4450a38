"""Rules made of conditions, and the lookup table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ruleproof.model.rules.conditions import Condition, Op, name_text, phrases, word_text
from ruleproof.table.numbers import Array, date_text, number_text
from ruleproof.table.table import Column, Kind, Table

Term = tuple[Condition, ...]


def all_hold(term: Term, table: Table) -> Array:
    holds = np.ones(table.rows, bool)
    for condition in term:
        holds &= condition.evaluate(table)
    return holds


def any_holds(clause: Term, table: Table) -> Array:
    holds = np.zeros(table.rows, bool)
    for condition in clause:
        holds |= condition.evaluate(table)
    return holds


def group_text(conditions: Term, joiner: str) -> str:
    return f" {joiner} ".join(phrases(conditions, joiner)) or ("true" if joiner == "and" else "false")


def _nested_text(groups: Sequence[Term], inner: str, outer: str) -> str:
    if len(groups) == 1:
        return group_text(groups[0], inner)
    texts = [(group_text(group, inner), len(list(phrases(group, inner))) > 1) for group in groups]
    return f" {outer} ".join(f"({text})" if long else text for text, long in texts) or group_text((), outer)


class Formula:
    """What DNFs, CNFs and decision lists share: they are built from groups of conditions, their *parts*."""

    @property
    def parts(self) -> tuple[Term, ...]:
        raise NotImplementedError

    @property
    def size(self) -> tuple[int, int]:
        return len(self.parts), sum(map(len, self.parts))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for part in self.parts for condition in part))


@dataclass(frozen=True)
class Dnf(Formula):
    """True where some term holds. A conjunction is a DNF of one term."""

    terms: tuple[Term, ...]
    form: Literal["dnf"] = "dnf"

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.terms

    def decided(self, table: Table) -> Iterator[Array]:
        """For each part, the rows whose label it settles."""
        return (all_hold(term, table) for term in self.terms)

    def evaluate(self, table: Table) -> Array:
        accepted = np.zeros(table.rows, bool)
        for rows in self.decided(table):
            accepted |= rows
        return accepted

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

    def decided(self, table: Table) -> Iterator[Array]:
        return (~any_holds(clause, table) for clause in self.clauses)

    def evaluate(self, table: Table) -> Array:
        accepted = np.ones(table.rows, bool)
        for rows in self.decided(table):
            accepted &= ~rows
        return accepted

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

    def decided(self, table: Table) -> Iterator[Array]:
        left = np.ones(table.rows, bool)
        for entry in self.entries:
            yield (rows := left & all_hold(entry.term, table))
            left &= ~rows

    def evaluate(self, table: Table) -> Array:
        accepted = np.full(table.rows, self.default)
        for entry, rows in zip(self.entries, self.decided(table), strict=True):
            accepted[rows] = entry.positive
        return accepted

    def __str__(self) -> str:
        steps = [f"if {group_text(entry.term, 'and')} then {str(entry.positive).lower()}" for entry in self.entries]
        return " else ".join([*steps, str(self.default).lower()])


@dataclass(frozen=True)
class Lookup:
    """True on the listed rows alone."""

    columns: tuple[str, ...]
    rows: tuple[tuple[int | float | str | None, ...], ...]
    form: Literal["lookup"] = "lookup"

    @property
    def size(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows) * len(self.columns)

    def decided(self, table: Table) -> Iterator[Array]:
        yield self.evaluate(table)

    def evaluate(self, table: Table) -> Array:
        known = set(self.rows)
        return np.fromiter((row in known for row in zip(*map(table.cell_list, self.columns), strict=True)), bool)

    def __str__(self) -> str:
        def cell_text(cell: int | float | str | None) -> str:
            return "missing" if cell is None else word_text(cell) if isinstance(cell, str) else number_text(cell)

        rows = ", ".join(f"({', '.join(map(cell_text, row))})" for row in self.rows)
        return f"({', '.join(map(name_text, self.columns))}) in {{{rows}}}"


def opposite(rule: Dnf, table: Table) -> Cnf:
    """The rule's negation, by De Morgan's laws."""
    return Cnf(tuple(tuple(c.negated(table.column(c.column).has_missing) for c in term) for term in rule.terms))


def category_test(column: str, category: str | None) -> Condition:
    return Condition(column, Op.MISSING) if category is None else Condition(column, Op.EQ, category)


def spelled_out(rule: Lookup, columns: Mapping[str, Column]) -> Dnf:
    """The lookup as a DNF with one term a row."""

    def equal(column: Column, cell: int | float | str | None) -> Term:
        if cell is None or isinstance(cell, str):
            return (category_test(column.name, cell),)
        if column.kind is Kind.BOOLEAN:
            return (Condition(column.name, Op.TRUE if cell else Op.FALSE),)
        value = date_text(cell) if column.kind is Kind.DATE else cell
        return Condition(column.name, Op.GE, value), Condition(column.name, Op.LE, value)

    rows = (zip(rule.columns, row, strict=True) for row in rule.rows)
    return Dnf(tuple(tuple(test for name, cell in row for test in equal(columns[name], cell)) for row in rows))
