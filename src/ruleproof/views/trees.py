"""A tree laid out one node a line, and the way to each row's leaf."""

from collections.abc import Iterator, Sequence

import numpy as np

from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.trees import Leaf, rows_by_leaf, walk
from ruleproof.table.table import Table


def branches(nodes: Sequence[Condition | Leaf]) -> Iterator[tuple[str, Condition | Leaf]]:
    """Each node, with the text that goes before it."""
    for path, node in walk(nodes):
        yield "  " * len(path) + ("yes: " if path[-1].holds else "no:  ") if path else "", node


def ways_to_leaves(nodes: Sequence[Condition | Leaf], table: Table) -> list[str]:
    """For each row."""
    tested = {node.quantity for node in nodes if isinstance(node, Condition)}
    gapped, ways = {each for each in tested if each.missing(table).any()}, np.empty(table.rows, object)
    paths = (path for path, node in walk(nodes) if not isinstance(node, Condition))
    for at, (path, rows) in enumerate(zip(paths, rows_by_leaf(nodes, table), strict=True), 1):
        ways[rows] = f"leaf {at}: " + " and ".join(str(step.test(gapped)) for step in path)
    return ways.tolist()
