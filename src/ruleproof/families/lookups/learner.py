"""The class of all functions: memorise the positives."""

from collections.abc import Iterator

import numpy as np

from ruleproof.families.lookups.rule import Lookup, listed_cell
from ruleproof.model.certificates import Evidence, Exhaustion
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime.budget import Budget
from ruleproof.search.bounds import Measure, Scope
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array


class LookupLearner(Learner):
    def _memorised(self, rows: Array) -> Lookup:
        table = self.examples.table.take(rows)
        names = tuple(column.name for column in table.columns)
        distinct = dict.fromkeys(zip(*map(table.cell_list, names), strict=True))
        return Lookup(names, tuple(tuple(map(listed_cell, table.columns, row)) for row in distinct))

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        return self.contradiction() or self._memorised(self.examples.labels)

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        rule = self._memorised(self.examples.labels)
        sink.offer(rule.size, lambda: rule)
        yield 0.0

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        return self.simplify_within(incumbent, budget)

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Forget as many of the lightest positives as the errors allow."""
        weights, scope = self.examples.weights, Scope(incumbent.tolerated)
        positives = np.flatnonzero(self.examples.labels)
        positives = positives[np.argsort(weights[positives], kind="stable")]
        forgotten = int(np.searchsorted(np.cumsum(weights[positives]), incumbent.tolerated, side="right"))
        rule = self._memorised(np.sort(positives[forgotten:]))
        incumbent.offer(rule.size, lambda: rule, int(weights[positives[:forgotten]].sum()))
        incumbent.bounds.prove(Measure.TERMS, rule.size.terms, scope, lambda: Evidence(Exhaustion()))
        incumbent.bounds.prove(Measure.LITERALS, rule.size.literals, scope, lambda: Evidence(Exhaustion()))
        yield 0.0

    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        yield self._memorised(self.examples.labels)


LEARNER = LookupLearner
