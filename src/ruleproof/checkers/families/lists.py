"""Decision lists."""

from collections.abc import Sequence

import numpy as np

from ruleproof.checkers.claims import NotChecked, Refuted
from ruleproof.checkers.evaluation import PartCounter, Predicted, all_hold
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.families.terms import TermFormula, has_narrow_term, most_terms, size_of_parts
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.model.certificates import LiteralPerTerm, Positions, SatRefutation
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import DecisionList, Rule, Size
from ruleproof.runtime.budget import Budget
from ruleproof.table.table import Column, Table


class ListChecker(FamilyChecker):
    arguments = (LiteralPerTerm, SatRefutation)

    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        if not isinstance(rule, DecisionList):
            raise Refuted(f"it has the form {rule.form}")
        return size_of_parts([entry.term for entry in rule.entries], rule_class, columns)

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        """A row that lies in a term pure on the rows left can be taken first, so the rest decide."""
        if (width := sample.rule_class.max_width) is None:
            raise NotChecked("the width of its terms has no limit")
        left = np.ones(len(sample), bool)
        while left.any():
            before = left.sum()
            for row in np.flatnonzero(left).tolist():
                budget.check()
                opposed = left & (sample.positive != sample.positive[row])
                left[row] = not has_narrow_term(sample, row, opposed, width, budget)
            if left.sum() == before:
                return False
        return True

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        """Each entry, and then the default, is right about a row, or misses it, or comes after one that covers it.

        A shorter list is among the solutions too: empty terms that give its default answer make up the number.
        """
        entries = most_terms(sample, limits)
        formula = TermFormula(sample, entries, budget)
        for row in range(len(sample)):
            budget.check()
            sign = 1 if sample.positive[row] else -1
            settled = [formula.wrong[row]]
            for entry in range(entries):
                right = sign * formula.variable("says positive", entry)
                formula.clauses.append([*settled, right, *formula.exclusions(entry, row)])
                settled.append(formula.covers(entry, row))
            formula.clauses.append([*settled, sign * formula.variable("default is positive")])
        return formula.has_solution_within(limits)

    def errs_at_most(self, sample: Sample, errors: int, budget: Budget) -> bool | None:
        return None if sample.rule_class.max_literals is None else self.has_small_rule(sample, Limits(errors), budget)

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        assert isinstance(rule, DecisionList)
        accepted, left, coverage = np.full(table.rows, rule.default), np.ones(table.rows, bool), []
        for entry in rule.entries:
            rows = left & all_hold(entry.term, table)
            accepted[rows] = entry.positive
            left &= ~rows
            coverage.append(count(rows))
        return Predicted(accepted, coverage)
