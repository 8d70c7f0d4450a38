"""Following a `Branching`: that any rows which include one of each conflict are heavy.

At a leaf, some rows are known to be among them and some not to be. Each conflict has a weight of 0 or more, and a row's
*surplus* is its own weight less those of its conflicts. The rows weigh at least all the conflicts' weights plus their
own surpluses. That is least if, of the rows still open, just those with a negative surplus are among them.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from ruleproof.model.certificates import Branching, SetWeights
from ruleproof.runtime.budget import Budget


def _least_at_leaf(
    leaf: SetWeights, settled: Mapping[int, bool], conflicts: Mapping[int, set[int]], weights: Sequence[int]
) -> int:
    total, held = 0, Counter({row: 0 for row, is_among in settled.items() if is_among})
    for place, weight in leaf:
        if weight > 0 and place in conflicts:
            total += weight
            for row in conflicts[place]:
                held[row] += weight
    for row, held_part in held.items():
        surplus = weights[row] - held_part
        if settled.get(row, surplus < 0):
            total += surplus
    return total


def shows_heavier(
    branching: Branching,
    most: int,
    conflicts: Mapping[int, set[int]],
    row_at: Mapping[int, int],
    weights: Sequence[int],
    budget: Budget,
) -> bool:
    """Whether every leaf shows a weight above `most`. `conflicts` are by their place in the certificate."""
    if branching.scale < 1:
        return False
    scaled = [weight * branching.scale for weight in weights]
    waiting: list[dict[int, bool]] = [{}]
    for step in branching.steps:
        budget.check()
        if not waiting or (isinstance(step, int) and step not in row_at):
            return False
        settled = waiting.pop()
        if isinstance(step, int):  # the two cases take in all of this one, even if the row was settled before
            waiting += [settled | {row_at[step]: False}, settled | {row_at[step]: True}]
        elif _least_at_leaf(step, settled, conflicts, scaled) <= most * branching.scale:
            return False
    return not waiting
