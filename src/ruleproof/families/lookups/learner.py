"""The class of all functions: memorise the positives."""

import numpy as np

from ruleproof.model.rules import Lookup, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps
from ruleproof.search.learner import InfeasibleSubset, Learner


class LookupLearner(Learner):
    def _memorised(self, rows: np.ndarray) -> Lookup:
        table = self.examples.table.take(rows)
        names = tuple(column.name for column in self.examples.table.columns)
        return Lookup(names, tuple(dict.fromkeys(zip(*map(table.cell_list, names), strict=True))))

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.examples.contradiction():
            return InfeasibleSubset(np.array(pair), irreducible=True)
        return self._memorised(self.examples.labels)

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        yield from self.simplify_within(incumbent, budget)

    def approximate(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        rule = self._memorised(self.examples.labels)
        incumbent.offer(rule.size, lambda: rule)
        yield 0.0

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Forget the lightest positives."""
        positives = np.flatnonzero(self.examples.labels)
        positives = positives[np.argsort(self.examples.weights[positives], kind="stable")]
        forgotten = int(np.searchsorted(np.cumsum(self.examples.weights[positives]), incumbent.tolerated, side="right"))
        rule = self._memorised(np.sort(positives[forgotten:]))
        incumbent.offer(rule.size, lambda: rule, int(self.examples.weights[positives[:forgotten]].sum()))
        incumbent.bounds.prove("terms", rule.size[0], Evidence)
        incumbent.bounds.prove("literals", rule.size[1], Evidence)
        yield 0.0
