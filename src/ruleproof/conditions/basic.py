"""Tests of one cell: a threshold, a flag, a category, or whether it is missing."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar

from ruleproof.model.rules.code_lengths import Description, decimal_nats
from ruleproof.model.rules.conditions import COMPARISONS, ON_THRESHOLD, Condition, ConditionKind, Op, Operator
from ruleproof.model.rules.quantities import Quantity
from ruleproof.model.rules.words import ISO_DATE, quoted_text, word_text
from ruleproof.table import dates
from ruleproof.table.dates import INFINITE_WORDS
from ruleproof.table.numbers import Mask, below, number_text
from ruleproof.table.spellings import date
from ruleproof.table.stems import prefix_of
from ruleproof.table.table import Column, Kind, Table

if TYPE_CHECKING:
    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node


ON_ORDER = ((Op.LE, Op.GT), (Op.LT, Op.GE), (Op.AT, Op.NOT_AT), (Op.MISSING, Op.PRESENT))
_SYMBOLS: dict[Operator, str] = {Op.AT: "=", Op.NOT_AT: "!="}
_PYTHON_SYMBOLS: dict[Operator, str] = {Op.AT: "==", Op.NOT_AT: "!="}
# The shares of the prior
_COMMON_TESTS: dict[Operator, float] = {Op.EQ: 0.15, Op.NE: 0.15, Op.LE: 0.15, Op.GT: 0.15, Op.TRUE: 0.1, Op.FALSE: 0.1}
_RARE_TEST = 0.02  # there are ten others
_DAY_PLACES = 30


def python_cell(name: str) -> str:
    return f"x[{name!r}]"


def _prior_threshold(condition: Condition) -> Decimal | None:
    """As the prior spells it. None for no value, and for a category or level, which is named by pointing at a row."""
    if condition.value is None or isinstance(condition.value, tuple) or condition.op in (Op.EQ, Op.NE):
        return None
    if not isinstance(condition.value, str):
        return Decimal(number_text(condition.value))
    if condition.quantity.is_pair:
        return Decimal(condition.value)
    if (moment := date(condition.value)) is None:
        return None
    if dates.fits_float_days(moment):
        return Decimal(number_text(moment / dates.DAY))
    # No two moments may share a spelling, so this one ends in a digit further out than any float's.
    return Decimal(f"{moment * 10**_DAY_PLACES // dates.DAY}1e-{_DAY_PLACES + 1}")


class Basic(ConditionKind):
    """The kinds that test a derived quantity as if it were a cell build on this."""

    name = "basic"
    opposites: ClassVar[tuple[tuple[Operator, Operator], ...]] = (*ON_ORDER, (Op.TRUE, Op.FALSE), (Op.EQ, Op.NE))

    def _passes_threshold(self, condition: Condition, table: Table) -> Mask:
        op, quantity = condition.op, condition.quantity
        cells, threshold = quantity.cells(table), condition.threshold_on(quantity.described(table.column))
        if op in (Op.LE, Op.LT):
            return below(cells, threshold, inclusive=op is Op.LE)
        if op in COMPARISONS:
            passes = ~below(cells, threshold, inclusive=op is Op.GT)
        else:
            is_at = below(cells, threshold, inclusive=True) & ~below(cells, threshold, inclusive=False)
            passes = ~is_at if op is Op.NOT_AT else is_at
        return passes & (cells == cells) if cells.dtype.kind in "fO" else passes

    def passes(self, condition: Condition, table: Table) -> Mask:
        match condition.op:
            case Op.EQ if condition.derived is None:
                return table.equals(condition.column, str(condition.value))
            case Op.MISSING:
                return condition.quantity.missing(table)
            case Op.TRUE | Op.FALSE:
                cells = table.cells(condition.column)
                return cells == cells.dtype.type(condition.op is Op.TRUE)
            case _:
                return self._passes_threshold(condition, table)

    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool:
        if condition.columns != condition.quantity.columns:
            return False
        column, value = condition.quantity.described(column_named), condition.value
        match condition.op:
            case Op.MISSING | Op.PRESENT:
                return value is None
            case Op.TRUE | Op.FALSE:
                return column.kind is Kind.BOOLEAN and value is None
            case Op.EQ | Op.NE:
                return column.kind is Kind.CATEGORICAL and isinstance(value, str)
            case _:
                return column.kind in (Kind.NUMBER, Kind.DATE) and column.cell_of(value) is not None

    def _value_text(self, condition: Condition) -> str:
        if isinstance(condition.value, int | float):
            return number_text(condition.value)
        op, text = condition.op, str(condition.value)
        is_bare = (
            condition.quantity.is_pair or ISO_DATE.fullmatch(text) or (text in INFINITE_WORDS and op in COMPARISONS)
        )
        return text if op in ON_THRESHOLD and is_bare else word_text(text)

    def text(self, condition: Condition) -> str:
        op, quantity = condition.op, condition.quantity
        if op in (Op.TRUE, Op.FALSE):
            return str(quantity) if op is Op.TRUE else f"not {quantity}"
        if op in (Op.EQ, Op.NE) and (stem := prefix_of(condition.value)):
            verb = "starts with" if op is Op.EQ else "does not start with"
            return f"{quantity} {verb} {quoted_text(stem)}"
        if condition.value is None:
            return f"{quantity} {op}"
        return f"{quantity} {_SYMBOLS.get(op, op)} {self._value_text(condition)}"

    def python_quantity(self, quantity: Quantity) -> str:
        """An expression that is None where the quantity is missing."""
        return python_cell(quantity.column)

    def _python_value(self, condition: Condition, column: Column) -> str:
        if column.kind is Kind.CATEGORICAL:
            return repr(str(condition.value))
        if column.kind is Kind.DATE:
            return f"days({condition.value!r})"
        if condition.quantity.is_pair and isinstance(condition.value, str):
            return f"Fraction({condition.value!r})"
        return f"Fraction({number_text(condition.threshold_on(column))!r})"

    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        cell, op = self.python_quantity(condition.quantity), condition.op
        if op is Op.MISSING:
            return f"{cell} is None"
        if op in (Op.TRUE, Op.FALSE):
            return f"{cell} == {int(op is Op.TRUE)}"
        value = self._python_value(condition, condition.quantity.described(columns.__getitem__))
        if op is Op.EQ:
            return f"{cell} == {value}"
        return f"({cell} is not None and {cell} {_PYTHON_SYMBOLS.get(op, op)} {value})"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.on_cell(condition)

    def formula(self, condition: Condition, row: Any, policy: Any) -> Any:
        return row.on_value(policy, condition)

    def prior(self, condition: Condition, columns: int) -> Description:
        """A category or level is named by pointing at a row."""
        if condition.op in (Op.AT, Op.NOT_AT):
            return Description(math.inf, 0)
        test = _RARE_TEST if condition.or_missing else _COMMON_TESTS.get(condition.op, _RARE_TEST)
        nats = len(condition.columns) * math.log(columns) - math.log(test)
        if (threshold := _prior_threshold(condition)) is not None:
            return Description(nats + decimal_nats(threshold), 0)
        return Description(nats, 0 if condition.value is None else 1)
