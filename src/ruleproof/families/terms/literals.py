"""The feature space of the local search, which remembers its answers and counts its work.

A row's *gain* is what covering it saves: its weight if it is positive, and minus that if not.
"""

from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ruleproof.features import bits
from ruleproof.features.criteria import boosted_gain, label_statistics
from ruleproof.features.cuts import Literal
from ruleproof.features.encoding import Encoding
from ruleproof.features.packing import RowSet, as_bits, row_set
from ruleproof.features.space import FeatureSpace
from ruleproof.features.storage.histograms import BinnedHistograms
from ruleproof.runtime import costs
from ruleproof.search.portfolio import CountsWork
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask

_LONGEST_SET = 24
_FEW_STRATA = 4  # distinct gains, up to which the rows of each are counted and not weighed one by one
_CACHED_BITS = 1 << 28
_CACHED_RANKS = 1 << 23
_FEWEST_CACHED = 32
_MOST_CACHED = 1 << 14


class BestLiteral(NamedTuple):
    literal: Literal | None  # None if no literal beats having none
    kept: float  # the gain of the rows that pass it
    whole: float  # and of all


class Literals(FeatureSpace[BinnedHistograms], CountsWork):
    def __init__(self, encoding: Encoding) -> None:
        super().__init__(encoding, BinnedHistograms)
        examples, features = self.examples, self.features
        self.everyone = row_set(np.ones(len(examples), bool))
        self.positives = row_set(examples.labels)
        self._gains = np.where(examples.labels, 1.0, -1.0) * examples.weights
        distinct = np.unique(self._gains)[: _FEW_STRATA + 1].tolist()
        self._strata = [(gain, row_set(self._gains == gain)) for gain in distinct]
        self._bytes = 8 * (len(examples) // 64 + 1)
        self._label_weights = label_statistics(examples.labels, examples.weights)
        self.every_variable = np.ones(len(features.variables.described), bool)
        # Of equally good literals, the one from the variable with the fewest to choose from is least likely chance.
        choices = np.bincount(features.code_column, features.top)
        self._preferred_first = np.lexsort((~features.plain, choices[features.code_column]))
        self.preference = np.argsort(self._preferred_first).tolist()  # each feature's place in that order
        self.sets_kept = sets = max(_FEWEST_CACHED, min(_MOST_CACHED, _CACHED_BITS // (8 * self._bytes)))
        self.ranks = lru_cache(max(_FEWEST_CACHED, _CACHED_RANKS // (8 * self._bytes)))(self._ranks)
        self.passing = lru_cache(sets)(self._passing)
        self.gain = lru_cache(sets)(self._gain)
        self.best = lru_cache(sets)(self._best)
        self.gainful_values = lru_cache(sets)(self._gainful_values)

    def listed(self, rows: RowSet) -> Rows:
        words, listed = as_bits(rows, len(self.examples)), np.empty(rows.bit_count(), np.int64)
        bits.list_rows(words, words, listed)
        return listed

    def _ranks(self, feature: int) -> Array:
        self.work += costs.CALL + costs.RANKING_A_ROW * len(self.examples)
        return self.storage.ranks(feature).astype(np.int32)

    def _passing(self, literal: Literal) -> RowSet:
        self.work += costs.CALL + costs.ROW_SET_A_BYTE * self._bytes
        if literal.others:
            singles = (self.set_of(self.variable_of(literal), [code]) for code in self.codes_in(literal))
            return reduce(or_, map(self.passing, singles))
        return row_set(self.ranks(literal.feature) <= literal.cut)

    def _gainful_values(self, variable: int, rows: RowSet, boost: float) -> tuple[int, ...]:
        """The codes whose rows gain, the best first, so that the best set of each size is a prefix.

        They are fewer than half the values, or else excluding the others would be shorter.
        """
        tests, listed = self.equalities[variable], self.listed(rows)
        self.work += costs.HISTOGRAM + costs.VALUE_GAINS_A_ROW * len(listed) + costs.RANKING_A_ROW * len(tests)
        sums = self.storage.sums(listed, self._label_weights, tests).scores(boosted_gain(boost))
        gainful = np.flatnonzero(sums > 0)
        most = min(_LONGEST_SET, (len(tests) - 1) // 2)
        return tuple(gainful[np.argsort(-sums[gainful], kind="stable")][:most].tolist())

    def _gain(self, rows: RowSet) -> float:
        if len(self._strata) <= _FEW_STRATA:
            self.work += len(self._strata) * (costs.LITERAL_LOOKUP + costs.LITERAL_LOOKUP_A_ROW * len(self.examples))
            return sum(gain * (rows & stratum).bit_count() for gain, stratum in self._strata)
        self.work += costs.CALL + costs.ROW_SET_A_BYTE * self._bytes
        return float(bits.weigh(as_bits(rows, len(self.examples)), self._gains))

    def _choice(self, rows: RowSet, boost: float, features: Array) -> BestLiteral:
        cells = rows.bit_count() * (len(self.every_variable) + costs.HISTOGRAM_SPARE_CELLS) + 3 * self.storage.bin_count
        self.work += costs.HISTOGRAM + costs.HISTOGRAM_CELL * cells
        words = as_bits(rows, len(self.examples))
        feature, cut, kept, whole = self.storage.best_by_gain(words, self._gains, boost, features)
        if kept > whole and cut < self.features.top[feature]:
            return BestLiteral(Literal(feature, cut), kept, whole)
        return BestLiteral(None, whole, whole)

    def best_among(self, rows: RowSet, allowed: Mask, boost: float) -> BestLiteral:
        """On the variables allowed, with the positives weighing `boost` times as much."""
        features = self._preferred_first[allowed[self.features.code_column[self._preferred_first]]]
        return self._choice(rows, boost, features)

    def _best(self, rows: RowSet) -> BestLiteral:
        return self._choice(rows, 1.0, self._preferred_first)

    def best_in_place_of(self, literal: Literal, rows: RowSet) -> Literal | None:
        """For the rows that it alone decides. It stays unless another is better, or as good and preferred."""
        if literal.others and (codes := self.gainful_values(self.variable_of(literal), rows, 1.0)[: literal.length]):
            literal = self.set_of(self.variable_of(literal), codes)
        better, kept, whole = self.best(rows)
        current = self.gain(rows & self.passing(literal))
        to_beat = current, -self.preference[literal.feature]
        if better is not None and (kept, -self.preference[better.feature]) > to_beat:
            return better
        return literal if current > whole else None
