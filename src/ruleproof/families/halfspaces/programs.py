"""Floating-point programs that propose good directions. Whoever uses one checks it exactly."""

import numpy as np

from ruleproof.linear.separator import batch_of, worst
from ruleproof.linear.vectors import Coordinates, Vectors
from ruleproof.runtime.budget import Budget
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble, SparseRows
from ruleproof.table.numbers import Array

_ZERO = 1e-9
_SHORTFALL = -1e-6


def _optimum(coordinates: Coordinates, program: Program, least: Array, budget: Budget, *, split: bool) -> Array | None:
    """The program's best direction whose margins reach `least`, adding rows as they fall short.

    With `split`, its columns are the coordinates and then their negations.
    """
    vectors, size, batch = coordinates.vectors, coordinates.size, batch_of(coordinates.vectors.width)
    rows = fresh = np.union1d(vectors.core, np.arange(0, len(vectors), max(1, len(vectors) // batch)))
    try:
        with np.errstate(all="ignore"):
            while len(fresh):
                lines = coordinates.of_rows(fresh)
                if not np.isfinite(lines.values).all():
                    return None
                if split:
                    lines = lines.beside(SparseRows(lines.places + size, -lines.values))
                program.add_rows(lines, least[fresh])
                if not program.solve(budget):
                    return None
                budget.charge(program.work)
                point = np.where(np.abs(program.values) > _ZERO, program.values, 0)
                direction = coordinates.direction(point[:size] - point[size:] if split else point)
                fresh = np.setdiff1d(worst(vectors.margins(direction) - least, _SHORTFALL, batch), rows)
                rows = np.union1d(rows, fresh)
    except SolverTrouble:
        return None
    return direction if np.isfinite(direction).all() else None


def lightest(vectors: Vectors, support: Array, costs: Array, budget: Budget) -> Array | None:
    """The direction on `support` with the least weighted sum of absolute weights, which tends to be sparse."""
    program = Program(presolve="off")
    if vectors.offset:
        costs, least = np.append(costs, 0.0), np.ones(len(vectors))
    else:
        least = np.where(vectors.examples.labels, 0.0, 1.0)
    program.add_columns(np.tile(costs, 2), 0, INFINITY)
    return _optimum(vectors.standard(support), program, least, budget, split=True)


def widest(vectors: Vectors, least: Array, budget: Budget) -> Array | None:
    """The shortest direction whose margins reach `least`: the hard-margin support vector machine."""
    centre, spread = vectors.frame
    coordinates = Coordinates(vectors, np.arange(len(centre)), centre, np.full(len(spread), spread.max()))
    program = Program()
    program.add_columns(np.zeros(vectors.width), -INFINITY, INFINITY)
    program.minimise_squares(len(vectors.features))
    return _optimum(coordinates, program, least, budget, split=False)
