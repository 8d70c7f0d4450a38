"""The checker of each family. A family that the registry does not list gets nothing confirmed."""

from collections.abc import Sequence

from ruleproof import registry
from ruleproof.checkers.claims import NotChecked, require
from ruleproof.checkers.evaluation import PartCounter, Predicted
from ruleproof.checkers.families.base import FamilyChecker
from ruleproof.model.classes import Family, RuleClass, family_of
from ruleproof.model.rules import Rule, Size
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table


def checker_for(family: Family) -> FamilyChecker:
    checker: FamilyChecker | None = registry.checker_of(family, registry.FAMILIES)
    if checker is None:
        raise NotChecked(f"there is no checker for a {family.name}")
    return checker


def evaluate(rule: Rule, table: Table, count: PartCounter = lambda rows: ()) -> Predicted:
    return checker_for(family_of(rule)).evaluate(rule, table, count)


def fires(rule: Rule, table: Table) -> Mask:
    return evaluate(rule, table).accepted


def size_in_class(rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> Size:
    """Raises Refuted if the rule is not in the class."""
    size = checker_for(rule_class.family).size_in_class(rule, rule_class, columns)
    most = rule_class.max_literals
    require(most is None or size.literals <= most, f"it has {size.literals} literals")
    return size
