"""The form of rule that a formula is written in, and the rules that are not formulas."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from lark import Token

from ruleproof.language.conditions import SYMBOLS, Reader, bare, is_weighted, lone_value, nodes_in, tokens_in, values_in
from ruleproof.language.syntax import Mistake, SyntaxNode, unquoted
from ruleproof.language.vocabulary import is_missing_word
from ruleproof.model.rules import Cnf, Dnf, Halfspace, Lookup, Nested, Rule, Scorecard, Tree
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression
from ruleproof.model.rules.formulas import Term, spelled_out
from ruleproof.model.rules.halfspace import Feature, Weight
from ruleproof.model.rules.nested import Group, joined
from ruleproof.model.rules.scorecard import Award
from ruleproof.table import spellings
from ruleproof.table.numbers import plain
from ruleproof.table.table import Cell, Column, Kind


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
        test for own in conditions for test in ((own,) if None in own.members else spelled_out((own,), opposite_set))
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


def as_halfspace(test: SyntaxNode, reader: Reader) -> Halfspace | None:
    """None if the tree is not a test of a weighted sum."""
    if test.data != "test" or not is_weighted(nodes_in(test)[0]):
        return None
    total, *predicates = nodes_in(test)
    ops = [SYMBOLS[token] for own in predicates for token in tokens_in(own, "COMPARISON")]
    if ops not in ([Op.GE], [Op.LE]) or tokens_in(test, "OR_MISSING"):
        raise Mistake(test, "a weighted sum is compared with >= or <=, as in 2*a + b >= 5")
    weights, is_negative = [], False
    for child in total.children:
        if isinstance(child, Token):
            is_negative = child.type != "PLUS"
            continue
        *factors, last = child.children
        weight = _decimal(values_in(child)[0], child) if factors else Decimal(1)
        weights.append(
            Weight(_feature(last, reader), weight.copy_negate() if is_negative != (ops == [Op.LE]) else weight)
        )
    (right,) = nodes_in(predicates[0])
    bound = _decimal(lone_value(right), right)
    rule = Halfspace(
        tuple(own for own in weights if own.weight), bound.copy_negate() if ops == [Op.LE] and bound else bound
    )
    if fault := rule.fault(reader.words.columns):
        raise Mistake(test, fault)
    return rule


def _listed_cell(column: Column, token: Token) -> Cell:
    if is_missing_word(token):
        return None
    word = unquoted(token)
    number = None if column.kind is Kind.CATEGORICAL or token.type == "QUOTED" else spellings.number(word)
    return word if number is None else plain(number)


def as_lookup(tree: SyntaxNode, reader: Reader) -> Lookup:
    columns, rows = list[Column](), []
    for part in nodes_in(tree):
        if part.data == "row" and len(values_in(part)) == len(columns):
            rows.append(tuple(map(_listed_cell, columns, values_in(part))))
        elif part.data == "row":
            raise Mistake(part, f"this row does not have {len(columns)} cells")
        elif (name := lone_value(part)) is not None:
            columns.append(reader.words.column(name))
        else:
            raise Mistake(part, "a column should stand here")
    rule = Lookup(tuple(column.name for column in columns), tuple(rows))
    if fault := rule.fault(reader.words.columns):
        raise Mistake(tree, fault)
    return rule


def _one_condition(test: SyntaxNode, reader: Reader, user: str) -> Condition:
    """A range, `not in` of several values and the like are read as several."""
    formula = reader.formula(test)
    if not isinstance(formula, Condition):
        raise Mistake(test, f"{user} tests one condition at a time")
    return formula


def _tree_nodes(branch: SyntaxNode, reader: Reader) -> Iterator[Condition | bool]:
    branch = bare(branch)
    if branch.data in ("true", "false"):
        yield branch.data == "true"
    elif branch.data in ("tree", "steps"):
        *lines, last = nodes_in(branch)
        for test, answer in zip(lines[::2], lines[1::2], strict=True):
            yield _one_condition(test, reader, "a tree")
            yield from _tree_nodes(answer, reader)
        yield from _tree_nodes(last, reader)
    else:
        raise Mistake(branch, "a branch of a tree is true, false, or another if in brackets")


def as_tree(root: SyntaxNode, reader: Reader) -> Tree:
    return Tree(tuple(_tree_nodes(root, reader)))


def _whole_number(token: Token) -> int:
    if re.fullmatch(r"[-+]?[0-9]{1,300}", text := token.replace("−", "-")) is None:
        raise Mistake(token, "a scorecard's points are whole numbers")
    return int(text)


def as_scorecard(card: SyntaxNode, reader: Reader) -> Scorecard:
    awards = [
        Award(_one_condition(nodes_in(own)[0], reader, "a scorecard"), _whole_number(values_in(own)[0]))
        for own in nodes_in(card)
    ]
    (comparison,), (total,) = tokens_in(card, "COMPARISON"), values_in(card)
    if SYMBOLS[comparison] not in (Op.GE, Op.GT):
        raise Mistake(comparison, "a scorecard's total is compared with >= or >")
    needed = _whole_number(total) if SYMBOLS[comparison] is Op.GE else _whole_number(total) + 1
    return Scorecard(tuple(award for award in awards if award.points), needed)
