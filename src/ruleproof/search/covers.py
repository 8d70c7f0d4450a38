"""Exact set cover and hitting set, on HiGHS."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ruleproof.features.packing import bits_at, unpack
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.costs import COVER_BIT
from ruleproof.search.portfolio import Steps
from ruleproof.solvers.highs import INFINITY, Program
from ruleproof.table.numbers import Array

_UNPACKED_BITS = 1 << 24
_FIRST_ROWS = 50
_FIRST_NONZEROS = 30_000
_ADDED_ROWS = 30
_FIRST_NODES = 200


@dataclass(frozen=True)
class HittingSet:
    items: Array | None  # the cheapest seen
    bound: float  # infinite if there is none within the limits
    work: float


def hitting_set(
    sets: Sequence[Array],
    costs: Array,
    budget: Budget,
    *,
    nodes: int = 1 << 30,
    most_items: int | None = None,
    most_cost: int | None = None,
) -> HittingSet:
    """The cheapest items that include one of each set."""
    if any(len(members) == 0 for members in sets):
        return HittingSet(None, math.inf, 0.0)
    if not sets:
        return HittingSet(np.zeros(0, np.int64), 0, 0.0)
    used = np.unique(np.concatenate(sets))
    program = Program(mip_heuristic_run_feasibility_jump=False)
    program.add_columns(costs[used], 0, 1)
    program.add_rows([np.searchsorted(used, members) for members in sets], 1)
    for limit, row in ((most_items, np.ones(len(used))), (most_cost, costs[used])):
        if limit is not None:
            program.add_rows(row[None, :], -INFINITY, limit)
    values, bound = program.solve_whole(budget, nodes)
    return HittingSet(None if values is None else used[values > 0], bound, program.work)


def _undominated(holds: Array, costs: Array) -> Array:
    """The cheapest column of each set of equal ones."""
    order = np.argsort(costs, kind="stable")
    keys = np.ascontiguousarray(np.packbits(holds[order], axis=1))
    return order[np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)[1]]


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
    nodes = _FIRST_NODES
    while True:
        holds = bits_at(covers, rows)
        kept = _undominated(holds, costs) if len(covers) else np.zeros(0, np.int64)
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
