"""Lookups."""

from collections.abc import Sequence

import numpy as np

from ruleproof.checkers.claims import Refuted, require
from ruleproof.checkers.evaluation import PartCounter, Predicted
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.families.lookups.rule import Lookup, table_cell
from ruleproof.model.certificates import LiteralPerTerm, Positions
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget
from ruleproof.table.table import Column, Table


class LookupChecker(FamilyChecker):
    arguments = (LiteralPerTerm,)

    def size_in_class(self, rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
        if not isinstance(rule, Lookup):
            raise Refuted(f"it has the form {rule.form}")
        require(sorted(rule.columns) == sorted(column.name for column in columns), "it leaves out or repeats columns")
        return Size(len(rule.rows), len(rule.rows) * len(columns))

    def fits(self, sample: Sample, budget: Budget, hint: Positions = ()) -> bool:
        return sample.netted[1] == 0

    def has_small_rule(self, sample: Sample, limits: Limits, budget: Budget, hint: Positions = ()) -> bool:
        """The best short lookup lists the heaviest positives."""
        net, forced = sample.netted
        listed = len(net) if limits.terms is None else limits.terms
        if limits.literals is not None:
            listed = min(listed, limits.literals // len(sample.cells))
        weights = sorted(net.examples.weights[net.positive].tolist(), reverse=True)
        return forced + sum(weights[listed:]) <= limits.errors

    def evaluate(self, rule: Rule, table: Table, count: PartCounter) -> Predicted:
        assert isinstance(rule, Lookup)
        columns = [table.column(name) for name in rule.columns]
        listed = {tuple(map(table_cell, columns, row)) for row in rule.rows}
        accepted = np.array([row in listed for row in zip(*map(table.cell_list, rule.columns), strict=True)], bool)
        return Predicted(accepted, [count(accepted)])
