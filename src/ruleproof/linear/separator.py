"""Finding a direction that is positive on every row, or showing that there is none.

Floats only propose. A direction is confirmed on every row with exact signs, and its absence by whole multipliers under
which a few rows cancel.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ruleproof.linear.vectors import Direction, Vectors, directions_zero_on
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.solvers import exact
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble, SparseRows
from ruleproof.table.numbers import Array

# These steer the floats. No answer rests on them.
_TINY = 1e-300
_ZERO_DUAL = 1e-11
_ZERO_MARGIN = 1e-9
_SPARE_ROWS = 20  # a batch has so many more than two for each coordinate
_BATCHES_KEPT = 4  # of tight rows, for the next search to start from


@dataclass(frozen=True)
class Cancellation:
    """Rows whose signed vectors, times these positive numbers, sum to zero (within the subspace searched)."""

    rows: Array
    multipliers: list[int]


def worst(margins: Array, below: float, most: int) -> Array:
    rows = np.flatnonzero(~(margins > below))
    return rows if len(rows) <= most else rows[np.argpartition(margins[rows], most)[:most]]


def batch_of(coordinates: int) -> int:
    """The rows that a program takes in at a time."""
    return 2 * coordinates + _SPARE_ROWS


def _at_most_one(vector: Direction) -> Direction:
    largest = max(map(abs, filter(None, vector)))
    return [weight and weight / largest for weight in vector]


class Separator:
    """Looks for a direction that is positive on every active row, within a subspace.

    The subspace is that of the features in `support`, cut down to the directions that are zero on the rows `tied`.
    """

    def __init__(
        self,
        vectors: Vectors,
        budget: Budget,
        active: Array | None = None,
        support: Array | None = None,
        tied: Array | None = None,
        extra: Direction | None = None,
    ) -> None:
        """`extra` is one more vector on which the direction must be positive. In a cancellation it is row -1."""
        self.vectors, self.budget, self.active, self.extra = vectors, budget, active, extra
        self.support = np.arange(len(vectors.features)) if support is None else support
        self.columns = [*self.support.tolist(), *([vectors.width - 1] * vectors.offset)]
        self.basis: list[Direction] | None = None
        self._standard = vectors.standard(self.support)
        self.size = self._standard.size  # the number of coordinates
        if tied is not None and len(tied):
            self.basis = [_at_most_one(vector) for vector in directions_zero_on(vectors, tied, self.columns, budget)]
            floats = [[float(weight) if weight else 0.0 for weight in vector] for vector in self.basis]
            axes = np.array(floats).reshape(-1, vectors.width)
            extent = np.append(np.abs(vectors.frame[0]) + vectors.frame[1], [1] * vectors.offset)
            reach = np.abs(axes * extent).max(axis=1, initial=0)
            self._reach = np.where(reach > _TINY, reach, 1.0)
            self._axes, self.size = axes.T / self._reach, len(self.basis)

    def _floats(self, point: Array) -> Array:
        return self._standard.direction(point) if self.basis is None else self._axes @ point

    def _projected(self, rows: Array) -> SparseRows:
        if self.basis is None:
            return self._standard.of_rows(rows)
        return SparseRows.dense(self.vectors.floats(rows) @ self._axes)

    def _direction(self, point: Array) -> Direction:
        if self.basis is None:
            return [Fraction(weight) for weight in self._floats(point).tolist()]
        direction = [Fraction(0)] * self.vectors.width
        for share, vector in zip((point / self._reach).tolist(), self.basis, strict=True):
            rounded = Fraction(f"{share:.9e}")
            for at, weight in enumerate(vector):
                if weight:
                    direction[at] += rounded * weight
        return direction

    def _failures(self, direction: Direction) -> Array:
        failed = self.vectors.exact_signs(direction) <= 0
        return np.flatnonzero(failed if self.active is None else failed & self.active)

    def _whole_rows(self, rows: Array) -> tuple[list[exact.Vector], list[dict[int, int]]]:
        """The rows in coordinates of the subspace, and the directions that those coordinates stand for."""
        vectors, real = self.vectors, rows[rows >= 0]
        columns = self.columns
        if self.basis is None and self.extra is None:
            columns = vectors.present_on(real, columns)
        elif self.basis is not None:
            columns = [at for at in columns if any(vector[at] for vector in self.basis)]
        matrix, scales = vectors.whole_numbers(real, columns, self.budget)
        if self.extra is not None and (rows < 0).any():
            extra = [self.extra[at] * scale for at, scale in zip(columns, scales, strict=True)]
            matrix.insert(int(np.argmax(rows < 0)), exact.lowest_terms(extra))
        if self.basis is None:
            return matrix, [{at: scale} for at, scale in zip(columns, scales, strict=True)]
        whole = [
            exact.lowest_terms([vector[at] and vector[at] / scale for at, scale in zip(columns, scales, strict=True)])
            for vector in self.basis
        ]
        axes = [
            {at: weight * scale for at, weight, scale in zip(columns, own, scales, strict=True) if weight}
            for own in whole
        ]
        return exact.product(matrix, whole) if whole else [[] for _ in matrix], axes

    def _exactly(self, rows: Array) -> Direction | Cancellation:
        """The same loop in whole numbers, from the rows at which floats gave up."""
        rows = np.union1d(rows, np.full(int(self.extra is not None), -1)).astype(np.int64)
        while True:
            direction = [Fraction(0)] * self.vectors.width
            if len(rows):
                matrix, axes = self._whole_rows(rows)
                multipliers, point = exact.alternative(matrix, [True] * len(rows), self.budget)
                if multipliers is not None:
                    return Cancellation(rows[[m > 0 for m in multipliers]], [m for m in multipliers if m])
                for share, axis in zip(point, axes, strict=True):
                    for column, weight in axis.items():
                        direction[column] += share * weight
            if not len(failed := self._failures(direction)):
                return direction
            rows = np.union1d(rows, failed[:: max(1, len(failed) // (len(self.columns) + 2))])

    def _cancellation(self, rows: Array) -> Direction | Cancellation:
        multipliers = exact.cancelling(self._whole_rows(rows)[0]) if len(rows) else None
        return self._exactly(rows) if multipliers is None else Cancellation(rows, multipliers)

    def _first_rows(self, batch: int) -> Array:
        vectors, active = self.vectors, self.active
        known = vectors.core if active is None else vectors.core[active[vectors.core]]
        count = len(vectors) if active is None else int(active.sum())
        some = np.arange(0, count, max(1, count // batch))
        return np.union1d(known, some if active is None else np.flatnonzero(active)[some])

    def solve(self) -> Direction | Cancellation:
        """Maximise the least margin over a growing core, with each coordinate between -1 and 1."""
        vectors, size = self.vectors, self.size
        batch, program = batch_of(size), Program(presolve="off")
        program.add_columns(np.append(np.zeros(size), -1.0), np.append(np.full(size, -1.0), -INFINITY), 1)
        rows = np.zeros(0, np.int64)
        tight = np.zeros(0, np.int64)
        fresh = self._first_rows(batch)
        try:
            if self.extra is not None:
                rows = np.array([-1])
                extra = np.array([float(weight) for weight in self.extra])
                line = self._standard.of_vector(extra) if self.basis is None else extra @ self._axes
                program.add_rows(np.append(line / (np.abs(line).max(initial=0) or 1), -1)[None, :], 0)
            while size:
                with np.errstate(all="ignore"):
                    projected = self._projected(fresh)
                if not np.isfinite(projected.values).all():
                    break
                program.add_rows(projected.beside(SparseRows.dense(np.full((len(fresh), 1), -1.0), size)), 0)
                rows = np.concatenate([rows, fresh])
                program.solve(self.budget)
                self.budget.charge(program.work + costs.MARGIN_CELL * vectors.matrix.size)
                values, tight = program.values, rows[np.abs(program.duals) > _ZERO_DUAL]
                vectors.core = np.union1d(vectors.core[-_BATCHES_KEPT * batch :], tight[tight >= 0])
                if values[-1] < _ZERO_MARGIN:
                    return self._cancellation(tight)
                margins = vectors.margins(self._floats(values[:-1]))
                if self.active is not None:
                    margins[~self.active] = np.inf
                if margins.min() > 0:
                    direction = self._direction(values[:-1])
                    if not len(self._failures(direction)) and (
                        self.extra is None or sum(a * b for a, b in zip(direction, self.extra, strict=True)) > 0
                    ):
                        return direction
                    break
                fresh = np.setdiff1d(worst(margins, values[-1] / 2, batch), rows)
                if not len(fresh):
                    break
        except SolverTrouble:
            pass
        return self._exactly(tight)
