"""The checker of each kind of condition."""

from ruleproof import registry
from ruleproof.checkers.conditions.base import ConditionChecker
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Table


def checker_for(condition: Condition) -> ConditionChecker:
    checker: ConditionChecker = registry.checker_of(condition.kind, registry.CONDITIONS)
    return checker


def every_checker() -> list[ConditionChecker]:
    return [registry.instance(entry.checker) for entry in registry.CONDITIONS]


def holds(condition: Condition, table: Table) -> Mask:
    return checker_for(condition).holds(condition, table)
