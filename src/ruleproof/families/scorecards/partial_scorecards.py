"""Scorecards while they are sought: points on splits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.rule import Award, Scorecard
from ruleproof.features.cuts import Literal
from ruleproof.features.splits import Axes
from ruleproof.model.rules import Size
from ruleproof.model.rules.conditions import COMPARISONS, Op
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask

_FITS_A_WORD = 2**62


class PartialScorecard(NamedTuple):
    points: dict[Literal, int]  # none is 0
    needed: int

    @classmethod
    def of(cls, splits: Sequence[Literal], points: Sequence[int], needed: int) -> "PartialScorecard":
        return cls({split: int(point) for split, point in zip(splits, points, strict=True) if point}, int(needed))

    @property
    def size(self) -> Size:
        return Size(1, len(self.points))

    def totals(self, axes: Axes, rows: Rows) -> Array:
        totals = np.zeros(len(rows), np.int64 if sum(map(abs, self.points.values())) < _FITS_A_WORD else object)
        for split, points in self.points.items():
            totals[axes.holds(split, rows)] += points
        return totals


def holding(axes: Axes, splits: Sequence[Literal], rows: Rows) -> Mask:
    """A line a row, and a column a split."""
    return np.array([axes.holds(split, rows) for split in splits], bool).reshape(len(splits), len(rows)).T


def patterns_of(matrix: Mask) -> tuple[Rows, Array]:
    """The first of each set of equal lines, and each line's place among those."""
    packed = np.packbits(np.column_stack([matrix, np.ones(len(matrix), bool)]), axis=1)
    if packed.shape[1] <= np.dtype(np.uint64).itemsize:  # numbers sort far faster than bytes
        keys = sum(packed[:, at].astype(np.uint64) << np.uint64(8 * at) for at in range(packed.shape[1]))
    else:
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse


def written(card: PartialScorecard, axes: Axes) -> Scorecard:
    """Column by column. A threshold on a column with no missing cell is turned so that it earns points."""
    awards, needed, everyone = [], card.needed, np.arange(len(axes.examples))
    features = axes.encoding.features
    for split in sorted(card.points, key=lambda split: (features.variable[split.feature], split)):
        condition, points = axes.condition(split, everyone), card.points[split]
        column = features.variables.described[features.variable[split.feature]]
        if condition.op is Op.PRESENT or (points < 0 and condition.op in COMPARISONS and not column.has_missing):
            condition, points, needed = condition.negated(has_missing=column.has_missing), -points, needed - points
        awards.append(Award(condition, points))
    return Scorecard(tuple(awards), needed)
