"""Building and solving the checkers' formulas, on Glucose."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial

from pysat.card import CardEnc, EncType
from pysat.examples.hitman import Hitman
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF, IDPool
from pysat.solvers import Glucose42

from ruleproof.runtime.budget import Budget, TimeUp, TooLarge

_WATCH_SECONDS = 0.05
_MOST_WRITTEN_TOTALS = 5_000_000
_FEW_WEIGHTS = 20  # which have few totals, however heavy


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


# Where it is set, each formula that is found to have no solution is added, or a way to build one that says the same.
REFUTED: "ContextVar[list[Callable[[Budget], SatFormula]] | None]" = ContextVar("refuted formulas", default=None)


def _note_refuted(build: "Callable[[Budget], SatFormula]") -> None:
    if (refuted := REFUTED.get()) is not None:
        refuted.append(build)


class SatFormula:
    """Clauses over variables that are named by tuples."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.clauses: list[list[int]] = []
        self._pool = IDPool()

    @property
    def names(self) -> dict[int, tuple[object, ...]]:
        """Of its variables. Those of counters have none."""
        return dict(self._pool.id2obj)

    def legend(self) -> Iterator[str]:
        """What its variables mean."""
        yield "chosen I: item I is in the hitting set"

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
        if not answer:
            _note_refuted(lambda budget: self)
        return bool(answer)

    def with_weight_at_most(
        self, literals: Sequence[int], weights: Sequence[int], most: int, budget: Budget
    ) -> "SatFormula":
        """In clauses, the question that MaxSAT answers without any."""
        self.budget = budget
        if set(weights) == {1}:
            self.at_most(list(literals), most)
        elif len(weights) * most > _MOST_WRITTEN_TOTALS and len(weights) > _FEW_WEIGHTS:
            raise TooLarge
        else:
            self.weigh_at_most(literals, weights, most)
        return self


class _Reached(Exception):
    pass


def costs_at_least(formula: SatFormula, wrong: Sequence[int], weights: Sequence[int], least: int) -> bool:
    """Whether every solution of the clauses makes true some of `wrong` that weigh `least` or more.

    RC2 raises a lower bound with each core, so it can stop once that is high enough.
    """

    budget = formula.budget

    class Bounded(RC2):
        def process_core(self) -> None:
            super().process_core()
            if self.cost >= least:
                raise _Reached
            budget.check()

    weighted = WCNF()
    weighted.extend(formula.clauses)
    for variable, weight in zip(wrong, weights, strict=True):
        weighted.append([-variable], weight=weight)
    with Bounded(weighted, solver="g4", trim=3) as solver, _watched(solver.interrupt, budget), suppress(_Reached):
        model = solver.compute(expect_interrupt=True)
        budget.check()
        if model is not None and solver.cost < least:
            return False
    if least > 0:
        _note_refuted(partial(formula.with_weight_at_most, wrong, weights, least - 1))
    return True


def hitting_sets_weigh(least: int, sets: Sequence[Sequence[int]], weights: Sequence[int], budget: Budget) -> bool:
    """Whether any items that include one of each set weigh `least` or more. Items are numbered from 0."""
    if any(min(weights[item] for item in members) >= least for members in sets if members):
        return True
    formula, items = SatFormula(budget), sorted({item for members in sets for item in members})
    chosen = [formula.variable("chosen", item) for item in items]
    formula.clauses += [[formula.variable("chosen", item) for item in members] for members in sets]
    return costs_at_least(formula, chosen, [weights[item] for item in items], least)


def lightest_hitting_set(sets: list[list[int]], weights: Sequence[int]) -> list[int]:
    if not sets:
        return []
    with Hitman(bootstrap_with=sets, weights=dict(enumerate(weights)), solver="g4", htype="sorted") as solver:
        return list(solver.get())
