"""Positive rows of which no term holds two. They give a lower bound and break symmetry."""

import numpy as np

from ruleproof.families.terms.kernels.growing import clashes
from ruleproof.features.encoding import Encoding
from ruleproof.search.incumbent import Steps
from ruleproof.table.numbers import Array


def _pair_work(encoding: Encoding, negatives: Array) -> float:
    return 2e-8 + 1e-10 * len(encoding.neg.planes) * (len(negatives) + 30)


def separators(encoding: Encoding, rows: Array, negatives: Array) -> Steps[Array]:
    """For each pair of positive rows, a negative that any term over both holds, or -1."""
    ranks, table = encoding.pos.ranks(rows), np.full((len(rows), len(rows)), -1, np.int64)
    cost, work = _pair_work(encoding, negatives), 0.0
    for row in range(1, len(rows)):
        clashes(ranks, encoding.neg.planes, encoding.start, encoding.top, negatives, row, table[row])
        if (work := work + row * cost) > 0.01:
            yield work
            work = 0.0
    yield work
    return np.maximum(table, table.T)


def greedily_apart(encoding: Encoding, candidates: Array) -> Steps[Array]:
    """One pass that keeps each candidate apart from all kept so far. Far cheaper than trying all pairs of many."""
    ranks = encoding.pos.ranks(candidates)
    kept = 0
    found = np.empty(len(candidates), np.int64)
    candidates, cost = candidates.copy(), _pair_work(encoding, encoding.neg.all)
    for at in range(len(candidates)):
        ranks[kept], candidates[kept] = ranks[at], candidates[at]
        clashes(ranks, encoding.neg.planes, encoding.start, encoding.top, encoding.neg.all, kept, found)
        kept += bool((found[:kept] >= 0).all())
        yield 1e-5 + kept * cost
    return candidates[:kept]


def large_clique(adjacent: Array, random: np.random.Generator, steps: int) -> Array:
    """Tabu search: add a vertex that fits, or else swap in one that misses a single member."""
    size, degree = len(adjacent), adjacent.sum(axis=1)
    strangers = (~adjacent).view(np.int8)
    misses = np.zeros(size, np.int32)
    inside = np.zeros(size, bool)
    banned_until = np.zeros(size, np.int64)
    best = np.zeros(0, np.int64)
    for step in range(steps + size if size else 0):
        allowed = ~inside & (banned_until <= step)
        choices = np.flatnonzero(allowed & (misses == 0))
        if not len(choices) and (
            step >= steps + len(best) or not len(choices := np.flatnonzero(allowed & (misses <= 1 + (step % 40 == 0))))
        ):
            if step >= steps + len(best):
                break
            continue
        vertex = choices[degree[choices].argmax()] if step == len(best) else choices[random.integers(len(choices))]
        for member in np.flatnonzero(inside & ~adjacent[vertex]):
            inside[member], banned_until[member] = False, step + 4 + random.integers(6)
            misses -= strangers[member]
        inside[vertex] = True
        misses += strangers[vertex]
        if np.count_nonzero(inside) > len(best):
            best = np.flatnonzero(inside)
    return best


def rows_apart(
    encoding: Encoding, candidates: Array, negatives: Array, random: np.random.Generator, steps: int
) -> Steps[tuple[Array, Array]]:
    """As many of the candidates as it can find, and the negatives that keep them apart."""
    table = yield from separators(encoding, candidates, negatives)
    chosen = large_clique(table >= 0, random, steps)
    yield 2e-5 * (steps + len(chosen))
    between = table[np.ix_(chosen, chosen)]
    return candidates[chosen], np.unique(between[between >= 0])
