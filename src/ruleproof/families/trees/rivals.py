"""Every tree of one size that errs little enough."""

from collections.abc import Iterator

import numpy as np

from ruleproof.families.trees.optimal import Optimal, Room
from ruleproof.families.trees.row_sets import RowSet
from ruleproof.features.splits import Splits
from ruleproof.model.rules import Tree
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.search.portfolio import drain

_Nodes = tuple[Condition | bool, ...]


def every_tree(optimal: Optimal, room: Room, errors: int, budget: Budget) -> Iterator[Tree]:
    """Given that none with fewer splits errs so little, so that every split parts its rows."""

    def fewest(rows: RowSet, room: Room, allowed: int) -> int:
        return drain(optimal.best(rows, room, allowed + 1, budget), budget).errors

    def subtrees(rows: RowSet, room: Room, allowed: int) -> Iterator[tuple[int, _Nodes]]:
        if not room.splits:
            for answer, wrong in zip((True, False), optimal.sets.label_weights(rows), strict=True):
                if wrong <= allowed:
                    yield wrong, (answer,)
            return
        members = np.flatnonzero(optimal.sets.as_mask(rows))
        for split in Splits(optimal.axes, members):
            on_left = rows & optimal.sets.left_of(split)
            for left_room, right_room in room.below_root():
                budget.check()
                left_allowed = allowed - fewest(rows ^ on_left, right_room, allowed)
                if fewest(on_left, left_room, left_allowed) > left_allowed:
                    continue
                condition = optimal.axes.condition(split, members)
                for left_errors, left in subtrees(on_left, left_room, left_allowed):
                    for right_errors, right in subtrees(rows ^ on_left, right_room, allowed - left_errors):
                        yield left_errors + right_errors, (condition, *left, *right)

    return (Tree(nodes) for _, nodes in subtrees(optimal.sets.everyone, room, errors))
