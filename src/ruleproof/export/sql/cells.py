"""What a cell is in SQL: missing, true, or one of some words."""

import sys
import unicodedata
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

from ruleproof.export.sql.dialects import Dialect
from ruleproof.export.sql.nodes import Node, among, constant, joined, negation, number_node
from ruleproof.table import spellings
from ruleproof.table.casting import missing_marks
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

_TRUTH_WORDS = {True: ("1", "+1", "true", "yes"), False: ("0", "-0", "false", "no")}


class Cells:
    def __init__(self, schema: Schema, dialect: Dialect) -> None:
        self.columns = {column.name: column for column in schema.columns}
        self.traits = schema.traits or {}
        self.options = schema.reading
        self.dialect = dialect
        self._templates: dict[str, Node] = {}

    def _of(self, column: Column, template: str = "x") -> Node:
        if template not in self._templates:
            self._templates[template] = sqlglot.parse_one(f"SELECT {template}", read=self.dialect.name).expressions[0]
        tree = self._templates[template].copy()
        x = next(node for node in tree.find_all(exp.Column) if node.name == "x")
        x.set("this", exp.to_identifier(column.name, quoted=True))
        return tree

    def _word(self, word: str) -> Node:
        return exp.Literal.string(word) if self.dialect.has_unicode_literals else exp.National(this=word)

    def _has(self, column: Column, trait: Trait) -> bool:
        return trait in self.traits.get(column.name, ())

    def _is_not_null(self, column: Column) -> Node:
        return exp.Not(this=exp.Is(this=self._of(column), expression=exp.Null()))

    def _is_one_of(self, column: Column, categories: Sequence[str]) -> Node:
        """NULL where the cell is."""
        if self._has(column, Trait.NUMBER):
            numbers = (spellings.number(category) for category in categories)
            return among(self._of(column), [number_node(number) for number in numbers if number is not None])
        words = list(categories)
        if self.options.normalise:
            words += [unicodedata.normalize("NFD", word) for word in categories]
        return among(self._of(column, self.dialect.text), [self._word(word) for word in dict.fromkeys(words)])

    def _has_truth(self, column: Column, *, truth: bool) -> Node:
        """In any type that may hold a flag: 1, 1.00, TRUE or 'yes'."""
        if int(truth) in missing_marks(self.options.missing):
            return constant(truth=False)
        missing = {word.lower() for word in self.options.missing}
        words = [self._word(word) for word in _TRUTH_WORDS[truth] if word not in missing]
        with_point = exp.Like(this=self._of(column, self.dialect.text), expression=self._word(f"{int(truth)}.%"))
        return joined(exp.Or, [among(exp.Lower(this=self._of(column, self.dialect.text)), words), with_point])

    def _has_value(self, column: Column) -> list[Node]:
        """Tests that a cell which is not NULL passes unless it is missing."""
        if column.kind is Kind.BOOLEAN:
            return [joined(exp.Or, [self._has_truth(column, truth=True), self._has_truth(column, truth=False)])]
        if (column.categories or column.levels) and not self._has(column, Trait.NUMBER):
            declared = {*column.categories, *column.levels}
            return [
                negation(
                    self._is_one_of(column, [word for word in ("", *self.options.missing) if word not in declared])
                )
            ]
        tests: list[Node] = []
        if self.dialect.is_loosely_typed:
            tests.append(exp.NEQ(this=self._of(column), expression=self._word("")))
        if self.dialect.has_nan and self._has(column, Trait.FLOAT):  # NaN is above every number, or compares with none
            tests.append(exp.LTE(this=self._of(column), expression=exp.Literal.number(repr(sys.float_info.max))))
        if column.kind is not Kind.DATE and (marks := missing_marks(self.options.missing)):
            tests.append(negation(among(self._of(column, self.dialect.number), [number_node(mark) for mark in marks])))
        return tests

    def _is_present(self, column: Column, *tests: Node) -> Node:
        """And passes the tests."""
        return joined(exp.And, [self._is_not_null(column), *self._has_value(column), *tests])

    def _is_missing(self, column: Column) -> Node:
        is_null = exp.Is(this=self._of(column), expression=exp.Null())
        return joined(exp.Or, [is_null, *map(negation, self._has_value(column))])
