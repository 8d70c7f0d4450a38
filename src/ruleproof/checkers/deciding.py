"""Whether any rule of a class fits a sample, and whether all of them err much."""

from collections.abc import Sequence

import numpy as np
from pysat.examples.hitman import Hitman

from ruleproof.checkers import planes
from ruleproof.checkers.formula import Encoding, costs_at_least
from ruleproof.checkers.sample import Sample
from ruleproof.model.classes import Family
from ruleproof.model.evidence import Conflict
from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import Array


def _can_exclude(ways: Array, width: int, budget: Budget) -> bool:
    """`ways` says which ladders exclude each row. Whether `width` ladders exclude them all."""
    if not len(ways) or width <= 1:
        return not len(ways) or (width == 1 and bool(ways.all(axis=0).any()))
    budget.check()
    hardest = ways[ways.sum(axis=1).argmin()]
    return any(_can_exclude(ways[~ways[:, ladder]], width - 1, budget) for ladder in np.flatnonzero(hardest))


def _has_pure_term(sample: Sample, row: int, others: Array, budget: Budget) -> bool:
    return _can_exclude(sample.heights[others] > sample.heights[row], sample.rule_class.max_width or 0, budget)


def _list_fits(sample: Sample, budget: Budget) -> bool:
    """A row that lies in a term pure on the rows left can be taken first, so the rest decide."""
    left, progress = np.ones(len(sample), bool), True
    while progress:
        progress = False
        for row in np.flatnonzero(left).tolist():
            budget.check()
            if _has_pure_term(sample, row, left & (sample.inside != sample.inside[row]), budget):
                left[row], progress = False, True
    return not left.any()


def rows_apart(sample: Sample, hint: Sequence[int], budget: Budget, extend: bool = True) -> list[int]:
    """Rows of which no term holds two: those of `hint` that are so, then any others that can join them."""
    outside, chosen = np.flatnonzero(~sample.inside), list[int]()
    hinted = [sample.rows[position] for position in hint if position in sample.rows]
    for row in dict.fromkeys([*hinted, *(range(min(len(sample), 300)) if extend else ())]):
        budget.check()
        if sample.inside[row] and all(len(sample.held_with([row, other], outside)) for other in chosen):
            chosen.append(row)
    return chosen


def fits(sample: Sample, budget: Budget, apart: Sequence[int] = ()) -> bool:
    rule_class = sample.rule_class
    inside = np.flatnonzero(sample.inside)
    outside = np.flatnonzero(~sample.inside)
    if not len(outside):
        return True
    if rule_class.family is Family.HALFSPACE:
        return planes.separable(sample, budget)
    if rule_class.family is Family.CONJUNCTION:
        empty = not len(inside) and rule_class.has_empty_rule(sample.examples.table.columns)
        return empty or not len(sample.held_with(inside.tolist(), outside))
    if rule_class.unrestricted or not len(inside):
        return sample.netted()[1] == 0
    if rule_class.family is Family.LIST:
        return _list_fits(sample, budget)
    if rule_class.max_terms is None:
        return all(_has_pure_term(sample, row, outside, budget) for row in inside.tolist())
    placed = rows_apart(sample, apart, budget) if rule_class.max_terms > 2 else []
    if len(placed) > rule_class.max_terms:
        return False
    encoding = Encoding(sample, rule_class.max_terms, budget, placed)
    encoding.excuse(0)
    return encoding.satisfiable()


def _is_conflict(sample: Sample, conflict: Conflict, budget: Budget) -> bool:
    rows = sample.take([sample.rows[position] for position in conflict.rows])
    if conflict.multipliers and sample.rule_class.family is Family.HALFSPACE:
        return planes.leftover(rows, conflict.multipliers) == set()
    return not fits(rows, budget)


def _lightest_hitting_set(sets: list[list[int]], weights: list[int]) -> list[int]:
    with Hitman(bootstrap_with=sets, weights=dict(enumerate(weights)), solver="g4", htype="sorted") as solver:
        return list(solver.get())


def errs_at_least(sample: Sample, least: int, conflicts: Sequence[Conflict], budget: Budget) -> bool:
    net, forced = sample.netted()
    weights, least = net.examples.weights.tolist(), least - forced
    if least <= 0 or sample.rule_class.unrestricted or least > sum(weights):
        return least <= 0
    if sample.rule_class.max_terms is not None:
        encoding = Encoding(net, sample.rule_class.max_terms, budget)
        return costs_at_least(encoding.clauses, encoding.wrong, weights, least, budget)
    hinted = [
        conflict for conflict in conflicts if conflict.rows and all(position in net.rows for position in conflict.rows)
    ]
    sets = [
        [net.rows[position] for position in conflict.rows]
        for conflict in hinted
        if _is_conflict(sample, conflict, budget)
    ]
    everyone = range(1, len(net) + 1)
    while not costs_at_least([[row + 1 for row in rows] for rows in sets], everyone, weights, least, budget):
        given_up = _lightest_hitting_set(sets, weights) if sets else []
        kept = [row for row in range(len(net)) if row not in given_up]
        if fits(net.take(kept), budget):
            return False
        for row in list(kept):
            if not fits(net.take(fewer := [other for other in kept if other != row]), budget):
                kept = fewer
        sets.append(kept)
    return True
