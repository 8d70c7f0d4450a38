"""Everything that can be derived from a table's columns."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ruleproof.model.classes import Derived
from ruleproof.model.rules.conditions import Condition, Op, condition_kinds
from ruleproof.model.rules.quantities import Derivation
from ruleproof.table.table import Column, Table


def every_derived(columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Derived]:
    """The plainest kinds come first, and so win ties."""
    for kind in condition_kinds():
        yield from kind.candidates(columns, denominators)


def every_derived_in(table: Table, columns: Sequence[Column]) -> Iterator[Derived]:
    """Those that only the cells can tell."""
    for kind in condition_kinds():
        yield from kind.candidates_in(table, columns)


def derived_in(condition: Condition) -> Derived | None:
    """What it tests, if that is not a column."""
    if condition.derived is not None:
        return condition.quantity
    if isinstance(condition.op, Op):
        return None
    return condition.complement if condition.is_complement else condition


def is_redundant(derived: Derived, listed: frozenset[Derived], table: Table) -> bool:
    """Where a and b are above 0, b / a orders the rows as a / b does. The one that is mostly below 1 reads better."""
    if isinstance(derived, Condition) or derived.derived is not Derivation.RATIO or derived.swapped not in listed:
        return False
    first, second = (table.cells(name).astype(float) for name in derived.columns)
    if (first <= 0).any() or (second <= 0).any():
        return False
    lead = np.count_nonzero(first > second) - np.count_nonzero(first < second)
    return bool(lead > 0 or (lead == 0 and derived.swapped < derived))
