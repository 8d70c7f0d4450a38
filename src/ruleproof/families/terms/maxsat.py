"""SAT searches that let some rows be wrong: for the fewest errors, and for a rule within an allowance."""

from collections.abc import Callable, Sequence

from ruleproof.families.terms.sat_model import TermModel
from ruleproof.families.terms.solution import Solution
from ruleproof.runtime import costs
from ruleproof.runtime.budget import TooLarge
from ruleproof.search.portfolio import Steps

_MOST_VARIABLES = 1_500_000
_TRIMMINGS = 3
_NEW_ROWS = 4  # of each label, from each solution's mistakes;
_ROWS_A_NEW_ROW = 16  # and one more for so many that are in


def _unseen_mistakes(model: TermModel, solution: Solution) -> list[int]:
    return model.unseen_mistakes(solution, _NEW_ROWS + len(model.selectors) // _ROWS_A_NEW_ROW)


def _trimmed_core(model: TermModel) -> Steps[list[int]]:
    """Solving again under the core alone, in another order, often gives a smaller one."""
    core = model.sat.core()
    for _ in range(_TRIMMINGS):
        if len(core) < 2:
            break
        satisfiable = yield from model.sat.solve(core[::-1])
        if satisfiable or len(model.sat.core()) == len(core):
            break
        core = model.sat.core()
    return core


def fewest_errors(model: TermModel, seen: Callable[[Solution], None], proved: Callable[[int], None]) -> Steps[None]:
    """Core-guided MaxSAT by OLL (Morgado, Dodaro and Marques-Silva, 2014), in slices and with rows taken in lazily.

    Some assumption of each core must fail, so the bound rises by the lightest one's weight. That much is taken off each
    of them, and put on a new assumption that at most one fails; if that fails too, on at most two, and so on.
    """
    weights: dict[int, int] = {}  # by assumption
    looser: dict[int, list[int]] = {}  # for "at most k fail", the outputs of its counter from k + 1 on
    postponed: list[tuple[list[int], int]] = []  # disjoint cores come cheap, so counters wait until there are no more
    bound = 0

    def assume_at_most(outputs: list[int], weight: int) -> None:
        if outputs:
            weights[-outputs[0]] = weights.get(-outputs[0], 0) + weight
            looser[-outputs[0]] = outputs[1:]

    def relax(core: list[int], weight: int) -> None:
        for assumption in core:
            weights[assumption] -= weight
            if not weights[assumption]:
                del weights[assumption]
            assume_at_most(looser.get(assumption, []), weight)
        postponed.append((core, weight))

    while True:
        satisfiable = yield from model.sat.solve(sorted(weights, key=lambda assumption: -weights[assumption]))
        if not satisfiable:
            core = yield from _trimmed_core(model)
            lightest = min(weights[assumption] for assumption in core)
            bound += lightest
            proved(bound)
            relax(core, lightest)
            continue
        solution = model.solution()
        seen(solution)
        if wrong := _unseen_mistakes(model, solution):
            for row in wrong:
                model.add(row)
                weights[model.selectors[row]] = int(model.encoding.examples.weights[row])
        elif postponed:
            for core, weight in postponed:
                failures = model.sat.counter([-assumption for assumption in core], len(core))
                assume_at_most(failures[1:], weight)
            postponed.clear()
        else:
            return


class ErrorAllowance:
    """Keeps the weight of the rows that a soft model gives up at or under `most`, by a running sum over the rows."""

    def __init__(self, model: TermModel, most: int) -> None:
        self.model = model
        self.most = most
        self._reached: dict[int, int] = {}  # a sum, and a variable forced true if some rows given up so far weigh that

    def _add(self, row: int) -> None:
        sat, weight = self.model.sat, int(self.model.encoding.examples.weights[row])
        self.model.add(row)
        right = self.model.selectors[row]
        totals = {*self._reached, *(total + weight for total in (0, *self._reached) if total + weight <= self.most)}
        reached = {total: sat.new() for total in sorted(totals)}

        def giving_up(total: int) -> list[int]:
            """What follows if this row is given up on top of that total: the new total, or a contradiction."""
            return [reached[total + weight]] if total + weight <= self.most else []

        sat.add([right, *giving_up(0)])
        for total, before in self._reached.items():
            sat.add([-before, reached[total]])
            sat.add([right, -before, *giving_up(total)])
        self._reached = reached

    def solve(self, assumptions: Sequence[int]) -> Steps[Solution | None]:
        """Raises TooLarge if the sums grow too many to count."""
        while True:
            satisfiable = yield from self.model.sat.solve(assumptions)
            if not satisfiable:
                return None
            solution = self.model.solution()
            if solution.cost(self.model.encoding) <= self.most:
                return solution
            for row in _unseen_mistakes(self.model, solution):
                if self.model.sat.top + len(self._reached) > _MOST_VARIABLES:
                    raise TooLarge
                self._add(row)
                yield costs.STEP + costs.SAT_RUNNING_TOTAL * len(self._reached)
