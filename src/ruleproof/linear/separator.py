"""Finding a direction that is positive on every row, or showing that there is none.

Floats only propose. A direction is confirmed on every row with exact signs, and its absence by whole multipliers under
which a few rows cancel.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ruleproof.linear.subspace import Axis, Subspace
from ruleproof.linear.vectors import Direction
from ruleproof.runtime import costs
from ruleproof.solvers import exact
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble, SparseRows
from ruleproof.table.numbers import Array

# These steer the floats. No answer rests on them.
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


class Separator:
    """Looks in a subspace for a direction that is positive on every active row."""

    def __init__(self, within: Subspace, active: Array | None = None, extra: Direction | None = None) -> None:
        """`extra` is one more vector on which the direction must be positive. In a cancellation it is row -1."""
        self.within, self.active, self.extra = within, active, extra
        self.vectors, self.budget = within.vectors, within.budget

    def _failures(self, direction: Direction) -> Array:
        failed = self.vectors.exact_signs(direction) <= 0
        return np.flatnonzero(failed if self.active is None else failed & self.active)

    def _whole_rows(self, rows: Array) -> tuple[list[exact.Vector], list[Axis]]:
        """Row -1 can only come first."""
        return self.within.whole_rows(rows[rows >= 0], self.extra if (rows < 0).any() else None)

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
            rows = np.union1d(rows, failed[:: max(1, len(failed) // (self.within.size + 2))])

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
        vectors, size = self.vectors, self.within.size
        batch, program = batch_of(size), Program(presolve="off")
        program.add_columns(np.append(np.zeros(size), -1.0), np.append(np.full(size, -1.0), -INFINITY), 1)
        rows = np.zeros(0, np.int64)
        tight = np.zeros(0, np.int64)
        fresh = self._first_rows(batch)
        try:
            if self.extra is not None:
                rows = np.array([-1])
                line = self.within.of_vector(np.array([float(weight) for weight in self.extra]))
                program.add_rows(np.append(line / (np.abs(line).max(initial=0) or 1), -1)[None, :], 0)
            while size:
                with np.errstate(all="ignore"):
                    projected = self.within.of_rows(fresh)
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
                margins = vectors.margins(self.within.floats_at(values[:-1]))
                if self.active is not None:
                    margins[~self.active] = np.inf
                if margins.min() > 0:
                    direction = self.within.direction_at(values[:-1])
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
