"""Whether a rule belongs to a class."""

from collections.abc import Sequence

from ruleproof.model.classes import Family, RuleClass
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup, Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.table.table import Column, Kind


def _is_plain(condition: Condition, column: Column) -> bool:
    if condition.op is Op.MISSING:
        return column.kind is Kind.CATEGORICAL
    return condition.op in (Op.TRUE, Op.EQ, Op.GT, Op.GE) and not condition.or_missing


def outside_class(rule: Rule, rule_class: RuleClass, columns: Sequence[Column]) -> str | None:
    """Why the rule is not in the class, or None if it is."""
    forms = {Family.HALFSPACE: Halfspace, Family.LOOKUP: Lookup, Family.LIST: DecisionList}
    if not isinstance(rule, forms.get(rule_class.family, Cnf if rule_class.dual else Dnf)):
        return f"it has the form {rule.form}"
    if isinstance(rule, Halfspace):
        for item in rule.weights:
            if item.feature.test is not None and item.feature.test.op not in (Op.EQ, Op.MISSING):
                return f"it weighs {item.feature}, which is neither a column, a category nor a missing cell"
        return "its plane misses the origin" if rule_class.homogeneous and rule.bound else None
    if isinstance(rule, Lookup):
        return None if len(set(rule.columns)) == len(columns) else "it leaves out columns"
    by_name = {column.name: column for column in columns}
    if rule_class.max_terms is not None and len(rule.parts) > rule_class.max_terms:
        return f"it has {len(rule.parts)} parts"
    if not rule.parts and not rule_class.has_empty_rule(columns):
        return "the class lacks this constant"
    for part in rule.parts:
        if rule_class.max_width is not None and len(part) > rule_class.max_width:
            return f"a part has {len(part)} literals"
        for condition in part:
            column = by_name[condition.column]
            if (rule_class.monotone and not _is_plain(condition, column)) or (
                rule_class.ordered_only and column.categories
            ):
                return f"it uses {condition}"
    return None
