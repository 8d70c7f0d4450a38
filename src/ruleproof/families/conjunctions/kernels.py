"""Branch and bound for the one term with the fewest errors.

A node is an outer term and a floor; the answer lies between them. Its bound counts the positives outside, and then
packs disjoint conflicts: a negative with positives so placed that no literal left can exclude it and keep them all.
"""

import numpy as np

from ruleproof.features.bits import ONE, ONES, ZERO, copy, count, extreme, first_row, rank, restrict, select
from ruleproof.runtime.jit import inner, kernel, lowest_bit
from ruleproof.table.numbers import Array


@inner
def weigh(rows: Array, weights: Array) -> int:
    total = 0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            total += weights[64 * word + lowest_bit(bits)]
            bits &= bits - ONE
    return total


@inner
def above(planes: Array, start: Array, feature: int, threshold: int, rows: Array, out: Array) -> int:
    """Put the `rows` that fail one literal in `out`, which may not be `rows`, and count them."""
    restrict(planes, start, feature, threshold, rows, out)
    for word in range(len(rows)):
        out[word] ^= rows[word]
    return count(out)


@inner
def pack_conflicts(
    pos: Array,
    neg: Array,
    start: Array,
    term: Array,
    floor: Array,
    negs: Array,
    neg_weights: Array,
    unused: Array,
    spare: Array,
    enough: int,
    stop: Array,
) -> int:
    """The weight of the conflicts packed. `unused` and `spare` are left with the positives and weights not in any."""
    features = len(term)
    exits, heights, members = np.empty(features, np.int64), np.empty(features, np.int64), np.empty(features, np.int64)
    pool, trial = np.empty(len(unused), np.uint64), np.empty(len(unused), np.uint64)
    total, origin = 0, np.int64(0)
    for sweep in range(3):  # conflicts with few positives first, as they leave more for the others
        row = first_row(negs, origin)
        while row >= 0 and total < enough and not stop[0]:
            ways, size = 0, 0
            for feature in range(features):
                if floor[feature] < term[feature]:
                    heights[ways] = rank(neg, start, feature, row)
                    exits[ways], ways = feature, ways + (heights[ways] > floor[feature])
            weight = neg_weights[row]
            while ways and weight:
                copy(unused, pool)
                deferred = 0
                for way in range(ways):
                    if above(pos, start, exits[way], heights[way] - 1, pool, trial):
                        copy(trial, pool)
                    elif way == 0 or (sweep < 2 and size == sweep):
                        weight = 0
                        break
                    else:
                        exits[deferred], heights[deferred], deferred = exits[way], heights[way], deferred + 1
                if weight:
                    members[size] = first_row(pool, origin)
                    weight, size, ways = min(weight, spare[members[size]]), size + 1, deferred
            for member in range(size if weight else 0):
                spare[members[member]] -= weight
                if spare[members[member]] == 0:
                    unused[members[member] >> 6] &= ~(ONE << np.uint64(members[member] & 63))
            total, neg_weights[row] = total + weight, neg_weights[row] - weight
            if neg_weights[row] == 0:
                negs[row >> 6] &= ~(ONE << np.uint64(row & 63))
            row = first_row(negs, row + 1)
    return total


@inner
def raise_floors(pos: Array, start: Array, term: Array, floor: Array, unused: Array, spare: Array, slack: int) -> bool:
    """Rule out the thresholds that would lose `slack` or more of the weight that the bound has not used."""
    lost, raised = np.empty(len(unused), np.uint64), False
    for feature in range(len(term)):
        low, high = floor[feature], term[feature]
        middle = low
        while low < high:
            above(pos, start, feature, middle, unused, lost)
            low, high = (middle + 1, high) if weigh(lost, spare) >= slack else (low, middle)
            middle = (low + high) // 2
        raised |= low > floor[feature]
        floor[feature] = low
    return raised


@kernel
def search_boxes(
    pos: Array,
    neg: Array,
    start: Array,
    top: Array,
    positives: Array,
    negatives: Array,
    pos_weights: Array,
    neg_weights: Array,
    most_width: int,
    stack: Array,
    bounds: Array,
    state: Array,
    nodes: int,
    stop: Array,
    best: Array,
) -> None:
    """Visit up to `nodes` nodes of the stack. `state` holds its height, and the cost that `best` has or must beat."""
    features, all_weight = len(top), weigh(positives, pos_weights)
    poss = np.empty(len(positives), np.uint64)
    unused = np.empty(len(positives), np.uint64)
    lost = np.empty(len(positives), np.uint64)
    negs = np.empty(len(negatives), np.uint64)
    open_negs = np.empty(len(negatives), np.uint64)
    out = np.empty(len(negatives), np.uint64)
    spare = np.empty(len(pos_weights), np.int64)
    unpacked = np.empty(len(neg_weights), np.int64)
    gains = np.empty(features, np.int64)
    while state[0] and nodes and not stop[0]:
        nodes -= 1
        node = state[0] - 1
        term, floor = stack[node, 0], stack[node, 1]
        select(pos, start, top, term, positives, poss)
        width = 0
        for feature in range(features):
            if most_width >= features:  # literals are free, so cut off whatever lies beyond the positives
                term[feature] = max(floor[feature], extreme(pos, start, feature, poss, ZERO, lost))
            width += term[feature] < top[feature]
        for feature in range(features if width == most_width else 0):
            floor[feature] = top[feature] if term[feature] == top[feature] else floor[feature]
        select(neg, start, top, term, negatives, negs)
        outside = all_weight - weigh(poss, pos_weights)
        cost = outside + weigh(negs, neg_weights)
        if cost < state[1]:
            state[1] = cost
            copy(term, best)
        copy(poss, unused)
        copy(pos_weights, spare)
        raise_floors(pos, start, term, floor, unused, spare, state[1] - outside)
        if most_width < features:  # the literals left cannot exclude more than the best of them do apart
            for feature in range(features):
                above(neg, start, feature, floor[feature], negs, out)
                gains[feature] = weigh(out, neg_weights)
                if term[feature] < top[feature]:
                    cost, gains[feature] = cost - gains[feature], 0
            for _ in range(most_width - width):
                largest = 0
                for feature in range(features):
                    largest = feature if gains[feature] > gains[largest] else largest
                cost, gains[largest] = cost - gains[largest], 0
            bounds[node] = max(bounds[node], cost)
        if bounds[node] < state[1]:
            copy(negs, open_negs)
            copy(neg_weights, unpacked)
            packed = outside + pack_conflicts(
                pos, neg, start, term, floor, open_negs, unpacked, unused, spare, state[1] - outside, stop
            )
            bounds[node] = max(bounds[node], packed)
            if packed < state[1] and raise_floors(pos, start, term, floor, unused, spare, state[1] - packed):
                continue
        score, split, cut = 0, -1, -1
        for feature in range(features if bounds[node] < state[1] else 0):
            if floor[feature] < term[feature] and above(neg, start, feature, floor[feature], negs, open_negs):
                low = extreme(neg, start, feature, open_negs, ONES, out)
                threshold = (low + extreme(neg, start, feature, open_negs, ZERO, out)) // 2 - 1
                merit = above(neg, start, feature, threshold, negs, out) * (
                    1 + above(pos, start, feature, threshold, poss, lost)
                )
                if merit > score:
                    score, split, cut = merit, feature, threshold
        if split < 0:
            state[0] -= 1
            continue
        copy(term, stack[node + 1, 0])
        copy(floor, stack[node + 1, 1])
        floor[split], stack[node + 1, 0, split], bounds[node + 1] = cut + 1, cut, bounds[node]
        state[0] += 1
