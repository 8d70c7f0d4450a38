"""`contains` and `does not contain`, from each cell's own text."""

from collections.abc import Iterator, Sequence

import numpy as np

from ruleproof.checkers.conditions.base import ConditionChecker
from ruleproof.checkers.derived import needles_by_row
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table
from ruleproof.table.tokens import caseless, tokens_sought


class ContainingChecker(ConditionChecker):
    def holds(self, condition: Condition, table: Table) -> Mask:
        name, layout = condition.column, table.contents[condition.column].layout
        sought = tuple(tokens_sought(str(condition.value), layout))
        contains = np.zeros(table.rows, bool)
        # A word can only be where its letters are.
        rows = np.flatnonzero([layout != "words" or sought[0] in caseless(text) for text in table.texts(name)])
        contains[rows] = [sought in needles for needles in needles_by_row(table.take(rows), name)]
        return contains if condition.op == "contains" else ~contains

    def is_rich_condition(self, condition: Condition, rich: DerivedConditions) -> bool:
        return True

    def flags(self, table: Table, columns: Sequence[Column]) -> Iterator[Sequence[bool]]:
        for by_row in (needles_by_row(table, column.name) for column in columns if column.layout is not None):
            for needle in sorted(frozenset().union(*by_row)):
                yield [needle in needles for needles in by_row]
