"""The learner of half-spaces: those with the fewest weights, and good ones on noisy rows."""

from collections.abc import Iterator

import numpy as np

from ruleproof.families.halfspaces import regression, rounding
from ruleproof.families.halfspaces.separating import MANY_FEATURES, Separating
from ruleproof.families.halfspaces.sparsest import Sparsest, all_sparsest
from ruleproof.guarantees.logistic import chance
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array

_MOST_SELECTED = 30

_SHORT_RULE_SLACK = 0.02  # the share of errors that a short rule may add for the sake of small weights
_RANDOM_PULL = (0.5, 1.5)
_RIDGE_EXPONENTS = (-3, 0)
_REFITS = 10


class HalfspaceLearner(Separating):
    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        return Sparsest(self, incumbent, budget).steps()

    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        return all_sparsest(self, size.literals, budget)

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        """Logistic regression, sparse and then full, which is made to ignore the rows that it gets most wrong."""
        vectors, only_short = self.vectors, sink.most_literals is not None
        for accepting in (True, False):
            self.offer_rule(sink, rounding.halfspace(vectors, self._constant(accepting=accepting)))
        yield costs.STEP
        work = costs.REGRESSION + costs.REGRESSION_CELL * len(vectors) * min(len(vectors.features), MANY_FEATURES)

        def offer(weights: Array) -> None:
            cost = rounding.least_cost(vectors, weights)
            if cost is None or not sink.could_pay(int(np.count_nonzero(weights)), cost):
                return
            if rule := rounding.rounded_within(vectors, weights, cost * (1 + _SHORT_RULE_SLACK if only_short else 1)):
                self.offer_rule(sink, rule)

        support = np.arange(len(vectors.features))
        limit = self.rule_class.max_literals
        if limit == 0:
            return
        for weights in regression.forward_selection(vectors, min(_MOST_SELECTED, limit or _MOST_SELECTED)):
            offer(weights)
            if len(vectors.features) > min(MANY_FEATURES, limit or MANY_FEATURES):
                support = self.support(weights)
            yield work
            if sink.most_literals is not None and np.count_nonzero(weights) >= sink.most_literals:
                return
        if only_short:
            return
        while True:
            pull = self.random.uniform(*_RANDOM_PULL, len(vectors))
            ridge = 10 ** self.random.uniform(*_RIDGE_EXPONENTS)
            for _ in range(_REFITS):
                weights, margins, _ = regression.logistic(vectors, support, pull, ridge)
                offer(weights)
                pull = 2 * chance(margins)
                yield work * (1 + len(support) / _MOST_SELECTED)


LEARNER = HalfspaceLearner
