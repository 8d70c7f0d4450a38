"""What it costs to have chosen a rule, and the bound that follows. docs/guarantees.md derives both."""

import math
from collections.abc import Iterable
from decimal import Decimal

from ruleproof.guarantees.binomial import error_bound
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import DecisionList, Halfspace, Lookup, Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.table.numbers import number_text

OCCAM, HELD_OUT = "occam", "held-out"
VACUOUS = 0.5
_COMMON_TESTS = {Op.EQ: 0.15, Op.NE: 0.15, Op.LE: 0.15, Op.GT: 0.15, Op.TRUE: 0.1, Op.FALSE: 0.1}
_RARE_TEST = 0.02  # there are ten others


def _count(number: int) -> float:
    """Under the prior 1 / ((n + 1)(n + 2)) on 0, 1, 2, ..."""
    return math.log((number + 1) * (number + 2))


def _decimal(number: Decimal) -> float:
    digits = "".join(map(str, number.as_tuple().digits)).strip("0")
    size = math.log(2) + _count(abs(number.adjusted())) if digits else 0
    return _count(len(digits)) + (math.log(2 * 9) + (len(digits) - 1) * math.log(10) + size if digits else 0)


def _condition(condition: Condition, columns: int) -> float:
    nats = math.log(columns) - math.log(
        _RARE_TEST if condition.or_missing else _COMMON_TESTS.get(condition.op, _RARE_TEST)
    )
    if condition.value is None or condition.op in (Op.EQ, Op.NE):
        return nats
    return nats + _decimal(Decimal(number_text(condition.threshold)))


def _orderings(items: Iterable[object]) -> float:
    """Distinct items mean the same in any order, so the prior of every order counts."""
    return math.lgamma(len(set(items)) + 1)


def description(rule: Rule, columns: int, rows: int) -> tuple[float, int]:
    """The rule's length in nats, and how many rows it points at to name its categories and the positive label."""
    if isinstance(rule, Lookup):
        return math.inf, 0
    nats = math.log(4) + _count(rule.size[1] if isinstance(rule, Halfspace) else rule.size[0])
    if isinstance(rule, Halfspace):
        conditions = [item.feature.test for item in rule.weights if item.feature.test is not None]
        nats += sum(math.log(2) + _decimal(item.weight) for item in rule.weights) + _decimal(rule.bound)
        nats += (len(rule.weights) - len(conditions)) * math.log(columns) - _orderings(rule.weights)
    else:
        conditions = [condition for part in rule.parts for condition in part]
        nats += sum(_count(len(part)) - _orderings(part) for part in rule.parts)
        nats += (
            (len(rule.parts) + 1) * math.log(2)
            if isinstance(rule, DecisionList)
            else -_orderings(map(frozenset, rule.parts))
        )
    pointers = 1 + sum(condition.op in (Op.EQ, Op.NE) for condition in conditions)
    return nats + sum(_condition(condition, columns) for condition in conditions) + pointers * math.log(rows), pointers


def _guarantee(method: str, errors: int, rows: int, confidence: float, nats: float) -> Guarantee | None:
    if rows <= errors or nats > rows:
        return None
    bound = error_bound(errors, rows, confidence, nats)
    places = 3 - math.floor(math.log10(bound))
    return (
        Guarantee(math.ceil(bound * 10**places) / 10**places, confidence, method, rows, errors, nats)
        if bound < VACUOUS
        else None
    )


def occam(rule: Rule, errors: int, rows: int, columns: int, confidence: float, bounds: int = 1) -> Guarantee | None:
    """`bounds` is the number of bounds of which the best will be quoted."""
    nats, pointers = description(rule, columns, rows)
    return _guarantee(OCCAM, errors, rows - pointers, confidence, nats + math.log(bounds))


def held_out(errors: int, rows: int, candidates: int, confidence: float, bounds: int = 1) -> Guarantee | None:
    """For one of `candidates` rules that never saw these rows.

    The last factor pays for the choice of positive label.
    """
    return _guarantee(HELD_OUT, errors, rows, confidence, math.log(candidates * bounds * 2))


def test_bound(errors: int, rows: int, confidence: float) -> Guarantee:
    """For one rule, fixed before these rows were seen."""
    return Guarantee(error_bound(errors, rows, confidence), confidence, "binomial", rows, errors, 0.0)
