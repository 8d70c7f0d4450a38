"""Literals over a histogram of each variable, which takes memory in proportion to the table, whatever its categories.

A row's *gain* is what covering it saves: its weight if it is positive, and minus that if not. A variable of many values
is first looked at in bins. The best bin only proposes, and the cut is then chosen among all the values near it.
"""

from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ruleproof.families.terms.kernels import histograms
from ruleproof.features.encoding import Encoding
from ruleproof.features.ordinal import DOWN, DOWN_OR_MISSING, EQUAL, UNEQUAL
from ruleproof.runtime import costs
from ruleproof.table.numbers import Array, Mask

RowSet = int  # row r is bit r; unlike an array, it can be the key of a cache

_EVEN_BINS = 64  # and more at either end, each half as wide as the last
_LONGEST_SET = 24
_CACHED_BITS = 1 << 28
_CACHED_RANKS = 1 << 23
_FEWEST_CACHED = 32
_MOST_CACHED = 1 << 14


class Literal(NamedTuple):
    """A set is its first value's `=`, with the codes of the others."""

    feature: int
    cut: int
    others: tuple[int, ...] = ()

    @property
    def length(self) -> int:
        return 1 + len(self.others)


class Choice(NamedTuple):
    literal: Literal | None  # None if no literal beats having none
    kept: float  # the gain of the rows that pass it
    whole: float  # and of all


