"""A rule as one SQL condition that is never NULL. It is made of predicates alone, as SQL Server has no truth values."""

import sys
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, assert_never

import sqlglot
from sqlglot import exp

from ruleproof.errors import OptionError
from ruleproof.export.sql.dialects import Dialect
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.table import dates, spellings
from ruleproof.table.casting import missing_marks
from ruleproof.table.labels import Label
from ruleproof.table.numbers import Number, number_text
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

Node = Any  # of sqlglot's syntax tree
_LONGEST_CHAIN = 50  # SQLite limits the depth of an expression
_LARGEST_INTEGER = 2**63 - 1
_COMPARISONS = {Op.LE: exp.LTE, Op.LT: exp.LT, Op.GE: exp.GTE, Op.GT: exp.GT}
_TRUTH_WORDS = {True: ("1", "+1", "true", "yes"), False: ("0", "-0", "false", "no")}


def _number(number: Number) -> Node:
    """With an exponent a database reads a double, and would otherwise round through DECIMAL."""
    text = str(number) if isinstance(number, int) and abs(number) <= _LARGEST_INTEGER else number_text(number)
    return exp.Literal(this=f"{text}e0" if "." in text and "e" not in text else text, is_string=False)


def _decimal(number: Decimal) -> Node:
    return exp.Literal(this=f"{number:f}e0", is_string=False)


def _constant(*, truth: bool) -> Node:
    return exp.Paren(this=exp.EQ(this=_number(1), expression=_number(int(truth))))


def _joined(operator: Any, operands: Sequence[Node]) -> Node:
    if not operands:
        return _number(0) if operator is exp.Add else _constant(truth=operator is exp.And)
    if len(operands) > _LONGEST_CHAIN:
        half = len(operands) // 2
        operands = [_joined(operator, operands[:half]), _joined(operator, operands[half:])]
    chain = operands[0]
    for operand in operands[1:]:
        chain = operator(this=chain, expression=operand)
    return exp.Paren(this=chain) if len(operands) > 1 else chain


def _not(test: Node) -> Node:
    if isinstance(test, exp.Paren) and isinstance(test.this, exp.Not):
        return test.this.this
    return exp.Paren(this=exp.Not(this=test if isinstance(test, exp.Paren) else exp.Paren(this=test)))


def _among(value: Node, choices: list[Node]) -> Node:
    if len(choices) <= 1:
        return exp.EQ(this=value, expression=choices[0]) if choices else _constant(truth=False)
    return exp.In(this=value, expressions=choices)


def _case(branches: list[tuple[Node, Node]], otherwise: Node) -> Node:
    ifs = [exp.If(this=test, true=value) for test, value in branches]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise


