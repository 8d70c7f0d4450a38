"""Where a learner offers the rules that it finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from ruleproof.model.rules import Rule, Size
from ruleproof.search.bounds import Bounds, Measure, Scope

_NO_RULE = 1 << 62  # more errors, and more terms, than any rule has
Builder = Callable[[], Rule]  # decoding is put off, as most rules offered are soon beaten


class Keeper(Protocol):
    @property
    def tolerated(self) -> int:
        """A rule that costs more is not worth offering."""

    @property
    def most_literals(self) -> int | None:
        """If set, only short rules are wanted, and a search for them should end once it stops finding better ones."""

    def offer(self, size: Size, build: Builder, cost: int = 0) -> None: ...


@dataclass
class Incumbent:
    """The best rule so far. Errors up to `allowed` are free; past that fewer errors win, and then the smaller size."""

    bounds: Bounds = field(default_factory=Bounds)
    allowed: int = 0
    cost: int = _NO_RULE
    size: Size = field(default=Size(_NO_RULE, 0))
    build: Builder | None = None
    most_literals: None = None

    @property
    def tolerated(self) -> int:
        return max(self.cost, self.allowed)

    @property
    def least_errors(self) -> int:
        return self.bounds.at_least(Measure.ERRORS)

    @property
    def least_terms(self) -> int:
        """Of a rule that errs no more than is tolerated."""
        return self.bounds.at_least(Measure.TERMS, Scope(self.tolerated))

    @property
    def least_literals(self) -> int:
        """Of such a rule with no more terms than this one."""
        return self.bounds.at_least(Measure.LITERALS, Scope(self.tolerated, self.size.terms))

    @property
    def has_fewest_errors(self) -> bool:
        return self.cost <= max(self.allowed, self.least_errors)

    @property
    def has_fewest_terms(self) -> bool:
        return self.size.terms <= self.least_terms

    @property
    def is_simplest(self) -> bool:
        return self.has_fewest_terms and self.size.literals <= self.least_literals

    def is_beaten_by(self, size: Size, cost: int) -> bool:
        return (max(cost, self.allowed), size, cost) < (self.tolerated, self.size, self.cost)

    def offer(self, size: Size, build: Builder, cost: int = 0) -> None:
        if self.is_beaten_by(size, cost):
            self.size, self.build, self.cost = size, build, cost


class BestBySize:
    """The rule with the fewest errors at each number of literals, where it beats every shorter one."""

    tolerated = _NO_RULE

    def __init__(self, most_literals: int) -> None:
        self.most_literals = most_literals
        self._best: dict[int, tuple[int, int, Builder]] = {}  # by literals: the cost, the terms and the rule

    def offer(self, size: Size, build: Builder, cost: int = 0) -> None:
        kept = self._best.get(size.literals)
        if size.literals <= self.most_literals and (kept is None or (cost, size.terms) <= kept[:2]):
            self._best[size.literals] = cost, size.terms, build

    def rules(self) -> list[Rule]:
        rules, to_beat = [], _NO_RULE
        for literals in sorted(self._best):
            cost, _, build = self._best[literals]
            if cost < to_beat:
                rules.append(build())
                to_beat = cost
        return rules
