"""Z3, solved in slices so that the clock and Ctrl-C can end it."""

from collections.abc import Sequence
from typing import TypeAlias

import z3

from ruleproof.runtime.budget import Budget, TimeUp

Formula: TypeAlias = z3.BoolRef
_FIRST_SLICE = 0.5  # seconds
_LONGEST_SLICE = 4.0


class Smt:
    """Each has a context of its own, as Z3's are not for several threads."""

    def __init__(self) -> None:
        self.context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=self.context)
        self._solver.set(ctrl_c=False)
        self._slice = 0.0

    def truth(self, value: bool) -> Formula:
        return z3.BoolVal(value, self.context)

    def all_of(self, formulas: Sequence[Formula]) -> Formula:
        return z3.And(*formulas, self.context)

    def any_of(self, formulas: Sequence[Formula]) -> Formula:
        return z3.Or(*formulas, self.context)

    def add(self, *formulas: Formula) -> None:
        self._solver.add(*formulas)

    def flag(self) -> Formula:
        return z3.FreshBool(ctx=self.context)

    def named(self, formula: Formula) -> Formula:
        """A variable that says the same, and is quicker to assume."""
        self.add((flag := self.flag()) == formula)
        return flag

    def can_hold(self, formulas: Sequence[Formula], budget: Budget) -> bool:
        """All at once. Raises TimeUp if that is not settled."""
        seconds = _FIRST_SLICE
        while True:
            budget.check()
            if seconds != self._slice:
                self._slice = seconds
                self._solver.set(timeout=int(1000 * seconds))
            if (answer := self._solver.check(*formulas)) != z3.unknown:
                return bool(answer == z3.sat)
            if self._solver.reason_unknown() not in ("timeout", "canceled"):
                raise TimeUp
            seconds = max(_FIRST_SLICE, min(2 * seconds, _LONGEST_SLICE, budget.seconds_left))

    def model(self) -> z3.ModelRef:
        return self._solver.model()

    def core(self) -> set[int]:
        """The ids of some of the formulas, which already cannot hold."""
        return {formula.get_id() for formula in self._solver.unsat_core()}
