"""Whether two columns hold the same value."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from ruleproof.conditions.basic import python_cell
from ruleproof.model.rules.code_lengths import BIT, Description
from ruleproof.model.rules.conditions import Condition, ConditionKind, Operator
from ruleproof.model.rules.quantities import Derivation, Quantity
from ruleproof.model.rules.words import name_text, other_name_text
from ruleproof.table.changes import Use
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Kind, Table

if TYPE_CHECKING:
    from lark import Token

    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node
    from ruleproof.language.conditions import Reader
    from ruleproof.language.syntax import SyntaxNode
    from ruleproof.language.usage import Usage


class SamenessOp(Operator):
    SAME = "same as"
    DIFFERS = "differs from"


def _are_alike(one: Column, other: Column) -> bool:
    return (one.kind, one.levels) == (other.kind, other.levels) and one.has_whole_cells and other.has_whole_cells


class Sameness(ConditionKind):
    """Among categories missing is one more value. Any other missing cell is the same as nothing."""

    name = "sameness"
    opposites = ((SamenessOp.SAME, SamenessOp.DIFFERS),)
    grammar = r"""
        %extend predicate: (SAME_AS | DIFFERS_FROM) value -> sameness
        SAME_AS.3: /(?ai:(?:is\s+(?:the\s+)?)?same\s+as)\b/
        DIFFERS_FROM.2: /(?ai:differs\s+from)\b/
    """

    def passes(self, condition: Condition, table: Table) -> Mask:
        one, other = condition.columns
        if table.column(one).kind is not Kind.CATEGORICAL:
            return Quantity(one, Derivation.DIFFERENCE, other).signs(table, Fraction(0)) == 0
        codes = table.codes_of(other)
        in_other = np.array([codes.get(category, -1) for category in table.column(one).categories])
        return in_other[table.cells(one)] == table.cells(other)

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        if condition.value is not None or condition.other is None:
            return False
        return _are_alike(column_named(condition.column), column_named(condition.other))

    def text(self, condition: Condition) -> str:
        return f"{name_text(condition.column)} {condition.op} {other_name_text(condition.columns[-1])}"

    def read(self, reader: "Reader", subject: "SyntaxNode", predicate: "SyntaxNode") -> Condition:
        keyword, name = reader.tokens(predicate)
        op = SamenessOp.SAME if keyword.type == "SAME_AS" else SamenessOp.DIFFERS
        one, other = reader.column_tested(subject, op), reader.words.column(name)
        if not _are_alike(one, other):
            reader.refuse(name, f"'{op}' takes two columns of one kind, and {one.name!r} and {other.name!r} are not")
        return Condition(one.name, op, other=other.name)

    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        one, other = map(python_cell, condition.columns)
        if columns[condition.column].kind is Kind.CATEGORICAL:
            return f"({one} == {other})"
        return f"({one} is not None and {one} == {other})"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.are_equal(condition)

    def imply(self, usage: "Usage", name: "Token", predicate: "SyntaxNode") -> None:
        usage.alike(name, predicate)

    def use(self, condition: Condition, use: Use) -> Use:
        return use._replace(is_compared=True)

    def formula(self, condition: Condition, row: Any, policy: Any) -> Any:
        return row.are_same(policy, condition)

    def prior(self, condition: Condition, columns: int) -> Description:
        return Description(2 * math.log(columns) + BIT, 0)

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Condition]:
        categories = {column.name: frozenset(column.categories) for column in columns}
        for one, other in combinations(columns, 2):
            may_share = one.kind is not Kind.CATEGORICAL or not categories[one.name].isdisjoint(categories[other.name])
            if _are_alike(one, other) and may_share:
                yield Condition(one.name, SamenessOp.SAME, other=other.name)
