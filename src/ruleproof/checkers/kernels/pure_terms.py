"""Listing the pure terms that are worth enough. `dual_weights` says what a term is worth.

A node stands for the terms whose cuts lie between its `floors` and its `cuts`. Some literal must exclude each negative
that `cuts` covers. So a node takes one such negative, and has a branch for each feature that can exclude it.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.runtime.jit import inner, kernel
from ruleproof.table.numbers import Array

STOPPED, OUT_OF_ROOM = -1, -2
_NEGATIVES_COMPARED = 100  # any negative is sound to branch on


class RankedRows(NamedTuple):
    negatives: Array  # their ranks, a line a row
    positives: Array  # likewise, of those that have a weight
    falling: Array  # for each feature, those positives from the highest rank down
    weights: Array
    top: Array


class WantedTerms(NamedTuple):
    least: int
    price: int
    most_literals: int
    rising: bool  # whether each term must be worth more than the last


@inner
def _raise_floors(rows: RankedRows, cuts: Array, floors: Array, kept: Array, spare: int, price: int) -> None:
    """A cut cannot go below a rank if the weight from that rank up, and a new literal's price, exceed `spare`."""
    for feature in range(len(cuts)):
        left = spare - price if cuts[feature] == rows.top[feature] else spare
        if left < 0:
            floors[feature] = cuts[feature]
        for row in rows.falling[feature]:
            if floors[feature] == cuts[feature] or rows.positives[row, feature] <= floors[feature]:
                break
            left -= kept[row]
            if left < 0:
                floors[feature] = rows.positives[row, feature]


@inner
def _hardest(negatives: Array, inside: Array, floors: Array) -> int:
    """A negative that few features can exclude."""
    hardest, fewest = -1, len(floors) + 1
    for row in inside[:: 1 + len(inside) // _NEGATIVES_COMPARED]:
        ranks, exits = negatives[row], 0
        for feature in range(len(floors)):
            exits += ranks[feature] > floors[feature]
        if exits < fewest:
            hardest, fewest = row, exits
        if fewest <= 1:
            break
    return hardest


@inner
def _price_exits(
    rows: RankedRows, negative: int, cuts: Array, floors: Array, kept: Array, price: int, losses: Array
) -> None:
    """For each feature, the value that it loses to exclude the negative, or -1 if it may not."""
    for feature in range(len(cuts)):
        rank = rows.negatives[negative, feature]
        losses[feature] = -1
        if rank > floors[feature]:
            losses[feature] = price if cuts[feature] == rows.top[feature] else 0
            for row in rows.falling[feature]:
                if rows.positives[row, feature] < rank:
                    break
                losses[feature] += kept[row]


@inner
def _dearest(losses: Array) -> int:
    dearest = -1
    for feature in range(len(losses)):
        if losses[feature] >= 0 and (dearest < 0 or losses[feature] > losses[dearest]):
            dearest = feature
    return dearest


@inner
def _passing_first(negatives: Array, inside: Array, feature: int, cut: int) -> int:
    """Moves the rows that pass to the front, and counts them."""
    count = 0
    for at in range(len(inside)):
        if negatives[inside[at], feature] <= cut:
            inside[at], inside[count] = inside[count], inside[at]
            count += 1
    return count


@kernel
def list_pure_terms(
    rows: RankedRows, wanted: WantedTerms, deepest: int, stop: Array, found: Array, worths: Array
) -> int:
    """For each pure term worth enough, `found` gets one that covers as much and is no longer. Returns how many."""
    top, features, price, least = rows.top, len(rows.top), wanted.price, wanted.least
    # The node at each depth of the path. The negatives that it covers are the first so many of `inside`.
    cuts, floors = np.empty((deepest, features), top.dtype), np.empty((deepest, features), top.dtype)
    kept = np.empty((deepest, len(rows.weights)), np.int64)  # the weight of each positive, or 0 once it is lost
    losses = np.empty((deepest, features), np.int64)  # of the branches not yet taken
    values, literals = np.empty(deepest, np.int64), np.empty(deepest, np.int64)
    covered, branch_on = np.empty(deepest, np.int64), np.empty(deepest, np.int64)
    inside = np.empty(len(rows.negatives), np.int64)

    values[0], literals[0], covered[0] = 0, 0, len(inside)
    for row in range(len(inside)):
        inside[row] = row
    for feature in range(features):
        cuts[0, feature], floors[0, feature] = top[feature], 0
    for row in range(len(rows.weights)):
        kept[0, row] = rows.weights[row]
        values[0] += rows.weights[row]

    depth, listed, is_new = 0, 0, True
    while depth >= 0:
        if stop[0]:
            return STOPPED
        if depth + 1 == deepest or listed == len(found):
            return OUT_OF_ROOM
        if is_new and covered[depth] == 0 and values[depth] >= least:
            for feature in range(features):
                found[listed, feature] = cuts[depth, feature]
            worths[listed] = values[depth]
            listed += 1
            if wanted.rising:
                least = values[depth] + 1
        if covered[depth] == 0 or values[depth] < least:  # tightening only lowers the value
            depth, is_new = depth - 1, False
            continue
        if is_new:
            spare = values[depth] - least
            dues = price if literals[depth] < wanted.most_literals else spare + 1
            _raise_floors(rows, cuts[depth], floors[depth], kept[depth], spare, dues)
            branch_on[depth] = _hardest(rows.negatives, inside[: covered[depth]], floors[depth])
            _price_exits(rows, branch_on[depth], cuts[depth], floors[depth], kept[depth], price, losses[depth])
        feature = _dearest(losses[depth])
        if feature < 0:
            depth, is_new = depth - 1, False
            continue

        child, cut = depth + 1, rows.negatives[branch_on[depth], feature] - 1
        for other in range(features):
            cuts[child, other], floors[child, other] = cuts[depth, other], floors[depth, other]
        cuts[child, feature] = cut
        for row in range(len(rows.weights)):
            kept[child, row] = kept[depth, row] if rows.positives[row, feature] <= cut else 0
        values[child] = values[depth] - losses[depth, feature]
        literals[child] = literals[depth] + (1 if cuts[depth, feature] == top[feature] else 0)
        covered[child] = _passing_first(rows.negatives, inside[: covered[depth]], feature, cut)
        # The child has every term that excludes the negative by this feature, so later branches leave those out.
        floors[depth, feature], losses[depth, feature] = cut + 1, -1
        depth, is_new = child, True
    return listed
