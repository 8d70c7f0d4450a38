"""Lower bounds, each with the rules that it speaks of and its evidence.

A bound can be had only by naming the rules that it is wanted for, so none is ever used outside its scope.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ruleproof.model.certificates import ConstantsErr, Evidence
from ruleproof.model.classes import RuleClass


class Measure(Enum):
    ERRORS = auto()  # in units of weight
    TERMS = auto()
    LITERALS = auto()


class Scope(NamedTuple):
    """The rules of a class with at most so many errors and terms. None is no limit."""

    most_errors: int | None = None
    most_terms: int | None = None

    def includes(self, other: "Scope") -> bool:
        return _admits(self.most_errors, other.most_errors) and _admits(self.most_terms, other.most_terms)


def _admits(limit: int | None, other: int | None) -> bool:
    return limit is None or (other is not None and other <= limit)


EVERY_RULE = Scope()
EXACT_RULES = Scope(most_errors=0)


@dataclass(frozen=True)
class Bound:
    """Every rule in the scope has at least so many errors, terms or literals."""

    measure: Measure
    at_least: int
    scope: Scope
    evidence: Evidence


class Bounds:
    """What has been proved of one class on one set of rows. It holds on any set that contains those."""

    def __init__(self, proved: Iterable[Bound] = ()) -> None:
        self._proved = list(proved)

    def __iter__(self) -> Iterator[Bound]:
        return iter(self._proved)

    def best(self, measure: Measure, scope: Scope = EVERY_RULE) -> Bound | None:
        best = None
        for bound in self._proved:
            applies = bound.measure is measure and bound.scope.includes(scope)
            if applies and (not best or bound.at_least > best.at_least):
                best = bound
        return best

    def at_least(self, measure: Measure, scope: Scope = EVERY_RULE) -> int:
        bound = self.best(measure, scope)
        return bound.at_least if bound else 0

    def restate(self, new: Bound) -> None:
        """Add a bound in place of those that say no more, even if they say as much."""
        self._proved = [
            old
            for old in self._proved
            if not (old.measure is new.measure and old.at_least <= new.at_least and new.scope.includes(old.scope))
        ]
        self._proved.append(new)

    def prove(self, measure: Measure, at_least: int, scope: Scope, evidence: Callable[[], Evidence]) -> None:
        """The evidence is gathered only if the bound is news."""
        if at_least > self.at_least(measure, scope):
            self.restate(Bound(measure, int(at_least), scope, evidence()))

    def adopt(self, others: Iterable[Bound]) -> None:
        for bound in others:
            if bound.at_least > self.at_least(bound.measure, bound.scope):
                self.restate(bound)

    def prove_from_constants(self, rule_class: RuleClass, label_weights: dict[bool, int], most_errors: int) -> None:
        """A rule with no term or no literal is a constant, which errs on all rows of the other label."""
        too_wrong = {answer: label_weights[not answer] > most_errors for answer in (False, True)}
        scope = Scope(most_errors)
        if all(too_wrong[answer] for answer in rule_class.family.termless):
            self.prove(Measure.TERMS, 1, scope, lambda: Evidence(ConstantsErr()))
        if all(too_wrong.values()):
            self.prove(Measure.LITERALS, 1, scope, lambda: Evidence(ConstantsErr()))
