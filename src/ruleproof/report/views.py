"""Rich conditions as basic ones on columns of their own, so that they can be drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.table.numbers import Array
from ruleproof.table.table import Column, Kind, Table


class View(NamedTuple):
    """One thing that the rules test."""

    column: Column
    cells: Array
    conditions: list[Condition]


def _viewed(condition: Condition, table: Table) -> Iterator[tuple[Column, Array, Condition]]:
    if not isinstance(condition.op, Op):
        test = condition.complement if condition.is_complement else condition
        yield Column(str(test), Kind.BOOLEAN), test.evaluate(table), Condition(str(test), Op.TRUE)
        return
    column, cells = condition.quantity.described(table.column), condition.quantity.cells(table)
    for test in condition.by_member or (condition,):
        value = float(test.exact_threshold) if test.quantity.is_pair and test.value is not None else test.value
        yield column, cells, replace(test, column=column.name, value=value, derived=None, other=None)


def views_of(rules: Sequence[Rule], table: Table, most: int) -> list[View]:
    """In the order of the rules."""
    views: dict[str, View] = {}
    for rule in rules:
        for condition in rule.conditions:
            for column, cells, test in _viewed(condition, table) if len(views) < most or condition.is_basic else ():
                views.setdefault(column.name, View(column, cells, [])).conditions.append(test)
        tested = {name for condition in rule.conditions if not condition.is_basic for name in condition.columns}
        for name in rule.columns:
            if name not in tested:
                views.setdefault(name, View(table.column(name), table.cells(name), []))
    return list(views.values())[:most]
