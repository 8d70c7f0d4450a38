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
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble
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
        self._floats = vectors.standard_basis(self.support)
        if tied is not None and len(tied):
            self.basis = directions_zero_on(vectors, tied, self.columns)
            scaled = [[weight / max(map(abs, vector)) for weight in vector] for vector in self.basis]
            self.basis = scaled
            self._floats = (
                np.array([[float(weight) for weight in vector] for vector in scaled]).reshape(-1, vectors.width).T
            )
            reach = np.abs(
                self._floats.T * np.append(np.abs(vectors.frame[0]) + vectors.frame[1], [1] * vectors.offset)
            ).max(axis=1, initial=0)
            self._reach = np.where(reach > _TINY, reach, 1.0)
            self._floats = self._floats / self._reach

    def _direction(self, point: Array) -> Direction:
        if self.basis is None:
            return [Fraction(weight) for weight in (self._floats @ point).tolist()]
        shares = [Fraction(f"{share:.9e}") for share in point / self._reach]
        return [
            sum((share * vector[at] for share, vector in zip(shares, self.basis, strict=True)), Fraction(0))
            for at in range(self.vectors.width)
        ]

    def _failures(self, direction: Direction) -> Array:
        failed = self.vectors.exact_signs(direction) <= 0
        return np.flatnonzero(failed if self.active is None else failed & self.active)

    def _whole_rows(self, rows: Array) -> tuple[list[exact.Vector], list[dict[int, int]]]:
        """The rows in coordinates of the subspace, and the directions that those coordinates stand for."""
        matrix, scales = self.vectors.whole_numbers(rows[rows >= 0])
        if self.extra is not None and (rows < 0).any():
            matrix.insert(
                int(np.argmax(rows < 0)), exact.lowest_terms([w * s for w, s in zip(self.extra, scales, strict=True)])
            )
        if self.basis is None:
            return [[row[at] for at in self.columns] for row in matrix], [{at: scales[at]} for at in self.columns]
        columns = [exact.lowest_terms([w / s for w, s in zip(vector, scales, strict=True)]) for vector in self.basis]
        axes = [{at: weight * scales[at] for at, weight in enumerate(column)} for column in columns]
        return exact.product(matrix, columns) if columns else [[] for _ in matrix], axes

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
        vectors, size = self.vectors, self._floats.shape[1]
        batch, program = 2 * size + _SPARE_ROWS, Program(presolve="off")
        program.add_columns(np.append(np.zeros(size), -1.0), np.append(np.full(size, -1.0), -INFINITY), 1)
        rows = np.zeros(0, np.int64)
        tight = np.zeros(0, np.int64)
        fresh = self._first_rows(batch)
        try:
            if self.extra is not None:
                rows = np.array([-1])
                line = np.array([float(weight) for weight in self.extra]) @ self._floats
                program.add_rows(np.append(line / (np.abs(line).max(initial=0) or 1), -1)[None, :], 0)
            while size:
                with np.errstate(all="ignore"):
                    projected = vectors.floats(fresh) @ self._floats
                if not np.isfinite(projected).all():
                    break
                program.add_rows(np.hstack([projected, np.full((len(fresh), 1), -1.0)]), 0)
                rows = np.concatenate([rows, fresh])
                program.solve(self.budget)
                self.budget.charge(program.work + costs.MARGIN_CELL * vectors.matrix.size)
                values, tight = program.values, rows[np.abs(program.duals) > _ZERO_DUAL]
                vectors.core = np.union1d(vectors.core[-_BATCHES_KEPT * batch :], tight[tight >= 0])
                if values[-1] < _ZERO_MARGIN:
                    return self._cancellation(tight)
                margins = vectors.margins(self._floats @ values[:-1])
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
