"""Limits on error, precision and recall that allow for related rows, with a guarantee's own chance of failure."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ruleproof.guarantees.betting import mean_bound
from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.methods import rounded_up
from ruleproof.guarantees.outcomes import Figures
from ruleproof.guarantees.rates import right_at_least
from ruleproof.model.findings import Guarantee
from ruleproof.table.numbers import Array

Limit = Callable[[Array, Array], float]  # on the share of some rows that are wrong, from both counts for each unit


def limit_over_rows(stated: Guarantee, design_effect: float, left_out: int, wrong: Array, among: Array) -> float:
    """`left_out` are the rows that an Occam bound points at."""
    rows = math.floor((among.sum() - left_out) / design_effect)
    return error_bound(math.ceil(wrong.sum() / design_effect), rows, stated.confidence, stated.nats)


def limit_over_units(stated: Guarantee, left_out: int, wrong: Array, among: Array) -> float:
    """On the mean of the units' rates. Where large units do worse than small ones, the difference is added."""
    rates = np.sort(wrong[among > 0] / among[among > 0])[left_out:]
    if not len(rates):
        return 1.0
    gap = max(0.0, float(wrong.sum() / among.sum() - rates.mean()))
    return min(1.0, mean_bound(rates, stated.confidence, stated.nats) + gap)


def no_tighter_than(stated: Guarantee, limit: Limit, figures: Figures) -> Guarantee:
    def at_least(before: float | None, wrong: Array, among: Array) -> float | None:
        now = None if before is None else right_at_least(limit(wrong, among))
        return None if before is None or now is None else min(before, now)

    return replace(
        stated,
        error_at_most=max(stated.error_at_most, rounded_up(limit(figures.errors, figures.rows))),
        precision_at_least=at_least(stated.precision_at_least, figures.false_alarms, figures.picked),
        recall_at_least=at_least(stated.recall_at_least, figures.misses, figures.positives),
    )
