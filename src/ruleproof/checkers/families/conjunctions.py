"""Conjunctions and boxes."""

from collections.abc import Sequence

import numpy as np

from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.one_term import can_branch, term_errs_at_most
from ruleproof.checkers.families.terms import dnf_errs_at_most, dnf_formula, size_of_formula
from ruleproof.checkers.sample import Limits, Sample, most_literals
from ruleproof.model.certificates import Positions, SatRefutation
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget
from ruleproof.table.table import Column

_FEW_ERRORS = 5  # rows; up to here SAT is done before a kernel is loaded


def _is_worth_branching(sample: Sample, literals: int | None, errors: int) -> bool:
    return errors > _FEW_ERRORS * sample.examples.weights.min(initial=errors) and can_branch(sample, literals)


class ConjunctionChecker(FamilyChecker):
    arguments = (SatRefutation,)

    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        return Size(1, size_of_formula(rule, rule_class, columns).literals)

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        """If any term over the positives covers no negative, the tightest does not."""
        positives = np.flatnonzero(sample.positive).tolist()
        if not positives and sample.rule_class.has_empty_rule(sample.examples.table.columns):
            return True
        return not len(sample.always_covered(positives, np.flatnonzero(~sample.positive)))

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        if limits.terms == 0:
            return False
        literals = most_literals(sample, limits)
        if _is_worth_branching(sample, literals, limits.errors):
            return term_errs_at_most(sample, literals, limits.errors, budget)
        return dnf_formula(sample, 1, budget).has_solution_within(limits)

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool:
        if _is_worth_branching(sample, sample.rule_class.max_literals, errors):
            return term_errs_at_most(sample, sample.rule_class.max_literals, errors, budget)
        return dnf_errs_at_most(sample, 1, errors, budget)
