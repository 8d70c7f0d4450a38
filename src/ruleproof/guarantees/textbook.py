"""The two textbook rules that a few rows pin down, as fixed functions of those rows."""

import math
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from ruleproof.model.classes import Signs
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.halfspace import Feature, Halfspace, Weight, as_decimal, features_of
from ruleproof.model.tightest import tightest_term
from ruleproof.table.alone import standing_alone
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import exact, plain
from ruleproof.table.table import Table

_DIGITS = 9


def tightest_conditions_of(rows: Examples, signs: Signs) -> set[Condition]:
    table = standing_alone(rows.table)
    return set(tightest_term(table.take(rows.labels), signs, table))


def vectors_of(table: Table) -> list[list[Fraction]]:
    """Each row's features."""
    by_feature = [
        [exact(plain(cell)) / feature.scale(table) for cell in feature.values(table).tolist()]
        for feature in features_of(table.columns)
    ]
    return [list(row) for row in zip(*by_feature, strict=True)]


class Slab(NamedTuple):
    """The rows whose weighted sum lies between `low` and `high`."""

    features: list[Feature]
    weights: list[Fraction]
    low: Fraction
    high: Fraction

    @property
    def middle_plane(self) -> Halfspace:
        largest = max(map(abs, self.weights))

        def rounded(number: Fraction) -> Fraction:
            return Fraction(Context(prec=_DIGITS).divide(*map(Decimal, (number / largest).as_integer_ratio())))

        items = zip(self.features, map(rounded, self.weights), strict=True)
        weights = [Weight(feature, as_decimal(weight)) for feature, weight in items if weight]
        bound = as_decimal(rounded((self.low + self.high) / 2))
        return Halfspace(tuple(sorted(weights, key=lambda item: item.weight < 0)), bound)


def slab_between(support: Examples, multipliers: Sequence[int]) -> Slab | None:
    """The slab between a weighted average of the positive rows and one of the negative rows, if all lie on its faces.

    No plane has a wider margin on any rows that include these, as it must part the two averages. So if no row is inside
    the slab or on its wrong side, its middle plane is the one plane of widest margin.
    """
    labels, vectors = support.labels.tolist(), vectors_of(support.table)
    signed = [number if label else -number for number, label in zip(multipliers, labels, strict=True)]
    if not multipliers or min(multipliers) <= 0 or sum(signed, 0) != 0:
        return None
    weights = [_dot(signed, cells) for cells in zip(*vectors, strict=True)]
    faces = {(label, _dot(weights, vector)) for label, vector in zip(labels, vectors, strict=True)}
    sums = dict(faces)
    if len(faces) != len(sums) or sums[False] >= sums[True]:
        return None
    return Slab(features_of(support.table.columns), weights, sums[False], sums[True])


def _dot(left: Sequence[int | Fraction], right: Sequence[Fraction]) -> Fraction:
    return sum((one * other for one, other in zip(left, right, strict=True)), Fraction(0))


def faces_of(slab: Slab) -> tuple[Halfspace, Halfspace]:
    """The half-spaces in which the negative rows and the positive rows must lie."""

    def side(sign: int, level: Fraction) -> Halfspace:
        items = zip(slab.features, slab.weights, strict=True)
        scale = math.lcm(level.denominator, *(weight.denominator for weight in slab.weights))
        weights = tuple(Weight(feature, Decimal(int(sign * weight * scale))) for feature, weight in items if weight)
        return Halfspace(weights, Decimal(int(sign * level * scale)))

    return side(-1, slab.low), side(1, slab.high)
