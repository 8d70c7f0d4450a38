"""Thresholds on categories that are bands of a number."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ruleproof.conditions.basic import ON_ORDER, Basic, python_cell
from ruleproof.model.rules.code_lengths import Description
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.quantities import Derivation, Quantity
from ruleproof.model.rules.words import name_text, quoted_text
from ruleproof.table.changes import Use
from ruleproof.table.table import Column

if TYPE_CHECKING:
    from ruleproof.export.sql.expression import Writer
    from ruleproof.export.sql.nodes import Node


def _passing(condition: Condition, column: Column) -> tuple[str, ...]:
    below = column.bands.index(str(condition.value)) + (1 if condition.op in (Op.LE, Op.GT) else 0)
    return column.bands[:below] if condition.op in (Op.LE, Op.LT) else column.bands[below:]


class Bands(Basic):
    name = "band"
    opposites = tuple(pair for pair in ON_ORDER if Op.AT not in pair)  # `=` is the category's own
    derivations = (Derivation.BAND,)

    def text(self, condition: Condition) -> str:
        if condition.value is None:
            return super().text(condition)
        return f"{name_text(condition.column)} {condition.op} {quoted_text(condition.value)}"

    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        cell, column = python_cell(condition.column), columns[condition.column]
        if condition.op is Op.MISSING:
            return f"({cell} not in {list(column.bands)!r})"
        return f"({cell} in {list(_passing(condition, column))!r})"

    def sql(self, condition: Condition, writer: "Writer") -> "Node":
        return writer.on_set(Condition(condition.column, Op.IN, _passing(condition, writer.columns[condition.column])))

    def use(self, condition: Condition, use: Use) -> Use:
        return use._replace(by_bands=True)

    def prior(self, condition: Condition, columns: int) -> Description:
        """Its band is named by pointing at a row, even if it reads as a date."""
        return super().prior(replace(condition, value=None), columns)._replace(pointers=1)

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Quantity]:
        return (Quantity(column.name, Derivation.BAND) for column in columns if column.bands)