class Writer:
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
            return _among(self._of(column), [_number(number) for number in numbers if number is not None])
        words = list(categories)
        if self.options.normalise:
            words += [unicodedata.normalize("NFD", word) for word in categories]
        return _among(self._of(column, self.dialect.text), [self._word(word) for word in dict.fromkeys(words)])

    def _has_truth(self, column: Column, *, truth: bool) -> Node:
        """In any type that may hold a flag: 1, 1.00, TRUE or 'yes'."""
        if int(truth) in missing_marks(self.options.missing):
            return _constant(truth=False)
        missing = {word.lower() for word in self.options.missing}
        words = [self._word(word) for word in _TRUTH_WORDS[truth] if word not in missing]
        with_point = exp.Like(this=self._of(column, self.dialect.text), expression=self._word(f"{int(truth)}.%"))
        return _joined(exp.Or, [_among(exp.Lower(this=self._of(column, self.dialect.text)), words), with_point])

    def _has_value(self, column: Column) -> list[Node]:
        """Tests that a cell which is not NULL passes unless it is missing."""
        if column.kind is Kind.BOOLEAN:
            return [_joined(exp.Or, [self._has_truth(column, truth=True), self._has_truth(column, truth=False)])]
        if (column.categories or column.levels) and not self._has(column, Trait.NUMBER):
            declared = {*column.categories, *column.levels}
            return [
                _not(self._is_one_of(column, [word for word in ("", *self.options.missing) if word not in declared]))
            ]
        tests: list[Node] = []
        if self.dialect.is_loosely_typed:
            tests.append(exp.NEQ(this=self._of(column), expression=self._word("")))
        if self.dialect.has_nan and self._has(column, Trait.FLOAT):  # NaN is above every number, or compares with none
            tests.append(exp.LTE(this=self._of(column), expression=exp.Literal.number(repr(sys.float_info.max))))
        if column.kind is not Kind.DATE and (marks := missing_marks(self.options.missing)):
            tests.append(_not(_among(self._of(column, self.dialect.number), [_number(mark) for mark in marks])))
        return tests

    def _is_present(self, column: Column, *tests: Node) -> Node:
        """And passes the tests."""
        return _joined(exp.And, [self._is_not_null(column), *self._has_value(column), *tests])

    def _is_missing(self, column: Column) -> Node:
        is_null = exp.Is(this=self._of(column), expression=exp.Null())
        return _joined(exp.Or, [is_null, *map(_not, self._has_value(column))])

    def _date_as_text(self, column: Column, op: Op, moment: int, template: str) -> Node:
        """As text a date sorts before its own midnight, so compare strictly with the first moment that is too late."""
        if dates.is_finite(moment):
            tick = 1 if column.ticks_a_day == dates.NANOSECONDS else dates.MICROSECOND
            moment += tick if op in (Op.LE, Op.GT) else 0
            op = Op.LT if op in (Op.LE, Op.LT) else Op.GE
        text = dates.date_text(moment)
        text = text.rstrip("0") if "." in text else text.removesuffix(":00")
        return _COMPARISONS[op](this=self._of(column, template), expression=self._word(text))

    def _date_test(self, column: Column, op: Op, moment: int) -> Node:
        dialect, zoned = self.dialect, self._has(column, Trait.ZONED)
        if dialect.time_type is None:
            return self._date_as_text(column, op, moment, (zoned and dialect.zoned_text) or dialect.date_text)
        text, kind = dates.date_text(moment), dialect.time_type
        if zoned and dialect.zoned_type is not None:
            kind = dialect.zoned_type
            if dates.is_finite(moment):
                text = f"{text}+00:00" if " " in text else f"{text} 00:00:00+00:00"
        cell = self._of(column, f"CAST(x AS {kind})")
        return _COMPARISONS[op](this=cell, expression=exp.Cast(this=exp.Literal.string(text), to=cell.to.copy()))

    def _ordered_test(self, condition: Condition, column: Column) -> Node:
        """Of a cell that is not NULL. False on a missing one, once `_has_value` is asked too."""
        threshold = condition.threshold_on(column)
        if column.levels:
            below = int(threshold) + (condition.op in (Op.LE, Op.GT))
            return self._is_one_of(
                column, column.levels[:below] if condition.op in (Op.LE, Op.LT) else column.levels[below:]
            )
        if column.kind is Kind.DATE:
            moment = spellings.date(str(condition.value))
            assert moment is not None
            return self._date_test(column, condition.op, moment)
        return _COMPARISONS[condition.op](this=self._of(column, self.dialect.number), expression=_number(threshold))

    def _condition(self, condition: Condition) -> Node:
        column, op = self.columns[condition.column], condition.op
        if op in (Op.MISSING, Op.PRESENT):
            return self._is_present(column) if op is Op.PRESENT else self._is_missing(column)
        if op in (Op.EQ, Op.NE):
            equal = _joined(exp.And, [self._is_not_null(column), self._is_one_of(column, [str(condition.value)])])
            return equal if op is Op.EQ else _not(equal)
        test = (
            self._ordered_test(condition, column) if op in COMPARISONS else self._has_truth(column, truth=op is Op.TRUE)
        )
        if condition.or_missing:
            return _joined(exp.Or, [self._is_missing(column), test])
        lists_values = op not in COMPARISONS or column.levels
        return _joined(exp.And, [self._is_not_null(column), test]) if lists_values else self._is_present(column, test)

    def _factor(self, factor: Condition | str) -> Node:
        if isinstance(factor, Condition):
            return _case([(self._condition(factor), _number(1))], _number(0))
        column = self.columns[factor]
        if column.kind is Kind.DATE:
            raise OptionError(f"SQL has no portable way to weigh the date column {factor!r}; export to python")
        if column.kind is Kind.BOOLEAN:
            return self._factor(Condition(factor, Op.TRUE))
        if column.levels:
            ranks = [(self._is_one_of(column, [level]), _number(rank)) for rank, level in enumerate(column.levels)]
            return _case(ranks, _number(0))
        if not self._has_value(column):
            return exp.Coalesce(this=self._of(column), expressions=[_number(0)])
        return _case([(self._is_present(column), self._of(column, self.dialect.number))], _number(0))

    def _expression(self, expression: Expression) -> Node:
        match expression:
            case Condition():
                return self._condition(expression)
            case AllOf(operands):
                return _joined(exp.And, [self._expression(operand) for operand in operands])
            case AnyOf(operands):
                return _joined(exp.Or, [self._expression(operand) for operand in operands])
            case FirstOf(cases, otherwise):
                branches = [(self._expression(test), _number(int(answer))) for test, answer in cases]
                return exp.Paren(this=exp.EQ(this=_case(branches, _number(int(otherwise))), expression=_number(1)))
            case SumAtLeast(products, bound):
                terms = [exp.Mul(this=_decimal(weight), expression=self._factor(factor)) for weight, factor in products]
                return exp.Paren(this=exp.GTE(this=_joined(exp.Add, terms), expression=_decimal(bound)))
            case _:
                assert_never(expression)

    def rule(self, rule: Rule) -> str:
        tree = self._expression(rule.expression(self.columns))
        return str((tree if isinstance(tree, exp.Paren) else exp.Paren(this=tree)).sql(self.dialect.name, copy=False))

    def label(self, label: Label) -> str:
        value = (
            self._word(label) if isinstance(label, str) else _number(int(label) if isinstance(label, bool) else label)
        )
        return str(value.sql(self.dialect.name))
