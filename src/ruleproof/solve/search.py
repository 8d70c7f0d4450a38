"""The state of the search for one class on one table. Each step leaves it true, however the step ends."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ruleproof.model.certificates import Evidence, LiteralPerTerm
from ruleproof.model.evidence import Verdict, Witness
from ruleproof.model.rules import Rule, Size
from ruleproof.search.bounds import Bound, Bounds, Measure, Scope
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.solve.answer import Answer, CountedRule, verdict_of
from ruleproof.solve.core import Core
from ruleproof.solve.problem import Problem
from ruleproof.sources.task import Tally
from ruleproof.wording import counted


class Best(NamedTuple):
    rule: Rule
    size: Size
    cost: int  # on all rows
    tally: Tally | None = None  # once they have been counted in full


class Search:
    def __init__(self, problem: Problem, other: "Search | None" = None) -> None:
        problem.rule_class.check_columns(problem.source.schema.columns)
        self.rule_class = problem.rule_class
        self.core: Core = Core(problem, other.core if other else None)
        self.best: Best | None = None
        self.bounds = Bounds()
        self.witness: Witness | None = None
        self.forced: Bound | None = None
        self.missed_specific = False
        self.decided_by: Learner | None = None  # the last learner whose `decide` finished
        self.infeasible: InfeasibleSubset | None = None  # what it found, if not a rule

    @property
    def fits_exactly(self) -> bool:
        return self.best is not None and self.best.cost == 0

    def verdict(self, problem: Problem) -> Verdict:
        return verdict_of(problem, self.best.cost if self.best else None, self.bounds)

    def keep_exact(self, rule: Rule) -> None:
        """One that has passed the scan."""
        self.best = Best(rule, self.rule_class.size(rule), cost=0)

    def consider(self, rule: Rule, free_errors: int = 0) -> int:
        """Count the rule on all rows, keep it if it is the best so far, and return its cost."""
        tally, size = self.core.source.tally(rule, self.core.task), self.rule_class.size(rule)
        to_beat = self.best and Incumbent(allowed=free_errors, cost=self.best.cost, size=self.best.size)
        if not to_beat or to_beat.is_beaten_by(size, tally.cost):
            self.best = Best(rule, size, tally.cost, tally)
        return tally.cost

    def adopt(self, bounds: Iterable[Bound]) -> None:
        """Bounds that were proved on the core as it now is."""
        for bound in bounds:
            self.bounds.prove(bound.measure, bound.at_least, bound.scope, partial(self.core.anchored, bound.evidence))

    def adopt_forced(self, forced: Bound) -> None:
        self.adopt([forced])
        if forced.at_least and (self.forced is None or forced.at_least > self.forced.at_least):
            self.forced = replace(forced, evidence=self.core.anchored(forced.evidence))

    def status(self, incumbent: Incumbent) -> str:
        size = counted(incumbent.size.terms, self.rule_class.part)
        if not incumbent.has_fewest_terms:
            return f"{self.rule_class.name}: {size}; at least {incumbent.least_terms} needed"
        literals = counted(incumbent.size.literals, "literal")
        return f"{self.rule_class.name}: {size}, {literals}; at least {incumbent.least_literals} literals needed"

    def _counted_best(self) -> CountedRule | None:
        if self.best is None:
            return None
        tally = self.best.tally or self.core.source.tally(self.best.rule, self.core.task)
        if tally.cost != self.best.cost:
            raise AssertionError("a rule that was found to fit does not")
        self.best = self.best._replace(tally=tally)
        return CountedRule(self.best.rule, self.best.size, tally)

    def _prove_what_follows(self, best: CountedRule, tolerated: int) -> None:
        self.bounds.prove_from_constants(self.rule_class, best.tally.label_weights, tolerated)
        terms = self.bounds.best(Measure.TERMS, Scope(tolerated))
        if terms is not None and terms.at_least > 1 and not self.rule_class.family.spare_terms:
            # No constant will do, and so no term is empty.
            evidence = Evidence(LiteralPerTerm(terms.evidence))
            self.bounds.prove(Measure.LITERALS, terms.at_least, terms.scope, lambda: evidence)

    def answer(self, problem: Problem) -> Answer:
        best = self._counted_best()
        if best is not None:
            self._prove_what_follows(best, problem.tolerated(best.cost))
        return Answer(
            problem=problem,
            best=best,
            bounds=Bounds(self.bounds),
            witness=self.witness,
            forced=self.forced,
            missed_specific=self.missed_specific,
        )
