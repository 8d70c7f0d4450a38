"""Incremental CaDiCaL, solved in short slices because it cannot be interrupted."""

from collections.abc import Generator, Sequence

import numpy as np
from pysat.card import ITotalizer
from pysat.solvers import Cadical195

from ruleproof.runtime import costs
from ruleproof.table.numbers import Array

_FEWEST_CONFLICTS = 50  # in a slice
_MOST_CONFLICTS = 1000
_SLICE_LITERALS = 2_000_000_000  # conflicts times the formula's size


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
            conflicts = min(_MOST_CONFLICTS, _SLICE_LITERALS // max(1, self._literals))
            self._solver.conf_budget(max(_FEWEST_CONFLICTS, conflicts))
            answer = self._solver.solve_limited(list(assumptions))
            propagations = self._solver.accum_stats()["propagations"]
            work = costs.SAT_CALL + costs.SAT_PROPAGATION * (propagations - self._propagations)
            work += costs.SAT_NEW_LITERAL * (self._literals - self._charged_literals)
            self._propagations, self._charged_literals = propagations, self._literals
            yield work + costs.SAT_OLD_LITERAL * self._literals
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
