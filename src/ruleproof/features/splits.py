"""Every way in which one condition parts the rows. A condition and its opposite are one *split*."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ruleproof.features.encoding import Encoding
from ruleproof.features.ordinal import DOWN, EQUAL, MISSING_CODE, TRUE_CODE, UP, OrdinalFeatures
from ruleproof.features.space import FeatureSpace
from ruleproof.features.storage.histograms import BinnedHistograms
from ruleproof.features.storage.sorted_ranks import SortedRanks
from ruleproof.model.classes import RuleClass
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array


def _split_features(features: OrdinalFeatures) -> Array:
    has_missing = np.array([column.has_missing for column in features.variables.described])[features.variable]
    ordered = np.flatnonzero((features.kinds == UP) | ((features.kinds == DOWN) & has_missing))
    equal = np.flatnonzero(features.kinds == EQUAL)
    variables = features.variable[equal]
    _, first, inverse, counts = np.unique(variables, return_index=True, return_inverse=True, return_counts=True)
    return np.concatenate([ordered, equal[(counts[inverse] > 2) | (first[inverse] == np.arange(len(equal)))]])


class Axes(FeatureSpace[SortedRanks]):
    """The features that splits need: the ordered ones, and after them those of two ranks.

    An ordered variable has one, and with missing cells a second, so that those can go with either end.
    """

    def __init__(self, examples: Examples, rule_class: RuleClass) -> None:
        self.rule_class = rule_class
        undirected = replace(rule_class, increasing=(), decreasing=())
        super().__init__(Encoding(examples, undirected, kept=_split_features), SortedRanks)
        self.ordered, self.ranks = self.storage.ordered, self.storage.ordered_ranks

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def histograms(self) -> BinnedHistograms:
        """For searches that prove nothing, and so need not try every threshold."""
        return BinnedHistograms(self.features)

    def signs(self, axis: Array, cut: Array) -> Array:
        """1 for a split whose holding may only favour the positive label, -1 for the opposite, and otherwise 0."""
        features = self.features
        variables, kinds, values = features.variable[axis], features.kinds[axis], features.values[axis]
        direction = np.zeros(len(features.variables.described), np.int64)
        direction[features.variables.of_columns(self.rule_class.increasing)] = 1
        direction[features.variables.of_columns(self.rule_class.decreasing)] = -1
        holds_high = (kinds == DOWN) | ((kinds == EQUAL) & (values == TRUE_CODE))
        tests_presence = np.where(kinds == EQUAL, values == MISSING_CODE, cut >= values)
        return np.where(tests_presence, 0, np.where(holds_high, 1, -1) * direction[variables])
