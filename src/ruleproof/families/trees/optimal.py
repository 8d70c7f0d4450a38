"""The tree with the fewest errors within a depth and a number of splits.

This is dynamic programming with bounds, as in MurTree (Demirović and others, 2022): the best subtree depends only on
its rows, so it is remembered, and a subtree is given up once it cannot beat the best so far. Cuts on an ordered axis
are bisected, as in ConTree.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleproof.families.trees import kernels
from ruleproof.families.trees.partial_trees import LEAF, End, PartialTree
from ruleproof.families.trees.row_sets import RowSets
from ruleproof.families.trees.shallow import Shallow
from ruleproof.features.cuts import Literal
from ruleproof.features.packing import RowSet
from ruleproof.features.splits import Axes
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.portfolio import CountsWork, Steps
from ruleproof.table.numbers import Mask

SHALLOW = 2  # the depth that the kernel solves
DEEPEST = 100  # as each level takes a few frames of Python's stack
_REMEMBERED_BYTES = 200_000_000
_BYTES_AN_ENTRY = 400  # beside its rows
_NEIGHBOURS = 3


class SizeLimit(NamedTuple):
    """What a subtree may use."""

    depth: int
    splits: int

    @classmethod
    def of(cls, depth: int, splits: int | None = None) -> "SizeLimit":
        full = (1 << depth) - 1
        return cls(depth, full) if splits is None or splits >= full else cls(min(depth, splits), splits)

    def below_root(self) -> "list[tuple[SizeLimit, SizeLimit]]":
        """The ways to share it between the two branches, the most even first."""
        most = min(self.splits - 1, (1 << self.depth - 1) - 1)
        shares = sorted(range(self.splits - 1 - most, most + 1), key=lambda left: abs(2 * left + 1 - self.splits))
        depth, splits = self.depth - 1, self.splits - 1
        return [(SizeLimit.of(depth, left), SizeLimit.of(depth, splits - left)) for left in shares]


class Known(NamedTuple):
    """A lower bound on the errors, and if it is known to be met, a tree that meets it."""

    errors: int
    tree: PartialTree | None = None


_NOTHING = Known(0)


@dataclass
class _Contest:
    """The search for one node's split."""

    rows: RowSet
    to_beat: int
    tree: PartialTree | None  # that set the mark
    floor: int  # the least bound of all the trees tried
    tell: Callable[[PartialTree], None] | None

    def enter(self, split: Literal, left: Known, right: Known) -> None:
        errors = left.errors + right.errors
        if errors < self.to_beat and left.tree is not None and right.tree is not None:
            self.to_beat, self.tree = errors, (split, *left.tree, *right.tree)
            if self.tell is not None:
                self.tell(self.tree)


