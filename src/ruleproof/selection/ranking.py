"""Ranking the rules that never saw the held-out rows. The earlier a rule comes, the tighter is its bound."""

from collections.abc import Mapping

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import Candidate, pareto_front, worth_reading
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.hold_out import HoldOut


def in_rank_order(costs: Mapping[Rule, int], mdl: DescriptionLength) -> list[Rule]:
    """The rule that these rows alone would give, and then the others by their description and its toll."""
    first = worth_reading(pareto_front(costs, mdl)).rule
    return sorted(
        costs, key=lambda rule: (rule != first, mdl.length(rule, costs[rule]) * POLICY.rank_toll**rule.size.literals)
    )


def ending_at_the_first(front: list[Candidate], first: Candidate, hold_out: HoldOut) -> list[Candidate]:
    """The rule of rank 1 has the tightest bound. It gives way only to one that the held-out rows show to be better."""
    rows = hold_out.held_out
    first_errs, best_errs = (each.rule.evaluate(rows.table) != rows.labels for each in (first, worth_reading(front)))
    gain = rows.weights[first_errs].sum() - rows.weights[best_errs].sum()
    standard_error = np.sqrt(np.square(rows.weights[first_errs != best_errs], dtype=float).sum())
    shorter = [each for each in front if each.literals < first.literals]
    is_worth_reading = first.literals and worth_reading([*shorter, first]) is first
    return [*shorter, first] if is_worth_reading and gain <= POLICY.clearly_better * standard_error else front
