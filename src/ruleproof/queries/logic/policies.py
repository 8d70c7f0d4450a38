"""A rule or a list of labels, with the way in which it reads a row."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ruleproof.model.rules import Rule
from ruleproof.model.rules.base import first_firing
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.label_names import Label, find_label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Table


def is_same_label(one: Label, other: object) -> bool:
    return find_label([one], other) is not None


@dataclass(frozen=True, eq=False)
class Policy:
    """The first line whose rule holds gives its answer. A plain rule answers True or False."""

    lines: tuple[tuple[Label, Rule], ...]
    fallback: Label
    schema: Schema
    read: Callable[[Any, Sequence[Column]], Iterator[Table]]  # some columns of a table, as `predict` would

    @property
    def answers(self) -> list[Label]:
        return [*(answer for answer, _ in self.lines), self.fallback]

    @property
    def columns(self) -> list[Column]:
        used = {name for _, rule in self.lines for name in rule.columns}
        return [column for column in self.schema.columns if column.name in used]

    @property
    def conditions(self) -> list[Condition]:
        columns = self.schema.columns_by_name()
        return [condition for _, rule in self.lines for condition in rule.as_conditions(columns).conditions]

    def with_gaps_in(self, names: Collection[str]) -> "Policy":
        """Where these columns may be missing too."""
        columns = (each._replace(has_missing=True) if each.name in names else each for each in self.schema.columns)
        return replace(self, schema=replace(self.schema, columns=tuple(columns)))

    def lines_taken(self, table: Table) -> Array:
        """For each row, the place of its answer among `answers`."""
        return first_firing([rule for _, rule in self.lines], table)
