"""A toy kind of condition on free text: it has two words, in any order. It shows what a test of contents adds."""

from sqlglot import exp

from ruleproof.export.python_contents import CONTAINS
from ruleproof.export.sql.nodes import joined
from ruleproof.model.rules.conditions import Condition, ConditionKind, Operator
from ruleproof.model.rules.words import name_text, quoted_text


class BothOp(Operator):
    HAS = "has both"
    LACKS = "lacks one of"


class BothWords(ConditionKind):
    name = "both"
    opposites = ((BothOp.HAS, BothOp.LACKS),)
    grammar = r"""
        %extend predicate: HAS_BOTH value -> both
        HAS_BOTH.2: /has both|lacks one of/
    """
    python_helper = CONTAINS
    tests_contents = True

    def passes(self, condition, table):
        first, second = map(table.contents[condition.column].holds, condition.value.split())
        return first & second

    def suits(self, condition, column_named):
        return column_named(condition.column).layout == "words" and len(condition.value.split()) == 2

    def text(self, condition):
        return f"{name_text(condition.column)} {condition.op} {quoted_text(condition.value)}"

    def read(self, reader, subject, predicate):
        keyword, words = reader.tokens(predicate)
        return Condition(reader.column_tested(subject, keyword).name, BothOp(keyword), reader.unquoted(words))

    def imply(self, usage, name, predicate):
        usage.contents(name, "words")

    def use(self, condition, use):
        return use._replace(needles=(*use.needles, *condition.value.split()))

    def formula(self, condition, row, policy):
        return row.smt.all_of([row.cells[condition.column].has(word) for word in condition.value.split()])

    def python(self, condition, columns):
        tests = (f"contains({condition.column!r}, 'words', {[word]!r})" for word in condition.value.split())
        return f"({' and '.join(tests)})"

    def sql(self, condition, writer):
        column = writer.columns[condition.column]
        return joined(exp.And, [writer.contains(column, word) for word in condition.value.split()])
