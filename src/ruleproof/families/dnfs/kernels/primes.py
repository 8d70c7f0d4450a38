"""Listing the prime terms whose value reaches a bound: the weight of the rows covered, less a price for each literal.

This is minimal hitting set enumeration, as in Murakami and Uno's MMCS (2014), over ordered cuts. A node of the search
is a term and a *floor* under each of its cuts, and stands for all terms between the two. Nothing is missed because:

1. A pure term must exclude each negative that the node's term covers. So the search takes one such negative, and has a
   branch for each feature that can exclude it, with the loosest cut that does.
2. Once a branch is done, every term that excludes the negative by that feature has been seen. So later branches get a
   floor that forbids it, and no term is met twice.
3. Tightening a term never raises its value. So a cut that would lose more than can be spared is put under the floor,
   and a node or branch that is worth too little is dropped.
4. A literal that can no longer tighten, and could be loosened, can be so in every term below. None of those is prime.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.features.bits import ONES, ZERO, Packed, copy, count, extreme, first_row, passing, rank, restrict
from ruleproof.runtime.jit import inner, kernel
from ruleproof.table.numbers import Array

DEPTH = 192
_WORDS_COMPARED = 16  # any negative is sound to branch on
_STILL_COVERED = DEPTH  # in place of the depth at which a weighted row was lost


class Weighted(NamedTuple):
    order: Array  # for each feature, the weighted rows from the highest rank down
    ranks: Array  # and those ranks
    weights: Array
    price: int


class Wanted(NamedTuple):
    least_value: int
    most_width: int
    rising: bool  # whether each term must be worth more than the last
    most_nodes: int
    cheapest_first: bool  # finds a valuable term sooner, but takes far longer to show that there is none


@inner
def raise_floors(
    weighted: Weighted, lost_at: Array, top: Array, term: Array, floor: Array, spare: int, may_widen: bool
) -> None:
    """Point 3. Go down each feature's ranks until the weight lost, with a new literal's price, exceeds `spare`."""
    order, ranks, weights, price = weighted
    for feature in range(len(top)):
        if floor[feature] >= term[feature]:
            continue
        left = spare
        if term[feature] == top[feature]:
            left = spare - price if may_widen else -1
        at, must_pass = 0, top[feature]
        while left >= 0 and at < len(weights) and ranks[feature, at] > floor[feature]:
            if lost_at[order[feature, at]] == _STILL_COVERED:
                left -= weights[order[feature, at]]
                must_pass = ranks[feature, at]
            at += 1
        if left < 0:
            floor[feature] = min(must_pass, term[feature])


@inner
def can_be_prime(packed: Packed, term: Array, floor: Array, is_pure: bool, scratch: Array) -> bool:
    """Point 4. Each final literal needs a negative that it alone excludes, and that lies just past its cut."""
    neg, start, top, negatives = packed.neg, packed.start, packed.top, packed.negatives
    excluded, excluded_twice = scratch[0], scratch[1]
    for word in range(len(negatives)):
        excluded[word] = ZERO
        excluded_twice[word] = ~negatives[word]
    for feature in range(len(top)):
        if term[feature] < top[feature]:
            for word in range(len(negatives)):
                out = ~passing(neg, start[feature], start[feature + 1], term[feature], word)
                excluded_twice[word] |= excluded[word] & out
                excluded[word] |= out
    for feature in range(len(top)):
        is_final = is_pure or floor[feature] >= term[feature]
        if term[feature] < top[feature] and is_final:
            first, last, at_edge = start[feature], start[feature + 1], ZERO
            for word in range(len(negatives)):
                at_edge = ~excluded_twice[word] & ~passing(neg, first, last, term[feature], word)
                if at_edge:
                    at_edge &= passing(neg, first, last, term[feature] + 1, word)
                if at_edge:
                    break
            if not at_edge:
                return False
    return True


@inner
def hardest(neg: Array, start: Array, term: Array, floor: Array, rows: Array, scratch: Array, span: Array) -> int:
    """A row that few features can still exclude. The counts are kept as the bit planes `span` of `scratch`."""
    compared, occupied = scratch[span[1] + 1], 0
    for word in range(len(rows)):
        occupied += 1 if rows[word] else 0
    stride, met = 1 + occupied // _WORDS_COMPARED, 0
    for word in range(len(rows)):
        compared[word] = rows[word] if rows[word] and met % stride == 0 else ZERO
        met += 1 if rows[word] else 0
        if compared[word]:
            for plane in range(span[1]):
                scratch[plane, word] = ZERO
            for feature in range(len(term)):
                if floor[feature] < term[feature]:
                    carry = compared[word] & ~passing(neg, start[feature], start[feature + 1], floor[feature], word)
                    plane = 0
                    while carry:
                        digit = scratch[plane, word]
                        scratch[plane, word] = digit ^ carry
                        carry &= digit
                        plane += 1
    extreme(scratch, span, span[0], compared, ONES, scratch[span[1]])
    return first_row(scratch[span[1]], span[0])


@inner
def list_branches(
    packed: Packed, weighted: Weighted, lost_at: Array, term: Array, floor: Array, negative: int, branches: Array
) -> int:
    """Point 1. Fill `branches` with each feature that can exclude the negative and the value that this loses.

    The dearest comes first. The cheap ones, under which most terms lie, then get the highest floors.
    """
    order, ranks, weights, price = weighted
    listed = 0
    for feature in range(len(term)):
        if floor[feature] >= term[feature]:
            continue
        own_rank = rank(packed.neg, packed.start, feature, negative)
        if own_rank <= floor[feature]:
            continue
        at, loss = 0, price if term[feature] == packed.top[feature] else 0
        while at < len(weights) and ranks[feature, at] >= own_rank:
            if lost_at[order[feature, at]] == _STILL_COVERED:
                loss += weights[order[feature, at]]
            at += 1
        at = listed
        while at and branches[at - 1, 1] < loss:
            branches[at, 0], branches[at, 1] = branches[at - 1, 0], branches[at - 1, 1]
            at -= 1
        branches[at, 0], branches[at, 1] = feature, loss
        listed += 1
    return listed


@kernel
def list_terms(packed: Packed, weighted: Weighted, wanted: Wanted, stop: Array, found: Array) -> tuple[int, int, bool]:
    """Fill `found`, and return how many, the nodes visited, and whether none was missed.

    Terms must cover one of `packed.positives`, unless there are none.
    """
    pos, neg, start, top = packed.pos, packed.neg, packed.start, packed.top
    order, ranks, weights = weighted.order, weighted.ranks, weighted.weights
    least, features = wanted.least_value, len(top)

    # The node at each depth of the path
    positives = np.empty((DEPTH, len(packed.positives)), np.uint64)  # that its term covers
    negatives = np.empty((DEPTH, len(packed.negatives)), np.uint64)
    floors = np.empty((DEPTH, features), np.int64)
    values, widths = np.empty(DEPTH, np.int64), np.empty(DEPTH, np.int64)
    branch_on = np.empty(DEPTH, np.int64)  # the negative
    branches = np.empty((DEPTH, features, 2), np.int64)
    branch_count, branches_taken = np.empty(DEPTH, np.int64), np.empty(DEPTH, np.int64)
    branched, cut_before = np.empty(DEPTH, np.int64), np.empty(DEPTH, np.int64)  # the feature, of the open branch
    # The deepest node
    term, lost_at = np.empty(features, np.int64), np.empty(len(weights), np.int64)

    span = np.empty(2, np.int64)
    span[0], span[1] = 0, 2
    while features >> span[1]:
        span[1] += 1
    scratch = np.empty((span[1] + 2, len(packed.negatives)), np.uint64)

    copy(packed.positives, positives[0])
    copy(packed.negatives, negatives[0])
    values[0], widths[0] = 0, 0
    for row in range(len(weights)):
        lost_at[row] = _STILL_COVERED
        values[0] += weights[row]
    for feature in range(features):
        term[feature], floors[0, feature] = top[feature], 0
    needs_positive = count(packed.positives) > 0

    depth, listed, visited, is_new = 0, 0, 0, True
    while depth >= 0:
        floor = floors[depth]
        if is_new:
            visited += 1
            if visited > wanted.most_nodes or stop[0] or depth + 1 == DEPTH or listed == len(found):
                return listed, visited, False
            branch_count[depth], branches_taken[depth] = 0, 0
            is_pure = count(negatives[depth]) == 0
            if not is_pure:
                may_widen = widths[depth] < wanted.most_width
                raise_floors(weighted, lost_at, top, term, floor, values[depth] - least, may_widen)
            tests_primes = is_pure or not wanted.rising  # it costs more than it saves where few terms are reached
            if values[depth] >= least and (not tests_primes or can_be_prime(packed, term, floor, is_pure, scratch)):
                if is_pure:
                    copy(term, found[listed])
                    listed += 1
                    if wanted.rising:
                        least = values[depth] + 1
                else:
                    negative = branch_on[depth] = hardest(neg, start, term, floor, negatives[depth], scratch, span)
                    branch_count[depth] = list_branches(
                        packed, weighted, lost_at, term, floor, negative, branches[depth]
                    )
        else:  # back from a branch: undo it, and by point 2 forbid it
            feature = branched[depth]
            floor[feature] = term[feature] + 1
            term[feature] = cut_before[depth]
            for row in range(len(weights)):
                if lost_at[row] > depth:
                    lost_at[row] = _STILL_COVERED

        branch = branches_taken[depth]
        if branch == branch_count[depth] or values[depth] < least:
            depth -= 1
            is_new = False
            continue
        branches_taken[depth] += 1
        if wanted.cheapest_first:
            branch = branch_count[depth] - 1 - branch
        feature = branched[depth] = branches[depth, branch, 0]
        cut_before[depth] = term[feature]
        term[feature] = rank(neg, start, feature, branch_on[depth]) - 1
        covered = restrict(pos, start, feature, term[feature], positives[depth], positives[depth + 1])
        is_new = (covered > 0 or not needs_positive) and values[depth] - branches[depth, branch, 1] >= least
        if is_new:
            restrict(neg, start, feature, term[feature], negatives[depth], negatives[depth + 1])
            copy(floor, floors[depth + 1])
            values[depth + 1] = values[depth] - branches[depth, branch, 1]
            widths[depth + 1] = widths[depth] + 1 if cut_before[depth] == top[feature] else widths[depth]
            depth += 1
            at = 0
            while at < len(weights) and ranks[feature, at] > term[feature]:
                lost_at[order[feature, at]] = min(lost_at[order[feature, at]], depth)
                at += 1
    return listed, visited, True
