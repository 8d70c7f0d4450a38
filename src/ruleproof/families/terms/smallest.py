"""The smallest DNF or decision list by SAT: more slots until a rule exists, then fewer literals until none does."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ruleproof.families.terms.maxsat import Allowance
from ruleproof.families.terms.sat_model import Solution, TermModel
from ruleproof.features.encoding import Encoding
from ruleproof.runtime.budget import TooLarge
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps
from ruleproof.table.numbers import Array

MOST_VARIABLES = 300_000
MOST_COUNTED = 1_000_000  # variables times the count, which is about the clauses of a totalizer
Apart = tuple[Array, Array]  # positives that need a term each, and the negatives that keep them apart
NOBODY: Apart = (np.zeros(0, np.int64), np.zeros(0, np.int64))


class Attempt:
    """The question whether a rule with so many terms errs by at most `tolerated`."""

    def __init__(self, encoding: Encoding, slots: int, listed: bool, tolerated: int, apart: Apart, seed: int) -> None:
        self.model = TermModel(encoding, slots, listed, soft=tolerated > 0, seed=seed)
        self.apart = apart
        self.solve = Allowance(self.model, tolerated).solve if tolerated else self.model.solve
        for slot, row in enumerate(encoding.pos.rows[apart[0][:slots]].tolist()):
            self.model.add(row, slot)
        for row in encoding.pos.rows[apart[0][slots:]].tolist():
            self.model.add(row)

    @property
    def rows(self) -> Array:
        return np.union1d(self.model.rows, self.model.encoding.neg.rows[self.apart[1]])

    def evidence(self) -> Evidence:
        encoding = self.model.encoding
        if self.model.soft:  # merged rows stand for several, so only the whole core shows their weight
            return Evidence()
        positions = encoding.examples.positions
        return Evidence(positions(self.rows), apart=positions(encoding.pos.rows[self.apart[0]]))


def smallest(
    encoding: Encoding,
    incumbent: Incumbent,
    offer: Callable[[Solution], None],
    listed: bool,
    seed: int,
    apart: Callable[[], Apart] = lambda: NOBODY,
) -> Steps[None]:
    """Other strategies may improve the incumbent between steps; an attempt that they overtake is dropped."""
    bounds = incumbent.bounds
    try:
        while not incumbent.simplest and (slots := bounds["terms"]) * len(encoding.top) <= MOST_VARIABLES:
            attempt = Attempt(encoding, slots, listed, incumbent.tolerated, apart(), seed)
            counter: list[int] = []
            while not incumbent.simplest and slots == bounds["terms"] and len(apart()[0]) <= len(attempt.apart[0]):
                if incumbent.fewest_terms and not counter:
                    if attempt.model.used.size * incumbent.size[1] > MOST_COUNTED:
                        return
                    counter = attempt.model.sat.counter(attempt.model.used.ravel().tolist(), incumbent.size[1])
                most = incumbent.size[1] - 1 if incumbent.fewest_terms else None
                steps = attempt.solve([-counter[most]] if most is not None and most < len(counter) else [])
                state = partial(_question, incumbent, apart)
                solution = yield from _unless_overtaken(steps, state)
                if isinstance(solution, Solution):
                    offer(solution)
                elif solution is None and most is None:
                    bounds.prove("terms", slots + 1, attempt.evidence)
                elif solution is None and most is not None:
                    bounds.prove("literals", most + 1, attempt.evidence)
    except TooLarge:
        return


def _question(incumbent: Incumbent, apart: Callable[[], Apart]) -> object:
    return incumbent.bounds["terms"], incumbent.size if incumbent.fewest_terms else None, len(apart()[0])


def _unless_overtaken(steps: Steps[Solution | None], question: Callable[[], object]) -> Steps[Solution | bool | None]:
    """The answer, or False if the question changed first."""
    asked = question()
    while question() == asked:
        try:
            yield next(steps)
        except StopIteration as finished:
            answer: Solution | None = finished.value
            return answer
    return False
