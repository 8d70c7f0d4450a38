"""Small pieces of sqlglot's syntax tree."""

from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from ruleproof.model.rules.conditions import Op, Operator
from ruleproof.table.numbers import Number, number_text

Node = Any  # of sqlglot's syntax tree
_LONGEST_CHAIN = 50  # SQLite limits the depth of an expression
_LARGEST_INTEGER = 2**63 - 1
_OPERATORS: dict[Operator, Any] = {Op.LE: exp.LTE, Op.LT: exp.LT, Op.GE: exp.GTE, Op.GT: exp.GT}


def number_node(number: Number) -> Node:
    """With an exponent a database reads a double, and would otherwise round through DECIMAL."""
    text = str(number) if isinstance(number, int) and abs(number) <= _LARGEST_INTEGER else number_text(number)
    return exp.Literal(this=f"{text}e0" if "." in text and "e" not in text else text, is_string=False)


def float_node(number: float) -> Node:
    text = repr(number).removesuffix(".0")
    return exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)


def compared(op: Operator, first: Node, second: Node) -> Node:
    return _OPERATORS[op](this=first, expression=second)


def equal(first: Node, second: Node) -> Node:
    return exp.EQ(this=first, expression=second)


def is_null(value: Node) -> Node:
    return exp.Is(this=value, expression=exp.Null())


def constant(*, truth: bool) -> Node:
    return exp.Paren(this=equal(number_node(1), number_node(int(truth))))


def joined(operator: Any, operands: Sequence[Node]) -> Node:
    if not operands:
        return number_node(0) if operator is exp.Add else constant(truth=operator is exp.And)
    if len(operands) > _LONGEST_CHAIN:
        half = len(operands) // 2
        operands = [joined(operator, operands[:half]), joined(operator, operands[half:])]
    chain = operands[0]
    for operand in operands[1:]:
        chain = operator(this=chain, expression=operand)
    return exp.Paren(this=chain) if len(operands) > 1 else chain


def negation(test: Node) -> Node:
    if isinstance(test, exp.Paren) and isinstance(test.this, exp.Not):
        return test.this.this
    return exp.Paren(this=exp.Not(this=test if isinstance(test, exp.Paren) else exp.Paren(this=test)))


def among(value: Node, choices: list[Node]) -> Node:
    if len(choices) <= 1:
        return equal(value, choices[0]) if choices else constant(truth=False)
    return exp.In(this=value, expressions=choices)


def case(branches: list[tuple[Node, Node]], otherwise: Node) -> Node:
    ifs = [exp.If(this=test, true=value) for test, value in branches]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise
