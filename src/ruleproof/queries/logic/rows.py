"""An unknown row, and what rules say of it, as formulas of the solver."""

import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import z3

from ruleproof.errors import OptionError
from ruleproof.model.answers import Row
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition, Op, Operator, uses_in
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf
from ruleproof.model.rules.quantities import CALENDAR, Derivation
from ruleproof.queries.logic.cells import Cell, Choice, Contents, Moment, Number, fresh_words
from ruleproof.queries.logic.policies import Policy
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.solvers.smt import Formula, Smt
from ruleproof.table.numbers import exact
from ruleproof.table.stems import prefix_of
from ruleproof.table.table import Column, Kind, Table

_COMPARE: dict[Operator, Callable[[Any, Any], Formula]] = {
    Op.LE: operator.le,
    Op.LT: operator.lt,
    Op.GE: operator.ge,
    Op.GT: operator.gt,
    Op.EQ: operator.eq,
    Op.AT: operator.eq,
    Op.NOT_AT: operator.ne,
}
_SECONDS_FOR_A_PLAINER_CELL = 0.5


def _sort_of(column: Column) -> str:
    if column.layout is not None:
        return "free text" if column.layout == "words" else "lists"
    return "categories" if column.has_words else {Kind.BOOLEAN: "flags", Kind.DATE: "dates"}.get(column.kind, "numbers")


def _categories(columns: Sequence[Column], conditions: Sequence[Condition], copies: int) -> list[str]:
    """Those that are known or named, and so many others for each prefix that is tested and for none."""
    values = [value for condition in conditions for value in condition.members or (condition.value,)]
    words = [
        word for word in (*(word for column in columns for word in column.words), *values) if isinstance(word, str)
    ]
    prefixes = {prefix for use in uses_in(conditions).values() for prefix in use.prefixes}
    prefixes |= {prefix for prefix in map(prefix_of, words) if prefix is not None}
    known = [word for word in dict.fromkeys(words) if prefix_of(word) is None and word == word.strip()]
    others = (fresh_words(start, copies, taken=known, prefixes=prefixes) for start in ["", *sorted(prefixes)])
    return [*known, *(word for words in others for word in words)]


