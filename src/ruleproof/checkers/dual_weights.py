"""Ruling out small DNFs by weights on the positive rows.

A term is *pure* if it covers no negative, and its *value* is the weight that it covers less a price for each literal.
The terms of a fitting DNF with at most L literals are together worth at least

    due = total weight - price * L.

Suppose that no pure term is worth more than `best`, which is 0 or more. If there are at most K terms, then together
they fall short of K * best by at most

    slack = K * best - due.

So each is worth at least best - slack. Few terms are, so list them and look for a cover among those.
"""

from collections.abc import Iterator

import numpy as np

from ruleproof.checkers.sample import Sample
from ruleproof.checkers.set_cover import Allowance, Cover, cover_exists
from ruleproof.model.certificates import DualWeights
from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import Array

_HEAVIEST = 1 << 40  # any weights are sound, and these cannot overflow


class _PureTerms:
    """Lists pure terms worth `least` or more: for each such term, one that covers as much and is no longer.

    `least` may be raised while they are being listed.
    """

    def __init__(self, sample: Sample, weights: Array, price: int, budget: Budget) -> None:
        self.sample = sample
        self.weights = weights
        self.price = price
        self.budget = budget
        self.most_literals = sample.rule_class.max_width or len(sample.top)
        self.least = 0

    def __iter__(self) -> Iterator[tuple[int, Array]]:
        ranks, top, weighted = self.sample.ranks, self.sample.top, self.weights > 0
        negatives = np.unique(ranks[~self.sample.positive], axis=0)
        return self._tightenings(top, np.zeros_like(top), negatives, ranks[weighted], self.weights[weighted])

    def _raised(self, floors: Array, unused: Array, spare: int, positives: Array, weights: Array) -> Array:
        """A cut cannot go below a rank if the rows from that rank up, and a new literal's price, exceed `spare`."""
        if len(weights):
            order = np.argsort(-positives, axis=0)
            affordable = np.cumsum(weights[order], axis=0) <= spare - np.where(unused, self.price, 0)
            too_dear = np.where(affordable, 0, np.take_along_axis(positives, order, axis=0))
            floors = np.maximum(floors, too_dear.max(axis=0))
        return np.where(unused & (spare < self.price), self.sample.top, floors)

    def _tightenings(
        self, cuts: Array, floors: Array, negatives: Array, positives: Array, weights: Array
    ) -> Iterator[tuple[int, Array]]:
        """The terms between `floors` and `cuts`, given the ranks of the rows that `cuts` still covers."""
        self.budget.check()
        unused = cuts == self.sample.top
        literals = int((~unused).sum())
        value = int(weights.sum()) - self.price * literals  # tightening only lowers it
        if value < self.least or literals > self.most_literals:
            return
        if not len(negatives):
            yield value, cuts
            return
        floors = self._raised(floors, unused, value - self.least, positives, weights)
        # Some literal must exclude each negative. Take the one that the fewest can, and try each of those in turn.
        negative = negatives[(negatives > floors).sum(axis=1).argmin()]
        features = np.flatnonzero(negative > floors)
        losses = weights @ (positives[:, features] >= negative[features])
        for feature in features[np.argsort(losses, kind="stable")]:
            tighter = cuts.copy()
            tighter[feature] = negative[feature] - 1
            kept = positives[:, feature] <= tighter[feature]
            left = negatives[negatives[:, feature] <= tighter[feature]]
            yield from self._tightenings(tighter, floors, left, positives[kept], weights[kept])
            floors[feature] = negative[feature]  # the terms that exclude it by this feature have now been seen


def _weights_by_row(sample: Sample, certificate: DualWeights) -> Array:
    weights = np.zeros(len(sample), np.int64)
    for position, weight in certificate.weights:
        if position in sample.rows and sample.positive[sample.rows[position]]:
            weights[sample.rows[position]] = min(max(0, weight), _HEAVIEST)
    return weights


def dnf_exists(sample: Sample, terms: int, literals: int | None, certificate: DualWeights, budget: Budget) -> bool:
    """Whether a DNF of at most so many terms (one or more) and literals fits the sample."""
    if not sample.positive.any():
        return True
    weights = _weights_by_row(sample, certificate)
    price = 0 if literals is None else min(max(0, certificate.price), _HEAVIEST)
    due = int(weights.sum()) - price * (literals or 0)
    pure = _PureTerms(sample, weights, price, budget)

    # Some term of such a rule is worth at least the average, so the search for the best can start there.
    pure.least = max(1, -(-due // terms))
    best = 0
    for value, _ in pure:
        best = value
        pure.least = value + 1
    slack = terms * best - due
    if slack < 0:
        return False

    pure.least = best - slack
    positives = sample.ranks[sample.positive]
    covers = []
    for value, cuts in pure:
        used = cuts < sample.top
        covered = np.asarray((positives[:, used] <= cuts[used]).all(axis=1))
        covers.append(Cover(covered, int(used.sum()), best - value))
    most_literals = terms * len(sample.top) if literals is None else literals
    return cover_exists(covers, weights[sample.positive], Allowance(terms, most_literals, slack), budget)
