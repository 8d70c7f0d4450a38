"""DNFs."""

from collections.abc import Iterable, Sequence

import numpy as np

from ruleproof.checkers.evaluation import (
    PartCounter,
    Predicted,
    evaluate_formula,
)
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.terms import (
    dnf_errs_at_most,
    dnf_formula,
    has_narrow_term,
    most_terms,
    size_of_formula,
)
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.model.certificates import DualWeights, IncompatiblePositives, LiteralPerTerm, Positions, SatRefutation
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.model.rules.formulas import Cnf, Dnf
from ruleproof.model.rules.nested import Nested
from ruleproof.runtime.budget import Budget
from ruleproof.table.table import Column, Table

_ROWS_TRIED = 300  # beyond those hinted at, as incompatible positives
_FEW_TERMS = 2  # up to here, symmetry between terms costs less than breaking it


def incompatible_positives(sample: Sample, candidates: Iterable[int], budget: Budget) -> list[int]:
    """Each candidate is kept if it is positive, and a term over it and any kept before must cover a negative."""
    negatives, kept = np.flatnonzero(~sample.positive), list[int]()
    for row in dict.fromkeys(candidates):
        budget.check()
        if sample.positive[row] and all(len(sample.always_covered([row, other], negatives)) for other in kept):
            kept.append(row)
    return kept


def rows_hinted(sample: Sample, hint: Positions) -> list[int]:
    return [sample.rows[position] for position in hint if position in sample.rows]


class DnfChecker(FamilyChecker):
    arguments = (LiteralPerTerm, SatRefutation, IncompatiblePositives, DualWeights)

    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        return size_of_formula(rule, rule_class, columns)

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        """With no limit on their number, each positive needs only some term that covers it and no negative."""
        if sample.rule_class.max_terms is not None:
            return self.has_small_rule(sample, Limits(errors=0), budget, hint)
        if sample.rule_class.unrestricted:
            return sample.netted[1] == 0
        negatives = np.flatnonzero(~sample.positive)
        for row in np.flatnonzero(sample.positive).tolist():
            budget.check()
            if (width := sample.rule_class.max_width) is None:
                is_coverable = not len(sample.always_covered([row], negatives))
            else:
                is_coverable = has_narrow_term(sample, row, negatives, width, budget)
            if not is_coverable:
                return False
        return True

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        terms, incompatible = most_terms(sample, limits), list[int]()
        if limits.errors == 0 and (hint or terms > _FEW_TERMS):
            candidates = [*rows_hinted(sample, hint), *range(min(len(sample), _ROWS_TRIED))]
            incompatible = incompatible_positives(sample, candidates, budget)
        if len(incompatible) > terms:
            return False
        return dnf_formula(sample, terms, budget, incompatible).has_solution_within(limits)

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool | None:
        if sample.rule_class.max_terms is None and sample.rule_class.max_literals is None:
            return None
        return dnf_errs_at_most(sample, most_terms(sample, Limits(errors)), errors, budget)

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        assert isinstance(rule, Dnf | Cnf | Nested)
        return evaluate_formula(rule, table, count)
