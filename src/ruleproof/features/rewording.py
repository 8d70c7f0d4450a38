"""Among terms that label the rows alike, the one that a person would write."""

import numpy as np

from ruleproof.features.encoding import CutVector, Encoding
from ruleproof.features.packing import Bits
from ruleproof.table.numbers import Mask

BothSides = tuple[Bits, Bits]
_MOST_TERMS = 30  # nobody reads a longer rule closely
_MOST_TRIED = 100  # in place of one literal


def _is_derived(encoding: Encoding) -> Mask:
    return encoding.features.variable >= len(encoding.examples.table.columns)


def _is_awkward(encoding: Encoding) -> Mask:
    return ~encoding.features.plain | _is_derived(encoding)


def _plain_substitute(encoding: Encoding, feature: int, kept: BothSides, barred: BothSides) -> tuple[int, int] | None:
    """A plain feature, and a cut on it that passes all rows `kept` and none `barred`.

    It is of the same variable, or in place of a derived one, of any column.
    """
    features, sides = encoding.features, (encoding.pos, encoding.neg)
    is_same = (features.variable == features.variable[feature]) & (np.arange(len(features)) != feature)
    on_column = ~_is_derived(encoding) if _is_derived(encoding)[feature] else np.zeros(len(features), bool)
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
        barred = encoding.pos.covered(rest, outside[0]), encoding.neg.covered(rest, outside[1])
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
    pos, neg, terms = encoding.pos, encoding.neg, list(terms)
    rejected = pos.all & ~pos.covered_by_any(terms), neg.all & ~neg.covered_by_any(terms)
    for at, term in enumerate(terms):
        if _is_awkward(encoding)[term < encoding.top].any():
            others = terms[:at] + terms[at + 1 :]
            alone = pos.covered(term) & ~pos.covered_by_any(others), neg.covered(term) & ~neg.covered_by_any(others)
            terms[at] = plainest_term(encoding, term, alone, rejected)
    return terms
