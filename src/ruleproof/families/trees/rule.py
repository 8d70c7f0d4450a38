"""Binary trees of conditions."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ruleproof.model.joint import LabelTree
from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.code_lengths import BIT
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import Expression
from ruleproof.model.rules.formulas import DecisionList, Entry
from ruleproof.model.rules.trees import Path, is_a_tree, rows_by_leaf, tree_text, walk
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table


@dataclass(frozen=True)
class Tree(Rule):
    """A condition is followed by the subtree for the rows on which it holds, and then by that for the rest.

    The nodes are kept flat, so that no depth is too great to compare, save or evaluate. Its parts are its leaves.
    """

    nodes: tuple[Condition | bool, ...]
    form: Literal["tree"] = "tree"

    @classmethod
    def for_label(cls, tree: LabelTree, label: int) -> "Tree":
        """True where the tree gives this label. It lacks the splits that then make no difference."""
        subtrees: list[tuple[Condition | bool, ...]] = []
        for node in reversed(tree.nodes):
            if isinstance(node, Condition):
                holding, failing = subtrees.pop(), subtrees.pop()
                subtrees.append(holding if holding == failing else (node, *holding, *failing))
            else:
                subtrees.append((node == label,))
        return cls(subtrees[0])

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(node for node in self.nodes if isinstance(node, Condition))

    @property
    def answers(self) -> tuple[bool, ...]:
        return tuple(node for node in self.nodes if isinstance(node, bool))

    @property
    def shape(self) -> Hashable:
        return tuple(node if isinstance(node, bool) else node.shape for node in self.nodes)

    @property
    def paths(self) -> list[Path]:
        """To each leaf."""
        return [path for path, node in walk(self.nodes) if isinstance(node, bool)]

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
        return rows_by_leaf(self.nodes, table)

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        """As a list with an entry a leaf. A condition that fails needs no test: earlier leaves took the other rows."""
        terms = (tuple(step.condition for step in path if step.holds) for path in self.paths[:-1])
        return DecisionList(tuple(map(Entry, terms, self.answers)), self.answers[-1]).expression(columns)

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        if not is_a_tree(self.nodes):
            return "its nodes do not form a tree"
        return super().fault(columns)

    def __str__(self) -> str:
        return tree_text(self.nodes, lambda answer: str(answer).lower())
