"""Histograms of some rows, and the running sums along each feature."""

import numpy as np

from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL, UP_OR_MISSING
from ruleproof.runtime.jit import inner, kernel
from ruleproof.table.numbers import Array

# The fields of a test. SIZE is the code that it tests, or the number of codes before the one for missing cells.
COLUMN, KIND, SIZE, CUTS = range(4)


@inner
def _fill(codes: Array, offsets: Array, rows: Array, statistics: Array, histogram: Array, whole: Array) -> None:
    for statistic in range(len(statistics)):
        whole[statistic] = 0.0
        for at in range(histogram.shape[1]):
            histogram[statistic, at] = 0.0
    for row in rows:
        for statistic in range(len(statistics)):
            value, line = statistics[statistic, row], histogram[statistic]
            if value != 0:
                whole[statistic] += value
                for column in range(codes.shape[1]):
                    line[np.uint64(offsets[column] + codes[row, column])] += value


@kernel
def sum_cuts(
    codes: Array,
    offsets: Array,
    tests: Array,
    features: Array,
    rows: Array,
    statistics: Array,
    cuts: Array,
    inside: Array,
    whole: Array,
) -> int:
    """Writes the feature and the cut of each to `cuts`, and its sums to `inside`. Returns how many there are.

    `codes` has a line for each row, and each of its columns starts at its offset in the histogram. A cut that lets in
    nothing more than the last is left out.
    """
    histogram = np.empty((len(statistics), offsets[-1]), np.float64)
    _fill(codes, offsets, rows, statistics, histogram, whole)
    count = 0
    for feature in features:
        first, kind, size = offsets[tests[feature, COLUMN]], tests[feature, KIND], tests[feature, SIZE]
        if not tests[feature, CUTS]:
            continue
        start, falling = count, kind in (DOWN, DOWN_OR_MISSING)
        cuts[0, count], cuts[1, count] = feature, 0
        count += 1
        for cut in range(1, tests[feature, CUTS]):
            at, is_new = first + (size - cut if falling else cut - 1), False
            for statistic in range(len(statistics)):
                is_new |= histogram[statistic, at] != 0
            cuts[0, count], cuts[1, count] = feature, cut
            count += is_new
        for statistic in range(len(statistics)):
            line, running = histogram[statistic], 0.0
            if kind in (EQUAL, UP_OR_MISSING, DOWN_OR_MISSING):
                running = line[first + size]
            elif kind == UNEQUAL:
                running = whole[statistic] - line[first + size]
            inside[statistic, start] = running
            for place in range(start + 1, count):
                running += line[first + (size - cuts[1, place] if falling else cuts[1, place] - 1)]
                inside[statistic, place] = running
    return count


@kernel
def sum_window(ranks: Array, lowest: int, rows: Array, statistics: Array, by_rank: Array) -> None:
    """Adds each row at its rank, counted from `lowest`. Ranks outside the window count at its ends."""
    for statistic in range(len(statistics)):
        for row in rows:
            by_rank[statistic, min(max(ranks[row] - lowest, 0), by_rank.shape[1] - 1)] += statistics[statistic, row]
