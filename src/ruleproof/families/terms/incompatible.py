"""Pairwise incompatible positives: no pure term covers two. They bound the terms from below, and break symmetry."""

from typing import NamedTuple

import numpy as np

from ruleproof.families.terms.kernels.growing import separating_negatives
from ruleproof.features.encoding import Encoding, Members
from ruleproof.features.packing import Bits
from ruleproof.runtime import costs
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array, Mask

_COMPATIBLE = -1  # in place of a separating negative
_KICK_EVERY = 40  # steps of the clique search between swaps that cost a member
_LEAST_TABU = 4
_TABU_SPREAD = 6


class Incompatible(NamedTuple):
    positives: Members
    negatives: Members | None  # enough to separate each pair, where they were kept

    def __bool__(self) -> bool:
        return bool(len(self.positives))


NO_ROWS = Incompatible(np.zeros(0, np.int64), np.zeros(0, np.int64))


def _pair_work(encoding: Encoding) -> float:
    words = len(encoding.neg.all) + costs.PAIR_SPARE_WORDS
    return costs.PAIR + costs.PAIR_A_WORD * len(encoding.neg.planes) * words


def _separators(encoding: Encoding, positives: Members, negatives: Bits) -> Steps[Array]:
    """For each pair, a negative that any term over both covers."""
    ranks = encoding.pos.ranks(positives)
    table = np.full((len(positives), len(positives)), _COMPATIBLE, np.int64)
    pair_work, work = _pair_work(encoding), 0.0
    for row in range(1, len(positives)):
        separating_negatives(ranks, encoding.neg.planes, encoding.start, encoding.top, negatives, row, table[row])
        work += row * pair_work
        if work > costs.SLICE:
            yield work
            work = 0.0
    yield work
    return np.maximum(table, table.T)


def greedily_incompatible(encoding: Encoding, candidates: Members) -> Steps[Incompatible]:
    """One pass that keeps each candidate incompatible with all kept so far. Far cheaper than trying all pairs."""
    ranks, candidates = encoding.pos.ranks(candidates), candidates.copy()
    found = np.empty(len(candidates), np.int64)
    kept, pair_work = 0, _pair_work(encoding)
    for at in range(len(candidates)):
        ranks[kept], candidates[kept] = ranks[at], candidates[at]
        separating_negatives(ranks, encoding.neg.planes, encoding.start, encoding.top, encoding.neg.all, kept, found)
        if (found[:kept] != _COMPATIBLE).all():
            kept += 1
        yield costs.CALL + kept * pair_work
    return Incompatible(candidates[:kept], None)


def large_clique(adjacent: Mask, random: np.random.Generator, steps: int) -> Array:
    """Tabu search: add a vertex that fits, or else swap in one that misses a single member."""
    size, degree = len(adjacent), adjacent.sum(axis=1)
    strangers = (~adjacent).view(np.int8)
    misses = np.zeros(size, np.int32)  # the members that each vertex is not adjacent to
    inside = np.zeros(size, bool)
    banned_until = np.zeros(size, np.int64)
    best = np.zeros(0, np.int64)
    for step in range(steps + size):
        allowed = ~inside & (banned_until <= step)
        choices = np.flatnonzero(allowed & (misses == 0))
        if not len(choices):
            if step >= steps + len(best):
                break
            choices = np.flatnonzero(allowed & (misses <= (2 if step % _KICK_EVERY == 0 else 1)))
        if not len(choices):
            continue
        still_greedy = step == len(best)
        vertex = choices[degree[choices].argmax() if still_greedy else random.integers(len(choices))]
        for member in np.flatnonzero(inside & ~adjacent[vertex]):
            inside[member] = False
            banned_until[member] = step + _LEAST_TABU + random.integers(_TABU_SPREAD)
            misses -= strangers[member]
        inside[vertex] = True
        misses += strangers[vertex]
        if np.count_nonzero(inside) > len(best):
            best = np.flatnonzero(inside)
    return best


def incompatible_positives(
    encoding: Encoding, candidates: Members, negatives: Bits, random: np.random.Generator, steps: int
) -> Steps[Incompatible]:
    """As many of the candidates as it can find: a clique in the graph of incompatible pairs."""
    table = yield from _separators(encoding, candidates, negatives)
    chosen = large_clique(table != _COMPATIBLE, random, steps)
    yield costs.CLIQUE_STEP * (steps + len(chosen))
    between = table[np.ix_(chosen, chosen)]
    return Incompatible(candidates[chosen], np.unique(between[between != _COMPATIBLE]))
