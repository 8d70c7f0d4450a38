"""A weighted sum, as people type it."""

from decimal import Decimal, InvalidOperation

from lark import Token

from ruleproof.language.conditions import Reader, is_weighted, lone_value, nodes_in, op_of, tokens_in, values_in
from ruleproof.language.syntax import Mistake, SyntaxNode
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.halfspace import Feature, Halfspace, Weight

GRAMMAR = ""  # sums are in the shared grammar


def _decimal(token: Token | None, place: SyntaxNode) -> Decimal:
    try:
        number = Decimal((token or "").replace("−", "-"))
    except InvalidOperation:
        raise Mistake(token or place, "a number should stand here; a ratio is a / b > 0.4") from None
    if not number.is_finite():
        raise Mistake(token or place, "a weight is a finite number")
    return number


def _feature(factor: SyntaxNode | Token, reader: Reader) -> Feature:
    if isinstance(factor, Token):
        return Feature(reader.words.column(factor).name)
    test = reader.formula(nodes_in(factor)[0]) if factor.data == "indicator" else None
    if not isinstance(test, Condition) or not test.is_basic:
        raise Mistake(factor, "a weighted sum takes columns, and basic conditions in square brackets")
    return Feature(test.column, test)


def read(test: SyntaxNode, reader: Reader) -> Halfspace | None:
    if test.data != "test" or not is_weighted(nodes_in(test)[0]):
        return None
    total, *predicates = nodes_in(test)
    ops = [op_of(token) for predicate in predicates for token in tokens_in(predicate, "COMPARISON")]
    if ops not in ([Op.GE], [Op.LE]) or tokens_in(test, "OR_MISSING"):
        raise Mistake(test, "a weighted sum is compared with >= or <=, as in 2*a + b >= 5")
    weights, is_negative, is_mirrored = [], False, ops == [Op.LE]
    for child in total.children:
        if isinstance(child, Token):
            is_negative = child.type != "PLUS"
            continue
        *factors, last = child.children
        weight = _decimal(values_in(child)[0], child) if factors else Decimal(1)
        weights.append(Weight(_feature(last, reader), weight.copy_negate() if is_negative != is_mirrored else weight))
    (right,) = nodes_in(predicates[0])
    bound = _decimal(lone_value(right), right)
    bound = bound.copy_negate() if is_mirrored and bound else bound
    rule = Halfspace(tuple(weight for weight in weights if weight.weight), bound)
    if fault := rule.fault(reader.words.columns):
        raise Mistake(test, fault)
    return rule
