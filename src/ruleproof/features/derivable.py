"""Everything that can be derived from a table's columns."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, permutations

import numpy as np

from ruleproof.model.classes import Derived
from ruleproof.model.rules.conditions import SAMENESS, Condition, Op, are_alike
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity, is_exact_date, is_plain_number
from ruleproof.table.table import Column, Kind, Table


def prefixes_of(column: Column) -> list[str]:
    """One that picks a single category, or all of them, says no more than a basic condition."""
    words = [category for category in column.categories if category is not None]
    counts = Counter(word[:end] for word in words for end, letter in enumerate(word, 1) if not letter.isalnum())
    return sorted(prefix for prefix, count in counts.items() if 1 < count < len(words))


def _sameness(columns: Sequence[Column]) -> Iterator[Condition]:
    categories = {column.name: frozenset(column.categories) for column in columns}
    for one, other in combinations(columns, 2):
        may_share = one.kind is not Kind.CATEGORICAL or not categories[one.name].isdisjoint(categories[other.name])
        if are_alike(one, other) and may_share:
            yield Condition(one.name, Op.SAME, other=other.name)


def every_derived(columns: Sequence[Column], denominators: Collection[str]) -> Iterator[Derived]:
    """The plainest kinds come first, and so win ties."""
    numbers = [column.name for column in columns if is_plain_number(column)]
    dates = [column.name for column in columns if is_exact_date(column)]
    yield from _sameness(columns)
    for names in (dates, numbers):
        yield from (Quantity(one, Derivation.DIFFERENCE, other) for one, other in combinations(names, 2))
    for column in columns:
        yield from (Condition(column.name, Op.STARTS, prefix) for prefix in prefixes_of(column))
    yield from (Quantity(name, part) for name in dates for part in CALENDAR)
    for one, other in permutations(numbers, 2):
        if other in denominators:
            yield Quantity(one, Derivation.RATIO, other)


def derived_in(condition: Condition) -> Derived | None:
    """What it tests, if that is not a column."""
    if condition.derived is not None:
        return condition.quantity
    if condition.op in (Op.SAME, Op.STARTS):
        return condition
    return condition.complement if condition.op in (*SAMENESS, Op.NOT_STARTS) else None


def is_redundant(derived: Derived, listed: frozenset[Derived], table: Table) -> bool:
    """Where a and b are above 0, b / a orders the rows as a / b does. The one that is mostly below 1 reads better."""
    if isinstance(derived, Condition) or derived.derived is not Derivation.RATIO or derived.swapped not in listed:
        return False
    first, second = (table.cells(name).astype(float) for name in derived.columns)
    if (first <= 0).any() or (second <= 0).any():
        return False
    lead = np.count_nonzero(first > second) - np.count_nonzero(first < second)
    return bool(lead > 0 or (lead == 0 and derived.swapped < derived))
