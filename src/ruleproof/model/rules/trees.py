"""What trees share, whatever their leaves hold.

The nodes are kept flat: a condition is followed by the subtree for the rows on which it holds, and then by that for the
rest.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple, TypeVar

import numpy as np

from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.quantities import Quantity
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Table

Leaf = TypeVar("Leaf", bound=int)


class Step(NamedTuple):
    condition: Condition
    holds: bool

    def test(self, gapped: Set[Quantity]) -> Condition:
        """That the rows on this branch pass, if only the quantities named are ever missing."""
        if self.holds:
            return self.condition
        return self.condition.negated(has_missing=self.condition.quantity in gapped)


Path = tuple[Step, ...]


def is_a_tree(nodes: Sequence[Condition | Leaf]) -> bool:
    open_branches = np.cumsum([1, *(1 if isinstance(node, Condition) else -1 for node in nodes)])
    return bool(not open_branches[-1] and open_branches[:-1].all())


def walk(nodes: Sequence[Condition | Leaf]) -> Iterator[tuple[Path, Condition | Leaf]]:
    """Each node, with the way to it."""
    waiting: list[Path] = [()]
    for node in nodes:
        path = waiting.pop()
        yield path, node
        if isinstance(node, Condition):
            waiting += [(*path, Step(node, holds=False)), (*path, Step(node, holds=True))]


def rows_by_leaf(nodes: Sequence[Condition | Leaf], table: Table) -> Iterator[Mask]:
    waiting = [np.ones(table.rows, bool)]
    for node in nodes:
        rows = waiting.pop()
        if isinstance(node, Condition):
            holds = node.evaluate(table)
            waiting += [rows & ~holds, rows & holds]
        else:
            yield rows


def tree_text(nodes: Sequence[Condition | Leaf], leaf_text: Callable[[Leaf], str]) -> str:
    """The outer brackets tell it from a list."""
    words, waiting = [], [("", True)]  # for each branch, the text after it and whether it needs brackets
    for node in nodes:
        after, needs_brackets = waiting.pop()
        if isinstance(node, Condition):
            words.append(f"(if {node} then " if needs_brackets else f"if {node} then ")
            waiting += [(")" + after if needs_brackets else after, False), (" else ", True)]
        else:
            words.append(leaf_text(node) + after)
    return "".join(words)
