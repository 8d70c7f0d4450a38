"""Every tree of one size that errs little enough."""

from collections.abc import Iterator

import numpy as np

from ruleproof.families.trees.optimal import Optimal, SizeLimit
from ruleproof.families.trees.rule import Tree
from ruleproof.features.packing import RowSet
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.search.portfolio import drain

_Nodes = tuple[Condition | bool, ...]


def every_tree(optimal: Optimal, limit: SizeLimit, errors: int, budget: Budget) -> Iterator[Tree]:
    """Given that none with fewer splits errs so little, so that every split parts its rows."""

    def fewest(rows: RowSet, limit: SizeLimit, allowed: int) -> int:
        return drain(optimal.best(rows, limit, allowed + 1, budget), budget).errors

    def subtrees(rows: RowSet, limit: SizeLimit, allowed: int) -> Iterator[tuple[int, _Nodes]]:
        if not limit.splits:
            for answer, wrong in zip((True, False), optimal.sets.label_weights(rows), strict=True):
                if wrong <= allowed:
                    yield wrong, (answer,)
            return
        members = np.flatnonzero(optimal.sets.as_mask(rows))
        for split in Splits(optimal.axes.storage, members):
            on_left = rows & optimal.sets.left_of(split)
            for left_limit, right_limit in limit.below_root():
                budget.check()
                left_allowed = allowed - fewest(rows ^ on_left, right_limit, allowed)
                if fewest(on_left, left_limit, left_allowed) > left_allowed:
                    continue
                condition = optimal.axes.condition(split, members)
                for left_errors, left in subtrees(on_left, left_limit, left_allowed):
                    for right_errors, right in subtrees(rows ^ on_left, right_limit, allowed - left_errors):
                        yield left_errors + right_errors, (condition, *left, *right)

    return (Tree(nodes) for _, nodes in subtrees(optimal.sets.everyone, limit, errors))