class UnknownRow:
    """Conditions on a `Choice` are settled by the ordinary reader and evaluator, on each value that it may take."""

    def __init__(self, policies: Sequence[Policy]) -> None:
        self.smt = Smt()
        self._versions: dict[str, list[Column]] = {}
        for column in (column for policy in policies for column in policy.columns):
            self._versions.setdefault(column.name, []).append(column)
        self._conditions = [condition for policy in policies for condition in policy.conditions]
        self._compared = {name for name, use in uses_in(self._conditions).items() if use.is_compared}
        self.cells = {name: self._cell(versions) for name, versions in self._versions.items()}
        self._tables: dict[tuple[Policy, str], Table] = {}
        self._formulas: dict[tuple[Policy, Condition], Formula] = {}

    def _words(self, name: str) -> list[str]:
        """Columns that are compared may take one another's values."""
        names = self._compared if name in self._compared else {name}
        columns = [column for other in sorted(names) for column in self._versions[other] if column.has_words]
        tests = [each for each in self._conditions if each.column in names and not each.derived]
        return _categories(columns, tests, len(names))

    def _cell(self, versions: Sequence[Column]) -> Cell:
        first, last = versions[0], versions[-1]
        if _sort_of(first) != _sort_of(last):
            raise OptionError(
                f"column {first.name!r} holds {_sort_of(first)} for one rule and {_sort_of(last)} for the other"
            )
        column = first._replace(
            has_missing=any(each.has_missing or None in each.categories for each in versions),
            ticks_a_day=max(first.ticks_a_day, last.ticks_a_day),
            zone=first.zone or last.zone,
        )
        if column.layout is not None:
            return Contents(self.smt, column)
        if ordered := [each.levels for each in versions if each.levels]:  # which refuse any other word
            shared = [level for level in ordered[0] if level in ordered[-1]]
            return Choice(self.smt, column, shared or ordered[0])
        if column.kind in (Kind.BOOLEAN, Kind.CATEGORICAL):
            return Choice(self.smt, column, [False, True] if column.kind is Kind.BOOLEAN else self._words(column.name))
        return Moment(self.smt, column) if column.kind is Kind.DATE else Number(self.smt, column)

    def _table(self, policy: Policy, cell: Choice) -> Table:
        """With a row for each value."""
        if (key := (policy, cell.column.name)) not in self._tables:
            column = next(column for column in policy.schema.columns if column.name == cell.column.name)
            (self._tables[key],) = policy.read({column.name: cell.values}, [column])
        return self._tables[key]

    def _number(self, value: Fraction | int) -> z3.ArithRef:
        return z3.RealVal(value, self.smt.context)

    def _amount(self, policy: Policy, name: str) -> z3.ArithRef:
        """Of a number, a date, a flag or a level."""
        if isinstance(cell := self.cells[name], Number | Moment):
            return cell.amount
        assert isinstance(cell, Choice)
        pairs = zip(cell.is_at, self._table(policy, cell).cell_list(name), strict=True)
        return z3.Sum([z3.If(is_at, self._number(int(rank or 0)), 0) for is_at, rank in pairs])

    def are_same(self, policy: Policy, condition: Condition) -> Formula:
        one, other = (self.cells[name] for name in condition.columns)
        if isinstance(one, Choice) and isinstance(other, Choice) and one.column.kind is Kind.CATEGORICAL:
            in_other = dict(zip(other.values, other.is_at, strict=True))
            pairs = zip(one.values, one.is_at, strict=True)
            return self.smt.any_of([z3.And(is_at, in_other[value]) for value, is_at in pairs if value in in_other])
        first, second = (self._amount(policy, name) for name in condition.columns)
        return z3.And(z3.Not(one.is_missing), z3.Not(other.is_missing), first == second)

    def _on_quantity(self, policy: Policy, condition: Condition) -> Formula:
        """A number, a date, a part of one, a difference or a ratio."""
        cell, quantity = self.cells[condition.column], condition.quantity
        first, second = (self._amount(policy, name) for name in (condition.column, condition.columns[-1]))
        gaps = [self.cells[name].is_missing for name in condition.columns]
        is_missing = self.smt.any_of([*gaps, second <= 0] if quantity.derived is Derivation.RATIO else gaps)
        if condition.op is Op.MISSING:
            return is_missing
        if quantity.is_pair:
            threshold = self._number(condition.exact_threshold)
            threshold = threshold * second if quantity.derived is Derivation.RATIO else threshold + second
        else:
            described = quantity.described(policy.schema.columns_by_name().__getitem__)
            threshold = self._number(exact(condition.threshold_on(described)) / described.ticks_a_day)
        if isinstance(cell, Moment) and quantity.derived in CALENDAR:
            first = cell.parts[quantity.derived]
        passes = _COMPARE[condition.op](first, threshold)
        return z3.Or(passes, is_missing) if condition.or_missing else z3.And(passes, z3.Not(is_missing))

    def on_value(self, policy: Policy, condition: Condition) -> Formula:
        """A test of one cell's value, or of a quantity. The values of a `Choice` must stand for all that it parts."""
        cell = self.cells[condition.column]
        if isinstance(cell, Choice):
            passes = condition.evaluate(self._table(policy, cell))
            return self.smt.any_of([is_at for is_at, passed in zip(cell.is_at, passes, strict=True) if passed])
        if condition.op is Op.IN:
            return self.meets(policy, AnyOf(condition.by_member))
        return cell.is_missing if isinstance(cell, Contents) else self._on_quantity(policy, condition)

    def _test(self, policy: Policy, condition: Condition) -> Formula:
        if condition.is_complement:
            return z3.Not(self.meets(policy, condition.complement))
        return condition.kind.formula(condition, self, policy)

    def meets(self, policy: Policy, expression: Expression) -> Formula:
        if isinstance(expression, Condition):
            if (policy, expression) not in self._formulas:
                self._formulas[policy, expression] = self._test(policy, expression)
            return self._formulas[policy, expression]
        if isinstance(expression, AllOf | AnyOf):
            operands = [self.meets(policy, operand) for operand in expression.operands]
            return self.smt.all_of(operands) if isinstance(expression, AllOf) else self.smt.any_of(operands)
        if isinstance(expression, FirstOf):
            cases = [(self.meets(policy, test), answer) for test, answer in expression.cases]
            return self.first_of(cases, otherwise=expression.otherwise)
        products = [self._product(policy, Fraction(weight), factor) for weight, factor in expression.products]
        return z3.Sum([self._number(0), *products]) >= self._number(Fraction(expression.bound))

    def _product(self, policy: Policy, weight: Fraction, factor: Condition | str) -> z3.ArithRef:
        if isinstance(factor, Condition):
            return z3.If(self.meets(policy, factor), self._number(weight), 0)
        return z3.If(self.cells[factor].is_missing, 0, self._number(weight) * self._amount(policy, factor))

    def first_of(self, cases: Sequence[tuple[Formula, bool]], *, otherwise: bool) -> Formula:
        formula = self.smt.truth(otherwise)
        for test, answer in reversed(cases):
            formula = z3.Or(test, formula) if answer else z3.And(z3.Not(test), formula)
        return formula

    def accepted_by(self, policy: Policy, rule: Rule) -> Formula:
        return self.meets(policy, rule.expression(policy.schema.columns_by_name()))

    def gets(self, policy: Policy, is_wanted: Callable[[Any], bool]) -> Formula:
        """Whether its answer is one that is wanted."""
        cases = [(self.accepted_by(policy, rule), is_wanted(answer)) for answer, rule in policy.lines]
        return self.first_of(cases, otherwise=is_wanted(policy.fallback))

    def _wishes(self, cell: Cell, model: z3.ModelRef) -> Iterator[Formula]:
        return iter(()) if model.eval(cell.is_missing, model_completion=True) else cell.plainer(model)

    def example(self, formula: Formula, budget: Budget) -> Row | None:
        """A row on which it holds, with few missing cells and round numbers. None if there is no such row."""
        if not self.smt.can_hold(fixed := [self.smt.named(formula)], budget):
            return None
        model = self.smt.model()

        def grant(wish: Formula) -> bool:
            nonlocal model
            try:
                if not model.eval(wish, model_completion=True):
                    if not self.smt.can_hold([*fixed, wish], budget.child(seconds=_SECONDS_FOR_A_PLAINER_CELL)):
                        return False
                    model = self.smt.model()
            except TimeUp:
                return False
            self.smt.add(z3.Implies(fixed[0], wish))
            return True

        for cell in self.cells.values():
            grant(z3.Not(cell.is_missing))
        for cell in self.cells.values():
            any(map(grant, self._wishes(cell, model)))
        is_missing = {name: model.eval(cell.is_missing, model_completion=True) for name, cell in self.cells.items()}
        return {name: None if is_missing[name] else cell.value_in(model) for name, cell in self.cells.items()}
