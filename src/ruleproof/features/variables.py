"""The quantities that conditions test, and the way back from one to a condition on the table.

This is the only place where learners on terms meet the table's columns. Each column is a variable. A quantity derived
from a pair of columns, or from part of one, is one more variable: ordinal features, bit planes and kernels take any.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column


class Variables:
    def __init__(self, examples: Examples) -> None:
        self._table = examples.table
        self.described: tuple[Column, ...] = examples.table.columns  # each one's kind, categories and missing cells
        self.ranking = examples.ranking

    @cached_property
    def flags(self) -> Mask:
        """The Boolean variables that have no missing cell, side by side. The ranking has no codes for those."""
        return self._table.matrix(self.ranking.flags, bool)

    def codes(self) -> Array:
        """The ranking's codes, and after them the flags."""
        return np.hstack([self.ranking.codes, self.flags]).astype(np.int32, order="C")

    def condition(
        self, variable: int, op: Op, value: float | str | None = None, *, or_missing: bool = False
    ) -> Condition:
        return Condition(self.described[variable].name, op, value, or_missing)

    def tested_by(self, condition: Condition) -> int:
        return self._table.index[condition.column]

    def of_columns(self, names: Sequence[str]) -> list[int]:
        return [self._table.index[name] for name in names]
