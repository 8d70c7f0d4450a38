"""Exact set cover, as a hitting set over the rows that turn out to matter."""

import math
from collections.abc import Callable

import numpy as np

from ruleproof.features.packing import bits_at, distinct_lines, unpack
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.costs import COVER_BIT
from ruleproof.search.hitting import hitting_set
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array

_UNPACKED_BITS = 1 << 24
_FIRST_ROWS = 50
_FIRST_NONZEROS = 30_000
_ADDED_ROWS = 30
_FIRST_NODES = 200


def cheapest_cover(
    covers: Array,
    count: int,
    costs: Array,
    budget: Budget,
    *,
    proved: Callable[[float, Array], None] | None = None,
    most_items: int | None = None,
    most_cost: int | None = None,
) -> Steps[Array | None]:
    """The cheapest covers that together hold all `count` rows, or None if none are within the limits.

    The program starts from the rows that fewest covers hold and takes in those that a solution leaves out.
    `proved` hears each lower bound with the rows that force it.
    """
    holders = np.zeros(count, np.int64)
    step = max(1, _UNPACKED_BITS // max(1, count))
    for first in range(0, len(covers), step):
        holders += unpack(covers[first : first + step], count).sum(axis=0)
        yield COVER_BIT * min(step, len(covers)) * count
    order = np.argsort(holders, kind="stable")
    rows = order[: max(_FIRST_ROWS, int(np.searchsorted(np.cumsum(holders[order]), _FIRST_NONZEROS)))]
    nodes, cheapest_first = _FIRST_NODES, np.argsort(costs, kind="stable")
    while True:
        holds = bits_at(covers, rows)
        # Of equal covers, only the cheapest is needed.
        kept = cheapest_first[distinct_lines(holds[cheapest_first])] if len(covers) else np.zeros(0, np.int64)
        sets = [kept[column] for column in holds[kept].T]
        cheapest = hitting_set(sets, costs, budget, nodes=nodes, most_items=most_items, most_cost=most_cost)
        if proved is not None:
            proved(cheapest.bound, rows)
        yield cheapest.work
        if cheapest.bound == math.inf:
            return None
        if cheapest.items is not None:
            uncovered = order[~unpack(np.bitwise_or.reduce(covers[cheapest.items]), count)[order]]
            if len(uncovered):
                rows = np.concatenate([rows, uncovered[: _ADDED_ROWS + len(rows) // 4]])
                continue
            if costs[cheapest.items].sum() <= cheapest.bound:
                return cheapest.items
        nodes *= 4
