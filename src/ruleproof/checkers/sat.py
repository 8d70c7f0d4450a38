"""Building and solving the checkers' formulas, on Glucose."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pysat.card import CardEnc, EncType
from pysat.examples.hitman import Hitman
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF, IDPool
from pysat.solvers import Glucose42

from ruleproof.runtime.budget import Budget, TimeUp

_WATCH_SECONDS = 0.05


@contextmanager
def _watched(interrupt: Callable[[], None], budget: Budget) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if budget.over:
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


class Formula:
    """Clauses over variables that are named by tuples."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.clauses: list[list[int]] = []
        self._pool = IDPool()

    def variable(self, *name: object) -> int:
        return int(self._pool.id(name))

    def at_most(self, literals: list[int], most: int) -> None:
        if most == 0:
            self.clauses += [[-literal] for literal in literals]
        elif most < len(literals):
            self.clauses += CardEnc.atmost(literals, most, vpool=self._pool, encoding=EncType.kmtotalizer).clauses

    def weigh_at_most(self, literals: Sequence[int], weights: Sequence[int], most: int) -> None:
        """("total", i, t) is forced true if some of the true literals among the first i weigh t together."""
        totals = {0}
        self.clauses.append([self.variable("total", 0, 0)])
        for at, (literal, weight) in enumerate(zip(literals, weights, strict=True)):
            self.budget.check()
            for total in totals:
                before = self.variable("total", at, total)
                self.clauses.append([-before, self.variable("total", at + 1, total)])
                if total + weight <= most:
                    self.clauses.append([-before, -literal, self.variable("total", at + 1, total + weight)])
                else:
                    self.clauses.append([-before, -literal])
            totals |= {total + weight for total in totals if total + weight <= most}

    def satisfiable(self) -> bool:
        with Glucose42(bootstrap_with=self.clauses) as solver, _watched(solver.interrupt, self.budget):
            answer = solver.solve_limited(expect_interrupt=True)
        if answer is None:
            raise TimeUp
        return bool(answer)


class _Reached(Exception):
    pass


def costs_at_least(
    hard: list[list[int]], wrong: Sequence[int], weights: Sequence[int], least: int, budget: Budget
) -> bool:
    """Whether every solution of the clauses makes true some of `wrong` that weigh `least` or more.

    RC2 raises a lower bound with each core, so it can stop once that is high enough.
    """

    class Bounded(RC2):
        def process_core(self) -> None:
            super().process_core()
            if self.cost >= least:
                raise _Reached
            budget.check()

    formula = WCNF()
    formula.extend(hard)
    for variable, weight in zip(wrong, weights, strict=True):
        formula.append([-variable], weight=weight)
    with Bounded(formula, solver="g4", trim=3) as solver, _watched(solver.interrupt, budget):
        try:
            model = solver.compute(expect_interrupt=True)
        except _Reached:
            return True
        budget.check()
        return model is None or solver.cost >= least


def hitting_sets_weigh(least: int, sets: Sequence[Sequence[int]], weights: Sequence[int], budget: Budget) -> bool:
    """Whether any items that include one of each set weigh `least` or more. Items are numbered from 0."""
    items = sorted({item for members in sets for item in members})
    clauses = [[item + 1 for item in members] for members in sets]
    return costs_at_least(clauses, [item + 1 for item in items], [weights[item] for item in items], least, budget)


def lightest_hitting_set(sets: list[list[int]], weights: Sequence[int]) -> list[int]:
    if not sets:
        return []
    with Hitman(bootstrap_with=sets, weights=dict(enumerate(weights)), solver="g4", htype="sorted") as solver:
        return list(solver.get())
