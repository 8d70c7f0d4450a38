"""The cheapest hitting set, by branch and bound. HiGHS proposes the weights, and whole numbers give the bounds.

Put any weight of 0 or more on each set, and any toll on each item taken. An item's *surplus* is its cost and toll, less
the weights of the sets that hold it. A hitting set of at most K items then costs at least

    all weights - K * toll + the surpluses of its items.

At a node, some items are taken and some barred. The sum is least if, of the others, just those with a negative surplus
are taken.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ruleproof.model.certificates import Branching, SetWeights
from ruleproof.runtime import costs as work_of
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble
from ruleproof.table.numbers import Array, Mask

_FINEST_SCALE = 1 << 20
_ROOM = 1 << 61  # for a sum in one word
_WHOLE = 1e-6
_NODES_A_ROUNDING = 4


@dataclass(frozen=True)
class HittingSet:
    items: Array | None  # the cheapest seen
    bound: float  # infinite if there is none within the limits
    work: float
    proof: Branching | None = None  # of the bound, where the items have no limit


@dataclass
class _Node:
    taken: tuple[int, ...]
    barred: tuple[int, ...]
    bound: int = 0
    weights: SetWeights = ()  # that give the bound
    children: "tuple[int, _Node, _Node] | None" = field(default=None, repr=False)  # an item, with it and without


class _BranchAndBound:
    def __init__(self, sets: Sequence[Array], costs: Array, most_items: int | None, to_beat: int) -> None:
        self.costs, self.most_items, self.to_beat = costs, most_items, to_beat
        self.best: Array | None = None
        self.work = 0.0
        self.members = np.concatenate(sets)
        self.set_of = np.repeat(np.arange(len(sets)), list(map(len, sets)))
        self.starts = np.searchsorted(self.set_of, np.arange(len(sets)))
        self.by_item = np.argsort(self.members, kind="stable")
        self.item_starts = np.searchsorted(self.members[self.by_item], np.arange(len(costs) + 1))
        self.heaviest = to_beat + int(costs.max())  # no weight or toll need be more
        largest_sum = self.heaviest * (len(self.members) + 2 * len(costs))
        self.scale = max(1, min(_FINEST_SCALE, _ROOM // largest_sum))
        self.whole_type = np.int64 if largest_sum < _ROOM else object
        self.unit = max(1, int(costs.max()))
        self.program = Program(presolve="off")
        self.program.add_columns(costs / self.unit, 0, 1)
        self.program.add_rows(sets, 1)
        if most_items is not None:  # an item too many is priced, so that the program always has a solution
            self.program.add_columns(np.array([self.heaviest / self.unit]), 0, INFINITY)
            self.program.add_rows(np.append(np.ones(len(costs)), -1)[None, :], -INFINITY, most_items)

    def _sets_with(self, item: int) -> Array:
        return self.set_of[self.by_item[self.item_starts[item] : self.item_starts[item + 1]]]

    def _round(self, shares: Array) -> None:
        """Each set's most favoured item, less those that turn out needless."""
        order = np.argsort(shares, kind="stable")
        chosen = np.zeros(len(shares), bool)
        chosen[order[np.maximum.reduceat(np.argsort(order)[self.members], self.starts)]] = True
        hits = np.add.reduceat(chosen[self.members].astype(np.int64), self.starts)
        for item in order[chosen[order]].tolist():
            if (hits[sets := self._sets_with(item)] > 1).all():
                hits[sets] -= 1
                chosen[item] = False
        cost, count = int(self.costs[chosen].sum()), int(chosen.sum())
        if cost < self.to_beat and (self.most_items is None or count <= self.most_items):
            self.best, self.to_beat = np.flatnonzero(chosen), cost

    def _bound(self, node: _Node, duals: Array, is_taken: Mask, is_free: Mask) -> Array:
        """Raises the node's bound. Returns the free items that no cheaper hitting set has."""
        scaled = np.floor((duals * self.unit).clip(0, self.heaviest) * self.scale)
        whole = scaled.astype(np.int64) if self.whole_type is np.int64 else np.array(list(map(int, scaled)), object)
        weights, toll = whole[: len(self.starts)], int(whole[len(self.starts) :].sum())
        held = np.add.reduceat(weights[self.set_of[self.by_item]], self.item_starts[:-1])
        surplus = self.costs.astype(self.whole_type) * self.scale + toll - held
        least = int(weights.sum() + surplus[is_taken].sum() + surplus[is_free & (surplus < 0)].sum())
        least -= toll * (self.most_items or 0)
        if (bound := -(-least // self.scale)) >= node.bound:
            heavy = np.flatnonzero(weights)
            node.bound, node.weights = bound, tuple(zip(heavy.tolist(), weights[heavy].tolist(), strict=True))
        return np.flatnonzero(is_free & (surplus > (self.to_beat - 1) * self.scale - least))

    def visit(self, node: _Node, budget: Budget, *, rounds: bool, bars_dear_items: bool) -> Iterator[_Node]:
        """Its children, unless it is settled."""
        is_taken, is_open = np.zeros(len(self.costs), bool), np.ones(len(self.costs), bool)
        is_taken[list(node.taken)], is_open[list(node.barred)] = True, False
        is_free = is_open & ~is_taken
        if len(unhit := np.flatnonzero(~np.logical_or.reduceat(is_open[self.members], self.starts))):
            node.bound, node.weights = self.to_beat, ((int(unhit[0]), self.to_beat * self.scale),)
            return
        if not is_free.any():
            self._round(is_taken.astype(float))
            too_many = self.most_items is not None and len(node.taken) > self.most_items
            node.bound, node.weights = self.to_beat if too_many else int(self.costs[is_taken].sum()), ()
            return
        self.program.bound_columns(is_taken, is_open)
        if not self.program.solve(budget):
            raise SolverTrouble
        self.work += self.program.work + work_of.HITTING_NODE + work_of.HITTING_A_MEMBER * len(self.members)
        shares, duals = self.program.values[: len(self.costs)], np.abs(self.program.duals)
        is_split = is_free & (shares > _WHOLE) & (shares < 1 - _WHOLE)
        if rounds or not is_split.any():
            self._round(shares)
        too_dear = self._bound(node, duals, is_taken, is_free)
        if node.bound < self.to_beat:
            item = int(np.where(is_split if is_split.any() else is_free, shares, -1).argmax())
            barred = node.barred + (tuple(too_dear[too_dear != item].tolist()) if bars_dear_items else ())
            with_it = _Node((*node.taken, item), barred, node.bound, node.weights)
            without = _Node(node.taken, (*barred, item), node.bound, node.weights)
            node.children = item, with_it, without
            yield from (without, with_it)


def _steps(root: _Node, items: Array) -> Iterator[int | SetWeights]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.children is None:
            yield node.weights
        else:
            item, with_it, without = node.children
            yield int(items[item])
            waiting += [without, with_it]


def hitting_set(
    sets: Sequence[Array],
    costs: Array,
    budget: Budget,
    *,
    nodes: int = 1 << 30,
    most_items: int | None = None,
    most_cost: int | None = None,
    with_proof: bool = False,
) -> HittingSet:
    """The cheapest items that include one of each set. The newest node of the lowest bound comes next."""
    if any(len(members) == 0 for members in sets):
        return HittingSet(None, math.inf, 0.0)
    if not sets:
        return HittingSet(np.zeros(0, np.int64), 0, 0.0)
    used = np.unique(np.concatenate(sets))
    too_dear = 1 + (int(costs[used].sum()) if most_cost is None else most_cost)
    search = _BranchAndBound([np.searchsorted(used, members) for members in sets], costs[used], most_items, too_dear)
    root = _Node((), ())
    waiting, made = [(0, 0, root)], 0
    with suppress(TimeUp, SolverTrouble):
        for visited in range(nodes):
            if not waiting or waiting[0][0] >= search.to_beat:
                break
            rounds = visited % _NODES_A_ROUNDING == 0
            children = list(search.visit(waiting[0][2], budget, rounds=rounds, bars_dear_items=not with_proof))
            heapq.heappop(waiting)
            for child in children:
                made += 1
                heapq.heappush(waiting, (child.bound, -made, child))
    bound = min(search.to_beat, waiting[0][0]) if waiting else search.to_beat
    return HittingSet(
        None if search.best is None else used[search.best],
        math.inf if bound >= too_dear else bound,
        search.work,
        Branching(search.scale, tuple(_steps(root, used))) if with_proof else None,
    )
