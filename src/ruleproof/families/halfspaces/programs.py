"""Floating-point programs that propose good directions. Whoever uses one checks it exactly."""

import numpy as np

from ruleproof.linear.separator import worst
from ruleproof.linear.vectors import Vectors
from ruleproof.runtime.budget import Budget
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble
from ruleproof.table.numbers import Array

_SPARE_ROWS = 20  # in each batch, beyond two for each coefficient
_ZERO = 1e-9
_SHORTFALL = -1e-6


def _optimum(vectors: Vectors, program: Program, basis: Array, least: Array, budget: Budget) -> Array | None:
    """The program's best direction whose margins reach `least`, adding rows as they fall short."""
    batch = 2 * len(basis) + _SPARE_ROWS
    rows = fresh = np.union1d(vectors.core, np.arange(0, len(vectors), max(1, len(vectors) // batch)))
    try:
        with np.errstate(all="ignore"):
            while len(fresh):
                projected = vectors.floats(fresh) @ basis
                if not np.isfinite(projected).all():
                    return None
                program.add_rows(projected, least[fresh])
                if not program.solve(budget):
                    return None
                budget.charge(program.work)
                direction = basis @ np.where(np.abs(program.values) > _ZERO, program.values, 0)
                fresh = np.setdiff1d(worst(vectors.margins(direction) - least, _SHORTFALL, batch), rows)
                rows = np.union1d(rows, fresh)
    except SolverTrouble:
        return None
    return direction if np.isfinite(direction).all() else None


def lightest(vectors: Vectors, support: Array, costs: Array, budget: Budget) -> Array | None:
    """The direction on `support` with the least weighted sum of absolute weights, which tends to be sparse."""
    basis, program = vectors.standard_basis(support), Program(presolve="off")
    if vectors.offset:
        costs, least = np.append(costs, 0.0), np.ones(len(vectors))
    else:
        least = np.where(vectors.examples.labels, 0.0, 1.0)
    program.add_columns(np.tile(costs, 2), 0, INFINITY)
    return _optimum(vectors, program, np.hstack([basis, -basis]), least, budget)


def widest(vectors: Vectors, least: Array, budget: Budget) -> Array | None:
    """The shortest direction whose margins reach `least`: the hard-margin support vector machine."""
    centre, spread = vectors.frame
    basis = np.eye(vectors.width) / spread.max()
    if vectors.offset:
        basis[-1] = np.append(-centre / spread.max(), 1)
    program = Program()
    program.add_columns(np.zeros(vectors.width), -INFINITY, INFINITY)
    program.minimise_squares(len(vectors.features))
    return _optimum(vectors, program, basis, least, budget)
