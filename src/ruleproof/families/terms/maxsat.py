"""SAT searches that let some rows be wrong: for the fewest errors, and for the smallest rule within an allowance."""

from collections.abc import Callable

from ruleproof.families.terms.sat_model import Solution, TermModel
from ruleproof.runtime.budget import TooLarge
from ruleproof.search.incumbent import Steps

_MOST_COUNTER_VARIABLES = 1_500_000


def _trimmed_core(model: TermModel) -> Steps[list[int]]:
    core = model.sat.core()
    for _ in range(3):
        if len(core) < 2 or (yield from model.sat.solve(core[::-1])) or len(smaller := model.sat.core()) == len(core):
            break
        core = smaller
    return core


def fewest_errors(model: TermModel, seen: Callable[[Solution], None], proved: Callable[[int], None]) -> Steps[None]:
    """Core-guided MaxSAT (OLL), in slices and with rows taken in lazily, which python-sat's RC2 cannot do.

    Each core costs its lightest member's weight, and is replaced by a count that lets one member fail.
    """
    weights: dict[int, int] = {}
    successors: dict[int, tuple[list[int], int]] = {}
    postponed: list[tuple[list[int], int]] = []
    bound = 0

    def require(outputs: list[int], weight: int) -> None:
        if outputs:
            weights[-outputs[0]] = weights.get(-outputs[0], 0) + weight
            successors[-outputs[0]] = (outputs[1:], weight)

    while True:
        if (yield from model.sat.solve(sorted(weights, key=lambda literal: -weights[literal]))):
            seen(solution := model.solution())
            if wrong := model.unseen_mistakes(solution, 4 + len(model.selectors) // 16):
                for row in wrong:
                    model.add(row)
                    weights[model.selectors[row]] = int(model.encoding.examples.weights[row])
            elif not postponed:
                return
            else:  # disjoint cores come cheap, so counts wait until there are no more
                for core, least in postponed:
                    require(model.sat.counter([-literal for literal in core], len(core))[1:], least)
                postponed.clear()
            continue
        core = yield from _trimmed_core(model)
        least = min(weights[literal] for literal in core)
        proved(bound := bound + least)
        for literal in core:
            weights[literal] -= least
            if not weights[literal]:
                del weights[literal]
            if literal in successors:
                require(successors[literal][0], least)
        postponed.append((core, least))


class Allowance:
    """Keeps the weight of the rows that a soft model gives up at or under `most`, by a running sum over the rows."""

    def __init__(self, model: TermModel, most: int) -> None:
        self.model, self.most = model, most
        self._reached: dict[int, int] = {}  # a sum, and the variable that is true if the rows so far add up to it

    def _add(self, row: int) -> None:
        sat, weight = self.model.sat, int(self.model.encoding.examples.weights[row])
        self.model.add(row)
        right = self.model.selectors[row]
        sums = sorted(
            {*self._reached, *(total + weight for total in (0, *self._reached) if total + weight <= self.most)}
        )
        reached = {total: sat.new() for total in sums}
        for total, before in ((0, 0), *self._reached.items()):
            if before:
                sat.add([-before, reached[total]])
            sat.add(
                [
                    right,
                    *([-before] if before else []),
                    *([reached[total + weight]] if total + weight <= self.most else []),
                ]
            )
        self._reached = reached

    def solve(self, assumptions: list[int]) -> Steps[Solution | None]:
        """Raises TooLarge if the sums grow too many to count."""
        while (yield from self.model.sat.solve(assumptions)):
            solution = self.model.solution()
            if solution.cost(self.model.encoding) <= self.most:
                return solution
            for row in self.model.unseen_mistakes(solution, 4 + len(self.model.selectors) // 16):
                if self.model.sat.top + len(self._reached) > _MOST_COUNTER_VARIABLES:
                    raise TooLarge
                self._add(row)
                yield 1e-4 + 3e-6 * len(self._reached)
        return None
