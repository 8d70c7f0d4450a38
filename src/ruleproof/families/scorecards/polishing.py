"""Points are rounded for the log loss. A card that is judged by its errors may do better with one more or less."""

from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.model.points import Points
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table

_ROUNDS = 2
_GRADES = 1000  # of risk


def _best_gain(totals: Array, gains: Array) -> float:
    """Of accepting the totals from some one up."""
    return float(np.bincount(totals.max() - totals, gains).cumsum().max(initial=0))


def least_errors(risks: Array, gains: Array) -> int:
    """Of accepting the rows from some risk up. A card that is rounded from those risks errs about as much."""
    return round(gains.clip(0).sum() - _best_gain((_GRADES * risks).astype(np.int64), gains))


def with_fewest_errors(points: Points, table: Table, gains: Array) -> Scorecard:
    """`gains` are those of accepting each row. No points change their sign, so a column's bands keep their order."""
    factors, totals = list(points.factors), points.totals(table)[0]
    holds, best = [factor.rule.evaluate(table) for factor in factors], _best_gain(totals, gains)
    for _ in range(_ROUNDS):
        for at, rows in enumerate(holds):
            for change in (1, -1):
                changed = factors[at].points[0] + change
                if 0 < abs(changed) <= limits.POINTS and (gain := _best_gain(totals + change * rows, gains)) > best:
                    factors[at], totals, best = replace(factors[at], points=(changed,)), totals + change * rows, gain
                    break
    return Scorecard.with_best_total(replace(points, factors=tuple(factors)), totals, gains)
