"""A rule as one SQL condition that is never NULL. It is made of predicates alone, as SQL Server has no truth values."""

from dataclasses import replace
from typing import assert_never

import numpy as np
from sqlglot import exp

from ruleproof.errors import OptionError
from ruleproof.export.sql.contents import ContentTests
from ruleproof.export.sql.nodes import Node, case, compared, equal, joined, negation, number_node
from ruleproof.export.sql.sums import Product
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op, Operator
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.model.rules.quantities import is_plain_number
from ruleproof.table import dates, spellings
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Number
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait


def _clear_of_narrow_floats(threshold: Number, op: Operator) -> Number:
    """One that gives a float32 the same answer, whether it is taken for its shortest decimal or its binary value."""
    with np.errstate(over="ignore"):
        nearest = np.float32(threshold)
    decimal, binary = float(str(nearest)), float(nearest)
    is_above = [value > threshold if op in (Op.LE, Op.GT) else value >= threshold for value in (decimal, binary)]
    if is_above[0] == is_above[1]:
        return threshold
    neighbour = np.nextafter(nearest, np.float32(-np.inf if is_above[0] else np.inf))
    return (binary + float(neighbour)) / 2


class Writer(ContentTests):
    def _date_as_text(self, column: Column, op: Operator, moment: int, template: str) -> Node:
        """As text a date sorts before its own midnight, so compare strictly with the first moment that is too late."""
        if dates.is_finite(moment):
            tick = 1 if column.ticks_a_day == dates.NANOSECONDS else dates.MICROSECOND
            moment += tick if op in (Op.LE, Op.GT) else 0
            op = Op.LT if op in (Op.LE, Op.LT) else Op.GE
        text = dates.date_text(moment)
        text = text.rstrip("0") if "." in text else text.removesuffix(":00")
        return compared(op, self._of(column, template), self._word(text))

    def _date_test(self, column: Column, op: Operator, moment: int) -> Node:
        dialect, zoned = self.dialect, self._has(column, Trait.ZONED)
        if dialect.time_type is None:
            return self._date_as_text(column, op, moment, (zoned and dialect.zoned_text) or dialect.date_text)
        if zoned and dialect.zoned_type is not None:
            return compared(op, self._of(column, f"CAST(x AS {dialect.zoned_type})"), self._zoned_time(moment))
        as_time = f"CAST(x AS {dialect.time_type})"
        threshold = self._filled(as_time, exp.Literal.string(dates.date_text(moment)))
        return compared(op, self._of(column, as_time), threshold)

    def _ordered_test(self, condition: Condition, column: Column) -> Node:
        """Of a cell that is not NULL. False on a missing one, once `_has_value` is asked too."""
        threshold = condition.threshold_on(column)
        if column.levels:
            below = int(threshold) + (condition.op in (Op.LE, Op.GT))
            passing = column.levels[:below] if condition.op in (Op.LE, Op.LT) else column.levels[below:]
            return self._is_one_of(column, passing)
        if column.kind is Kind.DATE:
            moment = spellings.date(str(condition.value))
            assert moment is not None
            return self._date_test(column, condition.op, moment)
        if self._has(column, Trait.FLOAT32):
            threshold = _clear_of_narrow_floats(threshold, condition.op)
        return compared(condition.op, self._number(column), number_node(threshold))

    def on_cell(self, condition: Condition) -> Node:
        column, op = self.columns[condition.column], condition.op
        if op is Op.EQ:
            return self._is_not_null(column, self._is_one_of(column, [str(condition.value)]))
        if op not in COMPARISONS:
            return self._is_not_null(column, self._has_truth(column, truth=op is Op.TRUE))
        test = self._ordered_test(condition, column)
        return self._is_not_null(column, test) if column.levels else self._is_present(column, test)

    def _condition(self, condition: Condition) -> Node:
        op = condition.op
        if op in (Op.AT, Op.NOT_AT):
            ops, joiner = ((Op.GE, Op.LE), exp.And) if op is Op.AT else ((Op.LT, Op.GT), exp.Or)
            return joined(joiner, [self._condition(replace(condition, op=side)) for side in ops])
        if op is Op.PRESENT:
            return self._has_quantity(condition)
        if op is Op.MISSING:
            column = self.columns[condition.column]
            return self._is_missing(column) if condition.derived is None else negation(self._has_quantity(condition))
        if condition.is_complement:
            return negation(self._condition(condition.complement))
        test = condition.kind.sql(condition, self)
        if condition.or_missing:
            return joined(exp.Or, [self._condition(Condition.on(condition.quantity, Op.MISSING)), test])
        return test

    def _factor(self, factor: Condition | str) -> Node:
        if isinstance(factor, Condition):
            return case([(self._condition(factor), number_node(1))], number_node(0))
        column = self.columns[factor]
        if column.kind is Kind.DATE:
            raise OptionError(f"SQL has no portable way to weigh the date column {factor!r}; export to python")
        if column.kind is Kind.BOOLEAN:
            return self._factor(Condition(factor, Op.TRUE))
        if column.levels:
            ranks = [(self._is_one_of(column, [level]), number_node(rank)) for rank, level in enumerate(column.levels)]
            return case(ranks, number_node(0))
        if not self._has_value(column):
            return exp.Coalesce(this=self._of(column), expressions=[number_node(0)])
        return case([(self._is_present(column), self._number(column))], number_node(0))

    def _weighed(self, factor: Condition | str) -> Column | None:
        """The column, if the factor is its number."""
        return self.columns[factor] if isinstance(factor, str) and is_plain_number(self.columns[factor]) else None

    def _expression(self, expression: Expression) -> Node:
        match expression:
            case Condition():
                return self._condition(expression)
            case AllOf(operands):
                return joined(exp.And, [self._expression(operand) for operand in operands])
            case AnyOf(operands):
                return joined(exp.Or, [self._expression(operand) for operand in operands])
            case FirstOf(cases, otherwise):
                branches = [(self._expression(test), number_node(int(answer))) for test, answer in cases]
                return exp.Paren(this=equal(case(branches, number_node(int(otherwise))), number_node(1)))
            case SumAtLeast(products, bound):
                terms = [Product(weight, self._factor(factor), self._weighed(factor)) for weight, factor in products]
                return exp.Paren(this=self.sign_test([*terms, Product(bound.copy_negate(), number_node(1))], Op.GE))
            case _:
                assert_never(expression)

    def rule(self, rule: Rule) -> str:
        tree = self._expression(rule.expression(self.columns))
        return str((tree if isinstance(tree, exp.Paren) else exp.Paren(this=tree)).sql(self.dialect.name, copy=False))

    def label(self, label: Label) -> str:
        if isinstance(label, str):
            return self._sql(self._word(label))
        return self._sql(number_node(int(label) if isinstance(label, bool) else label))

    def name(self, text: str) -> str:
        return self._sql(exp.to_identifier(text, quoted=True))
