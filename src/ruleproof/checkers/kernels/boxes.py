"""Whether one term errs by no more than is allowed, by branch and bound.

A node stands for the terms whose cuts lie between its `floors` and its `cuts`. They all err on the positives that
`cuts` misses. A negative inside `cuts` has an *exit* on each feature where its rank is above the floor, and a positive
*blocks* that exit if its rank is as high. Every term of the node errs on the negative, or on one of any positives that
block all its exits. Such conflicts add up, as long as no row gives more than its weight.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.runtime.jit import inner, kernel, lowest_bit
from ruleproof.table.numbers import Array

NONE, SOME, STOPPED, OUT_OF_ROOM = range(4)
_SWEEPS = 3  # for conflicts of one positive, of two, and of any number


class BoxRows(NamedTuple):
    negatives: Array  # their ranks, a line a row
    negative_weights: Array
    positives: Array
    positive_weights: Array
    falling: Array  # for each feature, the positives from the highest rank down
    reaching: Array  # the line `first[feature] + rank` has a bit for each positive of that rank or a higher one
    first: Array
    top: Array


class Free(NamedTuple):
    """What the bound has not used of each row inside the node."""

    negatives: Array
    positives: Array
    bits: Array  # of the positives that have some


@inner
def _weigh_inside(ranks: Array, weights: Array, cuts: Array, top: Array, out: Array) -> int:
    for row in range(len(out)):
        out[row] = weights[row]
    for feature in range(len(cuts)):
        if cuts[feature] < top[feature]:
            for row in range(len(out)):
                if ranks[row, feature] > cuts[feature]:
                    out[row] = 0
    total = 0
    for row in range(len(out)):
        total += out[row]
    return total


@inner
def _raise_floors(rows: BoxRows, cuts: Array, floors: Array, weights: Array, spare: int) -> bool:
    """A cut cannot go below a rank if the positives from that rank up weigh more than `spare`."""
    raised = False
    for feature in range(len(cuts)):
        left = spare
        for row in rows.falling[feature]:
            if floors[feature] == cuts[feature] or rows.positives[row, feature] <= floors[feature]:
                break
            left -= weights[row]
            if left < 0:
                floors[feature], raised = rows.positives[row, feature], True
    return raised


@inner
def _most_excluded(rows: BoxRows, cuts: Array, floors: Array, weights: Array, new_literals: int, gains: Array) -> int:
    """Literals exclude no more weight together than they do apart. `gains` gets what each feature can exclude."""
    for feature in range(len(cuts)):
        gains[feature] = 0
    for row in range(len(weights)):
        if weights[row]:
            for feature in range(len(cuts)):
                gains[feature] += weights[row] if rows.negatives[row, feature] > floors[feature] else 0
    total = 0
    for feature in range(len(cuts)):
        better = 0  # unused features, with ties in their order
        for other in range(len(cuts)):
            if cuts[other] == rows.top[other] and (gains[other], other) > (gains[feature], feature):
                better += 1
        if cuts[feature] < rows.top[feature] or better < new_literals:
            total += gains[feature]
    return total


@inner
def _narrowed(bits: Array, others: Array) -> bool:
    """Keeps the bits that both have, unless there are none."""
    for at in range(len(bits)):
        if bits[at] & others[at]:
            for word in range(len(bits)):
                bits[word] &= others[word]
            return True
    return False


@inner
def _blockers(rows: BoxRows, negative: int, floors: Array, free: Free, most: int, bits: Array, found: Array) -> int:
    """Puts in `found` up to `most` free positives that block all the negative's exits, and counts them; or -1."""
    count, ranks = 0, rows.negatives[negative]
    while True:
        has_open_exit = False
        for word in range(len(bits)):
            bits[word] = free.bits[word]
        for feature in range(len(floors)):
            is_open = ranks[feature] > floors[feature]
            for at in range(count):
                is_open = is_open and rows.positives[found[at], feature] < ranks[feature]
            if is_open:
                is_blocked = count < most and _narrowed(bits, rows.reaching[rows.first[feature] + ranks[feature]])
                if not is_blocked and (not has_open_exit or count + 1 == most):
                    return -1
                has_open_exit = True
        if not has_open_exit:
            return count
        word = 0
        while not bits[word]:
            word += 1
        found[count] = 64 * word + lowest_bit(bits[word])
        count += 1


