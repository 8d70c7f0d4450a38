"""What the search returns. The verdict is not stored: it follows from the best rule and the bounds."""

from dataclasses import dataclass

from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.rules import Rule, Size
from ruleproof.search.bounds import Bound, Bounds, Measure, Scope
from ruleproof.solve.problem import Problem
from ruleproof.sources.task import Tally


@dataclass(frozen=True)
class CountedRule:
    rule: Rule
    size: Size
    tally: Tally  # on all rows

    @property
    def cost(self) -> int:
        return self.tally.cost


def verdict_of(problem: Problem, cost: int | None, bounds: Bounds) -> Verdict:
    """The one place where a verdict is made. `cost` is that of the best rule on all rows, if there is a rule."""
    if cost is not None and cost <= problem.surely_within:
        return Verdict.FOUND
    if bounds.at_least(Measure.ERRORS) > problem.possibly_within:
        return Verdict.NONE
    return Verdict.UNKNOWN


@dataclass(frozen=True, kw_only=True, eq=False)
class Answer:
    problem: Problem
    best: CountedRule | None
    bounds: Bounds
    witness: Witness | None  # just if the verdict is `none`
    forced: Bound | None  # the errors that contradictory rows force, if they were counted
    missed_specific: bool  # the rule fits, but is not the specific one that was asked for

    def __post_init__(self) -> None:
        """A crash is better than a false claim."""
        if (self.witness is not None) != (self.verdict is Verdict.NONE):
            raise AssertionError("a witness goes with the verdict none, and with no other")
        if self.best is not None:
            most = self.problem.rule_class.max_literals
            if most is not None and self.best.size.literals > most:
                raise AssertionError("a rule is longer than its class allows")
            reached = {
                Measure.ERRORS: self.best.cost,
                Measure.TERMS: self.best.size.terms,
                Measure.LITERALS: self.best.size.literals,
            }
            best_scope = Scope(self.best.cost, self.best.size.terms)
            if any(self.bounds.at_least(measure, best_scope) > value for measure, value in reached.items()):
                raise AssertionError("a rule beats a bound that was proved of it")

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.problem, self.best.cost if self.best else None, self.bounds)

    @property
    def is_untried(self) -> bool:
        """Basic conditions are blind to text and lists, so beside those they say nothing of the errors of a class."""
        problem = self.problem
        is_blind = problem.rule_class.rich is None and problem.source.schema.has_contents
        return problem.is_untried or (is_blind and (self.best is None or self.best.cost > 0))

    @property
    def rule(self) -> Rule:
        """Of an answer that is known to have one."""
        if self.best is None:
            raise AssertionError("the search has no rule")
        return self.best.rule

    def bound(self, measure: Measure) -> Bound | None:
        """On errors, for every rule. On size, for those that compete with the best: on literals, with no more terms."""
        if measure is Measure.ERRORS:
            return self.bounds.best(measure)
        if self.best is None:
            return None
        most_terms = self.best.size.terms if measure is Measure.LITERALS else None
        return self.bounds.best(measure, Scope(self.problem.tolerated(self.best.cost), most_terms))

    @property
    def is_simplest(self) -> bool:
        least = self.at_least(Measure.TERMS), self.at_least(Measure.LITERALS)
        return self.best is not None and self.best.size <= least

    def at_least(self, measure: Measure) -> int:
        bound = self.bound(measure)
        return bound.at_least if bound else 0
