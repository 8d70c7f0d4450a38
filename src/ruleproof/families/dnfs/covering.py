"""Good covers of the positives by pure terms, quickly: a greedy one, then large-neighbourhood search."""

import math
from typing import NamedTuple

import numpy as np

from ruleproof.families.dnfs.kernels import covering
from ruleproof.families.terms.growing import grown_term, growth_work, narrow_term, random_state
from ruleproof.features import bits
from ruleproof.features.encoding import CutVector, Encoding, Members
from ruleproof.model.rules import Size
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.search.outlook import Outlook
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array, Mask

_GROWTHS_A_TERM = 3  # the best of so many is taken, while growing is cheap or the terms are few
_CHEAP_GROWTH = 2e-4
_FEW_TERMS = 8


class Uncoverable(NamedTuple):
    """A positive that no pure term of the class covers."""

    member: int


def greedy_cover(
    encoding: Encoding, budget: Budget, seed: int, longest_wanted: float = math.inf
) -> Steps[list[CutVector] | Uncoverable]:
    """Separate and conquer: grow a term around a positive that is not yet covered, and repeat. Raises TooLong."""
    pos, neg = encoding.pos, encoding.neg
    state, work = random_state(seed), growth_work(encoding)
    uncovered, terms = pos.all.copy(), list[CutVector]()
    outlook, left = Outlook(longest_wanted), len(pos)
    while left:
        member = int(bits.random_row(uncovered, state))
        growths = _GROWTHS_A_TERM if work < _CHEAP_GROWTH or len(terms) < _FEW_TERMS else 1
        grown = [grown_term(pos, neg, pos.tightest(member), uncovered, neg.all, state) for _ in range(growths)]
        yield costs.GREEDY_TERM + work * growths
        if grown[0] is None:
            return Uncoverable(member)
        fitting = [term for term in grown if term is not None and encoding.width(term) <= encoding.most_width]
        if not fitting:
            term, spent = narrow_term(pos, neg, member, neg.all, encoding.most_width, budget)
            yield spent
            if term is None:
                return Uncoverable(member)
            fitting = [term]
        terms.append(max(fitting, key=lambda term: (bits.count(pos.covered(term, uncovered)), -encoding.width(term))))
        uncovered &= ~pos.covered(terms[-1])
        before, left = left, int(bits.count(uncovered))
        outlook.add_term(encoding.width(terms[-1]), rows_taken=before - left, rows_left=left)
    return encoding.irredundant(terms)


class LocalSearch:
    def __init__(self, encoding: Encoding, terms: list[CutVector], seed: int) -> None:
        self.encoding = encoding
        self.state = random_state(seed)
        self.restart(terms)

    def restart(self, terms: list[CutVector]) -> None:
        pos, slots = self.encoding.pos, len(terms) + covering.SPARE
        self._cover = cover = covering.CoverState(
            terms=np.zeros((slots, len(pos.top)), np.int64),
            covered=np.zeros((slots, len(pos.all)), np.uint64),
            widths=np.full(slots, covering.FREE, np.int64),
            times_covered=np.zeros(64 * len(pos.all), np.int64),
            uncovered=pos.all.copy(),
            covered_once=np.zeros_like(pos.all),
        )
        for slot, term in enumerate(terms):
            cover.terms[slot] = term
            cover.covered[slot] = pos.covered(term)
            cover.widths[slot] = self.encoding.cuts_made(term)
            covering.toggle(cover, slot, 1)

    def run(self, work: float, slack: int, stop: Array) -> None:
        """One call that does not hold the interpreter's lock, so it can share a second core."""
        encoding, growths = self.encoding, int(work / growth_work(self.encoding)) + 1
        covering.improve(encoding.packed, self._cover, encoding.most_width, slack, growths, self.state, stop)

    @property
    def _filled(self) -> Mask:
        return self._cover.widths != covering.FREE

    @property
    def size(self) -> Size:
        widths = self._cover.widths[self._filled]
        return Size(len(widths), int(widths.sum()))

    @property
    def terms(self) -> list[CutVector]:
        return list(self._cover.terms[self._filled])

    def private_rows(self) -> list[Members]:
        """For each term, the positives that it alone covers."""
        cover = self._cover
        return [self.encoding.pos.members(rows & cover.covered_once) for rows in cover.covered[self._filled]]
