"""Trees, by trying each root and remembering the best subtree for each set of rows."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ruleproof.checkers.claims import NotChecked, Refuted, require
from ruleproof.checkers.conditions import holds
from ruleproof.checkers.evaluation import PartCounter, Predicted
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.terms import size_of_parts
from ruleproof.checkers.sample import Limits, Sample, most_literals, strictest
from ruleproof.families.trees.rule import Tree
from ruleproof.model.certificates import Positions
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Kind, Table

_FEWEST_TO_HALVE = 4  # with fewer values, a set parts the rows as some `=` does
_MOST_PAIRED = 400  # splits, all of whose pairs are counted at once
_WHOLE_FLOATS = 2**53
_WHOLE_SHORT_FLOATS = 2**24
_NO_CAP = 1 << 63
_DEEPEST = 100
_BITS_AN_ENTRY = 2500  # beside its rows
_REMEMBERED_BITS = 2_000_000_000


def _distinct_orders(sample: Sample) -> Array:
    """A line of ranks for each feature that parts the rows in ways of its own. Its reverse parts them alike."""
    orders: dict[bytes, Array] = {}
    for ranks in sample.ranks.T:
        dense = np.unique(ranks, return_inverse=True)[1]
        if dense.any():
            orders.setdefault(min(dense.tobytes(), (dense.max() - dense).tobytes()), dense)
    return np.array(list(orders.values()), np.int64).reshape(len(orders), len(sample))


class _TreeSearch:
    """`fewest` returns the fewest errors if they are below `cap`, and otherwise a lower bound that is `cap` or more."""

    def __init__(self, sample: Sample) -> None:
        self.weights = weights = sample.examples.weights
        self.budget = Budget()
        self.gains = np.where(sample.positive, weights, -weights)
        self.ranks = _distinct_orders(sample)
        self.order = np.argsort(self.ranks, axis=1)
        self.ends = np.flatnonzero(np.diff(np.sort(self.ranks, axis=1), axis=1, append=0) > 0)
        self.sides: Array | None = None  # for each row and split, 1 on its left
        if 0 < len(self.ends) <= _MOST_PAIRED and weights.sum() < _WHOLE_FLOATS:
            exact_type = np.float32 if weights.sum() < _WHOLE_SHORT_FLOATS else np.float64
            on_left = [rank <= cut for rank in self.ranks for cut in range(rank.max())]
            self.sides = np.array(on_left, exact_type).T.copy()
        self.known: dict[tuple[bytes, int, int], tuple[int, int]] = {}

    def _by_pairs(self, sides: Array, rows: Mask) -> dict[int, int]:
        """Depth 2, by splits. A leaf errs by half of its weight less its lead, so the leads are to be greatest."""
        gains, row_sides = self.gains[rows], sides[rows]
        both = ((row_sides * gains[:, None].astype(sides.dtype)).T @ row_sides).astype(np.int64)
        left = np.diag(both)[:, None]
        right, right_and_left = gains.sum() - left, left.T - both
        left_split = (np.abs(both) + np.abs(left - both)).max(axis=1, keepdims=True)
        right_split = (np.abs(right_and_left) + np.abs(right - right_and_left)).max(axis=1, keepdims=True)
        leads = {2: np.maximum(left_split + np.abs(right), np.abs(left) + right_split), 3: left_split + right_split}
        weight = int(np.abs(gains).sum())
        return {splits: (weight - int(sums.max())) // 2 for splits, sums in leads.items()}

    def _at_depth_2(self, rows: Mask, splits: int, cap: int) -> int:
        from ruleproof.checkers.kernels.shallow_trees import fewest_at_depth_2

        errors = fewest_at_depth_2(self.ranks, self.order, rows, self.gains, splits, cap, self.budget.stop)
        if self.budget.stop[0]:
            raise TimeUp
        return int(errors)

    def _by_stump(self, rows: Mask) -> int:
        gains = np.where(rows, self.gains, 0)
        left = np.cumsum(gains[self.order], axis=1).ravel()[self.ends]
        leads = (np.abs(left) + np.abs(gains.sum() - left)).max(initial=abs(gains.sum()))
        return (int(self.weights[rows].sum()) - int(leads)) // 2

    def _under_root(self, left: Mask, right: Mask, depth: int, splits: int, cap: int) -> int:
        """For each way to share the splits between its sides. No more than `cap`."""
        most = min(splits, 2**depth - 1)
        for on_left in range(splits - most, most + 1):
            if (errors := self.fewest(left, depth, on_left, cap)) < cap:
                cap = min(cap, errors + self.fewest(right, depth, splits - on_left, cap - errors))
        return cap

    def _by_root(self, rows: Mask, feature: int, depth: int, splits: int, cap: int) -> int:
        """With the root on one feature. A cut is first bounded by giving each side all the splits that it could have.

        A side that gains rows errs no less, so solved cuts bound those between. And a cut whose bound is D above the
        cap rules out those that move no more than D of weight.
        """
        ranks, order = self.ranks[feature], self.order[feature][rows[self.order[feature]]]
        ends = np.flatnonzero(np.diff(ranks[order]))
        cuts, weights = ranks[order[ends]].tolist(), np.cumsum(self.weights[order])[ends].tolist()
        spans = [(0, len(cuts), 0, 0)]  # of cuts, with bounds on their left and right sides
        while spans:
            first, end, left_least, right_least = spans.pop()
            if first >= end or left_least + right_least >= cap:
                continue
            at, is_last = (first + end) // 2, end - first == 1
            on_left = rows & (ranks <= cuts[at])
            on_right = rows ^ on_left
            left = self.fewest(on_left, depth - 1, splits - 1, cap)
            right = self.fewest(on_right, depth - 1, splits - 1, cap - left if is_last else cap)
            if left + right < cap:
                cap = self._under_root(on_left, on_right, depth - 1, splits - 1, cap)
            excess = left + right - cap
            spans += [
                (first, min(at, bisect_left(weights, weights[at] - excess)), left_least, max(right, right_least)),
                (max(at + 1, bisect_right(weights, weights[at] + excess)), end, max(left, left_least), right_least),
            ]
        return cap

    def _work_out(self, rows: Mask, key: bytes, depth: int, splits: int, cap: int) -> None:
        """Remembers the errors with the cap that they are exact below."""
        leaf = (int(self.weights @ rows) - abs(int(self.gains @ rows))) // 2
        if not depth or not leaf:
            self.known[key, depth, splits] = leaf, _NO_CAP
        elif depth == 1:
            self.known[key, depth, splits] = self._by_stump(rows), _NO_CAP
        elif depth == 2 and self.sides is not None:
            for count, errors in self._by_pairs(self.sides, rows).items():
                self.known[key, depth, count] = errors, _NO_CAP
        elif depth == 2:  # an exact answer costs little more, and rules out more
            self.known[key, depth, splits] = self._at_depth_2(rows, splits, leaf), _NO_CAP
        else:
            best = min(leaf, cap)
            for feature in range(len(self.ranks)):
                best = self._by_root(rows, feature, depth, splits, best) if best else 0
            self.known[key, depth, splits] = best, cap

    def fewest(self, rows: Mask, depth: int, splits: int, cap: int) -> int:
        self.budget.check()
        depth = min(depth, splits)
        splits = min(splits, 2**depth - 1)
        if depth > _DEEPEST:
            raise TooLarge
        key = np.packbits(rows).tobytes()
        errors, old_cap = self.known.get((key, depth, splits), (0, 0))
        if errors >= old_cap and errors < cap:
            if len(self.known) * (len(rows) + _BITS_AN_ENTRY) > _REMEMBERED_BITS:
                self.known.clear()
            self._work_out(rows, key, depth, splits, cap)
            errors, _ = self.known[key, depth, splits]
        return errors


_SEARCHES: WeakKeyDictionary[Sample, _TreeSearch] = WeakKeyDictionary()  # claims on one sample share subtrees


def _search_on(sample: Sample, budget: Budget) -> _TreeSearch:
    if sample not in _SEARCHES:
        _SEARCHES[sample] = _TreeSearch(sample)
    _SEARCHES[sample].budget = budget
    return _SEARCHES[sample]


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
        splits = strictest(by_leaves, most_literals(sample, limits))
        depth, forced = sample.rule_class.max_depth, sample.netted[1]
        if forced > limits.errors or (splits is not None and splits < 0):
            return False
        if splits is None and depth is None:
            return True
        depth = min(most for most in (depth, splits, len(sample)) if most is not None)
        search, everyone = _search_on(sample, budget), np.ones(len(sample), bool)
        if search.fewest(everyone, depth, 2**depth if splits is None else splits, limits.errors + 1) <= limits.errors:
            return True
        if depth and _sets_could_matter(sample):
            raise NotChecked("its search knows no sets")
        return False

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool:
        return self.has_small_rule(sample, Limits(errors), budget)

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        assert isinstance(rule, Tree)
        accepted, coverage, reaching = np.zeros(table.rows, bool), [], [np.ones(table.rows, bool)]
        for node in rule.nodes:
            rows = reaching.pop()
            if isinstance(node, bool):
                accepted[rows] = node
                coverage.append(count(rows))
            else:
                passing = rows & holds(node, table)
                reaching += [rows & ~passing, passing]
        return Predicted(accepted, coverage)
