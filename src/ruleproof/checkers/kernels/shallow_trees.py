"""The fewest errors of a tree of depth 2, over features of many ranks.

A row's *gain* is its weight, negated for a negative, and a leaf's *lead* is the size of its rows' gain. A leaf errs by
half of its weight less its lead, so the best tree has the greatest sum of leads.
"""

import numpy as np

from ruleproof.runtime.jit import inner, kernel
from ruleproof.table.numbers import Array


@inner
def _stump_leads(orders: Array, is_last: Array, left: Array, right: Array, totals: Array) -> tuple[int, int]:
    """On each side, the greatest sum of leads with one split. `left` has the gains of the rows on that side, and 0s."""
    left_low, left_high, right_low, right_high = 0, 0, 0, 0
    for feature in range(len(orders)):
        left_sum, right_sum = 0, 0
        for at in range(orders.shape[1]):
            left_sum += left[orders[feature, at]]
            right_sum += right[orders[feature, at]]
            if is_last[feature, at]:
                left_low, left_high = min(left_low, left_sum), max(left_high, left_sum)
                right_low, right_high = min(right_low, right_sum), max(right_high, right_sum)
    # The leads of a prefix and of the rest add up to the most where the prefix's gain is lowest or highest.
    left_leads = max(totals[0] - 2 * left_low, 2 * left_high - totals[0])
    right_leads = max(totals[1] - 2 * right_low, 2 * right_high - totals[1])
    return left_leads, right_leads


@kernel
def fewest_at_depth_2(
    ranks: Array, all_orders: Array, is_inside: Array, gains: Array, splits: int, cap: int, stop: Array
) -> int:
    """Of the rows inside, with 2 or 3 splits; `cap` if that is less. As in `trees.py`, solved cuts rule out others."""
    count, weight, gain = 0, 0, 0
    for row in range(len(gains)):
        if is_inside[row]:
            count, weight, gain = count + 1, weight + abs(gains[row]), gain + gains[row]
    orders, is_last = np.empty((len(ranks), count), np.int64), np.empty((len(ranks), count), np.bool_)
    for feature in range(len(ranks)):
        at = 0
        for row in all_orders[feature]:
            if is_inside[row]:
                orders[feature, at], is_last[feature, at] = row, True
                if at and ranks[feature, orders[feature, at - 1]] == ranks[feature, row]:
                    is_last[feature, at - 1] = False
                at += 1
    left, right, totals = np.empty(len(gains), np.int64), np.empty(len(gains), np.int64), np.empty(2, np.int64)
    ends, weights = np.empty(count, np.int64), np.empty(count, np.int64)  # of each cut's left side
    spans = np.empty((count + 2, 4), np.int64)  # of cuts, with bounds on their left and right sides
    best = min(cap, (weight - abs(gain)) // 2)
    for feature in range(len(ranks)):
        cuts, so_far = 0, 0
        for at in range(count - 1):
            so_far += abs(gains[orders[feature, at]])
            if is_last[feature, at]:
                ends[cuts], weights[cuts] = at, so_far
                cuts += 1
        spans[0, 0], spans[0, 1], spans[0, 2], spans[0, 3] = 0, cuts, 0, 0
        height = 1
        while height and not stop[0]:
            height -= 1
            first, end, left_least, right_least = spans[height]
            if first >= end or left_least + right_least >= best:
                continue
            cut, totals[0] = (first + end) // 2, 0
            for at in range(count):
                row = orders[feature, at]
                left[row], right[row] = (gains[row], 0) if at <= ends[cut] else (0, gains[row])
                totals[0] += left[row]
            totals[1] = gain - totals[0]
            left_leads, right_leads = _stump_leads(orders, is_last, left, right, totals)
            on_left, on_right = (weights[cut] - left_leads) // 2, (weight - weights[cut] - right_leads) // 2
            errors = on_left + on_right
            if splits == 2:
                errors = (weight - max(left_leads + abs(totals[1]), abs(totals[0]) + right_leads)) // 2
            best = min(best, errors)
            below, above = cut, cut + 1
            while below > first and weights[cut] - weights[below - 1] <= errors - best:
                below -= 1
            while above < end and weights[above] - weights[cut] <= errors - best:
                above += 1
            spans[height, 0], spans[height, 1], spans[height, 2], spans[height, 3] = first, below, left_least, on_right
            height += 1
            spans[height, 0], spans[height, 1], spans[height, 2], spans[height, 3] = above, end, on_left, right_least
            height += 1
    return best
