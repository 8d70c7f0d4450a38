"""The best tree of depth 2, for 32 root splits at a time.

A row's *gain* is its weight, negated for a negative. Of rows with weights P and N, a stump that accepts a prefix of
some axis errs by P less the prefix's gain, and one that rejects it by N plus that gain. So the best stump needs only
the highest and lowest gain of any prefix, and one sweep of the axes finds those on both sides of every lane's root.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.features.bits import list_rows
from ruleproof.runtime.jit import inner, kernel
from ruleproof.runtime.lanes import LANES, higher, lane, lower, minus, plus, spread, where
from ruleproof.table.numbers import Array

ERRORS, AXIS, CUT, LEFT_SPLITS, SWEPT = range(5)
LEFT, RIGHT = range(2)
NONE = -1
_EVERY_LANE = np.uint32(2**LANES - 1)
_WORD = 64


class SortedRows(NamedTuple):
    """All the rows. Ordered axes come first, then binary ones."""

    gains: Array
    order: Array  # of the rows on each ordered axis
    ranks: Array
    lefts: Array  # for each binary axis, a bit for each row on its left
    lanes: Array  # the same for each 32 binary axes and row, with a bit an axis
    starts: Array  # of each axis among a node's entries


class NodeRows(NamedTuple):
    """Some rows, and their *entries*: on each axis in order, those that lie left of some split."""

    rows: Array
    entries: Array
    ends: Array  # every lane's bit if a split can follow the entry, or else none
    counts: Array  # of each axis's entries, and last of the rows


class Errors(NamedTuple):
    """On the left and right of some splits: those of a leaf, and a lower bound on those of the best subtree."""

    leaf: Array
    subtree: Array


@kernel
def list_entries(layout: SortedRows, chosen: Array, node: NodeRows) -> int:
    """`chosen` has a bit for each row. Returns the errors of a leaf."""
    ordered, positives, negatives = len(layout.order), 0, 0
    node.counts[-1] = list_rows(chosen, chosen, node.rows)
    for row in node.rows[: node.counts[-1]]:
        positives, negatives = positives + max(0, layout.gains[row]), negatives - min(0, layout.gains[row])
    for axis in range(ordered):
        first = last = layout.starts[axis]
        for row in layout.order[axis]:
            node.entries[last] = row
            last += np.int64(chosen[row // _WORD] >> np.uint64(row % _WORD)) & 1
        node.counts[axis] = 0
        for at in range(first, last - 1):
            is_end = layout.ranks[axis, node.entries[at]] < layout.ranks[axis, node.entries[at + 1]]
            node.ends[at] = _EVERY_LANE if is_end else 0
            node.counts[axis] = at + 1 - first if is_end else node.counts[axis]
    for axis in range(ordered, len(layout.starts)):
        node.counts[axis] = list_rows(chosen, layout.lefts[axis - ordered], node.entries[layout.starts[axis] :])
    return min(positives, negatives)


@inner
def _sweep(layout: SortedRows, node: NodeRows, on_left: Array, splits: int, out: Errors) -> int:
    """`on_left` has each row's bit for each lane. Returns the entries swept."""
    gains, swept = layout.gains, node.counts[-1]
    zero = minus(spread(gains[0]), spread(gains[0]))
    left_pos = left_neg = all_pos = all_neg = zero
    for row in node.rows[: node.counts[-1]]:
        pos, neg = higher(spread(gains[row]), zero), lower(spread(gains[row]), zero)
        all_pos, all_neg = plus(all_pos, pos), minus(all_neg, neg)
        left_pos, left_neg = plus(left_pos, where(on_left[row], pos)), minus(left_neg, where(on_left[row], neg))
    left_high = left_low = right_high = right_low = zero
    for axis in range(len(layout.starts) if splits > 1 else 0):
        first, left, right = np.uint64(layout.starts[axis]), zero, zero
        swept += node.counts[axis]
        if axis < len(layout.order):
            for at in range(first, first + np.uint64(node.counts[axis])):
                row, is_end = node.entries[at], node.ends[at]
                gain = spread(gains[row])
                left, right = plus(left, where(on_left[row], gain)), plus(right, where(~on_left[row], gain))
                left_prefix, right_prefix = where(is_end, left), where(is_end, right)
                left_high, left_low = higher(left_high, left_prefix), lower(left_low, left_prefix)
                right_high, right_low = higher(right_high, right_prefix), lower(right_low, right_prefix)
        else:
            both = zero
            for at in range(first, first + np.uint64(node.counts[axis])):
                row = node.entries[at]
                left, both = plus(left, where(on_left[row], spread(gains[row]))), plus(both, spread(gains[row]))
            right = minus(both, left)
            left_high, left_low = higher(left_high, left), lower(left_low, left)
            right_high, right_low = higher(right_high, right), lower(right_low, right)
    right_pos, right_neg = minus(all_pos, left_pos), minus(all_neg, left_neg)
    left_leaf, right_leaf = lower(left_pos, left_neg), lower(right_pos, right_neg)
    left_stump = lower(minus(left_pos, left_high), plus(left_neg, left_low))
    right_stump = lower(minus(right_pos, right_high), plus(right_neg, right_low))
    for at in range(LANES):
        out.leaf[LEFT, at], out.leaf[RIGHT, at] = lane(left_leaf, at), lane(right_leaf, at)
        out.subtree[LEFT, at], out.subtree[RIGHT, at] = lane(left_stump, at), lane(right_stump, at)
    return int(swept)


