"""What the checker must know of a kind of condition. It works from the fields, and calls no method of the kind."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from ruleproof.model.classes import DerivedConditions
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.numbers import Mask
from ruleproof.table.table import Column, Table


class ConditionChecker(ABC):
    @abstractmethod
    def holds(self, condition: Condition, table: Table) -> Mask: ...

    @abstractmethod
    def is_rich_condition(self, condition: Condition, rich: DerivedConditions) -> bool:
        """Whether a class over rich conditions may use it."""

    @abstractmethod
    def flags(self, table: Table, columns: Sequence[Column]) -> Iterator[Sequence[bool]]:
        """The rows of every such condition on these columns, or of its opposite. Bounds must hold over them all."""
