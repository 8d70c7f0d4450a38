"""`same as` and `differs from`."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ruleproof.checkers.conditions.base import ConditionChecker
from ruleproof.checkers.derived import exact_cells
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Kind, Table


def _same_cells(table: Table, one: str, other: str) -> list[bool]:
    if table.column(one).kind is Kind.CATEGORICAL:
        return [first == second for first, second in zip(table.cell_list(one), table.cell_list(other), strict=True)]
    cells = zip(exact_cells(table, one), exact_cells(table, other), strict=True)
    return [first is not None and first == second for first, second in cells]


class SamenessChecker(ConditionChecker):
    def holds(self, condition: Condition, table: Table) -> Mask:
        same = np.array(_same_cells(table, condition.column, str(condition.other)), bool)
        return same if condition.op == "same as" else ~same

    def is_rich_condition(self, condition: Condition, rich: DerivedConditions) -> bool:
        return True

    def flags(self, table: Table, columns: Sequence[Column]) -> Iterator[Sequence[bool]]:
        for one, other in combinations(columns, 2):
            if (one.kind, one.levels) == (other.kind, other.levels) and one.has_whole_cells and other.has_whole_cells:
                yield _same_cells(table, one.name, other.name)
