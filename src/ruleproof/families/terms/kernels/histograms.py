"""The one literal that keeps the most gain, from a histogram of each column."""

import numpy as np

from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL, UP_OR_MISSING
from ruleproof.runtime.jit import kernel
from ruleproof.table.numbers import Array


@kernel
def best_literal(
    codes: Array,
    offsets: Array,
    rows: Array,
    gains: Array,
    code_column: Array,
    kinds: Array,
    values: Array,
    allowed: Array,
) -> tuple[int, int, float, float]:
    """The feature, the cut and the gain that it keeps of `rows`, and their whole gain. The feature is -1 for none."""
    sums, whole = np.empty(offsets[-1], np.float64), 0.0
    for at in range(len(sums)):
        sums[at] = 0.0
    for row in range(len(rows)):
        if rows[row]:
            gain = gains[row]
            whole += gain
            for slot in range(codes.shape[1]):
                sums[offsets[slot] + codes[row, slot]] += gain
    best, best_feature, best_cut = -np.inf, -1, 0
    for feature in range(len(kinds)):
        if not allowed[feature]:
            continue
        first, kind, size = offsets[code_column[feature]], kinds[feature], values[feature]
        if kind in (EQUAL, UNEQUAL):
            kept, size = sums[first + size] if kind == EQUAL else whole - sums[first + size], 0
        else:
            kept = sums[first + size] if kind in (UP_OR_MISSING, DOWN_OR_MISSING) else 0.0
        falling = kind in (DOWN, DOWN_OR_MISSING)
        for cut in range(size + 1):
            if cut:
                kept += sums[first + (size - cut if falling else cut - 1)]
            if kept > best:
                best, best_feature, best_cut = kept, feature, cut
    return best_feature, best_cut, best, whole
