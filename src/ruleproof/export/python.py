"""A model as one Python function that needs only the standard library, and is exact."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import assert_never

from ruleproof.export.formats import fallback, rules_in_order
from ruleproof.export.obstacles import Export, Obstacle, conditions_by_column, in_any_language
from ruleproof.export.python_readers import Readers, reader_name
from ruleproof.export.shares import answer_shares
from ruleproof.model.findings import Model, Outcome
from ruleproof.model.risk import RiskFormula
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, FirstOf, SumAtLeast
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait


def _condition(condition: Condition, columns: Mapping[str, Column]) -> str:
    if condition.is_complement:
        return f"not {_condition(condition.complement, columns)}"
    if condition.or_missing:
        tests = Condition.on(condition.quantity, Op.MISSING), replace(condition, or_missing=False)
        return f"({' or '.join(_condition(test, columns) for test in tests)})"
    return condition.kind.python(condition, columns)


def _listed(items: list[str]) -> str:
    return "[\n" + "".join(f"        {item},\n" for item in items) + "    ]"


def _operands(operands: tuple[Expression, ...], joiner: str, columns: Mapping[str, Column]) -> str:
    """Conditions go on one line, and anything longer gets a line each."""
    texts = [_expression(operand, columns) for operand in operands]
    if all(isinstance(operand, Condition) for operand in operands):
        return f" {joiner} ".join(texts) or str(joiner == "and")
    return f"{'all' if joiner == 'and' else 'any'}({_listed(texts)})"


def _expression(expression: Expression, columns: Mapping[str, Column]) -> str:
    match expression:
        case Condition():
            return _condition(expression, columns)
        case AllOf(operands):
            return _operands(operands, "and", columns)
        case AnyOf(operands):
            return _operands(operands, "or", columns)
        case FirstOf(cases, otherwise):
            entries = [f"({_expression(test, columns)}, {answer})" for test, answer in cases]
            return f"next((answer for applies, answer in {_listed(entries)} if applies), {otherwise})"
        case SumAtLeast(products, bound):
            terms = []
            for weight, factor in products:
                cell = f"x[{factor!r}] or 0" if isinstance(factor, str) else _condition(factor, columns)
                terms.append(f"Fraction('{weight}') * ({cell})")
            return f"sum({_listed(terms)}) >= Fraction('{bound}')"
        case _:
            assert_never(expression)


def _obstacles(column: Column, tests: list[Condition], schema: Schema) -> Iterator[Obstacle]:
    yield from in_any_language(column, tests, schema)
    if column.kind is Kind.DATE and Trait.SPELLED in schema.traits_of(column.name):
        yield Obstacle("has dates that are not in ISO form", "pass them as dates or as ISO text")


def _categories_named(tests: list[Condition]) -> set[str]:
    return {value for test in tests for value in test.members or (test.value,) if isinstance(value, str)}


def _function(gives: str, body: str, rules: Sequence[Rule], schema: Schema) -> Export:
    """The body finds the cells that these rules read in `x`."""
    used = conditions_by_column(rules, schema)
    readers = Readers([column for column, _ in used], schema)
    cells = "".join(f"        {column.name!r}: {reader_name(column)}({column.name!r}),\n" for column, _ in used)
    conditions = (condition for rule in rules for condition in rule.conditions)
    single_tests = (test for condition in conditions for test in condition.by_member or (condition,))
    deriving = dict.fromkeys(filter(None, (test.kind.python_helper for test in single_tests)))
    in_utc = not schema.reading.reads.as_written
    functions = [*readers.functions(), *(helper.replace("{in_utc}", str(in_utc)) for helper in deriving)]
    named = {column.name: _categories_named(on_column) for column, on_column in used}
    code = (
        f"{readers.preamble(named)}\n\n\ndef predict(row):\n"
        f'    """{gives} for a mapping from column names to cells: Python values, or text with ISO dates."""\n\n'
        + "\n".join(functions)
        + f"\n    x = {{\n{cells}    }}\n{body}"
    )
    obstacles = [
        obstacle.of(column) for column, on_column in used for obstacle in _obstacles(column, on_column, schema)
    ]
    return Export(code, obstacles)


def _by_first_rule(gives: str, outcome: Model, values: Sequence[object]) -> Export:
    """The values are for each rule in order, and then for the fallback."""
    rules, columns = [rule for _, rule in rules_in_order(outcome)], outcome.schema.columns_by_name()
    tests = "".join(
        f"    if {_expression(rule.expression(columns), columns)}:\n        return {value!r}\n"
        for rule, value in zip(rules, values, strict=False)
    )
    return _function(gives, f"{tests}    return {values[-1]!r}", rules, outcome.schema)


def to_python(outcome: Model) -> Export:
    labels = [*(finding.positive for finding, _ in rules_in_order(outcome)), fallback(outcome)]
    return _by_first_rule("The label", outcome, labels)


def _risk_body(formula: RiskFormula, schema: Schema) -> str:
    columns, points = schema.columns_by_name(), formula.points
    tests = (_expression(factor.rule.expression(columns), columns) for factor in points.factors)
    earned = _listed([f"({list(factor.points)}, {test})" for factor, test in zip(points.factors, tests, strict=True)])
    scores = (
        f"    factors = {earned}\n"
        f"    earned = [{list(points.base)}, *(points for points, holds in factors if holds)]\n"
        f"    step, offsets = {formula.step!r}, {list(formula.offsets)}\n"
        f"    odds = [{math.e!r} ** (offset + step * sum(points)) for offset, *points in zip(offsets, *earned)]\n"
    )
    if len(points.base) == 1:
        return f"{scores}    return odds[0] / (1 + odds[0])"
    return f"{scores}    return {{label: own / sum(odds) for label, own in zip({list(schema.labels)!r}, odds)}}"


def risk_to_python(outcome: Model) -> Export:
    schema, is_of_one_label = outcome.schema, isinstance(outcome, Outcome)
    gives = "The risk" if is_of_one_label else "Each label's chance"
    if (formula := outcome.risk_model) is not None:
        return _function(gives, _risk_body(formula, schema), [each.rule for each in formula.points.factors], schema)
    lines = answer_shares(outcome).tolist()
    values = [line[1] if is_of_one_label else dict(zip(schema.labels, line, strict=True)) for line in lines]
    return _by_first_rule(gives, outcome, values)
