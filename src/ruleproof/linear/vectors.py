"""Examples as signed vectors, so that a half-space fits if its weights have a positive product with each."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ruleproof.linear.design import Design
from ruleproof.model.rules.halfspace import Feature
from ruleproof.model.rules.signs import ROUNDING, UNDERFLOW, exact_signs, nearest_float
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.solvers import exact
from ruleproof.solvers.highs import SparseRows
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, scaled_integers

Direction = list[Fraction]
_ROWS_FOR_FRAME = 2000
_CELLS_A_WEIGHT = 2  # it is made once, and read again by whoever uses it


class Coordinates(NamedTuple):
    """For directions on some features: each is moved by its centre and divided by its spread. Any offset comes last.

    A category has no centre, so that its rows stay sparse.
    """

    vectors: "Vectors"
    support: Array
    centre: Array
    spread: Array

    @property
    def size(self) -> int:
        return len(self.support) + self.vectors.offset

    def direction(self, point: Array) -> Array:
        direction = np.zeros(self.vectors.width)
        direction[self.support] = weights = point[: len(self.support)] / self.spread
        if self.vectors.offset:
            direction[-1] = point[-1] - weights @ self.centre
        return direction

    def of_vector(self, vector: Array) -> Array:
        offset = vector[-1:] if self.vectors.offset else np.zeros(0)
        return np.append((vector[self.support] - offset.sum() * self.centre) / self.spread, offset)

    def of_rows(self, rows: Array) -> SparseRows:
        """Signed."""
        design = self.vectors.matrix.take(rows)
        places = design.places_in(self.support)
        wanted = places[design.numbered] >= 0
        of_numbers, of_ones = places[design.numbered[wanted]], places[design.ones]
        numbers = (design.numbers[:, wanted] - self.centre[of_numbers]) / self.spread[of_numbers]
        lines = SparseRows(np.broadcast_to(of_numbers, numbers.shape), numbers)
        lines = lines.beside(SparseRows(of_ones, np.append(1 / self.spread, 0.0)[of_ones]))
        if self.vectors.offset:
            lines = lines.beside(SparseRows.dense(np.ones((len(rows), 1)), len(self.support)))
        return lines._replace(values=lines.values * self.vectors.signs[rows, None])


class Vectors:
    """One column a feature, and with `offset` a last column of ones."""

    def __init__(self, examples: Examples, features: Sequence[Feature], *, offset: bool) -> None:
        self.examples, self.features, self.offset = examples, features, offset
        self.width = len(features) + offset
        self.signs = np.where(examples.labels, np.int8(1), np.int8(-1))
        self.matrix = Design.of(examples.table, features)
        self.core = np.zeros(0, np.int64)  # rows that mattered before, to start the next program from

    def __len__(self) -> int:
        return len(self.signs)

    @cached_property
    def largest(self) -> float:
        numbers = self.matrix.numbers
        return max(1.0, float(numbers.max(initial=0)), -float(numbers.min(initial=0)))

    @cached_property
    def frame(self) -> tuple[Array, Array]:
        """A centre and a spread for each feature, which bring the programs' coefficients near one."""
        low, high = (extreme / 2 for extreme in self.matrix.extremes(max(1, len(self) // _ROWS_FOR_FRAME)))
        centre, numbered = np.zeros(len(low)), self.matrix.numbered
        if self.offset:
            centre[numbered] = np.where((low > 0) | (high < 0), low + high, 0)[numbered]
        spread = np.maximum(np.abs(2 * high - centre), np.abs(2 * low - centre))
        return centre, np.where(spread > 1e-300, spread, 1.0)

    def standard(self, support: Array) -> Coordinates:
        centre, spread = self.frame
        return Coordinates(self, support, centre[support], spread[support])

    def floats(self, rows: Array) -> Array:
        """Signed, and dense."""
        matrix = self.matrix.take(rows).dense(np.arange(len(self.features)))
        return np.hstack([matrix, np.ones((len(rows), int(self.offset)))]) * self.signs[rows, None]

    def present_on(self, rows: Array, columns: Sequence[int] | Array) -> list[int]:
        """Those of the columns that are not categories which none of these rows has."""
        present = {*self.matrix.take(rows).present().tolist(), len(self.features)}
        return [int(column) for column in columns if column in present]

    def whole_numbers(
        self, rows: Array, columns: Sequence[int], budget: Budget
    ) -> tuple[list[exact.Vector], list[int]]:
        """The signed rows on these columns, each multiplied up to whole numbers, and by what.

        Raises TimeUp if there is no time to eliminate such a matrix, which nothing can interrupt.
        """
        cells = len(rows) * len(columns)
        budget.check(cells * (costs.EXACT_CELL + costs.EXACT_CELL_A_PIVOT * min(len(rows), len(columns))))
        table = self.examples.table.take(rows)
        matrix, scales = np.ones((len(rows), len(columns)), object), [1] * len(columns)
        for at, column in enumerate(columns):
            if column < len(self.features):
                feature = self.features[column]
                integers, denominator = scaled_integers(feature.values(table))
                shared = 1 if feature.scale(table) == 1 else math.gcd(feature.scale(table), *integers)
                matrix[:, at], scales[at] = integers // shared, denominator * feature.scale(table) // shared
        return (matrix * self.signs[rows, None].astype(object)).tolist(), scales

    def margins(self, direction: Array) -> Array:
        with np.errstate(all="ignore"):
            margins = self.matrix @ direction[: len(self.features)]
            margins += direction[-1] if self.offset else 0
            margins *= self.signs
        return margins

    def exact_signs(self, direction: Direction) -> Array:
        size = max(map(abs, filter(None, direction)), default=1)
        floats = np.array([nearest_float(Fraction(weight) / size) if weight else 0.0 for weight in direction])
        margins = self.margins(floats)
        band = (self.width + 4) * ROUNDING * np.abs(floats).sum() * self.largest + UNDERFLOW * self.largest
        unsure = np.flatnonzero(~((np.abs(margins) > band) & np.isfinite(margins)))
        signs = np.where(margins > 0, np.int8(1), np.int8(-1))
        if len(unsure):
            table = self.examples.table.take(unsure)
            used = [at for at in self.matrix.take(unsure).present().tolist() if direction[at]]
            bound = -Fraction(direction[-1]) / size if self.offset else Fraction(0)
            columns = [self.features[at].values(table) for at in used]
            weights = [Fraction(direction[at]) / size / self.features[at].scale(table) for at in used]
            signs[unsure] = exact_signs(columns, weights, bound, len(unsure)) * self.signs[unsure]
        return signs


def directions_zero_on(vectors: Vectors, rows: Array, columns: Sequence[int], budget: Budget) -> list[Direction]:
    """A basis of the directions, on these columns, whose product with each of the rows is zero."""
    budget.check(costs.EXACT_CELL * _CELLS_A_WEIGHT * max(0, len(columns) - len(rows)) * vectors.width)
    matrix, scales = vectors.whole_numbers(rows, columns, budget)
    basis, zero = [], Fraction(0)
    for vector in exact.null_space(matrix, len(columns)):
        basis.append(direction := [zero] * vectors.width)
        for column, weight, scale in zip(columns, vector, scales, strict=True):
            if weight:
                direction[column] = Fraction(weight * scale)
    return basis


def zero_on_all(vectors: Vectors, basis: Sequence[Direction], budget: Budget) -> Array:
    """The rows that are zero in every one of the directions."""
    supports = [{at for at, weight in enumerate(direction) if weight} for direction in basis]
    together = [Fraction(0)] * vectors.width
    for direction, support in zip(basis, supports, strict=True):
        for at in support:
            together[at] += direction[at]
    # Their sum rules out most rows at once. A direction on categories that the rest lack is zero on those.
    zero = vectors.exact_signs(together) == 0
    present = set(vectors.present_on(np.flatnonzero(zero), range(vectors.width)))
    for direction, support in zip(basis, supports, strict=True):
        budget.check()
        if zero.any() and not support.isdisjoint(present):
            zero &= vectors.exact_signs(direction) == 0
    return zero
