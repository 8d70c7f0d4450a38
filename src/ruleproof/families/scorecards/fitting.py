"""A card that fits some rows, or a proof that none does. Floats propose, and whole numbers confirm."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ruleproof.families.scorecards.partial_scorecards import PartialScorecard, holding, patterns_of
from ruleproof.features.cuts import Literal
from ruleproof.features.splits import Axes
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.solvers import exact
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble, SparseRows
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

_FIRST_ROWS = 100
# These steer the floats. No answer rests on them.
_NO_MARGIN = 1e-7
_ZERO_DUAL = 1e-9
_SCALES = (*np.arange(0.5, 5, 0.5), *(5 * 2.0**power for power in range(16)))


class Refutation(NamedTuple):
    """So multiplied, the positive rows weigh as much as the negative ones, and no split may favour them."""

    rows: Rows
    multipliers: list[int]


class _Proposal(NamedTuple):
    points: Array | None  # under which each row has a margin of a half
    tight: Rows  # places among the rows


def _widest_margin(tightest: Array, is_followed: Array, signs: Array, labels: Array, budget: Budget) -> _Proposal:
    """For a given sum of absolute points, which favours few of them.

    A split's *level* is its points plus those of the looser splits on its axis, so a row needs one level an axis. The
    columns are the levels, the points above zero and below it, an offset and the margin.
    """
    count, rows, program = len(signs), len(labels), Program(presolve="off")
    weights, offset, margin = np.arange(count), 3 * count, 3 * count + 1
    program.add_columns(np.zeros(count), -INFINITY, INFINITY)
    program.add_columns(np.zeros(count), 0, np.where(signs < 0, 0, INFINITY))
    program.add_columns(np.zeros(count), 0, np.where(signs > 0, 0, INFINITY))
    program.add_columns(np.array([0.0, -1.0]), -INFINITY, INFINITY)
    side = np.where(labels, 1.0, -1.0)[:, None]
    margins = SparseRows(tightest, np.where(tightest >= 0, side, 0.0))
    program.add_rows(margins.beside(SparseRows.dense(np.hstack([side, -np.ones((rows, 1))]), offset)), 0)
    places = np.column_stack([weights, weights + 1, count + weights, 2 * count + weights])
    program.add_rows(SparseRows(places, np.column_stack(np.broadcast_arrays(1.0, -1.0 * is_followed, -1.0, 1.0))), 0, 0)
    program.add_rows([count + np.arange(2 * count)], 0, rows)
    program.solve(budget)
    budget.charge(program.work)
    values, tight = program.values, np.flatnonzero(np.abs(program.duals[:rows]) > _ZERO_DUAL)
    if values[margin] < _NO_MARGIN:
        return _Proposal(None, tight)
    return _Proposal((values[count : 2 * count] - values[2 * count : offset]) / (2 * values[margin]), tight)


class Fitter:
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.labels = axes.examples.labels

    def _signs(self, splits: Sequence[Literal]) -> Array:
        return self.axes.signs(*np.array([(split.feature, split.cut) for split in splits], np.int64).reshape(-1, 2).T)

    def _exactly(self, splits: Sequence[Literal], rows: Rows, budget: Budget) -> PartialScorecard | Refutation:
        """A split with a direction adds a row that keeps its points on the right side of zero."""
        matrix, signs = holding(self.axes, splits, rows), self._signs(splits)
        distinct, _ = patterns_of(np.column_stack([matrix.T, signs > 0, signs < 0]))
        splits, matrix, signs = [splits[at] for at in distinct.tolist()], matrix[:, distinct], signs[distinct]
        sides = np.where(self.labels[rows], 1, -1)[:, None]
        lines = (np.column_stack([matrix, np.ones(len(rows), np.int64)]) * sides).tolist()
        directions = np.diag(np.append(signs, 0))[np.flatnonzero(signs)].tolist()
        budget.charge(costs.EXACT_CELL * len(lines) * len(lines[0]))
        if not directions and (multipliers := exact.cancelling(lines)) is not None:
            return Refutation(rows, multipliers)
        strict = [at < len(lines) for at in range(len(lines) + len(directions))]
        multipliers, point = exact.alternative(lines + directions, strict, budget)
        if multipliers is None:
            return PartialScorecard.of(splits, point[:-1], -point[-1])
        multipliers = multipliers[: len(rows)]
        return Refutation(rows[np.flatnonzero(multipliers)], [multiplier for multiplier in multipliers if multiplier])

    def _rounded(self, splits: Sequence[Literal], points: Array, rows: Rows) -> PartialScorecard | None:
        used = np.flatnonzero(np.abs(points) > _NO_MARGIN)
        splits, labels = [splits[at] for at in used.tolist()], self.labels[rows]
        matrix, signs = holding(self.axes, splits, rows), self._signs(splits)
        for scale in _SCALES:
            whole = np.rint(scale * points[used]).astype(np.int64)
            totals = matrix @ whole
            if (highest := totals[~labels].max()) < (lowest := totals[labels].min()) and (whole * signs >= 0).all():
                return PartialScorecard.of(splits, whole.tolist(), (highest + lowest) // 2 + 1)
        return None

    def _fit(
        self, splits: Sequence[Literal], tightest: Array, is_followed: Array, rows: Rows, budget: Budget
    ) -> PartialScorecard | Refutation:
        labels = self.labels[rows]
        if labels.all() or not labels.any():
            return PartialScorecard({}, 0 if labels.all() else 1)
        with suppress(SolverTrouble):
            points, tight = _widest_margin(tightest, is_followed, self._signs(splits), labels, budget)
            if points is None and len(tight):
                if isinstance(answer := self._exactly(splits, rows[tight], budget), Refutation):
                    return answer
            elif points is not None and (card := self._rounded(splits, points, rows)) is not None:
                return card
        return self._exactly(splits, rows, budget)

    def on_every_split(
        self, rows: Rows, budget: Budget, most_splits: int | None = None
    ) -> PartialScorecard | Refutation | None:
        """On a few of the rows, and then on more as they are got wrong. None if that takes more than `most_splits`.

        Neighbouring values with one label can share the better of their levels, so no split is needed between them.
        """
        core = rows[:_FIRST_ROWS]
        while True:
            splits = Splits(self.axes.storage, core, at_changes_of=self.labels)
            if most_splits is not None and len(splits) > most_splits:
                return None
            is_followed = np.diff(splits.feature, append=-1) == 0
            answer = self._fit(list(splits), splits.tightest(), is_followed, core, budget)
            if isinstance(answer, Refutation):
                return self._exactly(list(Splits(self.axes.storage, answer.rows)), answer.rows, budget)
            wrong = rows[(answer.totals(self.axes, rows) >= answer.needed) != self.labels[rows]]
            if not len(wrong):
                return answer
            core = np.concatenate([core, wrong[: len(core)]])

    def on(self, splits: Sequence[Literal], budget: Budget) -> PartialScorecard | Refutation:
        """For all rows."""
        matrix = holding(self.axes, splits, np.arange(len(self.labels)))
        rows, pattern = patterns_of(matrix)
        budget.charge(costs.STEP + costs.PATTERN_A_ROW * len(matrix))
        if len(clashes := np.flatnonzero(self.labels != self.labels[rows[pattern]])):
            clash = clashes[len(clashes) // 2]
            return Refutation(np.array([rows[pattern[clash]], clash]), [1, 1])
        tightest = np.where(matrix[rows], np.arange(len(splits)), -1)
        return self._fit(splits, tightest, np.zeros(len(splits), bool), rows, budget)
