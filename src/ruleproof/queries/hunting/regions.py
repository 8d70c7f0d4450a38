"""Finding a run that lies in one box and in none of some others. It is a SAT problem, and nearly always an easy one."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ruleproof.queries.hunting.space import Box, Run, Space
from ruleproof.runtime.budget import Budget
from ruleproof.search.portfolio import drain
from ruleproof.solvers.sat import Sat
from ruleproof.table.numbers import Array


class Clash(NamedTuple):
    """Values that no run of a region has together."""

    values: tuple[int, ...]


class Region:
    def __init__(self, space: Space, box: Box, avoided: Sequence[Box]) -> None:
        """A value's variable is its number plus one."""
        self.space, self.box = space, box
        self._avoided = np.array(avoided, bool).reshape(len(avoided), len(box))
        self._sat = Sat()
        self._sat.new(len(box))
        for option in range(len(space)):
            variables = (np.arange(len(box))[space.values_of(option)] + 1).tolist()
            self._sat.add(variables)
            for one, other in combinations(variables, 2):
                self._sat.add([-one, -other])
        for value in np.flatnonzero(~box).tolist():
            self._sat.add([-value - 1])
        for other_box in avoided:  # a run must have some value that the box lacks
            self._sat.add((np.flatnonzero(~other_box) + 1).tolist())

    def run_with(self, values: Sequence[int], near: Run = ()) -> Run | Clash:
        """With all the values given, and as many as is easy of those that it should be near."""
        wished = [value for value in near if self.box[value] and value not in values]
        while not drain(self._sat.solve([value + 1 for value in (*values, *wished)]), Budget()):
            clashing = {variable - 1 for variable in self._sat.core()}
            if (given_up := next((value for value in reversed(wished) if value in clashing), None)) is None:
                return Clash(tuple(sorted(clashing)))
            wished.remove(given_up)
        return tuple(np.flatnonzero(self._sat.model()[1:]).tolist())

    def run_near(self, near: Run) -> Run | None:
        """None if the region is empty. The earlier values are the last to be given up."""
        return None if isinstance(found := self.run_with((), near), Clash) else found

    def choices(self, run: Array, option: int) -> Array:
        """The values that this option of a run could change to, its own among them."""
        values = self.space.values_of(option)
        inside = self._avoided[:, run]
        inside[:, option] = True
        is_barred = self._avoided[inside.all(axis=1), values].any(axis=0)
        return np.flatnonzero(self.box[values] & ~is_barred) + values.start
