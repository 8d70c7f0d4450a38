"""Rich conditions in SQL."""

import math
import unicodedata
from dataclasses import replace
from fractions import Fraction

from sqlglot import exp

from ruleproof.export.sql.calendars import CALENDARS
from ruleproof.export.sql.cells import Cells
from ruleproof.export.sql.nodes import OPERATORS, Node, among, case, float_node, joined, negation, number_node
from ruleproof.model.rules.conditions import COMPARISONS, COMPLEMENTS, LARGE, TIE, Condition, Op
from ruleproof.model.rules.quantities import Derivation
from ruleproof.table import dates
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

_LARGEST_FLOAT = Fraction(10**308)


def _bracketed(kind: type[exp.Binary], first: Node, second: Node) -> Node:
    return exp.Paren(this=kind(this=first, expression=second))


def _compared(op: Op, first: Node, second: Node) -> Node:
    return OPERATORS[op](this=first, expression=second)


class RichTests(Cells):
    def _time(self, column: Column) -> str:
        calendar = CALENDARS[self.dialect.name]
        template = calendar.zoned_time if self._has(column, Trait.ZONED) else calendar.time
        return template.format(x=self._of(column).sql(self.dialect.name))

    def _on_calendar(self, condition: Condition, part: Derivation) -> Node:
        column, described = self.columns[condition.column], condition.quantity.described(self.columns.__getitem__)
        value = exp.Var(this=CALENDARS[self.dialect.name].part_of(self._time(column), part))
        if condition.op in COMPARISONS:
            return _compared(condition.op, value, number_node(condition.threshold_on(described)))
        tests = condition.by_member or (condition,)
        return among(value, [number_node(test.threshold_on(described)) for test in tests])

    def _on_dates(self, first: Column, second: Column, op: Op, days: Fraction) -> Node:
        """In whole microseconds."""
        calendar, times = CALENDARS[self.dialect.name], (self._time(first), self._time(second))
        if not days:
            return _compared(op, *(exp.Var(this=time) for time in times))
        elapsed = exp.Var(this=calendar.microseconds.format(a=times[0], b=times[1]))
        rounded = math.floor if op in (Op.LE, Op.GT) else math.ceil
        return _compared(op, elapsed, number_node(rounded(days * dates.MICROSECONDS)))

    def _on_numbers(self, first: Column, second: Column, op: Op, threshold: Fraction, *, is_ratio: bool) -> Node:
        a, b = (self._of(column, self.dialect.number) for column in (first, second))
        if threshold == (1 if is_ratio else 0):
            return _compared(op, a, b)
        t = float_node(float(max(-_LARGEST_FLOAT, min(threshold, _LARGEST_FLOAT))))
        x, y = (_bracketed(exp.Mul, cell.copy(), float_node(1.0)) for cell in (a, b))
        parts = [x, _bracketed(exp.Mul, t, y)] if is_ratio else [x, y, exp.Paren(this=t)]
        sizes = joined(exp.Add, [exp.Abs(this=part.copy()) for part in parts])
        margin = exp.Mul(this=number_node(TIE if op in (Op.LE, Op.GT) else -TIE), expression=sizes)
        if is_ratio or threshold.denominator != 1:
            return _compared(op, joined(exp.Sub, parts), margin)
        are_large = _compared(Op.GT, sizes.copy(), float_node(LARGE))  # such as nanoseconds, which floats would round
        as_stored = joined(exp.Sub, [a, b, exp.Paren(this=number_node(int(threshold)))])
        return _compared(op, case([(are_large, as_stored)], joined(exp.Sub, [*parts, margin])), number_node(0))

    def _on_pair(self, condition: Condition) -> Node:
        first, second = (self.columns[name] for name in condition.columns)
        if condition.op in (Op.AT, Op.NOT_AT):
            is_at = joined(exp.And, [self._on_pair(replace(condition, op=op)) for op in (Op.GE, Op.LE)])
            return is_at if condition.op is Op.AT else negation(is_at)
        if first.kind is Kind.DATE:
            return self._on_dates(first, second, condition.op, condition.exact_threshold)
        is_ratio = condition.derived is Derivation.RATIO
        return self._on_numbers(first, second, condition.op, condition.exact_threshold, is_ratio=is_ratio)

    def _has_quantity(self, condition: Condition, *tests: Node) -> Node:
        """And passes the tests."""
        columns = [self.columns[name] for name in condition.columns]
        if condition.derived is Derivation.RATIO:
            tests = (_compared(Op.GT, self._of(columns[-1], self.dialect.number), number_node(0)), *tests)
        return joined(exp.And, [*map(self._is_present, columns), *tests])

    def _same(self, condition: Condition) -> Node:
        columns = one, other = self.columns[condition.column], self.columns[condition.columns[-1]]
        if one.kind is Kind.BOOLEAN:
            both = (joined(exp.And, [self._has_truth(own, truth=truth) for own in columns]) for truth in (True, False))
            return self._has_quantity(condition, joined(exp.Or, list(both)))
        if one.kind is Kind.DATE:
            first, second = (exp.Var(this=self._time(own)) for own in columns)
        else:
            are_words = (one.categories or one.levels) and not all(self._has(own, Trait.NUMBER) for own in columns)
            first, second = (self._of(own, self.dialect.text if are_words else self.dialect.number) for own in columns)
        equal = self._has_quantity(condition, exp.EQ(this=first, expression=second))
        if one.kind is not Kind.CATEGORICAL:
            return equal
        return joined(exp.Or, [equal, joined(exp.And, [self._is_missing(one), self._is_missing(other)])])

    def _starts(self, column: Column, prefix: str) -> Node:
        """Not by LIKE, which some databases match in either letter case."""
        tests = []
        for word in dict.fromkeys([prefix, unicodedata.normalize("NFD", prefix) if self.options.normalise else prefix]):
            text, length = self._of(column, self.dialect.text), number_node(len(word))
            test = exp.EQ(
                this=exp.Substring(this=text, start=number_node(1), length=length), expression=self._word(word)
            )
            if word.endswith(" "):  # which some databases ignore in comparing
                test = joined(exp.And, [test, exp.GT(this=exp.Length(this=text.copy()), expression=length.copy())])
            tests.append(test)
        return self._is_present(column, joined(exp.Or, tests))

    def _passes(self, condition: Condition) -> Node:
        column, members = self.columns[condition.column], condition.members
        if condition.op is Op.SAME:
            return self._same(condition)
        if condition.op is Op.STARTS:
            return self._starts(column, str(condition.value))
        if condition.op is Op.MISSING:
            return negation(self._has_quantity(condition))
        if None in members:
            others = replace(condition, value=tuple(member for member in members if member is not None))
            return (
                joined(exp.Or, [self._is_missing(column), self._passes(others)])
                if others.members
                else self._is_missing(column)
            )
        if condition.derived is None:
            return joined(exp.And, [self._is_not_null(column), self._is_one_of(column, list(map(str, members)))])
        is_pair = condition.quantity.is_pair
        return self._has_quantity(
            condition, self._on_pair(condition) if is_pair else self._on_calendar(condition, condition.derived)
        )

    def rich_test(self, condition: Condition) -> Node:
        if condition.op in COMPLEMENTS:
            return negation(self._passes(condition.complement))
        passes = self._passes(condition)
        return joined(exp.Or, [negation(self._has_quantity(condition)), passes]) if condition.or_missing else passes
