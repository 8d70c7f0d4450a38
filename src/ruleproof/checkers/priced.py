"""Checking a size bound from weights on rows.

A term's value is the weight it holds less a price for each literal. If no pure term is worth more than v, each
term of a rule with K terms and L literals is worth at least (total - price * L - (K - 1) * v). So list those,
and try to cover.
"""

from collections.abc import Iterator

import numpy as np

from ruleproof.checkers.sample import Sample
from ruleproof.model.evidence import Evidence
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.table.numbers import Array


class _Terms:
    def __init__(self, sample: Sample, evidence: Evidence, budget: Budget) -> None:
        weights = {
            sample.rows[position]: weight
            for position, weight in evidence.weights
            if weight > 0 and position in sample.rows
        }
        rows = [row for row in weights if sample.inside[row]]
        self.weights = np.array([min(weights[row], 1 << 40) for row in rows], np.int64)
        self.price = max(0, evidence.price)
        self.heavy = sample.heights[rows]
        self.outside = np.unique(sample.heights[~sample.inside], axis=0)
        self.top = sample.heights.max(axis=0)
        self.width = sample.rule_class.max_width or len(self.top)
        self.budget = budget
        self.least = 0

    def worth(self) -> Iterator[tuple[int, Array]]:
        """Pure terms worth `least` or more, among them one that contains each such term and is no longer."""
        return self._extend(self.top, np.zeros_like(self.top), self.outside, self.heavy, self.weights)

    def _extend(
        self, cuts: Array, floors: Array, outside: Array, heavy: Array, weights: Array
    ) -> Iterator[tuple[int, Array]]:
        self.budget.check()
        fresh = cuts == self.top
        value = int(weights.sum()) - self.price * int((~fresh).sum())
        if value < self.least or (~fresh).sum() > self.width:
            return
        if not len(outside):
            yield value, cuts
            return
        floors = floors.copy()
        if len(weights):  # no cut may lose more weight than can be spared
            order = np.argsort(-heavy, axis=0)
            spared = np.cumsum(weights[order], axis=0) <= value - self.least - self.price * fresh
            floors = np.maximum(floors, np.where(spared, 0, np.take_along_axis(heavy, order, axis=0)).max(axis=0))
        floors = np.where(fresh & (value - self.price < self.least), self.top, floors)
        ways = outside > floors
        row = outside[ways.sum(axis=1).argmin()]
        ladders = np.flatnonzero(row > floors)
        for ladder in ladders[np.argsort(weights @ (heavy[:, ladders] >= row[ladders]), kind="stable")]:
            tighter, kept = cuts.copy(), heavy[:, ladder] < row[ladder]
            tighter[ladder] = row[ladder] - 1
            yield from self._extend(
                tighter, floors, outside[outside[:, ladder] < row[ladder]], heavy[kept], weights[kept]
            )
            floors[ladder] = row[ladder]


def _cover_exists(
    sample: Sample, terms: list[Array], top: Array, most_terms: int, most_literals: int | None, budget: Budget
) -> bool:
    from scipy.optimize import LinearConstraint, milp

    inside, lengths = sample.heights[sample.inside], dict[bytes, int]()
    for cuts in terms:
        budget.check()
        held = np.packbits((inside[:, cuts < top] <= cuts[cuts < top]).all(axis=1)).tobytes()
        lengths[held] = min(lengths.get(held, len(top)), int((cuts < top).sum()))
    if not lengths:
        return False
    matrix = np.array([np.unpackbits(np.frombuffer(held, np.uint8), count=len(inside)) for held in lengths]).T
    ones, costs = np.ones(len(lengths)), np.array(list(lengths.values()))
    limits = [
        LinearConstraint(ones, ub=most_terms),
        LinearConstraint(costs, ub=np.inf if most_literals is None else most_literals),
    ]
    rows = np.argsort(matrix.sum(axis=1), kind="stable")[:200]
    while True:
        constraints = [LinearConstraint(matrix[rows], lb=1), *limits]
        options = {"time_limit": min(budget.seconds_left, 1e6)}
        answer = milp(
            ones if most_literals is None else costs,
            constraints=constraints,
            integrality=ones,
            bounds=(0, 1),
            options=options,
        )
        if answer.status == 2:
            return False
        if answer.x is None:
            raise TimeUp
        if not len(bare := np.flatnonzero(~matrix[:, answer.x > 0.5].any(axis=1))):
            return True
        rows = np.append(rows, bare[:100])


def dnf_exists(sample: Sample, most_terms: int, most_literals: int | None, evidence: Evidence, budget: Budget) -> bool:
    terms = _Terms(sample, evidence, budget)
    if most_literals is None:
        terms.price = 0
    spare, best = int(terms.weights.sum()) - terms.price * (most_literals or 0), 0
    terms.least = max(1, -(-spare // most_terms))  # some term of such a rule is worth at least the average
    for best, _ in terms.worth():
        terms.least = best + 1
    if not best and spare > 0:
        return False
    terms.least = spare - (most_terms - 1) * best
    return _cover_exists(sample, [cuts for _, cuts in terms.worth()], terms.top, most_terms, most_literals, budget)
