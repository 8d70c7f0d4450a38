"""A typed rule of any form as steps that can be edited, and what each part of it decides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeGuard

import numpy as np

from ruleproof.language.forms import formula_of
from ruleproof.language.parsing import LabelList
from ruleproof.model.findings import if_else_text
from ruleproof.model.rules import DecisionList, Rule
from ruleproof.model.rules.conditions import SETS, Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, CachingEvaluator, Expression
from ruleproof.model.rules.nested import joined, text_of
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Schema

Test = Condition | AllOf | AnyOf | Rule  # a whole rule is not looked into
FormulaPath = tuple[int, ...]  # a step, and then an operand of each group on the way down


def _value_by_value(formula: Expression) -> Test:
    """With each set as a group of tests, so that one value can be added or dropped."""
    if isinstance(formula, AllOf | AnyOf):
        operands = [operand for operand in map(_value_by_value, formula.operands) if is_formula(operand)]
        formula = joined(type(formula), operands)
    elif isinstance(formula, Condition) and formula.op in SETS:
        formula = joined(AnyOf if formula.op is Op.IN else AllOf, formula.by_member)
    if not isinstance(formula, Condition | AllOf | AnyOf):
        raise TypeError("a formula has only conditions, `and` and `or`")
    return formula


def is_formula(test: object) -> TypeGuard[Condition | AllOf | AnyOf]:
    return isinstance(test, Condition | AllOf | AnyOf)


def _as_test(rule: Rule) -> Test:
    return rule if (formula := formula_of(rule)) is None else _value_by_value(formula)


def test_text(test: Test) -> str:
    return text_of(test) if is_formula(test) else str(test)


def _with_operand(test: Test, path: FormulaPath, new: Test) -> Test:
    if not path:
        return new
    if not isinstance(test, AllOf | AnyOf):
        raise TypeError("the path goes past a condition")
    operands = [operand for operand in test.operands if is_formula(operand)]
    changed = _with_operand(operands[path[0]], path[1:], new)
    return _value_by_value(type(test)((*operands[: path[0]], *filter(is_formula, [changed]), *operands[path[0] + 1 :])))


class Subformula(NamedTuple):
    """A test at some depth. On the rows that it `decides`, its step applies just if it holds."""

    path: FormulaPath
    test: Test
    parent: type[AllOf | AnyOf] | None
    holds: Mask
    decides: Mask
    if_holds: int  # the answer there,
    if_fails: Array  # and each row's otherwise


@dataclass(frozen=True)
class EditableRule:
    """The first test that holds gives its answer: 1 or 0, or with `labels` the place of a label."""

    tests: tuple[Test, ...]
    answers: tuple[int, ...]
    default: int
    labels: Schema | None = None
    is_list: bool = False

    @classmethod
    def of(cls, rule: Rule | LabelList, schema: Schema) -> "EditableRule":
        if isinstance(rule, LabelList):
            tests = [_as_test(line_rule) for _, line_rule in rule.lines]
            answers = tuple(schema.labels.index(label) for label, _ in rule.lines)
            return cls(tuple(tests), answers, schema.labels.index(rule.fallback), schema)
        if isinstance(rule, DecisionList):
            tests = [_value_by_value(AllOf(term)) for term in rule.parts]
            return cls(tuple(tests), tuple(map(int, rule.answers)), int(rule.default), is_list=True)
        return cls((_as_test(rule),), (1,), 0)

    def with_part(self, path: FormulaPath, new: Test) -> "EditableRule":
        tests, step = list(self.tests), path[0]
        tests[step] = _with_operand(tests[step], path[1:], new)
        return replace(self, tests=tuple(tests))

    def __str__(self) -> str:
        steps = zip(self.answers, self.tests, strict=True)
        lines = [(answer, test_text(test)) for answer, test in steps if test != AnyOf(())]
        if self.labels is not None:
            names = self.labels.labels
            named_lines = [(names[answer], text) for answer, text in lines]
            return if_else_text(self.labels.target, named_lines, names[self.default])
        if not self.is_list:
            return test_text(self.tests[0])
        words = ("false", "true")
        return " else ".join([*(f"if {text} then {words[answer]}" for answer, text in lines), words[self.default]])


class Evaluator(CachingEvaluator):
    """What an editable rule answers, and what each of its parts decides."""

    def answers(self, steps: EditableRule) -> Array:
        answers = np.full(self.table.rows, steps.default)
        for at in reversed(range(len(steps.tests))):
            answers[self.holds(steps.tests[at])] = steps.answers[at]
        return answers

    def _within(self, part: Subformula) -> Iterator[Subformula]:
        """An operand decides where no other settles the group."""
        yield part
        if not isinstance(group := part.test, AllOf | AnyOf):
            return
        settles = isinstance(group, AnyOf)
        by_operand = (self.holds(operand) == settles for operand in group.operands)
        settling = sum(by_operand, np.zeros(self.table.rows, np.int32))
        for at, operand in reversed(list(enumerate(filter(is_formula, group.operands)))):
            holds = self.holds(operand)
            decides = part.decides & (settling == (holds == settles))
            inner = part._replace(path=(*part.path, at), test=operand, parent=type(group), holds=holds, decides=decides)
            yield from self._within(inner)

    def parts(self, steps: EditableRule) -> Iterator[Subformula]:
        """From the last to the first, each group before its operands."""
        count = len(steps.tests)
        first_holding = self.answers(replace(steps, answers=tuple(range(count)), default=count))
        later = np.full(self.table.rows, steps.default)
        for at in reversed(range(len(steps.tests))):
            test, answer = steps.tests[at], steps.answers[at]
            holds = self.holds(test)
            decides = (first_holding >= at) & (later != answer)
            yield from self._within(Subformula((at,), test, None, holds, decides, answer, later))
            later = np.where(holds, answer, later)
