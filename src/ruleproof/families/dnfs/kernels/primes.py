"""Listing the prime terms whose value reaches a bound: the weight of the rows held, less a price for each literal.

A node is a term with a floor under each threshold. Some literal must exclude each negative that the term still holds,
so the search branches on the negative with the fewest ways out, and later branches may not use the earlier ones' ways.
"""

import numpy as np

from ruleproof.features.bits import ONES, ZERO, copy, count, extreme, first_row, passing, rank, restrict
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
    for feature in range(len(top)):
        if term[feature] < top[feature]:
            for word in range(len(negatives)):
                out = ~passing(neg, start[feature], start[feature + 1], term[feature], word)
                twice[word] |= once[word] & out
                once[word] |= out
    for feature in range(len(top)):
        if term[feature] < top[feature] and (leaf or floor[feature] >= term[feature]):
            first, last, edge = start[feature], start[feature + 1], ZERO
            for word in range(len(negatives)):
                edge = ~twice[word] & ~passing(neg, first, last, term[feature], word)
                edge &= passing(neg, first, last, term[feature] + 1, word) if edge else ZERO
                if edge:
                    break
            if not edge:
                return False
    return True


@inner
def hardest(neg: Array, start: Array, term: Array, floor: Array, rows: Array, work: Array, span: Array) -> int:
    """The row that the fewest features can still exclude. The counts are kept as bit planes in `work`."""
    for plane in range(span[1]):
        for word in range(len(rows)):
            work[plane, word] = ZERO
    for feature in range(len(term)):
        if floor[feature] < term[feature]:
            for word in range(len(rows)):
                carry, plane = rows[word], 0
                if carry:
                    carry &= ~passing(neg, start[feature], start[feature + 1], floor[feature], word)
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

    `order[feature]` lists the weighted rows from the highest rank down and `heights[feature]` gives those ranks.
    Terms must hold one of `positives`, unless there are none. With `rising`, each term must beat the last.
    """
    features = len(top)
    negs, poss = np.empty((DEPTH, len(negatives)), np.uint64), np.empty((DEPTH, len(positives)), np.uint64)
    floors, options = np.empty((DEPTH, features), np.int64), np.empty((DEPTH, features), np.int64)
    losses, frames = np.empty((DEPTH, features), np.int64), np.empty((DEPTH, 7), np.int64)
    term, lost_at, span = np.empty(features, np.int64), np.empty(len(weights), np.int64), np.empty(2, np.int64)
    span[0], span[1] = 0, 2
    while features >> span[1]:
        span[1] += 1
    work = np.empty((span[1] + 1, len(negatives)), np.uint64)
    value, width, depth, total, visited = 0, 0, 0, 0, 0
    for row in range(len(weights)):
        lost_at[row], value = DEPTH, value + weights[row]
    for feature in range(features):
        term[feature], floors[0, feature] = top[feature], 0
    copy(negatives, negs[0])
    copy(positives, poss[0])
    aimless, entering = count(positives) == 0, True
    while depth >= 0:
        floor, frame = floors[depth], frames[depth]  # options, next, value, width, blocker, feature, old threshold
        if entering:
            visited += 1
            if visited > nodes or stop[0] or depth + 1 == DEPTH or total == len(found):
                return total, visited, False
            frame[0], frame[1], frame[2], frame[3] = 0, 0, value, width
            leaf = count(negs[depth]) == 0
            for feature in range(0 if leaf else features):
                if floor[feature] < term[feature]:
                    fresh = term[feature] == top[feature]
                    slack = -1 if fresh and width == most_width else value - least - price * fresh
                    at, height = 0, top[feature]
                    while slack >= 0 and at < len(weights) and heights[feature, at] > floor[feature]:
                        if lost_at[order[feature, at]] > depth:
                            slack, height = slack - weights[order[feature, at]], heights[feature, at]
                        at += 1
                    if slack < 0:
                        floor[feature] = min(height, term[feature])
            if value >= least and blocked(neg, start, top, negatives, term, floor, leaf, work):
                if leaf:
                    copy(term, found[total])
                    total, least = total + 1, value + 1 if rising else least
                else:
                    frame[4] = hardest(neg, start, term, floor, negs[depth], work, span)
                    for feature in range(features):
                        height = rank(neg, start, feature, frame[4]) if floor[feature] < term[feature] else 0
                        if height > floor[feature]:
                            at, loss = 0, price * (term[feature] == top[feature])
                            while at < len(weights) and heights[feature, at] >= height:
                                loss += weights[order[feature, at]] * (lost_at[order[feature, at]] > depth)
                                at += 1
                            at, frame[0] = frame[0], frame[0] + 1
                            while at and losses[depth, at - 1] > loss:
                                options[depth, at], losses[depth, at] = options[depth, at - 1], losses[depth, at - 1]
                                at -= 1
                            options[depth, at], losses[depth, at] = feature, loss
        else:
            floor[frame[5]], term[frame[5]] = term[frame[5]] + 1, frame[6]
            for row in range(len(weights)):
                lost_at[row] = DEPTH if lost_at[row] > depth else lost_at[row]
        if frame[1] == frame[0] or frame[2] - losses[depth, frame[1]] < least:
            depth, entering = depth - 1, False
            continue
        feature, value = options[depth, frame[1]], frame[2] - losses[depth, frame[1]]
        frame[1], frame[5], frame[6] = frame[1] + 1, feature, term[feature]
        width, term[feature] = frame[3] + (term[feature] == top[feature]), rank(neg, start, feature, frame[4]) - 1
        entering = restrict(pos, start, feature, term[feature], poss[depth], poss[depth + 1]) > 0 or aimless
        if entering:
            restrict(neg, start, feature, term[feature], negs[depth], negs[depth + 1])
            copy(floor, floors[depth + 1])
            depth, at = depth + 1, 0
            while at < len(weights) and heights[feature, at] > term[feature]:
                lost_at[order[feature, at]] = min(lost_at[order[feature, at]], depth)
                at += 1
    return total, visited, True
