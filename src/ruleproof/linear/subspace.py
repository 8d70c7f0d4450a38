"""The directions among which a separator is sought, in float coordinates for programs and in whole ones for proofs."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property

import numpy as np

from ruleproof.linear.vectors import Direction, Vectors, directions_zero_on
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.solvers import exact
from ruleproof.solvers.highs import SparseRows
from ruleproof.table.numbers import Array

Axis = dict[int, int]  # a direction, as its non-zero weights by column
_TINY = 1e-300


class Subspace(ABC):
    size: int  # its number of coordinates

    def __init__(self, vectors: Vectors, support: Array | None, budget: Budget) -> None:
        self.vectors = vectors
        self.budget = budget
        self.support = np.arange(len(vectors.features)) if support is None else support
        self.columns = [*self.support.tolist(), *([vectors.width - 1] if vectors.offset else [])]

    @abstractmethod
    def of_rows(self, rows: Array) -> SparseRows: ...

    @abstractmethod
    def of_vector(self, vector: Array) -> Array: ...

    @abstractmethod
    def floats_at(self, point: Array) -> Array: ...

    @abstractmethod
    def direction_at(self, point: Array) -> Direction:
        """One near the point that lies exactly in the subspace."""

    @abstractmethod
    def whole_rows(self, rows: Array, extra: Direction | None) -> tuple[list[exact.Vector], list[Axis]]:
        """Any `extra` vector and then the rows, in whole coordinates; and the directions that those stand for."""


class OnFeatures(Subspace):
    """All directions on the features in `support`."""

    def __init__(self, vectors: Vectors, support: Array | None, budget: Budget) -> None:
        super().__init__(vectors, support, budget)
        self._standard = vectors.standard(self.support)
        self.size = self._standard.size

    def of_rows(self, rows: Array) -> SparseRows:
        return self._standard.of_rows(rows)

    def of_vector(self, vector: Array) -> Array:
        return self._standard.of_vector(vector)

    def floats_at(self, point: Array) -> Array:
        return self._standard.direction(point)

    def direction_at(self, point: Array) -> Direction:
        return [Fraction(weight) for weight in self.floats_at(point).tolist()]

    def whole_rows(self, rows: Array, extra: Direction | None) -> tuple[list[exact.Vector], list[Axis]]:
        columns = self.vectors.present_on(rows, self.columns) if extra is None else self.columns
        matrix, scales = self.vectors.whole_numbers(rows, columns, self.budget)
        if extra is not None:
            matrix.insert(0, exact.lowest_terms([extra[at] * scale for at, scale in zip(columns, scales, strict=True)]))
        return matrix, [{at: scale} for at, scale in zip(columns, scales, strict=True)]


class ThroughRows(Subspace):
    """Those of them that are zero on the rows `tied`."""

    def __init__(self, vectors: Vectors, support: Array | None, tied: Array, budget: Budget) -> None:
        super().__init__(vectors, support, budget)
        self.basis = directions_zero_on(vectors, tied, self.columns, budget)
        self.size = len(self.basis)
        self._axes: list[Axis] = []
        for direction in self.basis:
            weights = {at: weight for at, weight in enumerate(direction) if weight}
            self._axes.append(dict(zip(weights, exact.lowest_terms(list(weights.values())), strict=True)))
        self._largest = [max(map(abs, axis.values())) for axis in self._axes]
        floats = np.zeros((self.size, vectors.width))
        for line, axis, largest in zip(floats, self._axes, self._largest, strict=True):
            line[list(axis)] = [weight / largest for weight in axis.values()]
        extent = np.append(np.abs(vectors.frame[0]) + vectors.frame[1], [1] if vectors.offset else [])
        reach = np.abs(floats * extent).max(axis=1, initial=0)
        self._reach = np.where(reach > _TINY, reach, 1.0)
        self._floats = floats.T / self._reach

    @cached_property
    def moved(self) -> list[int]:
        """The columns on which some direction is not zero."""
        return sorted({at for axis in self._axes for at in axis})

    def of_rows(self, rows: Array) -> SparseRows:
        self.budget.check(costs.EXACT_CELL * len(rows) * self.size)
        return SparseRows.dense(self.vectors.floats(rows) @ self._floats)

    def of_vector(self, vector: Array) -> Array:
        return vector @ self._floats

    def floats_at(self, point: Array) -> Array:
        return self._floats @ point

    def direction_at(self, point: Array) -> Direction:
        direction = [Fraction(0)] * self.vectors.width
        for share, axis, largest in zip((point / self._reach).tolist(), self._axes, self._largest, strict=True):
            rounded = Fraction(f"{share:.9e}") / largest
            for at, weight in axis.items():
                direction[at] += rounded * weight
        return direction

    def whole_rows(self, rows: Array, extra: Direction | None) -> tuple[list[exact.Vector], list[Axis]]:
        columns = self.vectors.present_on(rows, self.moved)
        matrix, scales = self.vectors.whole_numbers(rows, columns, self.budget)
        common = math.lcm(*scales)  # every row is multiplied by this, which changes no sign and no cancellation
        lines = [
            {at: cell * (common // scale) for at, cell, scale in zip(columns, row, scales, strict=True) if cell}
            for row in matrix
        ]
        if extra is not None:
            lines.insert(0, {at: weight for at, weight in enumerate(exact.lowest_terms(extra)) if weight})
        products = [
            [sum(line[at] * axis[at] for at in line.keys() & axis.keys()) for axis in self._axes] for line in lines
        ]
        return products, self._axes


def subspace(vectors: Vectors, budget: Budget, support: Array | None = None, tied: Array | None = None) -> Subspace:
    if tied is None or not len(tied):
        return OnFeatures(vectors, support, budget)
    return ThroughRows(vectors, support, tied, budget)
