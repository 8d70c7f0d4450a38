"""Binary trees of conditions."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.code_lengths import BIT
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import Expression
from ruleproof.model.rules.formulas import DecisionList, Entry
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Table


class Step(NamedTuple):
    condition: Condition
    holds: bool

    def test(self, gapped: Set[str]) -> Condition:
        """That the rows on this branch pass, if only the columns named have missing cells."""
        if self.holds:
            return self.condition
        return self.condition.negated(has_missing=not gapped.isdisjoint(self.condition.columns))


Path = tuple[Step, ...]


@dataclass(frozen=True)
class Tree(Rule):
    """A condition is followed by the subtree for the rows on which it holds, and then by that for the rest.

    The nodes are kept flat, so that no depth is too great to compare, save or evaluate. Its parts are its leaves.
    """

    nodes: tuple[Condition | bool, ...]
    form: Literal["tree"] = "tree"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(node for node in self.nodes if isinstance(node, Condition))

    @property
    def answers(self) -> tuple[bool, ...]:
        return tuple(node for node in self.nodes if isinstance(node, bool))

    @property
    def shape(self) -> Hashable:
        return tuple(node if isinstance(node, bool) else node.shape for node in self.nodes)

    def walk(self) -> Iterator[tuple[Path, Condition | bool]]:
        """Each node, with the way to it."""
        waiting: list[Path] = [()]
        for node in self.nodes:
            path = waiting.pop()
            yield path, node
            if isinstance(node, Condition):
                waiting += [(*path, Step(node, holds=False)), (*path, Step(node, holds=True))]

    @property
    def paths(self) -> list[Path]:
        """To each leaf."""
        return [path for path, node in self.walk() if isinstance(node, bool)]

    def _end_of_subtree(self, at: int) -> int:
        open_branches = 1
        while open_branches:
            open_branches += 1 if isinstance(self.nodes[at], Condition) else -1
            at += 1
        return at

    def with_a_part_less(self) -> Iterator[tuple[str, Rule]]:
        """Each split, with the tree in which one of its branches has taken its place."""
        for at, node in enumerate(self.nodes):
            if isinstance(node, Condition):
                middle = self._end_of_subtree(at + 1)
                end = self._end_of_subtree(middle)
                for branch in (self.nodes[at + 1 : middle], self.nodes[middle:end]):
                    yield f"the split on {node}", Tree(self.nodes[:at] + branch + self.nodes[end:])

    def structure_nats(self, columns: int) -> float:
        return len(self.nodes) * BIT + len(self.answers) * BIT  # leaf or split, and each leaf's answer

    def description_length(self, of_condition: Callable[[Condition], float]) -> float:
        return sum(map(of_condition, self.conditions)) + len(self.answers) * BIT

    def decided(self, table: Table) -> Iterator[Mask]:
        waiting = [np.ones(table.rows, bool)]
        for node in self.nodes:
            rows = waiting.pop()
            if isinstance(node, Condition):
                holds = node.evaluate(table)
                waiting += [rows & ~holds, rows & holds]
            else:
                yield rows

    def leaves(self, table: Table) -> Array:
        """The place of each row's."""
        leaves = np.zeros(table.rows, np.int64)
        for leaf, rows in enumerate(self.decided(table)):
            leaves[rows] = leaf
        return leaves

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        """As a list with an entry a leaf. A condition that fails needs no test: earlier leaves took the other rows."""
        terms = (tuple(step.condition for step in path if step.holds) for path in self.paths[:-1])
        return DecisionList(tuple(map(Entry, terms, self.answers)), self.answers[-1]).expression(columns)

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        open_branches = np.cumsum([1, *(1 if isinstance(node, Condition) else -1 for node in self.nodes)])
        if open_branches[-1] or not open_branches[:-1].all():
            return "its nodes do not form a tree"
        return super().fault(columns)

    def __str__(self) -> str:
        """The outer brackets tell it from a decision list."""
        words, waiting = [], [("", True)]  # for each branch, the text after it and whether it needs brackets
        for node in self.nodes:
            after, needs_brackets = waiting.pop()
            if isinstance(node, bool):
                words.append(str(node).lower() + after)
            else:
                words.append(f"(if {node} then " if needs_brackets else f"if {node} then ")
                waiting += [(")" + after if needs_brackets else after, False), (" else ", True)]
        return "".join(words)
