"""Trees while they are sought: splits and leaves in the order of a rule's nodes, with no labels yet."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ruleproof.families.trees.rule import Tree
from ruleproof.features.cuts import Literal
from ruleproof.features.splits import Axes
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.examples import Rows

_SIZES_KEPT = 40
_SIZES_APART = 1.2  # beyond those


class End(Enum):
    LEAF = auto()  # it gives the heavier label of its rows
    STUMP = auto()  # the best subtree of one split at most, which is still to be worked out


PartialTree = tuple[Literal | End, ...]
LEAF: PartialTree = (End.LEAF,)


class Pruned(NamedTuple):
    splits: int
    errors: int
    tree: PartialTree


def walk(tree: PartialTree, axes: Axes) -> Iterator[tuple[Literal | End, Rows]]:
    """Each node, with the rows that reach it."""
    waiting = [np.arange(len(axes.examples))]
    for node in tree:
        rows = waiting.pop()
        yield node, rows
        if isinstance(node, Literal):
            holds = axes.holds(node, rows)
            waiting += [rows[~holds], rows[holds]]


def label_weights(axes: Axes, rows: Rows) -> tuple[int, int]:
    """Of the negatives and the positives."""
    weights = axes.examples.weights[rows]
    positives = int(weights[axes.examples.labels[rows]].sum())
    return int(weights.sum()) - positives, positives


def _joined(split: Literal, leaf: Pruned, left: list[Pruned], right: list[Pruned]) -> list[Pruned]:
    options = sorted(
        (1 + one.splits + other.splits, one.errors + other.errors, at, to)
        for at, one in enumerate(left)
        for to, other in enumerate(right)
    )
    kept = [leaf]
    for splits, errors, at, to in options:
        if errors < kept[-1].errors:
            if len(kept) > _SIZES_KEPT and kept[-1].splits < _SIZES_APART * kept[-2].splits:
                kept.pop()
            kept.append(Pruned(splits, errors, (split, *left[at].tree, *right[to].tree)))
    return kept


def prunings(tree: PartialTree, axes: Axes, errors_of: Callable[[Rows], int] | None = None) -> list[Pruned]:
    """The best of each size that errs less than any smaller: the first few dozen, some more, and the last.

    `errors_of` gives those of a leaf with these rows, where the labels are not the examples' two.
    """
    errors_of = errors_of or (lambda rows: min(label_weights(axes, rows)))
    below: list[list[Pruned]] = []
    for node, errors in reversed([(node, errors_of(rows)) for node, rows in walk(tree, axes)]):
        leaf = Pruned(0, errors, LEAF)
        below.append(_joined(node, leaf, below.pop(), below.pop()) if isinstance(node, Literal) else [leaf])
    return below[0]


def written(tree: PartialTree, axes: Axes) -> Tree:
    nodes: list[Condition | bool] = []
    for node, rows in walk(tree, axes):
        if isinstance(node, Literal):
            nodes.append(axes.condition(node, rows))
        else:
            negatives, positives = label_weights(axes, rows)
            nodes.append(positives > negatives)
    return Tree(tuple(nodes))
