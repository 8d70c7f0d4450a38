"""Prime-implicant enumeration under weights on the positives."""

from typing import NamedTuple

import numpy as np

from ruleproof.families.dnfs.kernels.primes import Wanted, Weighted, list_terms
from ruleproof.features.bits import Packed
from ruleproof.features.encoding import CutVector, Encoding, Members
from ruleproof.model.certificates import DualWeights, Evidence
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import Array


class Primes(NamedTuple):
    terms: Array
    work: float
    complete: bool  # whether none was missed


class Weighting:
    """A term's *value* is the weight of the positives that it covers, less a price for each literal."""

    def __init__(self, encoding: Encoding, members: Members, weights: Array, price: int) -> None:
        self.encoding = encoding
        self.members = members
        self.weights = weights
        self.price = price
        self.total = int(weights.sum())
        ranks = encoding.pos.ranks(members).T
        order = np.ascontiguousarray(np.argsort(-ranks, axis=1, kind="stable"))
        self._weighted = Weighted(order, np.ascontiguousarray(np.take_along_axis(ranks, order, axis=1)), weights, price)
        words = len(encoding.neg.planes) * (len(encoding.neg.all) + costs.NODE_SPARE_WORDS)
        self.node_work = costs.PRIME_NODE + costs.PRIME_NODE_A_WORD * words + costs.PRIME_NODE_A_RANK * ranks.size

    def value(self, term: CutVector) -> int:
        covered = (self.encoding.pos.ranks(self.members) <= term).all(axis=1)
        return int(self.weights[covered].sum()) - self.price * self.encoding.width(term)

    def _listed(self, wanted: Wanted, most: int, packed: Packed, budget: Budget) -> Primes:
        found = np.empty((most, len(self.encoding.top)), np.int64)
        count, visited, complete = list_terms(packed, self._weighted, wanted, budget.stop, found)
        return Primes(found[:count], costs.PRIME_SEARCH + visited * self.node_work, complete)

    def primes(self, least: int, nodes: int, most: int, budget: Budget, *, even_empty: bool = False) -> Primes:
        """Up to `most` prime terms worth `least` or more, from a search of at most so many nodes.

        With `even_empty`, they need not cover any positive.
        """
        packed = self.encoding.packed
        if even_empty:
            packed = packed._replace(positives=np.zeros_like(packed.positives))
        wanted = Wanted(least, self.encoding.most_width, rising=False, most_nodes=nodes, cheapest_first=False)
        return self._listed(wanted, most, packed, budget)

    def rising(self, least: int, nodes: int, most: int, budget: Budget, *, cheapest_first: bool) -> Primes:
        """Likewise, but each is worth more than the last."""
        wanted = Wanted(least, self.encoding.most_width, rising=True, most_nodes=nodes, cheapest_first=cheapest_first)
        return self._listed(wanted, most, self.encoding.packed, budget)

    def evidence(self) -> Evidence:
        positions = self.encoding.examples.positions(self.encoding.pos.rows[self.members])
        return Evidence(DualWeights(tuple(zip(positions, self.weights.tolist(), strict=True)), self.price))
