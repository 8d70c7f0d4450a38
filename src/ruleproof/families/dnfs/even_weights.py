"""Bounds from weights that are spread evenly over the rows that each term alone covers.

`pricing` has the argument. Its linear program weighs few rows, on which a wide table has countless valuable terms by
chance. With many rows to each term, only a term that is really in the table is valuable, and the search is short.
"""

import numpy as np

from ruleproof.families.dnfs.covering import LocalSearch
from ruleproof.families.dnfs.primes import Weighting
from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.search.bounds import EXACT_RULES, Measure, Scope
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.portfolio import Steps

_FEWEST_ROWS = 20  # for each term
_MOST_ROWS = 80
_WORTH = 1 << 20  # of each term
_PRICE = _WORTH // 8
_WORKS = (0.02, 0.2, 2.0)  # of the tries


def _weighting(encoding: Encoding, terms: list[CutVector], price: int) -> Weighting | None:
    """Under which each of the terms is worth about the same."""
    private = [rows[:: 1 + len(rows) // _MOST_ROWS] for rows in LocalSearch(encoding, terms, seed=0).private_rows()]
    if min(map(len, private)) < _FEWEST_ROWS:
        return None
    each = [(_WORTH + price * encoding.width(term)) // len(rows) for term, rows in zip(terms, private, strict=True)]
    return Weighting(encoding, np.concatenate(private), np.repeat(each, list(map(len, private))), price)


def _rules_out(weighting: Weighting, terms: int, literals: int, budget: Budget) -> Steps[bool]:
    """Whether no term is worth the average that so many terms and literals would need."""
    average = -(-(weighting.total - weighting.price * literals) // terms)
    for work in _WORKS:
        found = weighting.primes(average, int(work / weighting.node_work), 1, budget)
        yield found.work
        if found.complete or len(found.terms):
            return not len(found.terms)
    return False


def prove_by_even_weights(
    encoding: Encoding, terms: list[CutVector], incumbent: Incumbent, budget: Budget
) -> Steps[None]:
    """That no rule is smaller than these terms."""
    size = encoding.size(terms)
    yield costs.TIGHTEST_TERM * size.terms
    weighting = _weighting(encoding, terms, price=0) if size.terms > max(1, incumbent.least_terms) else None
    if weighting and (yield from _rules_out(weighting, size.terms - 1, 0, budget)):
        incumbent.bounds.prove(Measure.TERMS, size.terms, EXACT_RULES, weighting.evidence)
    if incumbent.least_terms < size.terms or encoding.has_sets:  # a set can be shorter than any prime
        return
    weighting = _weighting(encoding, terms, _PRICE)
    if weighting and (yield from _rules_out(weighting, size.terms, size.literals - 1, budget)):
        incumbent.bounds.prove(Measure.LITERALS, size.literals, Scope(0, size.terms), weighting.evidence)
