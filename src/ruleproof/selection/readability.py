"""Preferring a scorecard to what a person would not write: a weighted sum, or a pair of unlike columns."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.predictors import Predictors
from ruleproof.families.scorecards.pricing import PAYING
from ruleproof.families.scorecards.regression import Regression
from ruleproof.features.criteria import label_statistics
from ruleproof.features.splits import Axes
from ruleproof.model.classes import Derived, DerivedConditions, class_named
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.model.rules.quantities import Derivation
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.screening import Saving
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Kind

_STANDARD_ERRORS = 2
_MOST_ROWS = 3000
_MOST_CONDITIONS = 12  # of a card on a pair of columns


def _weighs_numbers(rule: Rule) -> bool:
    """Other than small whole weights on conditions, which are a scorecard's points."""
    if not isinstance(rule, Halfspace):
        return False
    has_large = any(item.weight != int(item.weight) or abs(item.weight) > limits.POINTS for item in rule.weights)
    return has_large or any(item.feature.test is None for item in rule.weights)


def _is_clearly_fewer(cost: int, other: int, mdl: DescriptionLength) -> bool:
    """By a large share, or by more than a count of errors varies."""
    a_row = mdl.total / mdl.rows
    return cost < POLICY.much_better * other or other - cost > _STANDARD_ERRORS * math.sqrt(other * a_row)


def without_needless_weights(costs: Mapping[Rule, int], mdl: DescriptionLength) -> dict[Rule, int]:
    """Less the half-spaces that weigh numbers, unless they are clearly more accurate than the best scorecard."""
    cards = [rule for rule in costs if rule.form == "scorecard"]
    if not cards:
        return dict(costs)
    rival = costs[min(cards, key=lambda card: mdl.length(card, costs[card]))]
    return {
        rule: cost for rule, cost in costs.items() if not _weighs_numbers(rule) or _is_clearly_fewer(cost, rival, mdl)
    }


def _card_lengths(
    examples: Examples, counts: Array, derived: tuple[Derived, ...], budget: Budget
) -> tuple[float, float]:
    """The nats that the labels take with no card, and with the best one."""
    rule_class = replace(class_named("scorecard"), rich=DerivedConditions(derived, untried=True))
    regression = Regression(Predictors(Axes(examples, rule_class)), counts, PAYING._replace(thinnest_share=0))
    constant = regression.constant()
    *_, best = constant, *regression.grown(constant, _MOST_CONDITIONS)
    budget.charge(regression.spent())
    return constant.objective, best.objective


def earns_its_place(derived: Derived, saving: Saving, budget: Budget) -> bool:
    """A pair must clearly beat a scorecard over its two columns, on the rows where it says most.

    The margin is a share of what that card explains, or of what it leaves if that is less.
    """
    table = saving.rows.table
    if len(derived.columns) == 1 or table.column(derived.column).kind is Kind.DATE:
        return True
    if budget.root.seconds_late:
        return False
    among = saving.among[:_MOST_ROWS]
    labels, weights = saving.rows.labels[among], saving.rows.weights[among]
    examples = Examples(table.only(derived.columns).take(among), labels == 0, np.ones(len(among), np.int64))
    counts = label_statistics(np.unique(labels, return_inverse=True)[1], weights, len(np.unique(labels)))
    constant, plain = _card_lengths(examples, counts, (), budget)
    _, with_pair = _card_lengths(examples, counts, (derived,), budget)
    margin = POLICY.ratio_margin if derived.derived is Derivation.RATIO else POLICY.pair_margin
    return plain - with_pair > max(POLICY.pair_saving, margin * min(constant - plain, plain))
