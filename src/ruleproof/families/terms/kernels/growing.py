"""Building one pure term: one that covers some positive rows and no negative one."""

import math

import numpy as np

from ruleproof.features.bits import (
    ONE,
    ONES,
    ZERO,
    copy,
    count,
    draw,
    extreme,
    first_row,
    make_prime,
    random_row,
    rank,
    restrict,
    select,
)
from ruleproof.runtime.jit import inner, light_kernel
from ruleproof.table.numbers import Array

NO_TERM = -1
STOPPED = -2
_LEAST_PRICE = 0.03  # of a literal, in lost rows; each term draws one, doubled up to so many times
_PRICE_DOUBLINGS = 6
_CUTS_TRIED = 4  # on an ordered feature: the floor, the one that keeps all wanted rows, and two at random
_MERIT = 1000  # with noise of up to
_NOISE = 200
_LOOKS_FOR_LAST_LITERAL = 16


@light_kernel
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
    """A prime term that contains the pure term `floor`, chosen greedily to cover many `wanted` rows. Returns its width.

    Each step takes the literal that shrinks the negatives most for what it loses, both measured in logarithms.
    """
    kept, left = np.empty(len(wanted), np.uint64), np.empty(len(negatives), np.uint64)
    kept_trial, left_trial = np.empty(len(wanted), np.uint64), np.empty(len(negatives), np.uint64)
    copy(wanted, kept)
    copy(negatives, left)
    copy(top, term)
    good, bad = count(kept), count(left)
    price = _LEAST_PRICE * (1 << draw(state, np.int64(_PRICE_DOUBLINGS)))
    while bad:
        best, best_feature, best_cut = -1.0, int(np.int64(-1)), int(np.int64(-1))
        for feature in range(len(top)):
            if floor[feature] >= term[feature]:
                continue
            for trial in range(1 if top[feature] == 1 or good == 0 else _CUTS_TRIED):
                cut = floor[feature]
                if trial == 1:
                    cut = extreme(pos, start, feature, kept, ZERO, kept_trial)
                elif trial:
                    cut = rank(pos, start, feature, random_row(kept, state))
                if trial and not floor[feature] < cut < term[feature]:
                    continue
                bad_after = restrict(neg, start, feature, cut, left, left_trial)
                if bad_after < bad:
                    good_after = restrict(pos, start, feature, cut, kept, kept_trial)
                    loss = math.log((good + 0.5) / (good_after + 0.5)) + price
                    gain = math.log((bad + 0.5) / (bad_after + 0.5))
                    score = gain / loss * (_MERIT + draw(state, np.int64(_NOISE)))
                    if score > best:
                        best, best_feature, best_cut = score, feature, cut
        if best_feature < 0:
            return NO_TERM
        term[best_feature] = best_cut
        good = restrict(pos, start, best_feature, best_cut, kept, kept)
        bad = restrict(neg, start, best_feature, best_cut, left, left)
    return make_prime(neg, start, top, negatives, term)


@inner
def keep_ways_out(
    neg: Array, start: Array, floor: Array, row: int, ways: Array, unknown: Array, features: Array
) -> bool:
    """Keep in `features` those that exclude a negative row, and say if any are left. `ways` remembers them by row."""
    if unknown[row >> 6] >> np.uint64(row & 63) & ONE:
        unknown[row >> 6] ^= ONE << np.uint64(row & 63)
        for word in range(len(features)):
            ways[row, word] = ZERO
        for feature in range(len(floor)):
            if rank(neg, start, feature, row) > floor[feature]:
                ways[row, feature >> 6] |= ONE << np.uint64(feature & 63)
    left = ZERO
    for word in range(len(features)):
        features[word] &= ways[row, word]
        left |= features[word]
    return bool(left != ZERO)


@light_kernel
def narrow_term(
    neg: Array, start: Array, floor: Array, negatives: Array, width: int, stop: Array, path: Array
) -> tuple[int, int]:
    """Search for at most `width` literals of the term `floor` that exclude all negatives, and put their features
    in `path`.

    Returns how many (or NO_TERM, or STOPPED) and the steps taken. Some literal must exclude the first
    negative left, so only those that do are tried. The last must exclude them all, which the first few nearly settle.
    """
    words, span, origin = len(negatives), len(floor) // 64 + 1, np.int64(0)
    left, unknown = np.empty((width + 1, words), np.uint64), np.empty(words, np.uint64)
    untried, options = np.empty((width + 1, span), np.uint64), np.empty((width + 1, span), np.uint64)
    ways = np.empty((64 * words, span), np.uint64)
    copy(negatives, left[0])
    copy(negatives, unknown)
    for word in range(span):
        untried[0, word] = ONES
    depth, steps, entering = 0, 8 * len(floor), True
    while depth >= 0 and not stop[0]:
        if entering:
            row, looks = first_row(left[depth], origin), 1 if depth + 1 < width else _LOOKS_FOR_LAST_LITERAL
            if row < 0:
                return depth, steps
            copy(untried[depth], options[depth])
            while (
                depth < width
                and looks
                and row >= 0
                and keep_ways_out(neg, start, floor, row, ways, unknown, options[depth])
            ):
                row, looks = first_row(left[depth], row + 1), looks - 1
        feature = first_row(options[depth], origin) if depth < width else -1
        entering = feature >= 0
        if entering:
            options[depth, feature >> 6] ^= ONE << np.uint64(feature & 63)
            untried[depth, feature >> 6] ^= ONE << np.uint64(feature & 63)
            copy(untried[depth], untried[depth + 1])
            restrict(neg, start, feature, floor[feature], left[depth], left[depth + 1])
            path[depth], steps = feature, steps + 20 + words * (start[feature + 1] - start[feature]) // 4
        depth += 1 if entering else -1
    return STOPPED if depth >= 0 else NO_TERM, steps


@light_kernel
def separating_negatives(
    ranks: Array, neg: Array, start: Array, top: Array, negatives: Array, first: int, out: Array
) -> None:
    """For row `first` of `ranks` and each earlier one: a negative that every term over both holds, or -1."""
    both, left = np.empty(len(top), np.int64), np.empty(len(negatives), np.uint64)
    for other in range(first):
        for feature in range(len(top)):
            both[feature] = max(ranks[first, feature], ranks[other, feature])
        out[other] = first_row(left, np.int64(0)) if select(neg, start, top, both, negatives, left) else -1
