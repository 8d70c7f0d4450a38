"""Where a learner offers the rules that it finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from ruleproof.model.rules import Rule, Size
from ruleproof.search.bounds import Bounds, Measure, Scope

_NO_RULE = 1 << 62  # more errors, and more terms, than any rule has
_LITERALS_AHEAD = 5  # past the worthiest rule, and a third of its length, as a term may pay only once it is whole
_LEAST_PROGRESS = 0.003  # as a share of the errors
_NEARLY_PAYING = 0.005  # likewise, by which a rule may fall short here and still pay on other rows
Builder = Callable[[], Rule]  # decoding is put off, as most rules offered are soon beaten


class SolutionSink(Protocol):
    @property
    def tolerated(self) -> int:
        """A rule that costs more is not worth offering."""

    @property
    def most_literals(self) -> int | None:
        """If set, only short rules are wanted, as they are for predicting. It may change as rules are offered."""

    @property
    def starts(self) -> tuple[Rule, ...]:
        """Rules of the class that did well on other rows."""

    def could_pay(self, literals: int, cost: int) -> bool:
        """Whether a draft of about this size and cost is worth the work of making it a rule."""

    def offer(self, size: Size, build: Builder, cost: int = 0) -> None: ...


@dataclass
class Incumbent:
    """The best rule so far. Errors up to `allowed` are free; past that fewer errors win, and then the smaller size."""

    bounds: Bounds = field(default_factory=Bounds)
    allowed: int = 0
    is_best_fit: bool = False  # so that no verdict depends on it
    cost: int = _NO_RULE
    size: Size = field(default=Size(_NO_RULE, 0))
    build: Builder | None = None
    most_literals: None = None
    starts: tuple[Rule, ...] = ()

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

    def could_pay(self, literals: int, cost: int) -> bool:
        return True

    def is_beaten_by(self, size: Size, cost: int) -> bool:
        return (max(cost, self.allowed), size, cost) < (self.tolerated, self.size, self.cost)

    def offer(self, size: Size, build: Builder, cost: int = 0) -> None:
        if self.is_beaten_by(size, cost):
            self.size, self.build, self.cost = size, build, cost


class BestBySize:
    """The rule with the fewest errors at each number of literals, where it beats every shorter one.

    `objective` takes a rule's literals and cost, and says how far a longer rule pays for its length. Among those that
    pay, `reading` says likewise which is the *worthiest*. Rules much longer than that one are not sought, and a better
    one among those is no progress.
    """

    tolerated = _NO_RULE

    def __init__(
        self,
        longest: int,
        starts: tuple[Rule, ...],
        objective: Callable[[int, int], float],
        reading: Callable[[int, int], float],
    ) -> None:
        self._reading = reading
        self.longest = self.most_literals = longest
        self.starts = starts
        self.progress = 0  # how often it has been made
        self._objective = objective
        self._best: dict[int, tuple[int, int, Builder]] = {}  # by literals: the cost, the terms and the rule
        self._objectives: dict[int, float] = {}

    def could_pay(self, literals: int, cost: int) -> bool:
        no_longer = (objective for size, objective in self._objectives.items() if size <= literals)
        return self._objective(literals, round(cost * (1 - _NEARLY_PAYING))) <= min(no_longer, default=math.inf)

    def offer(self, size: Size, build: Builder, cost: int = 0) -> None:
        kept = self._best.get(size.literals)
        if size.literals > self.longest or (kept is not None and (cost, size.terms) > kept[:2]):
            return
        no_longer = (cost for literals, (cost, _, _) in self._best.items() if literals <= size.literals)
        to_beat = min(no_longer, default=_NO_RULE)
        self._best[size.literals] = cost, size.terms, build
        self._objectives[size.literals] = self._objective(size.literals, cost)
        shortest_description = min(self._objectives, key=self._objectives.__getitem__)
        paying = (literals for literals in self._best if literals <= shortest_description)
        worthiest = min(paying, key=lambda literals: self._reading(literals, self._best[literals][0]))
        self.most_literals = min(self.longest, worthiest + _LITERALS_AHEAD + worthiest // 3)
        if size.literals <= worthiest and cost < to_beat * (1 - _LEAST_PROGRESS):
            self.progress += 1

    @property
    def least_objective(self) -> float:
        return min(self._objectives.values(), default=math.inf)

    def rules(self) -> list[Rule]:
        """Those that could pay. The others are not worth writing."""
        rules, to_beat = [], _NO_RULE
        for literals in sorted(self._best):
            cost, _, build = self._best[literals]
            if cost < to_beat and (not cost or not literals or self.could_pay(literals, cost)):
                rules.append(build())
                to_beat = cost
        return rules
