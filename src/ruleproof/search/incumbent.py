"""Searches are generators that yield the work of each step, so that several can take turns in a reproducible order."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.hints import Evidence

T = TypeVar("T")
Steps = Generator[float, None, T]
Size = tuple[int, int]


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


def run_portfolio(
    strategies: Sequence[tuple[Steps[None], Callable[[], float]]], done: Callable[[], bool]
) -> Steps[None]:
    """Step whichever engine has had least for its share, until `done` or all have finished."""
    spent = dict.fromkeys(range(len(strategies)), 0.0)
    while spent and not done():
        turn = min(spent, key=spent.__getitem__)
        steps, share = strategies[turn]
        if (work := next(steps, None)) is None:
            del spent[turn]
        else:
            spent[turn] += work / share()
            yield work


def evenly() -> float:
    return 1.0


@dataclass
class Bounds:
    """What has been proved of every rule in the class, by name: terms, literals and errors."""

    values: dict[str, int] = field(default_factory=lambda: {"terms": 0, "literals": 0, "errors": 0})
    evidence: dict[str, Evidence] = field(default_factory=dict)

    def __getitem__(self, name: str) -> int:
        return self.values[name]

    def prove(self, name: str, value: int, evidence: Callable[[], Evidence] | None = None) -> None:
        if value > self.values[name]:
            self.values[name] = int(value)
            self.evidence.pop(name, None)
            if evidence is not None:
                self.evidence[name] = evidence()


@dataclass
class Incumbent:
    """The best rule so far. Errors up to `allowed` are free; past that fewer errors win, and then the smaller size."""

    bounds: Bounds = field(default_factory=Bounds)
    allowed: int = 0
    cost: int = 1 << 62
    size: Size = (1 << 62, 0)
    build: Callable[[], Rule] | None = None  # decoding is put off, as most records are soon broken

    @property
    def tolerated(self) -> int:
        return max(self.cost, self.allowed)

    @property
    def fewest_errors(self) -> bool:
        return self.cost <= max(self.allowed, self.bounds["errors"])

    @property
    def fewest_terms(self) -> bool:
        return self.size[0] <= self.bounds["terms"]

    @property
    def simplest(self) -> bool:
        return self.fewest_terms and self.size[1] <= self.bounds["literals"]

    def offer(self, size: Size, build: Callable[[], Rule], cost: int = 0) -> bool:
        if better := (max(cost, self.allowed), size, cost) < (self.tolerated, self.size, self.cost):
            self.size, self.build, self.cost = size, build, cost
        return better
