"""Examples as signed vectors, so that a half-space fits if its weights have a positive product with each."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from ruleproof.model.rules.halfspace import ROUNDING, UNDERFLOW, Feature, exact_signs, nearest_float
from ruleproof.solvers import exact
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, scaled_integers

Direction = list[Fraction]


class Vectors:
    """One column a feature, and with `offset` a last column of ones."""

    def __init__(self, examples: Examples, features: Sequence[Feature], *, offset: bool) -> None:
        self.examples, self.features, self.offset = examples, features, offset
        table, self.width = examples.table, len(features) + offset
        self.signs = np.where(examples.labels, np.int8(1), np.int8(-1))
        if (
            table.block is not None
            and table.block.dtype == np.float64
            and [(f.column, f.test) for f in features] == [(c.name, None) for c in table.columns]
            and not any(c.has_missing for c in table.columns)
        ):
            self.matrix = table.block
        else:
            self.matrix = np.empty((len(features), len(examples))).T
            for at, feature in enumerate(features):
                self.matrix[:, at] = feature.floats(table)
        self.core = np.zeros(0, np.int64)  # rows that mattered before, to start the next program from

    def __len__(self) -> int:
        return len(self.signs)

    @cached_property
    def largest(self) -> float:
        return max(1.0, float(self.matrix.max(initial=0)), -float(self.matrix.min(initial=0)))

    @cached_property
    def frame(self) -> tuple[Array, Array]:
        """A centre and a spread for each feature, which bring the programs' coefficients near one."""
        some = self.matrix[:: max(1, len(self) // 2000)]
        low, high = some.min(axis=0) / 2, some.max(axis=0) / 2
        if (flat := low == high).any():
            low[flat] = self.matrix[:, flat].min(axis=0) / 2
            high[flat] = self.matrix[:, flat].max(axis=0) / 2
        centre = np.where((low > 0) | (high < 0), low + high, 0) if self.offset else np.zeros(len(low))
        spread = np.maximum(np.abs(2 * high - centre), np.abs(2 * low - centre))
        return centre, np.where(spread > 1e-300, spread, 1.0)

    def standard_basis(self, support: Array) -> Array:
        """Columns that span the directions on the features in `support`, well scaled."""
        centre, spread = self.frame
        basis = np.zeros((self.width, len(support) + self.offset))
        basis[support, np.arange(len(support))] = 1 / spread[support]
        if self.offset:
            basis[-1] = np.append(-centre[support] / spread[support], 1)
        return basis

    def floats(self, rows: Array) -> Array:
        matrix = np.hstack([self.matrix[rows], np.ones((len(rows), int(self.offset)))])
        return matrix * self.signs[rows, None]

    def whole_numbers(self, rows: Array) -> tuple[list[exact.Vector], list[int]]:
        """The signed rows with each column multiplied up to whole numbers, and by what."""
        table = self.examples.table.take(rows)
        columns = []
        for feature in self.features:
            integers, denominator = scaled_integers(feature.values(table))
            shared = 1 if feature.scale(table) == 1 else math.gcd(feature.scale(table), *integers)
            columns.append((integers // shared, denominator * feature.scale(table) // shared))
        columns += [(np.ones(len(rows), np.int64).astype(object), 1)] * self.offset
        matrix = np.array([integers for integers, _ in columns], object).T * self.signs[rows, None].astype(object)
        return matrix.tolist(), [scale for _, scale in columns]

    def margins(self, direction: Array) -> Array:
        with np.errstate(all="ignore"):
            margins = self.matrix @ direction[: len(self.features)]
            margins += direction[-1] if self.offset else 0
            margins *= self.signs
        return margins

    def exact_signs(self, direction: Direction) -> Array:
        size = max(map(abs, direction), default=0) or 1
        floats = np.array([nearest_float(Fraction(weight) / size) for weight in direction])
        margins = self.margins(floats)
        band = (self.width + 4) * ROUNDING * np.abs(floats).sum() * self.largest + UNDERFLOW * self.largest
        unsure = np.flatnonzero(~((np.abs(margins) > band) & np.isfinite(margins)))
        signs = np.where(margins > 0, np.int8(1), np.int8(-1))
        if len(unsure):
            table = self.examples.table.take(unsure)
            used = [at for at in range(len(self.features)) if direction[at]]
            bound = -Fraction(direction[-1]) / size if self.offset else Fraction(0)
            columns = [self.features[at].values(table) for at in used]
            weights = [Fraction(direction[at]) / size / self.features[at].scale(table) for at in used]
            signs[unsure] = exact_signs(columns, weights, bound, len(unsure)) * self.signs[unsure]
        return signs


def directions_zero_on(vectors: Vectors, rows: Array, columns: Sequence[int]) -> list[Direction]:
    """A basis of the directions, on these columns, whose product with each of the rows is zero."""
    matrix, scales = vectors.whole_numbers(rows)
    basis = []
    for vector in exact.null_space([[row[at] for at in columns] for row in matrix], len(columns)):
        basis.append(direction := [Fraction(0)] * vectors.width)
        for column, weight in zip(columns, vector, strict=True):
            direction[column] = Fraction(weight * scales[column])
    return basis


def zero_on_all(vectors: Vectors, basis: Sequence[Direction]) -> Array:
    """The rows that are zero in every one of the directions."""
    zero = np.ones(len(vectors), bool)
    for direction in basis:
        if zero.any():
            zero &= vectors.exact_signs(direction) == 0
    return zero
