"""A direct SAT encoding of a DNF or decision list over all the rows of a sample, solved by Glucose."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from pysat.card import CardEnc, EncType
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF, IDPool
from pysat.solvers import Glucose42

from ruleproof.checkers.sample import Sample
from ruleproof.model.classes import Family
from ruleproof.runtime.budget import Budget, TimeUp

_MOST_LITERALS = 30_000_000


@contextmanager
def _watched(interrupt: Callable[[], None], budget: Budget) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            if budget.over:
                interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


class Encoding:
    """`wrong[row]` may be true to excuse a row."""

    def __init__(self, sample: Sample, slots: int, budget: Budget, placed: Sequence[int] = ()) -> None:
        """The rows `placed`, of which no term holds two, go in the first slots in turn."""
        if slots * sample.heights.size > _MOST_LITERALS:
            raise TimeUp
        self.sample = sample
        self.budget = budget
        self.pool = IDPool()
        self.clauses = list[list[int]]()
        self.wrong = [self.pool.id(("wrong", row)) for row in range(len(sample))]
        self.used: list[int] = []
        for slot in range(slots):
            self._slot(slot)
        listed = sample.rule_class.family is Family.LIST
        for row in range(len(sample)):
            budget.check()
            (self._list_row if listed else self._dnf_row)(row, slots)
        self.clauses += [[self.pool.id(("holds", slot, row))] for slot, row in enumerate(placed[:slots])]
        if sample.rule_class.max_terms == 1 and not sample.rule_class.has_empty_rule(sample.examples.table.columns):
            self.clauses.append([self.pool.id(("on", 0))] if slots else [])

    def _slot(self, slot: int) -> None:
        used = []
        for ladder, heights in enumerate(self.sample.heights.T):
            fails = [
                self.pool.id(("fails", slot, ladder, height)) for height in np.unique(heights[heights > 0]).tolist()
            ]
            self.clauses += [[-lower, higher] for lower, higher in pairwise(fails)]
            used += fails[-1:]
        if self.sample.rule_class.max_width is not None:
            self.at_most(used, self.sample.rule_class.max_width)
        self.used += used

    def _fails(self, slot: int, row: int) -> list[int]:
        return [
            self.pool.id(("fails", slot, at, height))
            for at, height in enumerate(self.sample.heights[row].tolist())
            if height
        ]

    def _holds(self, slot: int, row: int) -> int:
        holds = self.pool.id(("holds", slot, row))
        self.clauses += [[-holds, -fails] for fails in self._fails(slot, row)]
        return holds

    def _dnf_row(self, row: int, slots: int) -> None:
        on = [self.pool.id(("on", slot)) for slot in range(slots)]
        if self.sample.inside[row]:
            holds = [self._holds(slot, row) for slot in range(slots)]
            self.clauses += [[self.wrong[row], *holds], *([-a, b] for a, b in zip(holds, on, strict=True))]
        else:
            self.clauses += [[self.wrong[row], -on[slot], *self._fails(slot, row)] for slot in range(slots)]

    def _list_row(self, row: int, slots: int) -> None:
        """Each entry, and then the default, is right about the row, or misses it, or comes after one that holds it."""
        sign, earlier = 1 if self.sample.inside[row] else -1, list[int]()
        for slot in range(slots + 1):
            misses = self._fails(slot, row) if slot < slots else []
            self.clauses.append([self.wrong[row], sign * self.pool.id(("says", slot)), *misses, *earlier])
            earlier += [self._holds(slot, row)] if slot < slots else []

    def at_most(self, literals: list[int], most: int) -> None:
        if most == 0:
            self.clauses += [[-literal] for literal in literals]
        elif most < len(literals):
            self.clauses += CardEnc.atmost(literals, most, vpool=self.pool, encoding=EncType.kmtotalizer).clauses

    def excuse(self, most: int) -> None:
        """Limit the weight of the excused rows, by tracking which running totals they reach."""
        totals = {0}
        self.clauses.append([self.pool.id(("total", 0, 0))])
        for row, weight in enumerate(self.sample.examples.weights.tolist()):
            self.budget.check()
            if len(self.clauses) > _MOST_LITERALS // 6:
                raise TimeUp
            for total in totals:
                before = self.pool.id(("total", row, total))
                after = [self.pool.id(("total", row + 1, total + weight))] if total + weight <= most else []
                self.clauses += [
                    [-before, self.pool.id(("total", row + 1, total))],
                    [-before, -self.wrong[row], *after],
                ]
            totals |= {total + weight for total in totals if total + weight <= most}

    def satisfiable(self) -> bool:
        with Glucose42(bootstrap_with=self.clauses) as solver, _watched(solver.interrupt, self.budget):
            if (answer := solver.solve_limited(expect_interrupt=True)) is None:
                raise TimeUp
            return bool(answer)


class _Reached(Exception):
    pass


def costs_at_least(
    hard: list[list[int]], wrong: Sequence[int], weights: Sequence[int], least: int, budget: Budget
) -> bool:
    """Whether every solution of the clauses makes true some of `wrong` that weigh `least` or more."""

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
