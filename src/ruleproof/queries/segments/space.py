"""The conjunctions over some rows in memory: their literals, rows and scores, and how they are written."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ruleproof.features import decoding
from ruleproof.features.criteria import Criterion, label_statistics, likelihood_ratio
from ruleproof.features.cuts import CutSums, Literal
from ruleproof.features.encoding import Encoding
from ruleproof.features.space import FeatureSpace
from ruleproof.features.storage.histograms import Histograms
from ruleproof.guarantees.significance import Counts, score
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.rules.formulas import Term
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask

_CACHED_CELLS = 1 << 26


class Scored(NamedTuple):
    score: float
    literals: tuple[Literal, ...]


NOTHING = Scored(0.0, ())


def length(literals: Iterable[Literal]) -> int:
    return sum(literal.length for literal in literals)


class SegmentSpace(FeatureSpace[Histograms]):
    """`left` marks the rows that no earlier segment has taken."""

    def __init__(self, examples: Examples, rich: DerivedConditions | None, statistics: Array | None = None) -> None:
        """`statistics` says how much of each row is negative, and how much positive. By default its label does."""
        super().__init__(Encoding(examples, replace(class_named("conjunction"), rich=rich)), Histograms)
        self.is_derived = self.features.is_derived
        self.statistics = label_statistics(examples.labels, examples.weights) if statistics is None else statistics
        self.passing = lru_cache(max(1, _CACHED_CELLS // len(examples)))(self.holds)
        self.left = np.ones(len(examples), bool)
        self.whole = self.counts(self.left)

    def take_away(self, rows: Mask) -> None:
        self.left = self.left & ~rows
        self.whole = self.counts(self.left)

    def counts(self, rows: Mask) -> Counts:
        negatives, positives = (self.statistics @ rows).tolist()
        return Counts(positives, positives + negatives)

    def rows_of(self, literals: Iterable[Literal]) -> Mask:
        rows = self.left
        for literal in literals:
            rows = rows & self.passing(literal)
        return rows

    def scored(self, literals: Sequence[Literal]) -> Scored:
        return Scored(score(self.counts(self.rows_of(literals)), self.whole), tuple(literals))

    def sums(self, rows: Mask) -> CutSums:
        """The weights of the negatives and the positives that pass each cut."""
        return self.storage.sums(np.flatnonzero(rows), self.statistics)

    @property
    def criterion(self) -> Criterion:
        """A segment's score, among the rows left."""
        return likelihood_ratio(np.array([self.whole.rows - self.whole.positives, self.whole.positives], float))

    def term(self, literals: Sequence[Literal]) -> Term:
        order = decoding.in_reading_order(self.encoding, list({literal.feature for literal in literals}))
        literals, conditions = sorted(literals, key=lambda literal: order.index(literal.feature)), []
        for at, literal in enumerate(literals):
            decided = np.flatnonzero(self.rows_of([*literals[:at], *literals[at + 1 :]]))
            condition, literals[at] = self.written(literal, decided)
            conditions.append(condition)
        return tuple(conditions)
