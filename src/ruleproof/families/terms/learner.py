"""What the learners on bit planes share."""

from functools import cached_property, partial

from ruleproof.families.terms.sat_model import Solution
from ruleproof.features import decoding
from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.model.classes import Family
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.incumbent import Incumbent, Size, Steps
from ruleproof.search.learner import Learner


class BooleanLearner(Learner):
    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.examples, self.rule_class)

    def size(self, terms: list[Cuts]) -> Size:
        count, literals = self.encoding.size(terms)
        return 1 if self.rule_class.family is Family.CONJUNCTION else count, literals

    def rule(self, solution: Solution) -> Rule:
        return decoding.formula(self.encoding, solution.terms)

    def tidy(self, solution: Solution) -> Solution:
        """The solution with nothing left to drop, and no new mistake."""
        encoding = self.encoding
        right = encoding.neg.all & ~encoding.union(encoding.neg, solution.terms)
        terms = [encoding.neg.prime(term, right) for term in solution.terms]
        if (kept := encoding.irredundant(terms)) or self.rule_class.has_empty_rule(self.examples.table.columns):
            terms = kept
        return Solution([(term, True) for term in terms])

    def offer(self, incumbent: Incumbent, solution: Solution) -> bool:
        solution = self.tidy(solution)
        return incumbent.offer(self.size(solution.terms), partial(self.rule, solution), solution.cost(self.encoding))

    def offer_terms(self, incumbent: Incumbent, terms: list[Cuts], cost: int = 0) -> bool:
        return cost <= incumbent.tolerated and self.offer(incumbent, Solution([(term, True) for term in terms]))

    def approximate(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        from ruleproof.families.terms.frontier import Frontier

        def found(terms: list[Cuts], cost: int) -> None:
            self.offer_terms(incumbent, terms, cost)

        yield from Frontier(self.encoding, self.seed).steps(found)
