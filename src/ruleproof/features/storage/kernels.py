"""Histograms of some rows, and the running sums along each feature."""

import numpy as np

from ruleproof.features.bits import count, list_rows
from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL, UP_OR_MISSING
from ruleproof.runtime.jit import inner, light_kernel
from ruleproof.table.numbers import Array

# The fields of a test. SIZE is the code that it tests, or the number of codes before the one for missing cells.
COLUMN, KIND, SIZE, CUTS = range(4)
NO_CUT = -1
NOT_BINNED = -1  # in the place of the edges of a column that has a bin for each value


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


@light_kernel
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
    every_cut: bool,
) -> int:
    """Writes the feature and the cut of each to `cuts`, and its sums to `inside`. Returns how many there are.

    `codes` has a line for each row, and each of its columns starts at its offset in the histogram. A cut that lets in
    nothing more than the last is left out, unless `every_cut` is wanted.
    """
    histogram = np.empty((len(statistics), offsets[-1]), np.float64)
    _fill(codes, offsets, rows, statistics, histogram, whole)
    listed = 0
    for feature in features:
        first, kind, size = offsets[tests[feature, COLUMN]], tests[feature, KIND], tests[feature, SIZE]
        if not tests[feature, CUTS]:
            continue
        start, falling = listed, kind in (DOWN, DOWN_OR_MISSING)
        cuts[0, listed], cuts[1, listed] = feature, 0
        listed += 1
        for cut in range(1, tests[feature, CUTS]):
            at, is_new = first + (size - cut if falling else cut - 1), every_cut
            for statistic in range(0 if every_cut else len(statistics)):
                is_new |= histogram[statistic, at] != 0
            cuts[0, listed], cuts[1, listed] = feature, cut
            listed += is_new
        for statistic in range(len(statistics)):
            line, running = histogram[statistic], 0.0
            if kind in (EQUAL, UP_OR_MISSING, DOWN_OR_MISSING):
                running = line[first + size]
            elif kind == UNEQUAL:
                running = whole[statistic] - line[first + size]
            inside[statistic, start] = running
            for place in range(start + 1, listed):
                running += line[first + (size - cuts[1, place] if falling else cuts[1, place] - 1)]
                inside[statistic, place] = running
    return listed


@inner
def _first_rank(edges: Array, size: int, kind: int, cut: int) -> int:
    """The highest rank that passes a cut which counts bins. `edges` has the first code of each of `size` bins."""
    cut = min(max(cut, 0), size)
    return int(edges[size] - edges[size - cut] if kind in (DOWN, DOWN_OR_MISSING) else edges[cut])


@light_kernel
def sum_window(
    codes: Array, edges: Array, test: Array, coarse_cut: int, rows: Array, statistics: Array
) -> tuple[int, Array]:
    """Sums by rank, from one bin before a cut that counts bins to one bin after it, and the lowest of those ranks.

    Ranks outside the window count at its ends.
    """
    kind, size = test[KIND], test[SIZE]
    lowest, highest = _first_rank(edges, size, kind, coarse_cut - 1), _first_rank(edges, size, kind, coarse_cut + 1)
    values, by_rank = edges[size], np.empty((len(statistics), highest - lowest + 2), np.float64)
    for statistic in range(len(statistics)):
        for at in range(by_rank.shape[1]):
            by_rank[statistic, at] = 0.0
    for row in rows:
        code = codes[row, test[COLUMN]]
        rank = values - code if kind in (DOWN, DOWN_OR_MISSING) else code + 1
        if code == values:
            rank = 0 if kind in (UP_OR_MISSING, DOWN_OR_MISSING) else values + 1
        for statistic in range(len(statistics)):
            by_rank[statistic, min(max(rank - lowest, 0), highest - lowest + 1)] += statistics[statistic, row]
    return lowest, by_rank


@light_kernel
def best_by_gain(
    bins: Array,
    offsets: Array,
    tests: Array,
    codes: Array,
    edges: Array,
    features: Array,
    chosen: Array,
    gains: Array,
    boost: float,
) -> tuple[int, int, float, float]:
    """The feature and cut whose rows gain most, that gain, and the gain of all the rows. The feature may be NO_CUT.

    `chosen` has a bit for each row, and gains above zero count `boost` times. This is `sum_cuts` and `sum_window` in
    one call, as local search asks many thousand times.
    """
    rows, boosted = np.empty(count(chosen), np.int64), np.empty((1, len(gains)), np.float64)
    list_rows(chosen, chosen, rows)
    for row in rows:
        boosted[0, row] = gains[row] * boost if gains[row] > 0 else gains[row]
    room = 1
    for feature in features:
        room += tests[feature, CUTS]
    cuts, inside, whole = np.empty((2, room), np.int64), np.empty((1, room), np.float64), np.empty(1, np.float64)
    feature, cut, highest = NO_CUT, 0, -np.inf
    every_cut = np.bool_(True)  # which is quicker than telling which are new
    for place in range(sum_cuts(bins, offsets, tests, features, rows, boosted, cuts, inside, whole, every_cut)):
        if inside[0, place] > highest:
            feature, cut, highest = cuts[0, place], cuts[1, place], inside[0, place]
    if feature != NO_CUT and edges[offsets[tests[feature, COLUMN]]] != NOT_BINNED:
        of_column = edges[offsets[tests[feature, COLUMN]] :]
        lowest, by_rank = sum_window(codes, of_column, tests[feature], cut, rows, boosted)
        running, highest = 0.0, -np.inf
        for place in range(by_rank.shape[1] - 1):
            running += by_rank[0, place]
            if running > highest:
                cut, highest = lowest + place, running
    return feature, cut, highest, whole[0]
