"""Branch and bound for the one term with the fewest errors (the maximum box problem; Eckstein and others, 2002).

A node is a term and a *floor* under each of its cuts, and stands for all terms between the two. Every one of them errs
on the positives outside the node's term. To that the bound adds disjoint *conflicts*: a negative inside, with positives
so placed that no cut above the floor can exclude it and keep them all. Each conflict costs its lightest member.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.features.bits import (
    ONE,
    ONES,
    ZERO,
    Packed,
    copy,
    count,
    extreme,
    first_row,
    rank,
    restrict,
    select,
    weigh,
)
from ruleproof.runtime.jit import inner, kernel
from ruleproof.table.numbers import Array

HEIGHT, TO_BEAT = range(2)  # places in `Stack.state`
_SWEEPS = 3  # for conflicts of one positive, of two, and of any number; small ones leave more for the others


class Stack(NamedTuple):
    """The open nodes."""

    terms: Array
    floors: Array
    bounds: Array
    state: Array


class Unspent(NamedTuple):
    """The rows of one label, and their weights, that no conflict has used."""

    rows: Array
    weights: Array


@inner
def above(planes: Array, start: Array, feature: int, cut: int, rows: Array, out: Array) -> int:
    """Put the `rows` that fail one literal in `out`, which may not be `rows`, and count them."""
    restrict(planes, start, feature, cut, rows, out)
    for word in range(len(rows)):
        out[word] ^= rows[word]
    return count(out)


@inner
def spend(unspent: Unspent, row: int, weight: int) -> None:
    unspent.weights[row] -= weight
    if unspent.weights[row] == 0:
        unspent.rows[row >> 6] &= ~(ONE << np.uint64(row & 63))


@inner
def pack_conflicts(
    packed: Packed, term: Array, floor: Array, positives: Unspent, negatives: Unspent, enough: int, stop: Array
) -> int:
    """The weight of the conflicts packed, which is taken off their rows.

    A negative's *exits* are the features that can still exclude it. A positive *blocks* an exit if its rank there is as
    high, and a conflict is a negative with positives that block all its exits.
    """
    pos, neg, start = packed.pos, packed.neg, packed.start
    exits, exit_ranks = np.empty(len(term), np.int64), np.empty(len(term), np.int64)
    members = np.empty(len(term), np.int64)
    blockers, narrowed = np.empty(len(positives.rows), np.uint64), np.empty(len(positives.rows), np.uint64)
    total, from_first = 0, np.int64(0)
    for sweep in range(_SWEEPS):
        negative = first_row(negatives.rows, from_first)
        while negative >= 0 and total < enough and not stop[0]:
            open_exits = 0
            for feature in range(len(term)):
                if floor[feature] < term[feature]:
                    exits[open_exits] = feature
                    exit_ranks[open_exits] = rank(neg, start, feature, negative)
                    open_exits += 1 if exit_ranks[open_exits] > floor[feature] else 0
            weight, size = negatives.weights[negative], 0
            while open_exits and weight:  # find a positive that blocks the first exit, and as many others as it can
                copy(positives.rows, blockers)
                still_open = 0
                for at in range(open_exits):
                    if above(pos, start, exits[at], exit_ranks[at] - 1, blockers, narrowed):
                        copy(narrowed, blockers)
                    elif at == 0 or (sweep < _SWEEPS - 1 and size == sweep):
                        weight = 0  # there is no conflict, or none small enough for this sweep
                        break
                    else:
                        exits[still_open], exit_ranks[still_open] = exits[at], exit_ranks[at]
                        still_open += 1
                if weight:
                    members[size] = first_row(blockers, from_first)
                    weight = min(weight, positives.weights[members[size]])
                    size += 1
                    open_exits = still_open
            if weight:
                for at in range(size):
                    spend(positives, members[at], weight)
                total += weight
            spend(negatives, negative, weight)
            negative = first_row(negatives.rows, negative + 1)
    return total


@inner
def raise_floors(packed: Packed, term: Array, floor: Array, positives: Unspent, slack: int) -> bool:
    """Rule out, by bisection, the cuts that would lose `slack` or more of the weight that the bound has not used."""
    lost, raised = np.empty(len(positives.rows), np.uint64), False
    for feature in range(len(term)):
        low, high = floor[feature], term[feature]
        cut = low  # most floors stay, so try that first
        while low < high:
            above(packed.pos, packed.start, feature, cut, positives.rows, lost)
            if weigh(lost, positives.weights) >= slack:
                low = cut + 1
            else:
                high = cut
            cut = (low + high) // 2
        raised |= low > floor[feature]
        floor[feature] = low
    return raised


@inner
def most_excluded(packed: Packed, term: Array, floor: Array, inside: Array, weights: Array, new_literals: int) -> int:
    """Tightening its literals, and adding so many more, excludes no more weight than the best of them do apart."""
    gains, out = np.empty(len(term), np.int64), np.empty(len(inside), np.uint64)
    total = 0
    for feature in range(len(term)):
        above(packed.neg, packed.start, feature, floor[feature], inside, out)
        gains[feature] = weigh(out, weights)
        if term[feature] < packed.top[feature]:
            total += gains[feature]
            gains[feature] = 0
    for _ in range(new_literals):
        largest = 0
        for feature in range(len(term)):
            if gains[feature] > gains[largest]:
                largest = feature
        total += gains[largest]
        gains[largest] = 0
    return total


@inner
def best_split(packed: Packed, term: Array, floor: Array, positives: Array, negatives: Array) -> tuple[int, int]:
    """A feature and a cut midway among the negatives that it can exclude. The feature is -1 if none can be."""
    pos, neg, start = packed.pos, packed.neg, packed.start
    excludable, out = np.empty(len(negatives), np.uint64), np.empty(len(negatives), np.uint64)
    lost = np.empty(len(positives), np.uint64)
    best_merit, best_feature, best_cut = 0, -1, -1
    for feature in range(len(term)):
        if floor[feature] < term[feature] and above(neg, start, feature, floor[feature], negatives, excludable):
            lowest = extreme(neg, start, feature, excludable, ONES, out)
            highest = extreme(neg, start, feature, excludable, ZERO, out)
            cut = (lowest + highest) // 2 - 1
            excluded = above(neg, start, feature, cut, negatives, out)
            merit = excluded * (1 + above(pos, start, feature, cut, positives, lost))
            if merit > best_merit:
                best_merit, best_feature, best_cut = merit, feature, cut
    return best_feature, best_cut


@kernel
def search_boxes(
    packed: Packed, weights: tuple[Array, Array], most_width: int, stack: Stack, nodes: int, stop: Array, best: Array
) -> None:
    """Visit up to so many nodes. A term that costs less than there is to beat goes in `best`, and sets a new mark."""
    pos, neg, start, top = packed.pos, packed.neg, packed.start, packed.top
    pos_weights, neg_weights = weights
    bounds, state = stack.bounds, stack.state
    positives, negatives = np.empty(len(packed.positives), np.uint64), np.empty(len(packed.negatives), np.uint64)
    free_positives = Unspent(np.empty(len(positives), np.uint64), np.empty(len(pos_weights), np.int64))
    free_negatives = Unspent(np.empty(len(negatives), np.uint64), np.empty(len(neg_weights), np.int64))
    positive_weight, any_width = weigh(packed.positives, pos_weights), most_width >= len(top)
    while state[HEIGHT] and nodes and not stop[0]:
        nodes -= 1
        node = state[HEIGHT] - 1
        term, floor = stack.terms[node], stack.floors[node]
        select(pos, start, top, term, packed.positives, positives)
        width = 0
        for feature in range(len(top)):
            if any_width:  # literals are free, so cut off whatever lies beyond the positives
                term[feature] = max(floor[feature], extreme(pos, start, feature, positives, ZERO, free_positives.rows))
            width += 1 if term[feature] < top[feature] else 0
        if width == most_width:
            for feature in range(len(top)):
                if term[feature] == top[feature]:
                    floor[feature] = top[feature]
        select(neg, start, top, term, packed.negatives, negatives)
        missed = positive_weight - weigh(positives, pos_weights)
        cost = missed + weigh(negatives, neg_weights)
        if cost < state[TO_BEAT]:
            state[TO_BEAT] = cost
            copy(term, best)

        copy(positives, free_positives.rows)
        copy(pos_weights, free_positives.weights)
        raise_floors(packed, term, floor, free_positives, state[TO_BEAT] - missed)
        if not any_width:
            excluded = most_excluded(packed, term, floor, negatives, neg_weights, most_width - width)
            bounds[node] = max(bounds[node], cost - excluded)
        if bounds[node] < state[TO_BEAT]:
            copy(negatives, free_negatives.rows)
            copy(neg_weights, free_negatives.weights)
            enough = state[TO_BEAT] - missed
            bound = missed + pack_conflicts(packed, term, floor, free_positives, free_negatives, enough, stop)
            bounds[node] = max(bounds[node], bound)
            if bound < state[TO_BEAT] and raise_floors(packed, term, floor, free_positives, state[TO_BEAT] - bound):
                continue  # higher floors leave fewer exits, so visit the node again

        feature, cut = -1, -1
        if bounds[node] < state[TO_BEAT]:
            feature, cut = best_split(packed, term, floor, positives, negatives)
        if feature < 0:
            state[HEIGHT] -= 1
            continue
        # A new node takes the cuts up to this one, and the old node keeps those above.
        copy(term, stack.terms[node + 1])
        copy(floor, stack.floors[node + 1])
        stack.terms[node + 1, feature] = cut
        bounds[node + 1] = bounds[node]
        floor[feature] = cut + 1
        state[HEIGHT] += 1
