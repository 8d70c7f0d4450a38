"""The literals over some examples: which rows pass each, which is best by a criterion, and how each is written."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from typing import Generic, TypeVar

import numpy as np

from ruleproof.features import decoding
from ruleproof.features.criteria import Criterion
from ruleproof.features.cuts import EVERY_ROW, BestCut, Literal, Storage
from ruleproof.features.encoding import Encoding
from ruleproof.features.ordinal import EQUAL, OrdinalFeatures
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask

S = TypeVar("S", bound=Storage)


class FeatureSpace(Generic[S]):
    def __init__(self, encoding: Encoding, store: Callable[[OrdinalFeatures], S]) -> None:
        self.encoding = encoding
        self.examples = encoding.examples
        self.features = encoding.features
        self.storage = store(encoding.features)
        self._condition_in_gap = cache(partial(decoding.condition_in_gap, encoding))  # as rules share thresholds

    def best_cut(
        self, rows: Rows, statistics: Array, criterion: Criterion, features: Array | None = None
    ) -> BestCut | None:
        """On all features, or on these. Of equally good cuts it is the lowest on the first feature."""
        return self.storage.sums(rows, statistics, features).best(criterion)

    def best_cuts(self, rows: Rows, statistics: Array, criterion: Criterion) -> tuple[Array, Array]:
        """For each feature, the highest score and the cut that has it. A feature with no cut scores minus infinity."""
        sums = self.storage.sums(rows, statistics)
        every_score = sums.scores(criterion)
        best = sums.best_on_each_feature(every_score)
        scores, cuts = np.full(len(self.features), -np.inf), np.zeros(len(self.features), np.int64)
        scores[sums.feature[best]], cuts[sums.feature[best]] = every_score[best], sums.cut[best]
        return scores, cuts

    @cached_property
    def equalities(self) -> dict[int, Array]:
        """For each variable whose values may be listed as a set, its `=` features by code."""
        equal = np.flatnonzero(self.features.kinds == EQUAL)
        return {variable: equal[self.features.variable[equal] == variable] for variable in self.encoding.exclusions}

    def variable_of(self, literal: Literal) -> int:
        return int(self.features.variable[literal.feature])

    def codes_in(self, literal: Literal) -> tuple[int, ...]:
        """Of a set, or of an `=` that could grow into one. Of any other literal, none."""
        is_set = self.features.kinds[literal.feature] == EQUAL and self.variable_of(literal) in self.equalities
        return (int(self.features.values[literal.feature]), *literal.others) if is_set else ()

    def set_of(self, variable: int, codes: Iterable[int]) -> Literal:
        first, *others = sorted(codes)
        return Literal(int(self.equalities[variable][first]), 0, tuple(others))

    def holds(self, literal: Literal, rows: Rows | slice = EVERY_ROW) -> Mask:
        passes = self.storage.ranks(literal.feature, rows) <= literal.cut
        for code in literal.others:
            passes |= self.holds(self.set_of(self.variable_of(literal), [code]), rows)
        return passes

    def gap(self, literal: Literal, rows: Rows) -> tuple[int, int]:
        """Among these rows, the highest rank that passes and the lowest that fails."""
        ranks, cut = self.storage.ranks(literal.feature, rows), literal.cut
        inside, outside = ranks[ranks <= cut], ranks[ranks > cut]
        return int(inside.max()) if len(inside) else cut, int(outside.min()) if len(outside) else cut + 1

    def written(self, literal: Literal, rows: Rows) -> tuple[Condition, Literal]:
        """Its threshold lies mid-way in the gap of these rows, so it comes with the literal that it then is."""
        if literal.others:
            return self.features.variables.set_condition(self.variable_of(literal), self.codes_in(literal)), literal
        condition, cut = self._condition_in_gap(literal.feature, *self.gap(literal, rows))
        return condition, Literal(literal.feature, cut)

    def condition(self, literal: Literal, rows: Rows) -> Condition:
        """It parts these rows as the literal does."""
        return self.written(literal, rows)[0]
