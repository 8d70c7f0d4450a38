"""Where a model's thresholds are written: on a round value, amid those that its rows find likely."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ruleproof.families.scorecards.predictors import Predictors
from ruleproof.families.scorecards.regression import LogisticModel, Regression
from ruleproof.features import decoding
from ruleproof.guarantees.logistic import log_chances
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.table.numbers import Array

# Quantiles of a threshold's posterior
_LIKELY = (0.1, 0.9)  # it is written in the middle half between these
_PLAUSIBLE = (0.02, 0.98)


def _likelihoods(regression: Regression, model: LogisticModel, place: int, scores: Array, cuts: Array) -> Array:
    """Of each of these cuts in the place of one threshold, with the weights held, as shares of 1."""
    predictors, weights = regression.predictors, model.fit.weights[:, place + 1, None]
    failing = scores - weights * model.design[place + 1]
    gains = (regression.counts * (log_chances(failing + weights) - log_chances(failing))).sum(axis=0)
    ranks = predictors.axes.ranks[predictors.axis[model.chosen[place]]]
    by_cut = np.bincount(ranks, gains).cumsum()[cuts]
    likelihoods = np.exp(by_cut - by_cut.max())
    return likelihoods / likelihoods.sum()


def _familiar(predictors: Predictors, at: int, conditions: Sequence[Condition]) -> Iterator[tuple[Condition, int]]:
    """Those that are thresholds on the same rising axis, each turned to hold on its low ranks, with its cut."""
    axes = predictors.axes
    subject, ranks = axes.features.variables.subject(predictors.variable[at]), axes.ranks[predictors.axis[at]]
    for condition in conditions:
        if condition.quantity == subject and condition.op in COMPARISONS and not predictors.is_falling[at]:
            low = replace(condition if condition.op in (Op.LE, Op.LT) else condition.complement, or_missing=False)
            yield low, int(ranks[low.evaluate(axes.examples.table)].max(initial=0))


def _open_cuts(regression: Regression, at: int, cuts: Mapping[int, int]) -> Array:
    """Those to which a threshold may move: between its neighbours among `cuts`, with enough rows on both sides."""
    predictors = regression.predictors
    axis = predictors.axis[at]
    values = int(predictors.axes.features.values[axis])
    on_axis = [cut for other, cut in cuts.items() if predictors.axis[other] == axis]
    below = max((cut for cut in on_axis if cut < cuts[at]), default=0)
    above = min((cut for cut in on_axis if cut > cuts[at]), default=values)
    inside = np.bincount(predictors.axes.ranks[axis], regression.rows, values + 1)[below + 1 : above + 1].cumsum()
    is_open = regression.prices.are_thick(np.array([at]), inside[:-1], inside[-1], regression.rows.sum())
    is_open[cuts[at] - below - 1] = True
    return below + 1 + np.flatnonzero(is_open)


def with_round_thresholds(
    regression: Regression, model: LogisticModel, familiar: Sequence[Condition]
) -> tuple[LogisticModel, dict[int, Condition]]:
    """The model with its thresholds moved, and the condition for each of its splits.

    A threshold of one of the `familiar` conditions is taken wherever it is plausible.
    """
    predictors, conditions = regression.predictors, {}
    axes, splits, scores = predictors.axes, predictors.splits, model.fit.weights @ model.design
    cuts = {at: splits[at].cut for at in model.chosen if predictors.is_threshold[at]}
    for place, at in enumerate(model.chosen):
        if not predictors.is_threshold[at]:
            if predictors.rule_at(at) is None:
                conditions[at] = axes.condition(splits[at], np.arange(predictors.rows))
            continue
        open_cuts = _open_cuts(regression, at, cuts)
        shares = _likelihoods(regression, model, place, scores, open_cuts).cumsum()
        lowest, highest = open_cuts[np.searchsorted(shares, _PLAUSIBLE)].tolist()
        known = (pair for pair in _familiar(predictors, at, familiar) if lowest <= pair[1] <= highest)
        lowest_likely, highest_likely = open_cuts[np.searchsorted(shares, _LIKELY)].tolist()
        conditions[at], cuts[at] = next(known, None) or decoding.condition_in_gap(
            axes.encoding, int(predictors.axis[at]), lowest_likely, highest_likely + 1
        )
    moved = regression.moved(model, cuts)
    if moved.price > model.price:  # a slight weight has changed its sign
        moved = moved._replace(fit=moved.fit._replace(weights=model.fit.weights))
    return moved, conditions
