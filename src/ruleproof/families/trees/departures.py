"""Trees that depart from the greedy one a little: limited discrepancy search (Harvey and Ginsberg, 1995)."""

import numpy as np

from ruleproof.families.trees.growing import Grower, gini
from ruleproof.families.trees.optimal import SHALLOW, Optimal, Room
from ruleproof.families.trees.row_sets import RowSet
from ruleproof.families.trees.sketches import LEAF, Sketch
from ruleproof.runtime.budget import Budget
from ruleproof.search.portfolio import Steps


def best_within(departures: int, depth: int, grower: Grower, optimal: Optimal, budget: Budget) -> Steps[Sketch]:
    """To pass over k axes for the next costs k departures on that path. The last two levels are always the best."""

    def subtree(rows: RowSet, depth: int, departures: int) -> Steps[tuple[int, Sketch]]:
        errors, sketch = min(optimal.sets.label_weights(rows)), LEAF
        if depth <= SHALLOW or not errors:
            known = yield from optimal.best(rows, Room.of(depth), errors + 1, budget)
            return known.errors, known.sketch or LEAF
        splits = grower.purest(np.flatnonzero(optimal.sets.as_mask(rows)), gini, departures + 1)
        yield grower.spent()
        for taken, split in enumerate(splits):
            on_left = rows & optimal.sets.left_of(split)
            left_errors, left = yield from subtree(on_left, depth - 1, departures - taken)
            if left_errors < errors:
                right_errors, right = yield from subtree(rows ^ on_left, depth - 1, departures - taken)
                if left_errors + right_errors < errors:
                    errors, sketch = left_errors + right_errors, (split, *left, *right)
        return errors, sketch

    _, best = yield from subtree(optimal.sets.everyone, depth, departures)
    return optimal.filled_in(best, budget)
