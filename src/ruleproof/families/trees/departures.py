"""Trees that depart from the greedy one a little: limited discrepancy search (Harvey and Ginsberg, 1995)."""

import numpy as np

from ruleproof.families.trees.growing import Grower
from ruleproof.families.trees.optimal import SHALLOW, Optimal, SizeLimit
from ruleproof.families.trees.partial_trees import LEAF, PartialTree
from ruleproof.features.criteria import gini
from ruleproof.features.packing import RowSet
from ruleproof.runtime.budget import Budget
from ruleproof.search.portfolio import Steps


def best_within(departures: int, depth: int, grower: Grower, optimal: Optimal, budget: Budget) -> Steps[PartialTree]:
    """To pass over k axes for the next costs k departures on that path. The last two levels are always the best."""

    def subtree(rows: RowSet, depth: int, departures: int) -> Steps[tuple[int, PartialTree]]:
        errors, tree = min(optimal.sets.label_weights(rows)), LEAF
        if depth <= SHALLOW or not errors:
            known = yield from optimal.best(rows, SizeLimit.of(depth), errors + 1, budget)
            return known.errors, known.tree or LEAF
        splits = grower.purest(np.flatnonzero(optimal.sets.as_mask(rows)), gini, departures + 1)
        yield grower.spent()
        for taken, split in enumerate(splits):
            on_left = rows & optimal.sets.left_of(split)
            left_errors, left = yield from subtree(on_left, depth - 1, departures - taken)
            if left_errors < errors:
                right_errors, right = yield from subtree(rows ^ on_left, depth - 1, departures - taken)
                if left_errors + right_errors < errors:
                    errors, tree = left_errors + right_errors, (split, *left, *right)
        return errors, tree

    _, best = yield from subtree(optimal.sets.everyone, depth, departures)
    return optimal.filled_in(best, budget)
