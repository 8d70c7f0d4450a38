"""Listing the prime terms whose value reaches a bound: the weight of the rows held, less a price for each literal.

A node is a term with a floor under each threshold. Some literal must exclude each negative that the term still holds,
so the search branches on the negative with the fewest ways out, and later branches may not use the earlier ones' ways.
"""

import numpy as np

from ruleproof.features.bits import ONES, ZERO, copy, count, extreme, first_row, level, passing, restrict
from ruleproof.runtime.jit import inner, kernel
from ruleproof.table.numbers import Array

DEPTH = 192


@inner
def blocked(
    neg: Array, start: Array, top: Array, negatives: Array, term: Array, floor: Array, leaf: bool, work: Array
) -> bool:
    """Whether each literal that can no longer tighten is as loose as the negatives allow."""
    once, twice = work[0], work[1]
    for word in range(len(negatives)):
        once[word], twice[word] = ZERO, ~negatives[word]
    for chain in range(len(top)):
        if term[chain] < top[chain]:
            for word in range(len(negatives)):
                out = ~passing(neg, start[chain], start[chain + 1], term[chain], word)
                twice[word] |= once[word] & out
                once[word] |= out
    for chain in range(len(top)):
        if term[chain] < top[chain] and (leaf or floor[chain] >= term[chain]):
            first, last, edge = start[chain], start[chain + 1], ZERO
            for word in range(len(negatives)):
                edge = ~twice[word] & ~passing(neg, first, last, term[chain], word)
                edge &= passing(neg, first, last, term[chain] + 1, word) if edge else ZERO
                if edge:
                    break
            if not edge:
                return False
    return True


@inner
def hardest(neg: Array, start: Array, term: Array, floor: Array, rows: Array, work: Array, span: Array) -> int:
    """The row that the fewest chains can still exclude. The counts are kept as bit planes in `work`."""
    for plane in range(span[1]):
        for word in range(len(rows)):
            work[plane, word] = ZERO
    for chain in range(len(term)):
        if floor[chain] < term[chain]:
            for word in range(len(rows)):
                carry, plane = rows[word], 0
                if carry:
                    carry &= ~passing(neg, start[chain], start[chain + 1], floor[chain], word)
                while carry:
                    work[plane, word], carry = work[plane, word] ^ carry, work[plane, word] & carry
                    plane += 1
    extreme(work, span, span[0], rows, ONES, work[span[1]])
    return first_row(work[span[1]], span[0])


@kernel
def list_terms(
    pos: Array,
    neg: Array,
    start: Array,
    top: Array,
    positives: Array,
    negatives: Array,
    order: Array,
    heights: Array,
    weights: Array,
    price: int,
    least: int,
    most_width: int,
    rising: bool,
    nodes: int,
    stop: Array,
    found: Array,
) -> tuple[int, int, bool]:
    """Fill `found`, and return how many, the nodes visited, and whether none was missed.

    `order[chain]` lists the weighted rows from the highest level down and `heights[chain]` gives those levels.
    Terms must hold one of `positives`, unless there are none. With `rising`, each term must beat the last.
    """
    chains = len(top)
    negs, poss = np.empty((DEPTH, len(negatives)), np.uint64), np.empty((DEPTH, len(positives)), np.uint64)
    floors, options = np.empty((DEPTH, chains), np.int64), np.empty((DEPTH, chains), np.int64)
    losses, frames = np.empty((DEPTH, chains), np.int64), np.empty((DEPTH, 7), np.int64)
    term, lost_at, span = np.empty(chains, np.int64), np.empty(len(weights), np.int64), np.empty(2, np.int64)
    span[0], span[1] = 0, 2
    while chains >> span[1]:
        span[1] += 1
    work = np.empty((span[1] + 1, len(negatives)), np.uint64)
    value, width, depth, total, visited = 0, 0, 0, 0, 0
    for row in range(len(weights)):
        lost_at[row], value = DEPTH, value + weights[row]
    for chain in range(chains):
        term[chain], floors[0, chain] = top[chain], 0
    copy(negatives, negs[0])
    copy(positives, poss[0])
    aimless, entering = count(positives) == 0, True
    while depth >= 0:
        floor, frame = floors[depth], frames[depth]  # options, next, value, width, blocker, chain, old threshold
        if entering:
            visited += 1
            if visited > nodes or stop[0] or depth + 1 == DEPTH or total == len(found):
                return total, visited, False
            frame[0], frame[1], frame[2], frame[3] = 0, 0, value, width
            leaf = count(negs[depth]) == 0
            for chain in range(0 if leaf else chains):
                if floor[chain] < term[chain]:
                    fresh = term[chain] == top[chain]
                    slack = -1 if fresh and width == most_width else value - least - price * fresh
                    at, height = 0, top[chain]
                    while slack >= 0 and at < len(weights) and heights[chain, at] > floor[chain]:
                        if lost_at[order[chain, at]] > depth:
                            slack, height = slack - weights[order[chain, at]], heights[chain, at]
                        at += 1
                    if slack < 0:
                        floor[chain] = min(height, term[chain])
            if value >= least and blocked(neg, start, top, negatives, term, floor, leaf, work):
                if leaf:
                    copy(term, found[total])
                    total, least = total + 1, value + 1 if rising else least
                else:
                    frame[4] = hardest(neg, start, term, floor, negs[depth], work, span)
                    for chain in range(chains):
                        height = level(neg, start, chain, frame[4]) if floor[chain] < term[chain] else 0
                        if height > floor[chain]:
                            at, loss = 0, price * (term[chain] == top[chain])
                            while at < len(weights) and heights[chain, at] >= height:
                                loss += weights[order[chain, at]] * (lost_at[order[chain, at]] > depth)
                                at += 1
                            at, frame[0] = frame[0], frame[0] + 1
                            while at and losses[depth, at - 1] > loss:
                                options[depth, at], losses[depth, at] = options[depth, at - 1], losses[depth, at - 1]
                                at -= 1
                            options[depth, at], losses[depth, at] = chain, loss
        else:
            floor[frame[5]], term[frame[5]] = term[frame[5]] + 1, frame[6]
            for row in range(len(weights)):
                lost_at[row] = DEPTH if lost_at[row] > depth else lost_at[row]
        if frame[1] == frame[0] or frame[2] - losses[depth, frame[1]] < least:
            depth, entering = depth - 1, False
            continue
        chain, value = options[depth, frame[1]], frame[2] - losses[depth, frame[1]]
        frame[1], frame[5], frame[6] = frame[1] + 1, chain, term[chain]
        width, term[chain] = frame[3] + (term[chain] == top[chain]), level(neg, start, chain, frame[4]) - 1
        entering = restrict(pos, start, chain, term[chain], poss[depth], poss[depth + 1]) > 0 or aimless
        if entering:
            restrict(neg, start, chain, term[chain], negs[depth], negs[depth + 1])
            copy(floor, floors[depth + 1])
            depth, at = depth + 1, 0
            while at < len(weights) and heights[chain, at] > term[chain]:
                lost_at[order[chain, at]] = min(lost_at[order[chain, at]], depth)
                at += 1
    return total, visited, True
