"""A thin layer over HiGHS that checks every status and obeys the budget."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import highspy
import numpy as np

from ruleproof.runtime.budget import Budget
from ruleproof.runtime.costs import LP_CALL, LP_NONZERO, LP_PIVOT, LP_PIVOT_A_NONZERO
from ruleproof.table.numbers import Array

ModelStatus = highspy.HighsModelStatus
INFINITY = highspy.kHighsInf


class SolverTrouble(Exception):
    """HiGHS refused a model or lost its way. Callers fall back on exact arithmetic, or claim nothing."""


def _accepted(status: Any) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverTrouble


class SparseRows(NamedTuple):
    """Each line has as many entries as any other. Those that are zero are no entries, wherever they are said to be."""

    places: Array
    values: Array

    def beside(self, other: "SparseRows") -> "SparseRows":
        return SparseRows(np.hstack([self.places, other.places]), np.hstack([self.values, other.values]))

    @classmethod
    def dense(cls, values: Array, first_place: int = 0) -> "SparseRows":
        return cls(np.broadcast_to(first_place + np.arange(values.shape[1]), values.shape), values)


def _compressed(lines: SparseRows | Array | Sequence[Array]) -> tuple[int, Array, Array, Array]:
    """Also from a dense matrix, or for each line the places of its ones, to HiGHS's sparse form."""
    if isinstance(lines, SparseRows):
        line, entry = np.nonzero(lines.values)
        starts = np.searchsorted(line, np.arange(len(lines.values)))
        index, values = lines.places[line, entry], lines.values[line, entry]
    elif isinstance(lines, np.ndarray):
        line, index = np.nonzero(lines)
        starts = np.searchsorted(line, np.arange(len(lines)))
        values = lines[line, index].astype(np.float64)
    else:
        index = np.concatenate([np.zeros(0, np.int32), *lines])
        starts, values = np.cumsum([0, *map(len, lines)])[:-1], np.ones(len(index))
    return len(index), starts.astype(np.int32), index.astype(np.int32), values


def _each(value: float | Array, count: int) -> Array:
    return np.full(count, value, np.float64)


class Program:
    """Minimises. Rows and columns can be added between solves, which start from the last basis."""

    def __init__(self, **options: Any) -> None:
        self.highs = highspy.Highs()
        self.work = 0.0
        self.configure(output_flag=False, **options)

    def configure(self, **options: Any) -> None:
        for name, value in options.items():
            _accepted(self.highs.setOptionValue(name, value))

    def add_columns(self, costs: Array, low: float | Array, high: float | Array, entries: Array | None = None) -> None:
        count = len(costs)
        sparse = _compressed(np.zeros((count, 0)) if entries is None else entries)
        _accepted(self.highs.addCols(count, costs.astype(np.float64), _each(low, count), _each(high, count), *sparse))

    def add_rows(self, rows: SparseRows | Array | Sequence[Array], low: float | Array, high: float = INFINITY) -> None:
        count = len(rows.values if isinstance(rows, SparseRows) else rows)
        _accepted(self.highs.addRows(count, _each(low, count), _each(high, count), *_compressed(rows)))

    def bound_columns(self, low: Array, high: Array) -> None:
        """The first so many."""
        count, index = len(low), np.arange(len(low), dtype=np.int32)
        _accepted(self.highs.changeColsBounds(count, index, _each(low, count), _each(high, count)))

    def minimise_squares(self, count: int) -> None:
        """Add half the squares of the first `count` columns to the objective."""
        columns = self.highs.getNumCol()
        starts = np.minimum(np.arange(columns), count).astype(np.int32)
        index = np.arange(count, dtype=np.int32)
        triangular = int(highspy.HessianFormat.kTriangular)
        _accepted(self.highs.passHessian(columns, count, triangular, starts, index, np.ones(count)))

    def _run(self, seconds: float) -> Any:
        self.configure(time_limit=self.highs.getRunTime() + min(seconds, 1e9) + 1e-3)  # the limit spans all runs
        self.highs.run()
        steps = max(0, self.highs.getInfo().simplex_iteration_count)
        nonzeros = self.highs.getNumNz()
        self.work = LP_CALL + LP_NONZERO * nonzeros + steps * (LP_PIVOT + LP_PIVOT_A_NONZERO * nonzeros)
        return self.highs.getModelStatus()

    def solve(self, budget: Budget) -> bool:
        """True if optimal, False if infeasible."""
        self.configure(simplex_iteration_limit=max(200, 200_000_000 // max(1, self.highs.getNumNz())))
        work = 0.0
        while True:
            budget.check()
            status = self._run(budget.seconds_left)
            self.work = work = work + self.work
            if status in (ModelStatus.kOptimal, ModelStatus.kInfeasible):
                return bool(status == ModelStatus.kOptimal)
            if status not in (ModelStatus.kIterationLimit, ModelStatus.kTimeLimit):
                raise SolverTrouble

    @property
    def values(self) -> Array:
        return np.array(self.highs.getSolution().col_value)

    @property
    def duals(self) -> Array:
        return np.array(self.highs.getSolution().row_dual)
