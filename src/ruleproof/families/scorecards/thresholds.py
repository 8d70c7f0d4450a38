"""Where a model's thresholds are written: on a round value, amid those that its rows find likely."""

import numpy as np

from ruleproof.families.scorecards.predictors import within_bands
from ruleproof.families.scorecards.regression import LogisticModel, Regression
from ruleproof.features import decoding
from ruleproof.guarantees.logistic import log_chances
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.numbers import Array

_LIKELY = (0.1, 0.9)  # quantiles of a threshold's posterior. It is written in the middle half between them


def _likelihoods(regression: Regression, model: LogisticModel, place: int, scores: Array, cuts: Array) -> Array:
    """Of each of these cuts in the place of one threshold, with the weights held, as shares of 1."""
    predictors, weights = regression.predictors, model.fit.weights[:, place + 1, None]
    failing = scores - weights * model.design[place + 1]
    gains = (regression.counts * (log_chances(failing + weights) - log_chances(failing))).sum(axis=0)
    ranks = predictors.axes.ranks[predictors.axis[model.chosen[place]]]
    by_cut = np.bincount(ranks, gains).cumsum()[cuts]
    likelihoods = np.exp(by_cut - by_cut.max())
    return likelihoods / likelihoods.sum()


def with_round_thresholds(regression: Regression, model: LogisticModel) -> tuple[LogisticModel, dict[int, Condition]]:
    """The model with its thresholds moved, and the condition for each of its splits."""
    predictors, chosen, conditions = regression.predictors, list(model.chosen), {}
    axes, splits, scores = predictors.axes, predictors.splits, model.fit.weights @ model.design
    for place, at in enumerate(model.chosen):
        if not predictors.is_threshold[at]:
            if predictors.rule_at(at) is None:
                conditions[at] = axes.condition(splits[at], np.arange(predictors.rows))
            continue
        below, _ = neighbours = predictors.neighbours([other for other in chosen if other != at])
        axis = np.arange(len(predictors))[predictors.on_axis_of(at)]
        in_band = axis[predictors.is_threshold[axis] & (below[axis] == below[at]) & ~np.isin(axis, chosen)]
        (inside,), (band,) = within_bands(regression.row_sums, neighbours, in_band)
        places = np.union1d(in_band[regression.prices.are_thick(in_band, inside, band, regression.rows.sum())], at)
        shares = _likelihoods(regression, model, place, scores, splits.cut[places]).cumsum()
        first, last = places[np.searchsorted(shares, _LIKELY)].tolist()
        lowest, highest = int(splits.cut[first]), int(splits.cut[last])
        condition, cut = decoding.condition_in_gap(axes.encoding, int(predictors.axis[at]), lowest, highest + 1)
        chosen[place] = first + cut - lowest
        conditions[chosen[place]] = condition
    moved = regression.on(tuple(chosen), model.fit.weights)
    return moved, conditions
