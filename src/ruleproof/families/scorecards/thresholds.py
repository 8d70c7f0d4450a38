"""Where a model's thresholds are written: on a round value, amid those that its rows find likely."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ruleproof.families.scorecards.predictors import Predictors, within_bands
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


def with_round_thresholds(
    regression: Regression, model: LogisticModel, familiar: Sequence[Condition]
) -> tuple[LogisticModel, dict[int, Condition]]:
    """The model with its thresholds moved, and the condition for each of its splits.

    A threshold of one of the `familiar` conditions is taken wherever it is plausible.
    """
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
        lowest, highest = splits.cut[places[np.searchsorted(shares, _PLAUSIBLE)]].tolist()
        known = (pair for pair in _familiar(predictors, at, familiar) if lowest <= pair[1] <= highest)
        lowest_likely, highest_likely = splits.cut[places[np.searchsorted(shares, _LIKELY)]].tolist()
        condition, cut = next(known, None) or decoding.condition_in_gap(
            axes.encoding, int(predictors.axis[at]), lowest_likely, highest_likely + 1
        )
        chosen[place] = at + cut - int(splits.cut[at])  # every cut of an axis is a split
        conditions[chosen[place]] = condition
    moved = regression.on(tuple(chosen), model.fit.weights)
    if moved.price > model.price:  # a slight weight has changed its sign
        moved = moved._replace(fit=moved.fit._replace(weights=model.fit.weights))
    return moved, conditions
