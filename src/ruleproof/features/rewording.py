"""Among terms that label the rows alike, the one that a person would write."""

import numpy as np

from ruleproof.features.encoding import BothSides, CutVector, Encoding
from ruleproof.table.numbers import Mask

_MOST_TERMS = 30  # nobody reads a longer rule closely
_MOST_TRIED = 100  # in place of one literal


def _is_awkward(encoding: Encoding) -> Mask:
    return ~encoding.features.plain | encoding.features.is_derived


def _plain_substitute(encoding: Encoding, feature: int, kept: BothSides, barred: BothSides) -> tuple[int, int] | None:
    """A plain feature, and a cut on it that passes all rows `kept` and none `barred`.

    It is of the same variable, or in place of a derived one, of any column.
    """
    features, sides = encoding.features, (encoding.pos, encoding.neg)
    is_same = (features.variable == features.variable[feature]) & (np.arange(len(features)) != feature)
    on_column = ~features.is_derived if features.is_derived[feature] else np.zeros(len(features), bool)
    candidates = np.append(np.flatnonzero(on_column & features.plain), np.flatnonzero(is_same & features.plain))
    for other in candidates[:_MOST_TRIED].tolist():
        cut = max(side.highest(other, rows) for side, rows in zip(sides, kept, strict=True))
        lets_in = any(side.passing(other, cut, rows).any() for side, rows in zip(sides, barred, strict=True))
        if cut < encoding.top[other] and not lets_in:
            return other, cut
    return None


def plainest_term(encoding: Encoding, term: CutVector, inside: BothSides, outside: BothSides) -> CutVector:
    """One as long that, like it, covers all rows `inside` and none `outside`."""
    top, sets = encoding.top, encoding.sets_in(term)
    for feature in np.flatnonzero((term < top) & _is_awkward(encoding)).tolist():
        if encoding.features.variable[feature] in sets:
            continue
        rest = term.copy()
        rest[feature] = top[feature]
        barred = encoding.covered(rest, outside)
        substitute = _plain_substitute(encoding, feature, inside, barred)
        if substitute is not None and rest[substitute[0]] == top[substitute[0]]:
            rest[substitute[0]] = substitute[1]
            if encoding.width(rest) == encoding.width(term):  # not so if the others would then make a set
                term = rest
    return term


def plainest_terms(encoding: Encoding, terms: list[CutVector]) -> list[CutVector]:
    """Of a DNF. Each term must keep the rows that it alone covers, and take none that the rule rejects."""
    if len(terms) > _MOST_TERMS:
        return terms
    terms, rejected = list(terms), encoding.missed(terms)
    for at, term in enumerate(terms):
        if _is_awkward(encoding)[term < encoding.top].any():
            alone = encoding.covered(term, encoding.missed(terms[:at] + terms[at + 1 :]))
            terms[at] = plainest_term(encoding, term, alone, rejected)
    return terms
