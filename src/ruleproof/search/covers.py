"""Exact set cover and hitting set, on HiGHS."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ruleproof.features.encoding import unpack
from ruleproof.runtime.budget import Budget
from ruleproof.search.incumbent import Steps
from ruleproof.solvers.highs import INFINITY, Program
from ruleproof.table.numbers import Array


@dataclass(frozen=True)
class Choice:
    items: Array | None  # the cheapest seen
    bound: float  # infinite if there is none within the limits
    work: float


def hitting_set(
    sets: Sequence[Array],
    costs: Array,
    budget: Budget,
    nodes: int = 1 << 30,
    most_items: int | None = None,
    most_cost: int | None = None,
) -> Choice:
    """The cheapest items that include one of each set."""
    if any(len(members) == 0 for members in sets):
        return Choice(None, math.inf, 0.0)
    if not sets:
        return Choice(np.zeros(0, np.int64), 0, 0.0)
    used = np.unique(np.concatenate(sets))
    program = Program(mip_heuristic_run_feasibility_jump=False)
    program.add_columns(costs[used], 0, 1)
    program.add_rows([np.searchsorted(used, members) for members in sets], 1)
    for limit, row in ((most_items, np.ones(len(used))), (most_cost, costs[used])):
        if limit is not None:
            program.add_rows(row[None, :], -INFINITY, limit)
    values, bound = program.solve_whole(budget, nodes)
    return Choice(None if values is None else used[values > 0], bound, program.work)


def bits_at(covers: Array, rows: Array) -> Array:
    """For each cover, whether it holds each of `rows`."""
    return (covers.view(np.uint8)[:, rows >> 3] >> (rows & 7).astype(np.uint8) & 1).view(bool)


def _undominated(held: Array, costs: Array) -> Array:
    """The cheapest column of each set of equal ones."""
    order = np.argsort(costs, kind="stable")
    keys = np.ascontiguousarray(np.packbits(held[order], axis=1))
    return order[np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)[1]]


def cheapest_cover(
    covers: Array,
    count: int,
    costs: Array,
    budget: Budget,
    proved: Callable[[float, Array], None],
    most_items: int | None = None,
    most_cost: int | None = None,
) -> Steps[Array | None]:
    """The cheapest covers that together hold all `count` rows, or None if none are within the limits.

    The program starts from the rows that fewest covers hold and takes in those that a solution leaves out.
    `proved` hears each lower bound with the rows that force it.
    """
    holders = np.zeros(count, np.int64)
    for first in range(0, len(covers), step := max(1, (1 << 24) // max(1, count))):
        holders += unpack(covers[first : first + step], count).sum(axis=0)
        yield 1e-9 * min(step, len(covers)) * count
    order = np.argsort(holders, kind="stable")
    rows = order[: max(50, int(np.searchsorted(np.cumsum(holders[order]), 30_000)))]
    nodes = 200
    while True:
        held = bits_at(covers, rows)
        kept = _undominated(held, costs) if len(covers) else np.zeros(0, np.int64)
        choice = hitting_set([kept[column] for column in held[kept].T], costs, budget, nodes, most_items, most_cost)
        proved(choice.bound, rows)
        yield choice.work
        if choice.bound == math.inf:
            return None
        if choice.items is not None:
            bare = order[~unpack(np.bitwise_or.reduce(covers[choice.items]), count)[order]]
            if len(bare):
                rows = np.concatenate([rows, bare[: 30 + len(rows) // 4]])
                continue
            if costs[choice.items].sum() <= choice.bound:
                return choice.items
        nodes *= 4
