"""Building one pure term: one that holds some positive rows and no negative one."""

import math

import numpy as np

from ruleproof.data.numbers import Array
from ruleproof.jit import kernel
from ruleproof.search.kernels.bits import (
    ONES,
    ZERO,
    copy,
    count,
    draw,
    extreme,
    first_row,
    level,
    passing,
    random_row,
    restrict,
    select,
)


@kernel
def make_prime(neg: Array, start: Array, top: Array, negatives: Array, term: Array) -> int:
    """Drop every literal of a pure term that can go, loosen the rest as far as they go, and count them."""
    others, left = np.empty(len(negatives), np.uint64), np.empty(len(negatives), np.uint64)
    width = 0
    for sweep in range(2):
        for chain in range(len(top)):
            threshold = term[chain]
            if threshold < top[chain] and (sweep == 0 or top[chain] > 1):
                term[chain] = top[chain]
                if select(neg, start, top, term, negatives, others):
                    term[chain] = extreme(neg, start, chain, others, ONES, left) - 1 if sweep else threshold
                    width += 1 - sweep
    return width


@kernel
def grow(
    pos: Array,
    neg: Array,
    start: Array,
    top: Array,
    wanted: Array,
    negatives: Array,
    floor: Array,
    state: Array,
    term: Array,
) -> int:
    """A prime term that contains the pure term `floor`, chosen greedily to hold many `wanted` rows. Returns its width.

    Each step takes the literal that shrinks the negatives most for what it loses, both measured in logarithms.
    """
    kept, left = np.empty(len(wanted), np.uint64), np.empty(len(negatives), np.uint64)
    kept_trial, left_trial = np.empty(len(wanted), np.uint64), np.empty(len(negatives), np.uint64)
    copy(wanted, kept)
    copy(negatives, left)
    copy(top, term)
    good, bad = count(kept), count(left)
    price = 0.03 * (1 << draw(state, np.int64(6)))
    while bad:
        best, best_chain, best_threshold = -1.0, int(np.int64(-1)), int(np.int64(-1))
        for chain in range(len(top)):
            if floor[chain] >= term[chain]:
                continue
            for trial in range(1 if top[chain] == 1 or good == 0 else 4):
                threshold = floor[chain]
                if trial == 1:
                    threshold = extreme(pos, start, chain, kept, ZERO, kept_trial)
                elif trial:
                    threshold = level(pos, start, chain, random_row(kept, state))
                if trial and not floor[chain] < threshold < term[chain]:
                    continue
                bad_after = restrict(neg, start, chain, threshold, left, left_trial)
                if bad_after < bad:
                    good_after = restrict(pos, start, chain, threshold, kept, kept_trial)
                    loss = math.log((good + 0.5) / (good_after + 0.5)) + price
                    score = math.log((bad + 0.5) / (bad_after + 0.5)) / loss * (1000 + draw(state, np.int64(200)))
                    if score > best:
                        best, best_chain, best_threshold = score, chain, threshold
        if best_chain < 0:
            return -1
        term[best_chain] = best_threshold
        good = restrict(pos, start, best_chain, best_threshold, kept, kept)
        bad = restrict(neg, start, best_chain, best_threshold, left, left)
    return make_prime(neg, start, top, negatives, term)


@kernel
def narrow_term(
    pos: Array, neg: Array, start: Array, top: Array, row: int, negatives: Array, width: int, stop: Array, term: Array
) -> int:
    """Search all terms of at most `width` literals that hold one positive row for a pure one.

    Returns the steps taken: positive if `term` is pure, negative if none is, and 0 if told to stop.
    Some literal must exclude the first negative left, so only those that do are tried.
    """
    chains, words = len(top), len(negatives)
    left = np.empty((width + 1, words), np.uint64)
    floor, tried_at, path = np.empty(chains, np.int64), np.empty(chains, np.int64), np.empty(width + 1, np.int64)
    for chain in range(chains):
        floor[chain], tried_at[chain], term[chain] = level(pos, start, chain, row), width, top[chain]
    copy(negatives, left[0])
    depth, steps = np.int64(0), chains + 1
    path[0] = -1
    while depth >= 0:
        rows = left[depth]
        blocker = first_row(rows, np.int64(0))
        if blocker < 0:
            for at in range(depth):
                term[path[at]] = floor[path[at]]
            return steps
        if stop[0]:
            return 0
        chosen = int(np.int64(-1))
        for chain in range(path[depth] + 1, chains):
            if tried_at[chain] <= depth and tried_at[chain] < width:
                continue
            steps += 1
            word = blocker >> 6
            if depth + 1 < width:
                word = words if level(neg, start, chain, blocker) > floor[chain] else word
            else:
                while word < words and not rows[word] & passing(
                    neg, start[chain], start[chain + 1], floor[chain], word
                ):
                    word += 1
            if word == words:
                chosen = chain
                break
        if chosen < 0:
            for chain in range(chains):
                if tried_at[chain] == depth:
                    tried_at[chain] = width
            depth -= 1
        else:
            path[depth], tried_at[chosen] = chosen, depth
            restrict(neg, start, chosen, floor[chosen], rows, left[depth + 1])
            steps += words
            depth += 1
            path[depth] = -1
    return -steps


@kernel
def clashes(levels: Array, neg: Array, start: Array, top: Array, negatives: Array, first: int, out: Array) -> None:
    """For row `first` of `levels` and each earlier one: a negative that every term over both holds, or -1."""
    both, left = np.empty(len(top), np.int64), np.empty(len(negatives), np.uint64)
    for other in range(first):
        for chain in range(len(top)):
            both[chain] = max(levels[first, chain], levels[other, chain])
        out[other] = first_row(left, np.int64(0)) if select(neg, start, top, both, negatives, left) else -1
