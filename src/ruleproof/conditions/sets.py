"""Whether a category is one of several."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ruleproof.conditions.basic import python_cell
from ruleproof.conditions.calendar import CalendarParts
from ruleproof.model.rules.code_lengths import BIT, Description, count_nats, ordering_nats
from ruleproof.model.rules.conditions import Condition, ConditionKind, Op, set_text
from ruleproof.model.rules.quantities import CALENDAR
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Kind, Table

if TYPE_CHECKING:
    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node


class Sets(ConditionKind):
    name = "set"
    opposites = ((Op.IN, Op.NOT_IN),)
    derivations = (None, *CALENDAR)

    def passes(self, condition: Condition, table: Table) -> Mask:
        return np.logical_or.reduce([test.evaluate(table) for test in condition.by_member])

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        has_values = column_named(condition.column).kind is Kind.CATEGORICAL or condition.derived is not None
        if not has_values or condition.other is not None or not condition.members:
            return False
        return all(test.suits(column_named) for test in condition.by_member)

    def text(self, condition: Condition) -> str:
        return set_text(condition.quantity, condition.op, condition.members)

    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        if condition.derived is None:
            return f"{python_cell(condition.column)} in {list(condition.members)!r}"
        return f"({' or '.join(test.kind.python(test, columns) for test in condition.by_member)})"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.on_set(condition)

    def formula(self, condition: Condition, row: Any, policy: Any) -> Any:
        return row.on_value(policy, condition)

    def prior(self, condition: Condition, columns: int) -> Description:
        if condition.derived is not None:
            return CalendarParts().prior(condition, columns)
        how_many = count_nats(condition.literals) - ordering_nats(condition.members)
        return Description(math.log(columns) + BIT + how_many, condition.literals)
