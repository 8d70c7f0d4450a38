from itertools import combinations

import numpy as np

from ruleproof.model.certificates import Evidence, Exhaustion
from ruleproof.search.bounds import EXACT_RULES, Measure
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.table.table import Kind
from votes.rule import Vote


class VoteLearner(Learner):
    def _shortest_first(self):
        flags = [column.name for column in self.examples.table.columns if column.kind is Kind.BOOLEAN]
        for size in range(len(flags) + 1):
            for names in combinations(flags, size):
                yield from (Vote(names, needed) for needed in range(size + 2))

    def _errors(self, rule):
        return self.examples.cost(rule.evaluate(self.examples.table))

    def decide(self, budget):
        fitting = (rule for rule in self._shortest_first() if not self._errors(rule))
        return next(fitting, InfeasibleSubset(np.arange(len(self.examples))))

    def simplify(self, incumbent, budget):
        shortest = self.decide(budget)
        incumbent.offer(shortest.size, lambda: shortest)
        incumbent.bounds.prove(Measure.LITERALS, shortest.size.literals, EXACT_RULES, lambda: Evidence(Exhaustion()))
        yield 0.0

    def approximate(self, sink, budget):
        self.offer_rule(sink, min(self._shortest_first(), key=self._errors))
        yield 0.0

    def alternatives(self, size, errors, budget):
        return (rule for rule in self._shortest_first() if rule.size == size and self._errors(rule) <= errors)


LEARNER = VoteLearner
