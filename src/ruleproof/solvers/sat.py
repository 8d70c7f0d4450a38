"""Incremental CaDiCaL, solved in short slices because it cannot be interrupted."""

from collections.abc import Generator, Sequence

import numpy as np
from pysat.card import ITotalizer
from pysat.solvers import Cadical195

from ruleproof.table.numbers import Array

_SLICE_CONFLICTS = 1000


class Sat:
    def __init__(self) -> None:
        self._solver = Cadical195()
        self._literals = 0
        self._propagations = 0
        self._charged_literals = 0
        self.top = 0

    def new(self, count: int = 1) -> int:
        """The first of `count` consecutive new variables."""
        self.top += count
        return self.top - count + 1

    def add(self, clause: list[int]) -> None:
        self._literals += len(clause) + 4
        self._solver.add_clause(clause)

    def counter(self, literals: Sequence[int], most: int) -> list[int]:
        """Variables of which the i-th is forced true once more than i of `literals` are, for i up to `most`."""
        if not literals:
            return []
        with ITotalizer(list(literals), ubound=most, top_id=self.top) as totalizer:
            self.top = max(self.top, totalizer.top_id)
            for clause in totalizer.cnf.clauses:
                self.add(clause)
            return list(totalizer.rhs)

    def solve(self, assumptions: Sequence[int] = ()) -> Generator[float, None, bool]:
        """Yields the work of each slice."""
        while True:
            self._solver.conf_budget(max(50, min(_SLICE_CONFLICTS, 2_000_000_000 // max(1, self._literals))))
            answer = self._solver.solve_limited(list(assumptions))
            propagations = self._solver.accum_stats()["propagations"]
            work = 1e-4 + 3e-7 * (propagations - self._propagations) + 2e-7 * (self._literals - self._charged_literals)
            self._propagations, self._charged_literals = propagations, self._literals
            yield work + 5e-9 * self._literals
            if answer is not None:
                return bool(answer)

    def model(self) -> Array:
        """The truth of each variable, by its number."""
        values = np.zeros(self.top + 1, bool)
        model = np.array(self._solver.get_model(), np.int64)
        values[model[model > 0]] = True
        return values

    def core(self) -> list[int]:
        return self._solver.get_core() or []
