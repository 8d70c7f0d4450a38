"""Rich conditions in SQL."""

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from sqlglot import exp

from ruleproof.export.sql.calendars import CALENDARS
from ruleproof.export.sql.nodes import Node, among, compared, equal, joined, number_node
from ruleproof.export.sql.sums import Product, Sums
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op, Operator
from ruleproof.model.rules.halfspace import as_decimal
from ruleproof.model.rules.quantities import Derivation
from ruleproof.table import dates
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait
from ruleproof.table.zones import zone_name


class RichTests(Sums):
    def _time(self, column: Column) -> str:
        """In UTC."""
        calendar = CALENDARS[self.dialect.name]
        if self._has(column, Trait.ZONED) and self.dialect.zoned_text:
            return calendar.time.format(x=self._sql(self._of(column, self.dialect.zoned_text)))
        template = calendar.zoned_time if self._has(column, Trait.ZONED) else calendar.time
        return template.format(x=self._sql(self._of(column)))

    def _written_time(self, column: Column) -> str:
        calendar, cell = CALENDARS[self.dialect.name], self._sql(self._of(column))
        if not self.schema.reading.reads.as_written or not self._has(column, Trait.ZONED):
            return self._time(column)
        if calendar.time_in_zone and (zone := zone_name(column.zone)) and not self._has(column, Trait.TEXT):
            return calendar.time_in_zone.format(x=cell, zone=zone)
        return (calendar.written_time or calendar.time).format(x=cell)

    def on_calendar(self, condition: Condition) -> Node:
        part = condition.derived
        assert part is not None
        column, described = self.columns[condition.column], condition.quantity.described(self.columns.__getitem__)
        value = exp.Var(this=CALENDARS[self.dialect.name].part_of(self._written_time(column), part))
        if condition.op in COMPARISONS:
            threshold = number_node(condition.threshold_on(described))
            return self._has_quantity(condition, compared(condition.op, value, threshold))
        members = [number_node(test.threshold_on(described)) for test in condition.by_member or (condition,)]
        return self._has_quantity(condition, among(value, members))

    def _on_dates(self, first: Column, second: Column, op: Operator, days: Fraction) -> Node:
        """In whole microseconds."""
        calendar, times = CALENDARS[self.dialect.name], (self._time(first), self._time(second))
        if not days:
            return compared(op, *(exp.Var(this=time) for time in times))
        elapsed = exp.Var(this=calendar.microseconds.format(a=times[0], b=times[1]))
        rounded = math.floor if op in (Op.LE, Op.GT) else math.ceil
        return compared(op, elapsed, number_node(rounded(days * dates.MICROSECONDS)))

    def _on_numbers(self, first: Column, second: Column, op: Operator, threshold: Fraction, *, is_ratio: bool) -> Node:
        a, b = Product(Decimal(1), self._number(first), first), Product(Decimal(-1), self._number(second), second)
        are_alike = self._has(first, Trait.FLOAT32) == self._has(second, Trait.FLOAT32)
        if threshold == (1 if is_ratio else 0) and are_alike:
            return compared(op, a.factor, b.factor)
        if is_ratio:  # as b > 0
            return self.sign_test([a, b._replace(weight=as_decimal(-threshold))], op)
        return self.sign_test([a, b, Product(as_decimal(-threshold), number_node(1))], op)

    def on_pair(self, condition: Condition) -> Node:
        first, second = (self.columns[name] for name in condition.columns)
        op, threshold = condition.op, condition.exact_threshold
        if first.kind is Kind.DATE:
            return self._has_quantity(condition, self._on_dates(first, second, op, threshold))
        is_ratio = condition.derived is Derivation.RATIO
        return self._has_quantity(condition, self._on_numbers(first, second, op, threshold, is_ratio=is_ratio))

    def _has_quantity(self, condition: Condition, *tests: Node) -> Node:
        """And passes the tests."""
        columns = [self.columns[name] for name in condition.columns]
        if condition.derived is Derivation.BAND:
            tests = (self._is_one_of(columns[0], columns[0].bands), *tests)
        if condition.derived is Derivation.RATIO:
            tests = (compared(Op.GT, self._number(columns[-1]), number_node(0)), *tests)
        return joined(exp.And, [*map(self._is_present, columns), *tests])

    def are_equal(self, condition: Condition) -> Node:
        columns = one, other = self.columns[condition.column], self.columns[condition.columns[-1]]
        if one.kind is Kind.BOOLEAN:
            both = [[self._has_truth(column, truth=truth) for column in columns] for truth in (True, False)]
            return self._has_quantity(condition, joined(exp.Or, [joined(exp.And, tests) for tests in both]))
        if one.kind is Kind.DATE:
            first, second = (exp.Var(this=self._time(column)) for column in columns)
        else:
            are_words = one.has_words and not all(self._has(column, Trait.NUMBER) for column in columns)
            first, second = map(self._text if are_words else self._number, columns)
        are_same = self._has_quantity(condition, equal(first, second))
        if one.kind is not Kind.CATEGORICAL:
            return are_same
        return joined(exp.Or, [are_same, joined(exp.And, [self._is_missing(one), self._is_missing(other)])])

    def starts_with(self, column: Column, prefix: str) -> Node:
        return self._is_not_null(column, self._starts(column, prefix))

    def matches(self, column: Column, template: str, word: str) -> Node:
        """False on a missing cell. In the template, x is the cell's text and {} is the word."""
        test = self._filled(template.format(self._sql(self._word(word))), self._text(column))
        return self._is_present(column, test)

    def on_set(self, condition: Condition) -> Node:
        column = self.columns[condition.column]
        values = tuple(value for value in condition.members if value is not None)
        tests = [self._is_missing(column)] if None in condition.members else []
        if values and condition.derived is not None:
            tests.append(self.on_calendar(replace(condition, value=values)))
        elif values:
            tests.append(self._is_not_null(column, self._is_one_of(column, list(map(str, values)))))
        return joined(exp.Or, tests)
