"""Conditions that test the time itself against a threshold, and so act differently before it and after."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import ON_THRESHOLD, Condition, Op
from ruleproof.sources.base import RowSource
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.text import folded


def is_time(name: str, schema: Schema) -> bool:
    time = schema.relations.time_name
    return time is not None and folded(name) == folded(time)


def is_dated(condition: Condition, schema: Schema) -> bool:
    return condition.derived is None and condition.op in ON_THRESHOLD and is_time(condition.column, schema)


def from_now_on(condition: Condition) -> Condition:
    """The test that holds on the rows after its threshold."""
    return Condition(condition.column, Op.GE if condition.op in (Op.LT, Op.GE) else Op.GT, condition.value)


def dated_in(rules: Sequence[Rule], schema: Schema) -> list[Condition]:
    return list(dict.fromkeys(each for rule in rules for each in rule.conditions if is_dated(each, schema)))


def _are_reached(conditions: Sequence[Condition], batch: Batch) -> list[bool]:
    return [bool(Condition(each.column, Op.GE, each.value).evaluate(batch.table).any()) for each in conditions]


def ended_conditions(rule: Rule, source: RowSource) -> list[Condition]:
    """Those that hold only up to a time that the table has reached."""
    if not (ending := [each for each in dated_in([rule], source.schema) if each.op in (Op.LE, Op.LT, Op.AT)]):
        return []
    parts = source.narrowed([ending[0].column]).map(partial(_are_reached, ending))
    return [condition for condition, is_reached in zip(ending, np.any(list(parts), axis=0), strict=True) if is_reached]
