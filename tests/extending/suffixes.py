"""A toy kind of condition: a category ends with some letter. It shows all that a kind needs."""

import numpy as np

from ruleproof.conditions.basic import python_cell
from ruleproof.model.rules.conditions import Condition, ConditionKind, Operator
from ruleproof.model.rules.words import name_text, quoted_text
from ruleproof.table.table import Kind


class SuffixOp(Operator):
    ENDS = "ends with"
    NOT_ENDS = "does not end with"


def _ending(column, letter):
    return [category is not None and category.endswith(letter) for category in column.categories]


class Suffixes(ConditionKind):
    name = "suffix"
    opposites = ((SuffixOp.ENDS, SuffixOp.NOT_ENDS),)
    grammar = r"""
        %extend predicate: ENDS_WITH value -> suffix
        ENDS_WITH.2: /ends with|does not end with/
    """

    def passes(self, condition, table):
        return np.array(_ending(table.column(condition.column), condition.value))[table.cells(condition.column)]

    def suits(self, condition, column_named):
        return column_named(condition.column).kind is Kind.CATEGORICAL and isinstance(condition.value, str)

    def text(self, condition):
        return f"{name_text(condition.column)} {condition.op} {quoted_text(condition.value)}"

    def read(self, reader, subject, predicate):
        keyword, letter = reader.tokens(predicate)
        return Condition(reader.column_tested(subject, keyword).name, SuffixOp(keyword), reader.unquoted(letter))

    def python(self, condition, columns):
        return f"({python_cell(condition.column)} or '').endswith({condition.value!r})"

    def sql(self, condition, writer):
        return writer.matches(writer.columns[condition.column], "x LIKE {}", f"%{condition.value}")

    def candidates(self, columns, denominators):
        for column in columns:
            for letter in sorted({category[-1] for category in column.categories if category}):
                yield Condition(column.name, SuffixOp.ENDS, letter)
