"""The checkers of the toy family and the toy condition. They share no code with either."""

from itertools import compress, product

import numpy as np

from ruleproof.checkers.claims import require
from ruleproof.checkers.conditions.base import ConditionChecker
from ruleproof.checkers.evaluation import Predicted
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.checkers.sample import Limits, most_literals
from ruleproof.model.rules import Size
from ruleproof.table.table import Kind


def _accepted(names, needed, table):
    return np.array([[table.cells(name)[row] for name in names].count(1) >= needed for row in range(table.rows)], bool)


class VoteChecker(FamilyChecker):
    def evaluate(self, rule, table, count):
        accepted = _accepted(rule.columns, rule.needed, table)
        return Predicted(accepted, [count(accepted)])

    def size_in_class(self, rule, rule_class, columns):
        require(rule.form == "vote" and len(set(rule.columns)) == len(rule.columns), "it is no vote")
        return Size(1, len(rule.columns))

    def fits(self, sample, budget, hint=()):
        return self.has_small_rule(sample, Limits(errors=0), budget)

    def has_small_rule(self, sample, limits, budget, hint=()):
        table, most = sample.examples.table, most_literals(sample, limits)
        flags = [column.name for column in table.columns if column.kind is Kind.BOOLEAN]
        for chosen, needed in product(product((0, 1), repeat=len(flags)), range(len(flags) + 2)):
            wrong = _accepted(list(compress(flags, chosen)), needed, table) != sample.positive
            is_small = limits.terms != 0 and (most is None or sum(chosen) <= most)
            if is_small and sample.examples.weights[wrong].sum() <= limits.errors:
                return True
        return False


def _ends(cells, letter):
    return [cell is not None and cell[-1] == letter for cell in cells]


class SuffixChecker(ConditionChecker):
    def holds(self, condition, table):
        return np.array(_ends(table.cell_list(condition.column), condition.value)) == (condition.op == "ends with")

    def is_rich_condition(self, condition, rich):
        return len(condition.value) == 1

    def flags(self, table, columns):
        for cells in (table.cell_list(column.name) for column in columns if column.kind is Kind.CATEGORICAL):
            yield from (_ends(cells, letter) for letter in sorted({cell[-1] for cell in cells if cell}))


class BothWordsChecker(ConditionChecker):
    def holds(self, condition, table):
        has_both = [set(condition.value.split()) <= set(text.split()) for text in table.texts(condition.column)]
        return np.array(has_both) == (condition.op == "has both")

    def is_rich_condition(self, condition, rich):
        return False

    def flags(self, table, columns):
        return iter(())