def row_set(rows: Mask) -> RowSet:
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def _bin_edges(values: int) -> Array:
    """The first code of each bin, and then the number of values, which is the code for missing."""
    if values <= 2 * _EVEN_BINS:
        return np.arange(values + 1)
    ends = 1 << np.arange((values // _EVEN_BINS).bit_length())
    return np.unique([*np.linspace(0, values, _EVEN_BINS + 1).astype(np.int64), *ends, *(values - ends)])


class Literals:
    def __init__(self, encoding: Encoding) -> None:
        examples, self.features = encoding.examples, encoding.features
        self.work = 0.0
        self.everyone = row_set(np.ones(len(examples), bool))
        self.positives = row_set(examples.labels)
        self._gains = np.where(examples.labels, 1.0, -1.0) * examples.weights
        self._bytes = 8 * (len(examples) // 64 + 1)
        self.codes = self.features.variables.codes()
        self.every_variable = np.ones(self.codes.shape[1], bool)
        self._edges: dict[int, Array] = {}  # by slot, for the variables that have more values than bins
        self._bin()
        equal = np.flatnonzero(self.features.kinds == EQUAL)
        # For each variable that has sets, its `=` features by code
        self.equalities = {own: equal[self.features.variable[equal] == own] for own in encoding.exclusions}
        sets = max(_FEWEST_CACHED, min(_MOST_CACHED, _CACHED_BITS // (8 * self._bytes)))
        self.ranks = lru_cache(max(_FEWEST_CACHED, _CACHED_RANKS // (8 * self._bytes)))(self._ranks)
        self.passing = lru_cache(sets)(self._passing)
        self.gain = lru_cache(sets)(self._gain)
        self.best = lru_cache(sets)(self._best)
        self.gainful_values = lru_cache(sets)(self._gainful_values)

    def _bin(self) -> None:
        features = self.features
        self._bins, sizes = self.codes.astype(np.uint16), features.values.copy()
        is_ordered = ~np.isin(features.kinds, (EQUAL, UNEQUAL))
        for feature in np.flatnonzero(is_ordered & (features.values > 2 * _EVEN_BINS)).tolist():
            slot, values = int(features.code_column[feature]), int(features.values[feature])
            if slot not in self._edges:
                edges = self._edges[slot] = _bin_edges(values)
                bin_of_code = np.searchsorted(edges, np.arange(values + 1), side="right") - 1
                self._bins[:, slot] = bin_of_code[self.codes[:, slot]]
            sizes[feature] = len(self._edges[slot]) - 1
        widths = self._bins.max(axis=0, initial=0).astype(np.int64) + 1
        np.maximum.at(widths, features.code_column, sizes + 1)
        self._offsets = np.concatenate([[0], np.cumsum(widths)])
        # Of equally good literals, the one from the variable with the fewest to choose from is least likely chance.
        choices = np.zeros(len(widths), np.int64)
        np.add.at(choices, features.code_column, features.top)
        order = np.lexsort((~features.plain, choices[features.code_column]))
        self.preference = np.argsort(order)  # each feature's place in that order
        self._tests = np.column_stack([order, features.code_column[order], features.kinds[order], sizes[order]])

    def _words(self, rows: RowSet) -> Array:
        return np.frombuffer(rows.to_bytes(self._bytes, "little"), np.uint64)

    def mask(self, rows: RowSet) -> Mask:
        return np.unpackbits(self._words(rows).view(np.uint8), count=len(self._gains), bitorder="little").view(bool)

    def _ranks(self, feature: int) -> Array:
        codes = self.codes[:, self.features.code_column[feature]]
        self.work += costs.CALL + costs.RANKING_A_ROW * len(codes)
        return self.features.ranks(feature, codes).astype(np.int32)

    def _passing(self, literal: Literal) -> RowSet:
        self.work += costs.CALL + costs.ROW_SET_A_BYTE * self._bytes
        if literal.others:
            return reduce(
                or_, (self.passing(self.set_of(self.variable_of(literal), [code])) for code in self.codes_in(literal))
            )
        return row_set(self.ranks(literal.feature) <= literal.cut)

    def variable_of(self, literal: Literal) -> int:
        return int(self.features.variable[literal.feature])

    def codes_in(self, literal: Literal) -> tuple[int, ...]:
        """Of a set, or of an `=` that could grow into one. Of any other literal, none."""
        is_set = self.features.kinds[literal.feature] == EQUAL and self.variable_of(literal) in self.equalities
        return (int(self.features.values[literal.feature]), *literal.others) if is_set else ()

    def set_of(self, variable: int, codes: Iterable[int]) -> Literal:
        first, *others = sorted(codes)
        return Literal(int(self.equalities[variable][first]), 0, tuple(others))

    def _gainful_values(self, variable: int, rows: RowSet, boost: float) -> tuple[int, ...]:
        """The codes whose rows gain, the best first, so that the best set of each size is a prefix.

        They are fewer than half the values, or else excluding the others would be shorter.
        """
        own, at = self.equalities[variable], np.flatnonzero(self.mask(rows))
        self.work += costs.HISTOGRAM + costs.VALUE_GAINS_A_ROW * len(at) + costs.RANKING_A_ROW * len(own)
        gains = self._gains[at] * np.where(self._gains[at] > 0, boost, 1.0)
        sums = np.bincount(self.codes[at, self.features.code_column[own[0]]], gains, len(own))
        gainful = np.flatnonzero(sums > 0)
        most = min(_LONGEST_SET, (len(own) - 1) // 2)
        return tuple(gainful[np.argsort(-sums[gainful], kind="stable")][:most].tolist())

    def _gain(self, rows: RowSet) -> float:
        self.work += costs.CALL + costs.ROW_SET_A_BYTE * self._bytes
        return float(histograms.total_gain(self._words(rows), self._gains))

    def _cuts_around(self, feature: int, passed: int) -> tuple[int, int]:
        """The cuts that pass one bin fewer and one more."""
        edges = self._edges[int(self.features.code_column[feature])]
        if self.features.kinds[feature] in (DOWN, DOWN_OR_MISSING):
            edges = edges[-1] - edges[::-1]
        return int(edges[max(0, passed - 1)]), int(edges[min(len(edges) - 1, passed + 1)])

    def best_among(self, rows: RowSet, allowed: Mask, boost: float) -> Choice:
        """On the variables allowed, with the positives weighing `boost` times as much."""
        words = self._words(rows)
        feature, cut, kept, whole = histograms.best_binned_literal(
            self._bins, self._offsets, self._tests, words, self._gains, boost, allowed
        )
        cells = rows.bit_count() * (len(allowed) + costs.HISTOGRAM_SPARE_CELLS) + 3 * self._offsets[-1]
        self.work += costs.HISTOGRAM + costs.HISTOGRAM_CELL * cells
        if feature < 0:
            return Choice(None, whole, whole)
        if int(self.features.code_column[feature]) in self._edges:
            lowest, highest = self._cuts_around(feature, cut)
            cut, kept = histograms.best_cut(self.ranks(feature), lowest, highest, words, self._gains, boost)
        if kept > whole and cut < self.features.top[feature]:
            return Choice(Literal(feature, cut), kept, whole)
        return Choice(None, whole, whole)

    def _best(self, rows: RowSet) -> Choice:
        return self.best_among(rows, self.every_variable, 1.0)

    def best_in_place_of(self, literal: Literal, rows: RowSet) -> Literal | None:
        """For the rows that it alone decides. It stays unless another is better, or as good and preferred."""
        if literal.others and (codes := self.gainful_values(self.variable_of(literal), rows, 1.0)[: literal.length]):
            literal = self.set_of(self.variable_of(literal), codes)
        better, kept, whole = self.best(rows)
        own = self.gain(rows & self.passing(literal))
        if better is not None and (kept, -self.preference[better.feature]) > (own, -self.preference[literal.feature]):
            return better
        return literal if own > whole else None