class Optimal(CountsWork):
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.sets = RowSets(axes)
        self._shallow = Shallow(self.sets)
        self._order = np.argsort(axes.ranks, axis=1, kind="stable")
        self._known: dict[tuple[RowSet, SizeLimit], Known] = {}
        self._most_known = _REMEMBERED_BYTES // (_BYTES_AN_ENTRY + self.sets.count // 8)
        self._latest: dict[SizeLimit, deque[tuple[RowSet, int]]] = defaultdict(lambda: deque(maxlen=_NEIGHBOURS))
        self._lightest = int(axes.examples.weights.min())
        self._glancing = costs.TREE_BOUND + costs.TREE_BOUND_A_ROW * self.sets.count

    def _remember(self, rows: RowSet, limit: SizeLimit, known: Known) -> Known:
        if len(self._known) > self._most_known:
            self._known.clear()
        self._known[rows, limit] = known
        self._latest[limit].append((rows, known.errors))
        return known

    def _at_a_glance(self, rows: RowSet, limit: SizeLimit) -> Known:
        """A tree for these rows errs on another set by no more than it does here, plus the rows that only that has."""
        known = self._known.get((rows, limit), _NOTHING)
        if known.tree is not None:
            return known
        if not limit.splits or self.sets.is_pure(rows):
            return Known(min(self.sets.label_weights(rows)), LEAF)
        self.work += self._glancing
        least = known.errors
        for other, errors in self._latest[limit]:
            only_there = other ^ (other & rows)
            if errors - self._lightest * only_there.bit_count() > least:
                least = max(least, errors - self.sets.weight(only_there))
        return Known(least)

    def _settled(self, rows: RowSet, limit: SizeLimit, known: Known, to_beat: int, budget: Budget) -> Steps[Known]:
        """Given what is known at a glance."""
        if known.tree is not None or known.errors >= to_beat:
            return known
        if limit.depth > SHALLOW:
            return (yield from self._search(rows, limit, known.errors, to_beat, budget))
        solved = self._shallow.best(rows, limit.splits, budget)
        self.work += solved.work
        known = self._remember(rows, limit, Known(solved.errors, solved.tree))
        if self.work > costs.SLICE:
            yield self.spent()
        return known

    def _try_split(
        self, contest: _Contest, axis: int, limits: tuple[SizeLimit, SizeLimit], budget: Budget
    ) -> Steps[None]:
        split = Literal(axis, 0)
        on_left = contest.rows & self.sets.left_of(split)
        if not on_left or not (on_right := contest.rows ^ on_left):
            return
        left, right = self._at_a_glance(on_left, limits[0]), self._at_a_glance(on_right, limits[1])
        left = yield from self._settled(on_left, limits[0], left, contest.to_beat - right.errors, budget)
        right = yield from self._settled(on_right, limits[1], right, contest.to_beat - left.errors, budget)
        contest.floor = min(contest.floor, left.errors + right.errors)
        contest.enter(split, left, right)

    def _try_cuts(
        self, contest: _Contest, axis: int, limits: tuple[SizeLimit, SizeLimit], mask: Mask, budget: Budget
    ) -> Steps[None]:
        order = self._order[axis][mask[self._order[axis]]]
        ranks = self.axes.ranks[axis, order]
        ends = np.flatnonzero(ranks[:-1] < ranks[1:])
        weights, least = self.axes.examples.weights[order].cumsum()[ends], np.zeros((2, len(ends)), np.int64)
        self.work += costs.TREE_AXIS + costs.RANKING_A_ROW * self.sets.count
        while True:
            first, last = kernels.widest_opening(weights, least, contest.to_beat)
            if first == kernels.NONE:
                break
            at = (first + last) // 2
            split = Literal(axis, int(ranks[ends[at]]))
            on_left = contest.rows & self.sets.left_of(split)
            # A bound that overshoots rules out the neighbouring cuts too.
            aim = contest.to_beat + min(int(weights[last] - weights[first]) // 2, contest.to_beat - 1)
            left = yield from self.best(on_left, limits[0], max(1, aim - int(least[kernels.RIGHT, at])), budget)
            right = yield from self.best(contest.rows ^ on_left, limits[1], max(1, aim - left.errors), budget)
            contest.enter(split, left, right)
            least[:, at] = np.maximum(least[:, at], (left.errors, right.errors))
            kernels.pass_on_bounds(weights, least, len(ends))
        contest.floor = int(least.sum(axis=0).min(initial=contest.floor))

    def _search(
        self,
        rows: RowSet,
        limit: SizeLimit,
        least: int,
        to_beat: int,
        budget: Budget,
        axes: Iterable[int] | None = None,
        tell: Callable[[PartialTree], None] | None = None,
    ) -> Steps[Known]:
        if limit.depth > DEEPEST:
            raise TimeUp
        leaf = min(self.sets.label_weights(rows))
        contest = _Contest(rows, min(to_beat, leaf), LEAF if leaf < to_beat else None, leaf, tell)
        mask, shares = self.sets.as_mask(rows), limit.below_root()
        for axis in range(len(self.axes)) if axes is None else axes:
            for limits in shares:
                if contest.to_beat <= least:
                    return self._remember(rows, limit, Known(least, contest.tree))
                if axis < self.axes.ordered:
                    yield from self._try_cuts(contest, axis, limits, mask, budget)
                else:
                    yield from self._try_split(contest, axis, limits, budget)
            if self.work > costs.SLICE:
                yield self.spent()
        errors = contest.floor if contest.tree is None else contest.to_beat
        return self._remember(rows, limit, Known(errors, contest.tree))

    def best(self, rows: RowSet, limit: SizeLimit, to_beat: int, budget: Budget) -> Steps[Known]:
        """The best tree if it errs less than `to_beat`. Otherwise that too, or a bound that is no less."""
        return self._settled(rows, limit, self._at_a_glance(rows, limit), to_beat, budget)

    def best_of_all(
        self, limit: SizeLimit, to_beat: int, first_axes: list[int], tell: Callable[[PartialTree], None], budget: Budget
    ) -> Steps[int]:
        """Likewise for all rows, but each better tree is told at once and only the bound is returned."""
        rows, axes = self.sets.everyone, dict.fromkeys([*first_axes, *range(len(self.axes))])
        known = self._at_a_glance(rows, limit)
        if known.tree is None and known.errors < to_beat and limit.depth > SHALLOW:
            known = yield from self._search(rows, limit, known.errors, to_beat, budget, axes, tell)
        else:
            known = yield from self._settled(rows, limit, known, to_beat, budget)
        if known.tree is not None:
            tell(known.tree)
        budget.charge(self.spent())
        return known.errors

    def filled_in(self, tree: PartialTree, budget: Budget) -> PartialTree:
        """With its stumps worked out."""
        nodes, waiting = list[Literal | End](), [self.sets.everyone]
        for node in tree:
            rows = waiting.pop()
            nodes += self._shallow.best(rows, 1, budget).tree if node is End.STUMP else [node]
            if isinstance(node, Literal):
                on_left = rows & self.sets.left_of(node)
                waiting += [rows ^ on_left, on_left]
        return tuple(nodes)
