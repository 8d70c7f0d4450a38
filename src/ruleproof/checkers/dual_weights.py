"""Ruling out small DNFs by weights on the positive rows.

A term is *pure* if it covers no negative, and its *value* is the weight that it covers less a price for each literal.
The terms of a fitting DNF with at most L literals are together worth at least

    due = total weight - price * L.

Suppose that no pure term is worth more than `best`, which is 0 or more. If there are at most K terms, then together
they fall short of K * best by at most

    slack = K * best - due.

So each is worth at least best - slack. Few terms are, so list them and look for a cover among those.
"""

import numpy as np

from ruleproof.checkers.kernels import pure_terms
from ruleproof.checkers.sample import Sample
from ruleproof.checkers.set_cover import Cover, CoverLimits, cover_exists
from ruleproof.model.certificates import DualWeights
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge
from ruleproof.table.numbers import Array

_HEAVIEST = 1 << 40  # any weights are sound, and these cannot overflow
_MOST_LISTED_CELLS = 50_000_000
_FEWEST_LISTED = 10_000
_DEEPEST = 500


class _PureTerms:
    def __init__(self, sample: Sample, weights: Array, price: int, budget: Budget) -> None:
        self.price = price
        self.budget = budget
        self.most_literals = sample.rule_class.max_width or len(sample.top)
        positives, negatives = sample.ranks[weights > 0], sample.ranks[~sample.positive]
        falling = np.ascontiguousarray(np.argsort(-positives, axis=0).T)
        self.rows = pure_terms.RankedRows(negatives, positives, falling, weights[weights > 0], sample.top)

    def worth(self, least: int, *, rising: bool = False) -> tuple[Array, Array]:
        """The cuts and values of terms: for each pure one worth `least` or more, one that is as good and no longer."""
        top, wanted = self.rows.top, pure_terms.WantedTerms(least, self.price, self.most_literals, rising)
        room = max(_FEWEST_LISTED, _MOST_LISTED_CELLS // max(1, len(top)))
        deepest = min(len(self.rows.negatives) + 2, _DEEPEST)  # each step down excludes a negative
        found, values = np.empty((room, len(top)), top.dtype), np.empty(room, np.int64)
        count = pure_terms.list_pure_terms(self.rows, wanted, deepest, self.budget.stop, found, values)
        if count == pure_terms.STOPPED:
            raise TimeUp
        if count == pure_terms.OUT_OF_ROOM:
            raise TooLarge
        return found[:count], values[:count]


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
    best = int(pure.worth(max(1, -(-due // terms)), rising=True)[1].max(initial=0))
    slack = terms * best - due
    if slack < 0:
        return False

    positives = np.ascontiguousarray(sample.ranks[sample.positive].T)
    covers = []
    for cuts, value in zip(*pure.worth(best - slack), strict=True):
        budget.check()
        used = np.flatnonzero(cuts < sample.top)
        rows = np.asarray((positives[used] <= cuts[used, None]).all(axis=0))
        covers.append(Cover(rows, len(used), best - int(value)))
    most_literals = terms * len(sample.top) if literals is None else literals
    return cover_exists(covers, weights[sample.positive], CoverLimits(terms, most_literals, slack), budget)
