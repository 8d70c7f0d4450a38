"""Thresholds on the difference or the ratio of two columns, worked out exactly."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations, permutations
from typing import TYPE_CHECKING

import numpy as np

from ruleproof.conditions.basic import ON_ORDER, Basic, python_cell
from ruleproof.model.rules.conditions import ON_THRESHOLD, Condition, Op, Operator
from ruleproof.model.rules.quantities import LONG_DECIMAL, Derivation, Quantity, is_exact_date, is_plain_number
from ruleproof.model.rules.signs import nearest_float
from ruleproof.model.rules.words import name_text, other_name_text
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Kind, Table

if TYPE_CHECKING:
    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node


# Rounding moves a - t * b, or a - b - t, by less than this share of its parts. Within that, SQL may see a tie.
TIE = 4e-16
_PASSING_SIGNS: dict[Operator, tuple[int, ...]] = {
    Op.LE: (-1, 0),
    Op.LT: (-1,),
    Op.GE: (0, 1),
    Op.GT: (1,),
    Op.AT: (0,),
    Op.NOT_AT: (-1, 1),
}
_DIFFERENCE = """    def difference(a, b):
        return None if a is None or b is None else a - b
"""
_RATIO = """    def ratio(a, b):
        return None if a is None or b is None or b <= 0 else a / b
"""


class _Pairs(Basic):
    opposites = ON_ORDER

    def _passes_threshold(self, condition: Condition, table: Table) -> Mask:
        return np.isin(condition.quantity.signs(table, condition.exact_threshold), _PASSING_SIGNS[condition.op])

    def close_rows(self, condition: Condition, table: Table) -> Mask:
        is_on_numbers = table.column(condition.column).kind is Kind.NUMBER
        if not is_on_numbers or condition.op not in ON_THRESHOLD or condition.is_comparison:
            return np.zeros(table.rows, bool)
        threshold = condition.exact_threshold
        (a, b), t = (table.cells(name).astype(float) for name in condition.columns), nearest_float(threshold)
        with np.errstate(all="ignore"):
            parts = [a, -t * b] if condition.derived is Derivation.RATIO else [a, -b, np.full(table.rows, -t)]
            size = np.abs(parts).sum(axis=0)
            is_close = ~(np.abs(np.sum(parts, axis=0)) > 2 * TIE * size)
        are_whole = all(table.cells(name).dtype.kind in "iu" for name in condition.columns)
        if condition.derived is Derivation.DIFFERENCE and threshold.denominator == 1 and are_whole:
            return np.zeros(table.rows, bool)
        is_close[is_close] = np.abs(condition.quantity.signs(table.take(is_close), threshold)) == 1
        return is_close

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        if condition.op in ON_THRESHOLD and isinstance(condition.value, str):
            return LONG_DECIMAL.fullmatch(condition.value) is not None
        return super().suits(condition, column_named)

    def text(self, condition: Condition) -> str:
        if condition.is_comparison:
            return f"{name_text(condition.column)} {condition.op} {other_name_text(condition.columns[-1])}"
        return super().text(condition)

    def python_quantity(self, quantity: Quantity) -> str:
        return f"{quantity.derived}({', '.join(map(python_cell, quantity.columns))})"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.on_pair(condition)


class Differences(_Pairs):
    name = "difference"
    derivations = (Derivation.DIFFERENCE,)
    python_helper = _DIFFERENCE

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Quantity]:
        for is_alike in (is_exact_date, is_plain_number):
            for one, other in combinations(filter(is_alike, columns), 2):
                yield Quantity(one.name, Derivation.DIFFERENCE, other.name)


class Ratios(_Pairs):
    name = "ratio"
    derivations = (Derivation.RATIO,)
    python_helper = _RATIO

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Quantity]:
        for one, other in permutations(filter(is_plain_number, columns), 2):
            if other.name in denominators:
                yield Quantity(one.name, Derivation.RATIO, other.name)
