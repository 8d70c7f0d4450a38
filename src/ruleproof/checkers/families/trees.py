"""Trees, by trying each root and remembering the best subtree for each set of rows."""

from collections.abc import Sequence

import numpy as np

from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.terms import size_of_parts
from ruleproof.checkers.sample import Limits, Sample, most_literals
from ruleproof.model.certificates import Positions
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size, Tree
from ruleproof.runtime.budget import Budget, TooLarge
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind

_FEWEST_TO_HALVE = 4  # with fewer values, a set parts the rows as some `=` does
_MOST_PAIRED = 400  # splits, all of whose pairs are counted at once
_WHOLE_FLOATS = 2**53
_DEEPEST = 100
_REMEMBERED_BYTES = 300_000_000


def _distinct_orders(sample: Sample) -> Array:
    """A line of ranks for each feature that parts the rows in ways of its own. Its reverse parts them alike."""
    orders: dict[bytes, Array] = {}
    for ranks in sample.ranks.T:
        dense = np.unique(ranks, return_inverse=True)[1]
        if dense.any():
            orders.setdefault(min(dense.tobytes(), (dense.max() - dense).tobytes()), dense)
    return np.array(list(orders.values()), np.int64).reshape(len(orders), len(sample))


class _Search:
    """`fewest` returns the fewest errors if they are below `cap`, and otherwise a lower bound that is `cap` or more."""

    def __init__(self, sample: Sample, budget: Budget) -> None:
        self.weights = weights = sample.examples.weights
        self.budget = budget
        self.gains = np.where(sample.positive, weights, -weights)
        self.ranks = _distinct_orders(sample)
        self.order = np.argsort(self.ranks, axis=1)
        self.ends = np.flatnonzero(np.diff(np.sort(self.ranks, axis=1), axis=1, append=0) > 0)
        self.sides: Array | None = None  # for each row and split, 1 on its left
        if 0 < len(self.ends) <= _MOST_PAIRED and weights.sum() < _WHOLE_FLOATS:
            self.sides = np.array([own <= cut for own in self.ranks for cut in range(own.max())], float).T.copy()
        self.known: dict[tuple[bytes, int, int], tuple[int, int]] = {}

    def _by_pairs(self, sides: Array, rows: Mask, splits: int) -> int:
        """Depth 2. A leaf errs by half of its weight less its lead, so the best tree has the greatest sum of leads."""
        gains, own = self.gains[rows], sides[rows]
        both = (own * gains[:, None]).T @ own
        left = np.diag(both)[:, None]
        right, right_and_left = gains.sum() - left, left.T - both
        left_split = (np.abs(both) + np.abs(left - both)).max(axis=1, keepdims=True)
        right_split = (np.abs(right_and_left) + np.abs(right - right_and_left)).max(axis=1, keepdims=True)
        one_side = np.maximum(left_split + np.abs(right), np.abs(left) + right_split)
        return (int(self.weights[rows].sum()) - int((one_side if splits == 2 else left_split + right_split).max())) // 2

    def _by_stump(self, rows: Mask) -> int:
        gains = np.where(rows, self.gains, 0)
        left = np.cumsum(gains[self.order], axis=1).ravel()[self.ends]
        leads = (np.abs(left) + np.abs(gains.sum() - left)).max(initial=abs(gains.sum()))
        return (int(self.weights[rows].sum()) - int(leads)) // 2

    def _by_root(self, rows: Mask, ranks: Array, depth: int, shares: tuple[int, int], cap: int) -> int:
        """With the root on one feature. A side that gains rows errs no less, so solved cuts bound those between.

        And a cut whose trees err by D more than the cap rules out those that move no more than D of weight.
        """
        order = np.flatnonzero(rows)[np.argsort(ranks[rows])]
        ends = np.flatnonzero(np.diff(ranks[order]))
        cuts, weights = ranks[order[ends]], np.cumsum(self.weights[order])[ends]
        spans = [(0, len(cuts), 0, 0)]  # of cuts, with bounds on their left and right sides
        while spans:
            first, end, left_least, right_least = spans.pop()
            if first >= end or left_least + right_least >= cap:
                continue
            at = (first + end) // 2
            on_left = rows & (ranks <= cuts[at])
            left = self.fewest(on_left, depth - 1, shares[0], cap)
            right = 0 if left >= cap and end - first == 1 else self.fewest(rows & ~on_left, depth - 1, shares[1], cap)
            cap = min(cap, left + right)
            excess = left + right - cap
            below = int(np.searchsorted(weights, weights[at] - excess, side="left"))
            above = int(np.searchsorted(weights, weights[at] + excess, side="right"))
            spans += [
                (first, below, left_least, max(right, right_least)),
                (above, end, max(left, left_least), right_least),
            ]
        return cap

    def _unknown(self, rows: Mask, depth: int, splits: int, cap: int) -> int:
        leaf = (int(self.weights[rows].sum()) - abs(int(self.gains[rows].sum()))) // 2
        if not depth or not leaf:
            return leaf
        if depth == 1:
            return self._by_stump(rows)
        if depth == 2 and self.sides is not None:
            return self._by_pairs(self.sides, rows, splits)
        best = leaf if depth == 2 else min(leaf, cap)  # an exact answer costs little there, and rules out more
        most = min(splits - 1, 2 ** (depth - 1) - 1)
        for ranks in self.ranks:
            for on_left in range(splits - 1 - most, most + 1):
                best = self._by_root(rows, ranks, depth, (on_left, splits - 1 - on_left), best) if best else 0
        return best

    def fewest(self, rows: Mask, depth: int, splits: int, cap: int) -> int:
        self.budget.check()
        depth = min(depth, splits)
        splits = min(splits, 2**depth - 1)
        if depth > _DEEPEST:
            raise TooLarge
        key = np.packbits(rows).tobytes(), depth, splits
        errors, old_cap = self.known.get(key, (0, 0))
        if errors < old_cap or errors >= cap or (depth <= 2 and key in self.known):
            return errors
        if len(self.known) * len(rows) > _REMEMBERED_BYTES:
            self.known.clear()
        errors = self._unknown(rows, depth, splits, cap)
        self.known[key] = errors, cap
        return errors


