"""Conditions that speak of the past: tests of the time against a threshold that it has passed."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.sources.base import RowSource
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.text import folded


def is_time(name: str, schema: Schema) -> bool:
    time = schema.relations.time_name
    return time is not None and folded(name) == folded(time)


def is_dated(condition: Condition, schema: Schema) -> bool:
    return condition.derived is None and condition.op in COMPARISONS and is_time(condition.column, schema)


def from_now_on(condition: Condition) -> Condition:
    """The test that holds on the rows after its threshold."""
    op = {Op.LE: Op.GT, Op.LT: Op.GE}.get(Op(condition.op), condition.op)
    return Condition(condition.column, op, condition.value)


def _are_passed(conditions: Sequence[Condition], batch: Batch) -> list[bool]:
    return [bool(from_now_on(condition).evaluate(batch.table).any()) for condition in conditions]


def passed_dates(rules: Sequence[Rule], source: RowSource) -> list[Condition]:
    dated = list(dict.fromkeys(each for rule in rules for each in rule.conditions if is_dated(each, source.schema)))
    if not dated:
        return []
    parts = source.narrowed([dated[0].column]).map(partial(_are_passed, dated))
    return [condition for condition, is_passed in zip(dated, np.any(list(parts), axis=0), strict=True) if is_passed]
