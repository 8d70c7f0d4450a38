"""Strategies are generators that yield the work of each step, so that they can take turns in a reproducible order."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, TypeVar

from ruleproof.runtime.budget import Budget

T = TypeVar("T")
Steps = Generator[float, None, T]


class Strategy(NamedTuple):
    steps: Steps[None]
    share: Callable[[], float] = lambda: 1.0  # of the work, against the others; asked anew after each step
    waits_for: float = 0.0  # the work that each of the others does before its first step


class CountsWork:
    """A part of a search that adds up its work, for a strategy to yield."""

    work = 0.0

    def spent(self) -> float:
        """Since it was last asked."""
        work, self.work = self.work, 0.0
        return work


def never() -> bool:
    return False


def drain(steps: Steps[T], budget: Budget) -> T:
    """Run to the end. Raises TimeUp if the budget ends first."""
    while True:
        try:
            work = next(steps)
        except StopIteration as finished:
            result: T = finished.value
            return result
        budget.charge(work)
        budget.check()


def run_portfolio(strategies: Sequence[Strategy], done: Callable[[], bool]) -> Steps[None]:
    """Step whichever strategy has had least for its share, until `done` or all have finished (stride scheduling)."""
    spent = {turn: strategy.waits_for for turn, strategy in enumerate(strategies)}
    while spent and not done():
        turn = min(spent, key=spent.__getitem__)
        steps, share, _ = strategies[turn]
        if (work := next(steps, None)) is None:
            del spent[turn]
        else:
            spent[turn] += work / share()
            yield work
