"""The fewest weights, by implicit hitting sets.

Rows that cancel on some features show that every fitting half-space weighs one of the others. So no half-space has
fewer weights than it takes to hit all such sets, and each set of features that fails yields a new one.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ruleproof.families.halfspaces import programs
from ruleproof.families.halfspaces.separating import Separating
from ruleproof.linear.separator import Cancellation
from ruleproof.model.certificates import Evidence, PartialCancellations
from ruleproof.model.rules import Halfspace
from ruleproof.runtime import costs
from ruleproof.runtime.budget import METERED, Budget
from ruleproof.search.bounds import EXACT_RULES, Measure
from ruleproof.search.hitting import hitting_set
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array

_REWEIGHTINGS = 3
_REWEIGHTING_FLOOR = 0.02
_RANDOM_COSTS = (0.2, 1)
_TURNS_A_PRUNING = 8
_NODES_A_TURN = 100


class Sparsest:
    def __init__(self, learner: Separating, incumbent: Incumbent, budget: Budget) -> None:
        self.learner = learner
        self.incumbent = incumbent
        self.budget = budget
        self.features = len(learner.vectors.features)
        self.cancellations: list[Cancellation] = []
        self.needs: list[Array] = []  # for each, the features of which one is needed

    def _attempt(self, support: Array) -> Steps[bool]:
        """Whether these features suffice. If so, their half-space is offered; if not, a need is recorded."""
        learner, incumbent, meter = self.learner, self.incumbent, self.budget.child(METERED)
        answer = learner.separate(meter, support=support)
        if isinstance(answer, Cancellation):
            self.needs.append(learner.uncancelled(answer, meter))
            self.cancellations.append(answer)
        elif len(learner.support(answer)) <= incumbent.size.literals:
            rule = learner.smallest_weights(answer, meter)
            if rule.size == incumbent.size and not self.needs:  # as few weights as the first rule, and smaller ones
                incumbent.build = lambda: rule
            incumbent.offer(rule.size, lambda: rule)
        yield meter.spent + costs.HALFSPACE_ATTEMPT
        return not isinstance(answer, Cancellation)

    def _sparse_direction(self, prices: Array) -> Steps[Array]:
        """Reweighted L1 minimisation (Candès, Wakin and Boyd, 2008)."""
        vectors, first = self.learner.vectors, self.learner.direction
        direction = np.array([float(weight / (max(map(abs, first)) or 1)) for weight in first])
        for _ in range(_REWEIGHTINGS):
            meter = self.budget.child(METERED)
            lighter = programs.lightest(vectors, np.arange(self.features), prices, meter)
            yield meter.spent
            if lighter is None:
                break
            direction, sizes = lighter, np.abs(lighter[: self.features]) * vectors.frame[1]
            prices = 1 / (sizes / (sizes.max() or 1) + _REWEIGHTING_FLOOR)
        return direction

    def _prune(self, prices: Array) -> Steps[None]:
        """From a sparse direction, try to drop each feature, the weakest first."""
        direction = yield from self._sparse_direction(prices)
        support = self.learner.support(direction)
        suffices = yield from self._attempt(support)
        if not suffices:
            support = self.learner.support(self.learner.direction)
        strengths = np.abs(direction[support]) * self.learner.vectors.frame[1][support]
        for feature in support[np.argsort(strengths, kind="stable")]:
            fewer = support[support != feature]
            if all(np.isin(need, fewer).any() for need in self.needs):
                suffices = yield from self._attempt(fewer)
                support = fewer if suffices else support

    def _evidence(self) -> Evidence:
        parts = tuple(self.learner.evidence_for(self.learner.as_subset(each)) for each in self.cancellations)
        rows = sorted({row for part in parts for row in part.rows or ()})
        return Evidence(PartialCancellations(parts), tuple(rows))

    def steps(self) -> Steps[None]:
        incumbent, random = self.incumbent, self.learner.random
        for turn in count():
            if incumbent.is_simplest:
                return
            if turn % _TURNS_A_PRUNING == 0:
                prices = random.uniform(*_RANDOM_COSTS, self.features) if turn else np.ones(self.features)
                yield from self._prune(prices)
            ones = np.ones(self.features, np.int64)
            fewest = hitting_set(self.needs, ones, self.budget, nodes=_NODES_A_TURN * (turn + 1))
            at_least = int(min(fewest.bound, incumbent.size.literals))
            incumbent.bounds.prove(Measure.LITERALS, at_least, EXACT_RULES, self._evidence)
            yield fewest.work
            support = fewest.items
            while support is not None and len(support) < incumbent.size.literals:
                suffices = yield from self._attempt(support)
                if suffices:
                    break
                support = np.union1d(support, random.choice(self.needs[-1], 1))


def all_sparsest(learner: Separating, weights: int, budget: Budget) -> Iterator[Halfspace]:
    """One for each set of so many features, where no fewer suffice. Any other such set has a feature outside it."""
    every, needs = np.arange(len(learner.vectors.features)), list[Array]()
    while True:
        support = hitting_set(needs, np.ones(len(every), np.int64), budget, most_items=weights).items
        budget.check()
        if support is None:
            return
        answer = learner.separate(budget, support=support)
        if isinstance(answer, Cancellation):
            needs.append(learner.uncancelled(answer, budget))
        else:
            yield learner.smallest_weights(answer, budget)
            needs.append(np.setdiff1d(every, support))
