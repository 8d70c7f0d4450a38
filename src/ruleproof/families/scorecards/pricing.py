"""What a predictor must gain to be given points, in nats of log loss, and which bands are too thin to have any."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.predictors import Predictors
from ruleproof.table.numbers import Array, Mask


class Standards(NamedTuple):
    naming: float  # the share that a variable's first predictor pays of the nats that it takes to name
    further: float  # nats for each later threshold, while the points go one way
    ridge: float
    least: float = 0.0  # nats, that no variable's first predictor pays less than
    turn: float = 8.0  # nats for points that rise and then fall along a column
    thinnest_share: float = 0.03  # of the rows, in a band between thresholds
    fewest_rows: float = 5  # in any band but that of missing cells
    a_label: float = 0.5  # nats for each label's points beyond the first two
    keeps_missing_apart: bool = True
    settled: str | None = None  # a column that gets no more thresholds
    left_out: int = 0  # columns that were screened out, among which each predictor was chosen too


# Any split that helps, for a card that is to fit exactly
ANY_SPLIT = Standards(0, 1e-3, ridge=0.5, turn=0, thinnest_share=0, fewest_rows=0, keeps_missing_apart=False)
# Each condition pays for itself, so that noise seldom gets one
PAYING = Standards(1, 3, ridge=1)
# For cards of each size, among which `auto` chooses
SHORT_CARD = Standards(0.5, 2, ridge=0.5)
# Whatever is likelier to help than to harm, for ranking rows
RANKING = Standards(0.2, 0.5, ridge=3, a_label=1)

_LOOKING = math.log(8)  # for either sign, and so that few tables of noise have a condition that pays


def _between_labels(weights: Array) -> Array:
    """With a score for each label, only their differences matter."""
    return weights if len(weights) == 1 else weights - weights.mean(axis=0)


class Prices:
    def __init__(
        self, predictors: Predictors, standards: Standards, scores: int, surcharges: Mapping[str, float]
    ) -> None:
        """`surcharges` multiply the prices on each column, where rows belong together."""
        self._predictors, self._standards = predictors, standards
        variables, variable = predictors.axes.features.variables, predictors.variable
        subjects = [*map(variables.subject, range(len(variables.described))), *predictors.rules]
        self._subject_count = len(subjects)
        factors = [max(surcharges.get(name, 1.0) for name in each.columns) for each in subjects] if surcharges else []
        self._surcharge = np.array(factors)[variable] if factors else np.ones(len(predictors))

        # Neighbouring thresholds are nearly one test, so their number counts for less than that of categories.
        splits, of_splits = predictors.choices, slice(len(predictors.splits))
        variable_count = len(variables.described) + standards.left_out
        ways = variable_count * np.where(predictors.is_threshold, np.sqrt(splits), splits)
        first = np.maximum(standards.naming * (np.log(ways) + _LOOKING), max(standards.further, standards.least))

        # A rule was fitted to these rows already, so it pays for all its conditions in full.
        naming = np.log(variable_count * splits[of_splits] * 2)
        by_variable = np.zeros(len(variables.described))
        by_variable[variable[of_splits]] = naming
        for at, rule in enumerate(predictors.rules, len(predictors.splits)):
            first[at] = rule.size.literals * np.mean(by_variable[variables.of_columns(rule.columns)])

        fitting = standards.a_label * max(0, scores - 2)
        further = np.where(predictors.is_threshold, standards.further, first)
        self._first, self._further = ((nats + fitting) * self._surcharge for nats in (first, further))

    def are_thick(self, places: Array, inside: Array, band: Array, all_rows: float) -> Mask:
        """Whether each of these predictors leaves enough rows on both sides, within its band."""
        standards, predictors = self._standards, self._predictors
        of_threshold = max(standards.fewest_rows, standards.thinnest_share * all_rows)
        fewest = np.where(predictors.is_threshold[places], of_threshold, standards.fewest_rows)
        return np.minimum(inside, band - inside) >= fewest

    def of_one_more(self, chosen: Sequence[int], weights: Array, places: Array, directions: Array) -> Array:
        """For each of these predictors, if its weights went in this direction. That has a line for each score."""
        predictors = self._predictors
        taken = [at for at in chosen if not predictors.is_presence[at]]
        is_taken = np.zeros(self._subject_count, bool)
        is_taken[predictors.variable[taken]] = True
        prices = np.where(is_taken[predictors.variable[places]], self._further[places], self._first[places])
        trends = np.zeros((len(weights), predictors.axis[-1] + 1))
        for at, weight in zip(chosen, _between_labels(weights[:, 1:]).T, strict=True):
            if predictors.is_threshold[at]:
                trends[:, predictors.axis[at]] += weight
        turns = (trends.take(predictors.axis[places], axis=1) * directions).sum(axis=0) < 0
        turns &= predictors.is_threshold[places]
        return prices + self._standards.turn * self._surcharge[places] * turns

    def of_model(self, chosen: Sequence[int], weights: Array) -> float:
        """Infinite if a weight goes against its column's direction. `weights` are those of the chosen, by score."""
        predictors, total = self._predictors, 0.0
        if (weights * predictors.signs[list(chosen)] < 0).any():
            return math.inf
        by_variable: dict[int, list[tuple[int, Array]]] = {}
        for at, weight in sorted(zip(chosen, _between_labels(weights).T, strict=True), key=itemgetter(0)):
            by_variable.setdefault(int(predictors.variable[at]), []).append((at, weight))
        for awards in by_variable.values():
            thresholds = [(at, weight) for at, weight in awards if predictors.is_threshold[at]]
            first, *later = thresholds if thresholds and self._standards.keeps_missing_apart else awards
            total += self._first[first[0]] + sum(self._further[at] for at, _ in later)
            turns = sum(one @ other < 0 for (_, one), (_, other) in pairwise(thresholds))
            total += self._standards.turn * self._surcharge[first[0]] * turns
        return float(total)
