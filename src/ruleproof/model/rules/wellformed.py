"""Whether a rule read from a file can be evaluated on its schema at all."""

from collections.abc import Mapping

from ruleproof.model.rules import Halfspace, Lookup, Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.table.spellings import date
from ruleproof.table.table import Column, Kind


def _suits(condition: Condition, column: Column) -> bool:
    op, value, kind = condition.op, condition.value, column.kind
    if op in (Op.MISSING, Op.PRESENT):
        return value is None and not condition.or_missing
    if kind is Kind.CATEGORICAL:
        return op in (Op.EQ, Op.NE) and isinstance(value, str) and not condition.or_missing
    if kind is Kind.BOOLEAN:
        return op in (Op.TRUE, Op.FALSE) and value is None
    if kind is Kind.DATE:
        return op in COMPARISONS and isinstance(value, str) and date(value, "dmy") is not None
    return op in COMPARISONS and isinstance(value, int | float) and abs(value) <= 1.7976931348623157e308


def fault_in(rule: Rule, columns: Mapping[str, Column]) -> str | None:
    if unknown := [name for name in rule.columns if name not in columns]:
        return f"the rule uses column {unknown[0]!r}, which the model does not have"
    if isinstance(rule, Lookup):
        whole = rule.columns and all(len(row) == len(rule.columns) for row in rule.rows)
        return None if whole else "the rows of the lookup do not match its columns"
    if isinstance(rule, Halfspace):
        if any(abs(number.adjusted()) > 100_000 for number in (rule.bound, *(item.weight for item in rule.weights))):
            return "a weight is out of range"
        for feature in (item.feature for item in rule.weights):
            if feature.test.column != feature.column if feature.test else columns[feature.column].categories:
                return f"column {feature.column!r} cannot be weighted in this way"
        conditions = [item.feature.test for item in rule.weights if item.feature.test is not None]
    else:
        conditions = [condition for part in rule.parts for condition in part]
    for condition in conditions:
        if not _suits(condition, column := columns[condition.column]):
            return f"'{condition.op}' with {condition.value!r} is no test for the {column.kind} column {column.name!r}"
    return None