@inner
def _pack_conflicts(rows: BoxRows, floors: Array, free: Free, spare: int, bits: Array, found: Array) -> int:
    """The weight packed, which is taken off the rows. It may stop once that is above `spare`."""
    for word in range(len(free.bits)):
        free.bits[word] = 0
    for row in range(len(free.positives)):
        if free.positives[row]:
            free.bits[row // 64] |= np.uint64(1) << np.uint64(row % 64)
    total = 0
    for sweep in range(1, _SWEEPS + 1):
        for negative in range(len(free.negatives)):
            weight = free.negatives[negative]
            if weight == 0 or total > spare:
                continue
            count = _blockers(rows, negative, floors, free, sweep if sweep < _SWEEPS else len(found), bits, found)
            if count < 0:
                continue
            for row in found[:count]:
                weight = weight if weight < free.positives[row] else free.positives[row]
            for row in found[:count]:
                free.positives[row] -= weight
                if free.positives[row] == 0:
                    free.bits[row // 64] ^= np.uint64(1) << np.uint64(row % 64)
            free.negatives[negative] -= weight
            total += weight
    return total


@inner
def _telling_cut(rows: BoxRows, cuts: Array, floors: Array, negatives: Array, positives: Array) -> tuple[int, int]:
    """One between floor and cut that leaves out many rows of both labels, or -1 if none leaves out a negative."""
    best_merit, best_feature, best_cut = 0, -1, -1
    for feature in range(len(cuts)):
        if floors[feature] == cuts[feature]:
            continue
        lowest, highest = np.int64(cuts[feature]), np.int64(0)
        for row in range(len(negatives)):
            rank = rows.negatives[row, feature]
            if negatives[row] and rank > floors[feature]:
                lowest, highest = rank if rank < lowest else lowest, rank if rank > highest else highest
        if highest == 0:
            continue
        cut, excluded, lost = (lowest + highest) // 2 - 1, 0, 1
        for row in range(len(negatives)):
            excluded += 1 if negatives[row] and rows.negatives[row, feature] > cut else 0
        for row in rows.falling[feature]:
            if rows.positives[row, feature] <= cut:
                break
            lost += 1 if positives[row] else 0
        if excluded * lost > best_merit:
            best_merit, best_feature, best_cut = excluded * lost, feature, int(cut)
    return best_feature, best_cut


@kernel
def some_term_within(
    rows: BoxRows, errors: int, most_literals: int, all_cuts: Array, all_floors: Array, stop: Array
) -> int:
    """The last two arrays are a stack of nodes, with the root at the bottom."""
    top, words = rows.top, rows.reaching.shape[1]
    negatives, positives = np.empty(len(rows.negatives), np.int64), np.empty(len(rows.positives), np.int64)
    free = Free(np.empty(len(negatives), np.int64), np.empty(len(positives), np.int64), np.empty(words, np.uint64))
    bits, scratch = np.empty(words, np.uint64), np.empty(len(top) + 1, np.int64)
    all_positives, node = _weigh_inside(rows.positives, rows.positive_weights, top, top, positives), 0
    while node >= 0:
        if stop[0] or node + 1 == len(all_cuts):
            return STOPPED if stop[0] else OUT_OF_ROOM
        cuts, floors = all_cuts[node], all_floors[node]
        missed = all_positives - _weigh_inside(rows.positives, rows.positive_weights, cuts, top, positives)
        let_in = _weigh_inside(rows.negatives, rows.negative_weights, cuts, top, negatives)
        if missed + let_in <= errors:
            return SOME
        spare, new_literals = errors - missed, most_literals
        for feature in range(len(top)):
            new_literals -= 1 if cuts[feature] < top[feature] else 0
        for feature in range(len(top)):
            if new_literals == 0 and cuts[feature] == top[feature]:
                floors[feature] = top[feature]
        if spare >= 0:
            _raise_floors(rows, cuts, floors, positives, spare)
            if (
                most_literals < len(top)
                and let_in - _most_excluded(rows, cuts, floors, negatives, new_literals, scratch) > spare
            ):
                spare = -1
        if spare >= 0:
            _weigh_inside(rows.positives, positives, top, top, free.positives)
            _weigh_inside(rows.negatives, negatives, top, top, free.negatives)
            spare -= _pack_conflicts(rows, floors, free, spare, bits, scratch)
        if spare >= 0 and _raise_floors(rows, cuts, floors, free.positives, spare):
            continue  # with fewer exits, the bound may rise
        feature, cut = _telling_cut(rows, cuts, floors, negatives, positives) if spare >= 0 else (-1, -1)
        if feature < 0:
            node -= 1
            continue
        # A new node takes the cuts up to this one, and the old node keeps those above.
        for other in range(len(top)):
            all_cuts[node + 1, other], all_floors[node + 1, other] = cuts[other], floors[other]
        all_cuts[node + 1, feature], floors[feature] = cut, cut + 1
        node += 1
    return NONE
