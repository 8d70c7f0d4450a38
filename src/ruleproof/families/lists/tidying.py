"""Dropping entries and literals of a decision list for as long as that spoils no row."""

import numpy as np

from ruleproof.families.terms.solution import Solution
from ruleproof.features.encoding import Encoding
from ruleproof.features.packing import Bits

ByLabel = dict[bool, Bits]


def _right_without(encoding: Encoding, solution: Solution) -> list[ByLabel]:
    """For each entry, the rows that the entries after it would label rightly."""
    sides = encoding.sides
    right = {label: side.all if solution.default == label else np.zeros_like(side.all) for label, side in sides.items()}
    result = []
    for term, answer in reversed(solution.entries):
        result.append(right)
        right = {
            answer: right[answer] | sides[answer].covered(term),
            not answer: right[not answer] & ~sides[not answer].covered(term),
        }
    return result[::-1]


def _one_pass(encoding: Encoding, solution: Solution) -> Solution:
    """An entry can go if the later ones get its rows right, and can loosen over any rows but those that they do."""
    sides = encoding.sides
    left = {label: side.all for label, side in sides.items()}
    entries = []
    for (term, answer), right_later in zip(solution.entries, _right_without(encoding, solution), strict=True):
        agreeing, other = sides[answer], sides[not answer]
        if (agreeing.covered(term, left[answer]) & ~right_later[answer]).any():
            looser = other.prime(term, left[not answer] & right_later[not answer] & ~other.covered(term))
            if encoding.width(looser) > encoding.width(term):  # as a set can be
                looser = term
            entries.append((looser, answer))
            left = {label: rows & ~sides[label].covered(looser) for label, rows in left.items()}
    return Solution(entries, solution.default)


def tidied(encoding: Encoding, solution: Solution) -> Solution:
    while True:
        before = encoding.size(solution.terms)
        solution = _one_pass(encoding, solution)
        if encoding.size(solution.terms) < before:
            continue
        if not solution.entries or encoding.width(solution.terms[-1]):
            return solution
        *entries, (_, always) = solution.entries  # a last entry with no literal is the default
        solution = Solution(entries, always)
