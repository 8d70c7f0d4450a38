"""Every condition as a threshold on a *feature*: a nested family of conditions that gives each row a rank.

A category has two features of two ranks (`=` and `!=`). An ordered column has one feature for each direction, and two more
if it has missing cells. On those, values take the ranks 1 to m in order, and missing takes m + 1 or, for `or
missing`, 0.
"""

from dataclasses import dataclass

import numpy as np

from ruleproof.model.classes import RuleClass
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Column, Kind

EQUAL, UNEQUAL, UP, DOWN, UP_OR_MISSING, DOWN_OR_MISSING = range(6)


@dataclass(frozen=True, eq=False)
class OrdinalFeatures:
    columns: Array  # the table's column
    slots: Array  # its place among the ranking's other columns, and after them its flags
    kinds: Array
    values: Array  # the code that a binary feature tests, or the number of distinct values of an ordered one
    top: Array

    def __len__(self) -> int:
        return len(self.top)

    def ranks(self, feature: int, codes: Array) -> Array:
        kind, value = self.kinds[feature], int(self.values[feature])
        if kind in (EQUAL, UNEQUAL):
            return codes != value if kind == EQUAL else codes == value
        ranks = codes + 1 if kind in (UP, UP_OR_MISSING) else value - codes
        return np.where(codes == value, value + 1 if kind in (UP, DOWN) else 0, ranks)


def _column_features(column: Column, distinct: int, rule_class: RuleClass, every: bool) -> list[tuple[int, int, int]]:
    """The kind, value and top rank of each."""
    if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
        codes = range(len(column.categories) or 3)
        kinds = [EQUAL, UNEQUAL]
        if rule_class.monotone:
            kinds = [kinds[rule_class.dual]]
            codes = codes if column.categories else range(1, 2)
        elif len(codes) <= 2 and not every:  # on this table `!=` says nothing that `=` cannot
            kinds = [UNEQUAL if rule_class.dual else EQUAL]
        return [(kind, code, 1) for kind in kinds for code in codes]
    kinds = [UP, DOWN, UP_OR_MISSING, DOWN_OR_MISSING] if column.has_missing else [UP, DOWN]
    if rule_class.monotone:
        kinds = [(UP_OR_MISSING if column.has_missing else UP) if rule_class.dual else DOWN]
    return [(kind, distinct, distinct + (column.has_missing and kind in (UP, DOWN))) for kind in kinds]


def ordinal_features(examples: Examples, rule_class: RuleClass, every: bool = False) -> OrdinalFeatures:
    """`every` also keeps the conditions that differ from another only on categories not seen."""
    ranking, columns = examples.ranking, examples.table.columns
    others = [
        (column, slot, *feature)
        for slot, column in enumerate(ranking.others.tolist())
        for feature in _column_features(columns[column], len(ranking.values[slot]), rule_class, every)
    ]
    codes = [int(not rule_class.dual)] if rule_class.monotone else [1, 0]
    flags = np.ones((len(codes), len(ranking.flags), 5), np.int64)
    flags[..., 0], flags[..., 1] = ranking.flags, len(ranking.others) + np.arange(len(ranking.flags))
    flags[..., 2], flags[..., 3] = EQUAL, np.array(codes)[:, None]
    table = np.concatenate([np.array(others, np.int64).reshape(-1, 5), flags.reshape(-1, 5)])
    return OrdinalFeatures(*np.ascontiguousarray(table.T))
