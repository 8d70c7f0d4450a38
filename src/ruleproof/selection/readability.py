"""Preferring a scorecard to a half-space whose weights nobody could add up by hand."""

import math
from collections.abc import Mapping

from ruleproof import limits
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.description import DescriptionLength

_STANDARD_ERRORS = 2


def _has_large_weights(rule: Rule) -> bool:
    if not isinstance(rule, Halfspace):
        return False
    return any(item.weight != int(item.weight) or abs(item.weight) > limits.POINTS for item in rule.weights)


def _is_clearly_fewer(cost: int, other: int, mdl: DescriptionLength) -> bool:
    """By a large share, or by more than a count of errors varies."""
    a_row = mdl.total / mdl.rows
    return cost < POLICY.much_better * other or other - cost > _STANDARD_ERRORS * math.sqrt(other * a_row)


def without_needless_weights(costs: Mapping[Rule, int], mdl: DescriptionLength) -> dict[Rule, int]:
    """Less the half-spaces with large weights, unless they are clearly more accurate than the best scorecard."""
    cards = [rule for rule in costs if rule.form == "scorecard"]
    if not cards:
        return dict(costs)
    rival = costs[min(cards, key=lambda card: mdl.length(card, costs[card]))]
    return {
        rule: cost
        for rule, cost in costs.items()
        if not _has_large_weights(rule) or _is_clearly_fewer(cost, rival, mdl)
    }
