"""`starts with` and `does not start with`."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from ruleproof.checkers.conditions.base import ConditionChecker
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Cell, Column, Kind, Table


def _is_prefix(text: str) -> bool:
    return bool(text) and not text[-1].isalnum()


def _starts(cells: Sequence[Cell], prefix: str) -> list[bool]:
    return [isinstance(cell, str) and cell[: len(prefix)] == prefix for cell in cells]


class PrefixChecker(ConditionChecker):
    def holds(self, condition: Condition, table: Table) -> Mask:
        starts = np.array(_starts(table.cell_list(condition.column), str(condition.value)), bool)
        return starts if condition.op == "starts with" else ~starts

    def is_rich_condition(self, condition: Condition, rich: DerivedConditions) -> bool:
        return _is_prefix(str(condition.value))

    def flags(self, table: Table, columns: Sequence[Column]) -> Iterator[Sequence[bool]]:
        for cells in (table.cell_list(column.name) for column in columns if column.kind is Kind.CATEGORICAL):
            words = {cell for cell in cells if isinstance(cell, str)}
            beginnings = {word[:end] for word in words for end in range(1, len(word) + 1)}
            for prefix in sorted(filter(_is_prefix, beginnings)):
                starts = _starts(cells, prefix)
                if len(set(compress(cells, starts))) > 1:  # or else it is an `=`
                    yield starts
