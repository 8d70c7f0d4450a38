"""The conjunctions over some rows in memory: their literals, rows and scores, and how they are written."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ruleproof.features import decoding
from ruleproof.features.encoding import Encoding
from ruleproof.features.ordinal import EQUAL
from ruleproof.guarantees.significance import Counts, score
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.formulas import Term
from ruleproof.queries.segments import kernels
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask

_CACHED_CELLS = 1 << 26


class Literal(NamedTuple):
    """A cut on a feature. A set names its values' codes, and has the feature of its first value's `=`."""

    feature: int
    cut: int = 0
    codes: tuple[int, ...] = ()


class Scored(NamedTuple):
    score: float
    literals: tuple[Literal, ...]


NOTHING = Scored(0.0, ())


def length(literals: Iterable[Literal]) -> int:
    return sum(len(literal.codes) or 1 for literal in literals)


class Cuts(NamedTuple):
    """The best on each feature for some rows, and their histograms."""

    scores: Array
    cuts: Array
    sums: Array


class Space:
    """`left` marks the rows that no earlier segment has taken."""

    def __init__(self, examples: Examples, rich: DerivedConditions | None) -> None:
        self.examples = examples
        self.encoding = Encoding(examples, replace(class_named("conjunction"), rich=rich))
        self.features = features = self.encoding.features
        self.is_derived = features.variable >= len(examples.table.columns)
        self.codes = features.variables.codes()
        self._weights = examples.weights.astype(float)
        widths = np.ones(self.codes.shape[1], np.int64) + self.codes.max(axis=0, initial=1)
        np.maximum.at(widths, features.code_column, features.values + 1)
        self.offsets = np.concatenate([[0], np.cumsum(widths)])
        self._tests = np.column_stack([features.code_column, features.kinds, features.values, features.top])
        equal = np.flatnonzero(features.kinds == EQUAL)
        self.equalities = {own: equal[features.variable[equal] == own] for own in self.encoding.exclusions}
        self.passing = lru_cache(max(1, _CACHED_CELLS // len(examples)))(self._passing)
        self.left = np.ones(len(examples), bool)
        self.whole = self.counts(self.left)

    def take_away(self, rows: Mask) -> None:
        self.left = self.left & ~rows
        self.whole = self.counts(self.left)

    def counts(self, rows: Mask) -> Counts:
        weights = self.examples.weights[rows]
        return Counts(int(weights[self.examples.labels[rows]].sum()), int(weights.sum()))

    def ranks(self, feature: int) -> Array:
        return self.features.ranks(feature, self.codes[:, self.features.code_column[feature]])

    def _passing(self, literal: Literal) -> Mask:
        if literal.codes:
            return np.isin(self.codes[:, self.features.code_column[literal.feature]], literal.codes)
        return self.ranks(literal.feature) <= literal.cut

    def rows_of(self, literals: Iterable[Literal]) -> Mask:
        rows = self.left
        for literal in literals:
            rows = rows & self.passing(literal)
        return rows

    def scored(self, literals: Sequence[Literal]) -> Scored:
        return Scored(score(self.counts(self.rows_of(literals)), self.whole), tuple(literals))

    def set_of(self, variable: int, codes: Iterable[int]) -> Literal:
        codes = tuple(sorted(codes))
        return Literal(int(self.equalities[variable][codes[0]]), codes=codes)

    def best_cuts(self, rows: Mask, labels: Mask | None = None) -> Cuts:
        """With other `labels`, as if these rows were all."""
        sums, count = np.empty((2, self.offsets[-1])), len(self.features)
        own = self.examples.labels if labels is None else labels
        kernels.fill_histograms(self.codes, self.offsets, np.flatnonzero(rows), own, self._weights, sums)
        inside = sums[:, : self.offsets[1]].sum(axis=1)
        whole = inside if labels is not None else [self.whole.rows - self.whole.positives, self.whole.positives]
        best = Cuts(np.empty(count), np.empty(count, np.int64), sums)
        kernels.best_cuts(sums, self.offsets, self._tests, np.array([*inside, *whole], float), best.scores, best.cuts)
        best.scores[self.features.top == 0] = 0
        return best

    def condition(self, literal: Literal, among: Mask) -> tuple[Condition, Literal]:
        """Its threshold lies mid-way in the gap of these rows, so it comes with the literal that it then is."""
        feature, cut, codes = literal
        if codes:
            return self.features.variables.set_condition(int(self.features.variable[feature]), codes), literal
        ranks = self.ranks(feature)[among]
        inside, outside = ranks[ranks <= cut], ranks[ranks > cut]
        gap = int(inside.max()) if len(inside) else cut, int(outside.min()) if len(outside) else cut + 1
        condition, cut = decoding.condition_in_gap(self.encoding, feature, *gap)
        return condition, Literal(feature, cut)

    def written(self, literals: Sequence[Literal]) -> Term:
        order = decoding.in_reading_order(self.encoding, list({literal.feature for literal in literals}))
        literals, conditions = sorted(literals, key=lambda literal: order.index(literal.feature)), []
        for at, literal in enumerate(literals):
            condition, literals[at] = self.condition(literal, self.rows_of([*literals[:at], *literals[at + 1 :]]))
            conditions.append(condition)
        return tuple(conditions)
