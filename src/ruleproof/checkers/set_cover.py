"""Whether a few of the listed terms cover all positives, by a depth-first search in whole numbers.

It spends the slack of `dual_weights`. A term uses up what it falls short of the best by, and the weight of each row
that it covers a second time, since the sum of the terms' values counts that row twice and the total weight only once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import Array, Mask


class Cover(NamedTuple):
    rows: Mask
    literals: int
    shortfall: int


class CoverLimits(NamedTuple):
    terms: int
    literals: int
    slack: int


def _exceeds(left: CoverLimits, covers: Mask, literals: Array, charges: Array) -> bool:
    """Rows of which no term covers two need a term each, and at least their cheapest."""
    unshared = np.ones(covers.shape[1], bool)
    needed = CoverLimits(0, 0, 0)
    for row in np.argsort(covers.sum(axis=0), kind="stable").tolist():
        if unshared[row]:
            covering = covers[:, row]
            unshared &= ~covers[covering].any(axis=0)
            needed = CoverLimits(
                needed.terms + 1,
                needed.literals + int(literals[covering].min()),
                needed.slack + int(charges[covering].min()),
            )
    return any(need > have for need, have in zip(needed, left, strict=True))


def _search(covers: Mask, literals: Array, charges: Array, weights: Array, left: CoverLimits, budget: Budget) -> bool:
    """`covers` has a line for each term that may still be taken, and a column for each row not yet covered."""
    budget.check()
    if not covers.shape[1]:
        return True
    usable = (charges <= left.slack) & (literals <= left.literals) & covers.any(axis=1)
    covers, literals, charges = covers[usable], literals[usable], charges[usable]
    choices = covers.sum(axis=0)
    if not choices.all() or _exceeds(left, covers, literals, charges):
        return False
    untried = np.ones(len(covers), bool)
    for term in np.flatnonzero(covers[:, choices.argmin()]).tolist():
        untried[term] = False  # covers that take this term are all seen here, so later branches leave it out
        taken, others = covers[term], covers[untried]
        rest = CoverLimits(left.terms - 1, left.literals - int(literals[term]), left.slack - int(charges[term]))
        dearer = charges[untried] + others[:, taken] @ weights[taken]
        if _search(others[:, ~taken], literals[untried], dearer, weights[~taken], rest, budget):
            return True
    return False


def cover_exists(terms: Sequence[Cover], weights: Array, allowance: CoverLimits, budget: Budget) -> bool:
    shortest: dict[bytes, Cover] = {}
    for term in sorted(terms, key=lambda term: term.literals):
        shortest.setdefault(term.rows.tobytes(), term)
    if not shortest:
        return False
    covers, literals, shortfalls = (np.array(field) for field in zip(*shortest.values(), strict=True))
    covers, alike = np.unique(covers, axis=1, return_inverse=True)  # rows that the same terms cover count as one
    merged = np.zeros(covers.shape[1], np.int64)
    np.add.at(merged, alike, weights)
    return _search(covers, literals, shortfalls, merged, allowance, budget)