@inner
def _least_errors(errors: Errors, at: int, splits: int) -> tuple[int, int]:
    """Of a tree of so many splits with this root, and how many of them lie on its left."""
    left_leaf, right_leaf = errors.leaf[LEFT, at], errors.leaf[RIGHT, at]
    left_stump, right_stump = errors.subtree[LEFT, at], errors.subtree[RIGHT, at]
    if splits == 1:
        return left_leaf + right_leaf, 0
    if splits > 2:
        return left_stump + right_stump, 1
    if left_stump + right_leaf < left_leaf + right_stump:
        return left_stump + right_leaf, 1
    return left_leaf + right_stump, 0


@inner
def _consider(errors: Errors, at: int, splits: int, axis: int, cut: int, result: Array) -> None:
    least, left_splits = _least_errors(errors, at, splits)
    if least < result[ERRORS]:
        result[ERRORS], result[AXIS], result[CUT], result[LEFT_SPLITS] = least, axis, cut, left_splits


@kernel
def pass_on_bounds(weights: Array, least: Array, count: int) -> None:
    """Between neighbouring cuts, whose left sides have these `weights` (Brita, van der Linden and Demirović, 2025).

    A side that gains rows errs no less. One that loses rows errs less by their weight at most.
    """
    for at in range(1, count):
        least[LEFT, at] = max(least[LEFT, at], least[LEFT, at - 1])
        least[RIGHT, at] = max(least[RIGHT, at], least[RIGHT, at - 1] - (weights[at] - weights[at - 1]))
    for at in range(count - 2, -1, -1):
        least[LEFT, at] = max(least[LEFT, at], least[LEFT, at + 1] - (weights[at + 1] - weights[at]))
        least[RIGHT, at] = max(least[RIGHT, at], least[RIGHT, at + 1])


@inner
def _search_cuts(layout: SortedRows, node: NodeRows, axis: int, splits: int, on_left: Array, result: Array) -> None:
    """Evenly spaced cuts among those that the bounds leave open, until none is."""
    first, size = layout.starts[axis], node.counts[axis]
    places, weights, open_cuts = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    known = Errors(np.empty((2, size), np.int64), np.empty((2, size), np.int64))
    lanes = Errors(np.empty((2, LANES), np.int64), np.empty((2, LANES), np.int64))
    count = weight = gain = all_weight = all_gain = 0
    for row in node.rows[: node.counts[-1]]:
        all_weight, all_gain = all_weight + abs(layout.gains[row]), all_gain + layout.gains[row]
    for at in range(first, first + size):
        weight, gain = weight + abs(layout.gains[node.entries[at]]), gain + layout.gains[node.entries[at]]
        places[count], weights[count] = at, weight
        known.leaf[LEFT, count] = (weight - abs(gain)) // 2
        known.leaf[RIGHT, count] = (all_weight - weight - abs(all_gain - gain)) // 2
        known.subtree[LEFT, count] = known.subtree[RIGHT, count] = 0
        count += node.ends[at] != 0
    while True:
        still_open = 0
        for cut in range(count):
            open_cuts[still_open] = cut
            still_open += _least_errors(known, cut, splits)[0] < result[ERRORS]
        if not still_open:
            return
        used, at = min(LANES, still_open), first
        for row in node.rows[: node.counts[-1]]:
            on_left[row] = 0
        for lane_number in range(used):
            open_cuts[lane_number] = open_cuts[(2 * lane_number + 1) * still_open // (2 * used)]
            while at <= places[open_cuts[lane_number]]:
                on_left[node.entries[at]] = _EVERY_LANE << lane_number
                at += 1
        result[SWEPT] += _sweep(layout, node, on_left, splits, lanes)
        for lane_number in range(used):
            cut = open_cuts[lane_number]
            _consider(lanes, lane_number, splits, axis, np.int64(layout.ranks[axis, node.entries[places[cut]]]), result)
            known.subtree[LEFT, cut] = lanes.subtree[LEFT, lane_number]
            known.subtree[RIGHT, cut] = lanes.subtree[RIGHT, lane_number]
        pass_on_bounds(weights, known.subtree, count)


@kernel
def best_shallow_tree(
    layout: SortedRows, node: NodeRows, splits: int, turns: Array, result: Array, stop: Array
) -> None:
    """Of up to three splits, if it beats `result`. A *turn* is an ordered axis as the root, or 32 binary ones."""
    ordered, on_left = len(layout.order), np.empty(len(layout.gains), np.uint32)
    lanes = Errors(np.empty((2, LANES), np.int64), np.empty((2, LANES), np.int64))
    for turn in turns:
        if stop[0] or not result[ERRORS]:
            return
        if turn < ordered:
            _search_cuts(layout, node, turn, splits, on_left, result)
            continue
        first = LANES * (turn - ordered)
        result[SWEPT] += _sweep(layout, node, layout.lanes[turn - ordered], splits, lanes)
        for lane_number in range(min(LANES, len(layout.starts) - ordered - first)):
            if 0 < node.counts[ordered + first + lane_number] < node.counts[-1]:
                _consider(lanes, lane_number, splits, ordered + first + lane_number, np.int64(0), result)


@kernel
def widest_opening(weights: Array, least: Array, to_beat: int) -> tuple[int, int]:
    """The first and last cut of the longest run whose bounds leave it open, or NONE."""
    first, last, run = NONE, NONE, 0
    for at in range(len(weights)):
        run = run + 1 if least[LEFT, at] + least[RIGHT, at] < to_beat else 0
        if run and (first == NONE or run > last - first + 1):
            first, last = at + 1 - run, at
    return first, last