def _sets_could_matter(sample: Sample) -> bool:
    return sample.rule_class.rich is not None and any(
        column.kind is Kind.DATE or (column.kind is Kind.CATEGORICAL and len(set(cells)) >= _FEWEST_TO_HALVE)
        for column, cells in zip(sample.examples.table.columns, sample.cells, strict=True)
    )


class TreeChecker(FamilyChecker):
    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        if not isinstance(rule, Tree):
            raise Refuted(f"it has the form {rule.form}")
        depths, deepest = [0], 0
        for node in rule.nodes:
            depth = depths.pop()
            deepest = max(deepest, depth)
            if not isinstance(node, bool):
                depths += [depth + 1, depth + 1]
        require(rule_class.max_depth is None or deepest <= rule_class.max_depth, f"its depth is {deepest}")
        conditions = [node for node in rule.nodes if not isinstance(node, bool)]
        return Size(len(conditions) + 1, size_of_parts([conditions], rule_class, columns).literals)

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        return self.has_small_rule(sample, Limits(errors=0), budget)

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        by_leaves = None if limits.terms is None else limits.terms - 1
        splits = min((most for most in (by_leaves, most_literals(sample, limits)) if most is not None), default=None)
        depth, forced = sample.rule_class.max_depth, sample.netted[1]
        if forced > limits.errors or (splits is not None and splits < 0):
            return False
        if splits is None and depth is None:
            return True
        depth = min(most for most in (depth, splits, len(sample)) if most is not None)
        search, everyone = _Search(sample, budget), np.ones(len(sample), bool)
        if search.fewest(everyone, depth, 2**depth if splits is None else splits, limits.errors + 1) <= limits.errors:
            return True
        if depth and _sets_could_matter(sample):
            raise NotChecked("its search knows no sets")
        return False

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool:
        return self.has_small_rule(sample, Limits(errors), budget)
