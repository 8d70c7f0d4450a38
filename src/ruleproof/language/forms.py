"""The form of rule that a formula is written in."""

from collections.abc import Iterator

from ruleproof.model.rules import Cnf, Dnf, Nested, Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression
from ruleproof.model.rules.formulas import Term, spelled_out
from ruleproof.model.rules.nested import Group, joined


def _operands(expression: Expression, kind: type[Group]) -> tuple[Expression, ...]:
    return expression.operands if isinstance(expression, kind) else (expression,)


def as_part(expression: Expression, kind: type[Group]) -> Term | None:
    """As a term or clause, if it is one."""
    operands = _operands(expression, kind)
    conditions = tuple(operand for operand in operands if isinstance(operand, Condition))
    if len(conditions) < len(operands):
        return None
    opposite_set = Op.NOT_IN if kind is AllOf else Op.IN
    # A set that names the missing value is kept, since its tests would not print as one again.
    return tuple(
        test
        for condition in conditions
        for test in ((condition,) if None in condition.members else spelled_out((condition,), opposite_set))
    )


def _normal_forms(expression: Expression) -> Iterator[Dnf | Cnf]:
    for form, outer, inner in ((Dnf, AnyOf, AllOf), (Cnf, AllOf, AnyOf)):
        operands = _operands(expression, outer)
        parts = tuple(part for operand in operands if (part := as_part(operand, inner)) is not None)
        if len(parts) == len(operands):
            yield form(parts)


def as_rule(expression: Expression, text: str = "") -> Dnf | Cnf | Nested:
    """Of the forms that it has as it stands, the one that prints as `text` does. Nothing is multiplied out."""
    forms = list(_normal_forms(expression))
    if not forms:
        return Nested(_operands(expression, AnyOf))
    return next((form for form in forms if str(form) in text), forms[0])


def formula_of(rule: Rule) -> Expression | None:
    """The other way. None for a rule of any other form."""
    if isinstance(rule, Nested):
        return joined(AnyOf, rule.branches)
    if isinstance(rule, Dnf):
        return joined(AnyOf, (joined(AllOf, term) for term in rule.terms))
    return joined(AllOf, (joined(AnyOf, clause) for clause in rule.clauses)) if isinstance(rule, Cnf) else None
