"""Tests of the weekday, hour, month or day of a date."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from ruleproof.conditions.basic import ON_ORDER, Basic
from ruleproof.model.rules.code_lengths import Description, count_nats, ordering_nats
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.quantities import CALENDAR, Quantity, is_exact_date
from ruleproof.table.table import Column

if TYPE_CHECKING:
    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node


_PYTHON = """    def calendar(name):
        days = day(name, in_utc={in_utc})
        if days is None:
            return dict.fromkeys(["weekday", "hour", "month", "day"])
        # Monday is 0. The calendar repeats every 146,097 days.
        moment = datetime(1970, 1, 1) + timedelta(hours=days % 146_097 * 24 // 1)
        return dict(weekday=moment.weekday(), hour=moment.hour, month=moment.month, day=moment.day)
"""
# For the prior
_CALENDAR_TESTS = 14  # four comparisons, each with and without `or missing`, and three pairs of opposites
_CALENDAR_VALUES = 32


class CalendarParts(Basic):
    name = "calendar"
    opposites = (*ON_ORDER, (Op.EQ, Op.NE))
    derivations = tuple(CALENDAR)
    python_helper = _PYTHON

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        if condition.op in (Op.EQ, Op.NE) and condition.derived is not None:
            return condition.value in CALENDAR[condition.derived]
        return super().suits(condition, column_named)

    def python_quantity(self, quantity: Quantity) -> str:
        return f"calendar({quantity.column!r})[{str(quantity.derived)!r}]"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.on_calendar(condition)

    def prior(self, condition: Condition, columns: int) -> Description:
        """The column, the part, the test and its values, each of which is a whole number below 32, or missing."""
        values = condition.members or (condition.value,)
        are_parts = all(value is None or isinstance(value, str) or value in range(_CALENDAR_VALUES) for value in values)
        if not are_parts or condition.op in (Op.AT, Op.NOT_AT):
            return Description(math.inf, 0)
        how_many = count_nats(len(values)) - ordering_nats(values) if condition.members else 0
        which = len(values) * math.log(_CALENDAR_VALUES + 1)
        return Description(math.log(columns * len(CALENDAR) * _CALENDAR_TESTS) + how_many + which, 0)

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Quantity]:
        return (Quantity(column.name, part) for column in columns if is_exact_date(column) for part in CALENDAR)
