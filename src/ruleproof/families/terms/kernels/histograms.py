"""The one literal that keeps the most gain of some rows, from a histogram of each variable."""

import numpy as np

from ruleproof.features.bits import ONE
from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL, UP_OR_MISSING
from ruleproof.runtime.jit import kernel, lowest_bit
from ruleproof.table.numbers import Array

FEATURE, SLOT, KIND, SIZE = range(4)  # the fields of a test


@kernel
def total_gain(rows: Array, gains: Array) -> float:
    total = 0.0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            total += gains[64 * word + lowest_bit(bits)]
            bits &= bits - ONE
    return total


@kernel
def best_binned_literal(
    bins: Array, offsets: Array, tests: Array, rows: Array, gains: Array, boost: float, allowed: Array
) -> tuple[int, int, float, float]:
    """The feature (-1 for none), the bins that it passes, the gain that it keeps of `rows`, and their whole gain.

    `bins` has a line a row and a slot a variable, whose bins start at its offset in the histogram. `tests` has a line
    a feature, the preferred first; its SIZE is the code that it tests, or its number of bins. `allowed` has an entry a
    slot. Positive gains count `boost` times.
    """
    sums, whole = np.empty(offsets[-1], np.float64), 0.0
    for at in range(len(sums)):
        sums[at] = 0.0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            row = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            gain = gains[row] * (boost if gains[row] > 0 else 1.0)
            whole += gain
            for slot in range(bins.shape[1]):
                sums[np.uint64(offsets[slot] + bins[row, slot])] += gain
    best, best_feature, best_passed = -np.inf, -1, 0
    for at in range(len(tests)):
        if not allowed[tests[at, SLOT]]:
            continue
        first, kind, size = offsets[tests[at, SLOT]], tests[at, KIND], tests[at, SIZE]
        if kind in (EQUAL, UNEQUAL):
            kept, size = sums[first + size] if kind == EQUAL else whole - sums[first + size], 0
        else:
            kept = sums[first + size] if kind in (UP_OR_MISSING, DOWN_OR_MISSING) else 0.0
        falling = kind in (DOWN, DOWN_OR_MISSING)
        for passed in range(size + 1):
            if passed:
                kept += sums[first + (size - passed if falling else passed - 1)]
            if kept > best:
                best, best_feature, best_passed = kept, tests[at, FEATURE], passed
    return best_feature, best_passed, best, whole


@kernel
def best_cut(ranks: Array, lowest: int, highest: int, rows: Array, gains: Array, boost: float) -> tuple[int, float]:
    """Of the cuts from `lowest` to `highest` on one feature, the first that keeps the most gain, and that gain."""
    sums = np.empty(highest - lowest + 2, np.float64)
    for at in range(len(sums)):
        sums[at] = 0.0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            row = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            gain = gains[row] * (boost if gains[row] > 0 else 1.0)
            sums[min(max(ranks[row], lowest), highest + 1) - lowest] += gain
    best, cut, kept = -np.inf, lowest, 0.0
    for at in range(len(sums) - 1):
        kept += sums[at]
        if kept > best:
            best, cut = kept, lowest + at
    return cut, best
