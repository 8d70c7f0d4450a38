"""What may earn points: the splits of some rows, and after those any rules that are given."""

from collections.abc import Sequence

import numpy as np

from ruleproof.features.cuts import CutSums
from ruleproof.features.ordinal import DOWN, UP
from ruleproof.features.splits import Axes
from ruleproof.features.storage.histograms import BinnedSplits
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.model.rules import Rule
from ruleproof.table.numbers import Array, Mask

NONE = -1  # in the place of a predictor
_NO_ROWS, _ALL_ROWS = -2, -1  # the places of two more columns of sums


class Predictors:
    """Each is known by its place. The arrays have an entry for each."""

    def __init__(self, axes: Axes, rules: Sequence[Rule] = (), *, every_split: bool = False) -> None:
        """Unless `every_split` is wanted, a variable of many values has thresholds only at the edges of its bins."""
        self.axes, self.rules, self.rows = axes, rules, len(axes.examples)
        self.splits = splits = (
            Splits(axes.storage, np.arange(self.rows)) if every_split else BinnedSplits(axes.histograms)
        )
        table, features, numbers = axes.examples.table, axes.features, np.arange(len(rules))
        self._rule_rows = np.array([rule.evaluate(table) for rule in rules], bool).reshape(len(rules), self.rows)

        def and_rules(of_splits: Array, of_rules: Array | int) -> Array:
            return np.concatenate([of_splits, np.broadcast_to(of_rules, len(rules)).astype(of_splits.dtype)])

        # A rule is an axis and a variable of its own.
        self.axis = and_rules(splits.feature, len(axes) + numbers)
        self.variable = and_rules(features.variable[splits.feature], len(features.variables.described) + numbers)
        self.literals = and_rules(np.ones(len(splits), np.int64), np.array([rule.size.literals for rule in rules]))
        # A rule that follows the directions does so only if it earns points.
        self.signs = and_rules(axes.signs(splits.feature, splits.cut), 1 if axes.rule_class.directed else 0)
        kinds = and_rules(features.kinds[splits.feature], NONE)
        self.is_falling = kinds == DOWN  # it differs from a rising split only in where the missing cells go
        self.is_ordered = self.is_falling | (kinds == UP)
        self.is_presence = self.is_ordered & and_rules(splits.cut >= features.values[splits.feature], 0)
        self.is_threshold = self.is_ordered & ~self.is_presence

        # The splits that each one's variable has, counting those that binning has left out
        listed = np.bincount(self.variable)[self.variable]
        self.choices = np.maximum(listed, and_rules(features.values[splits.feature] - 1, 0) * self.is_ordered)

        # For a threshold on a variable with missing cells, the split that tells those from the rest
        by_axis = np.full(len(axes) + len(rules), NONE)
        by_axis[self.axis[self.is_presence]] = np.flatnonzero(self.is_presence)
        self.presence = np.where(self.is_threshold, by_axis[self.axis], NONE)

    def __len__(self) -> int:
        return len(self.axis)

    def rule_at(self, at: int) -> Rule | None:
        return self.rules[at - len(self.splits)] if at >= len(self.splits) else None

    def thresholds_on(self, column: str) -> Mask:
        """On its cells, and not on a value that is derived from them."""
        return self.is_threshold & np.isin(self.variable, self.axes.features.variables.of_columns([column]))

    def holds(self, at: int) -> Mask:
        return self.axes.holds(self.splits[at]) if at < len(self.splits) else self._rule_rows[at - len(self.splits)]

    def sums(self, statistics: Array) -> CutSums:
        """A cut here is the predictor's place."""
        of_splits = self.splits.cut_sums(statistics)
        inside = np.hstack([of_splits.inside, statistics @ self._rule_rows.T]) if self.rules else of_splits.inside
        return CutSums(self.axis, np.arange(len(self)), inside, of_splits.whole)

    def on_axis_of(self, at: int) -> slice:
        """The places of the splits on the same axis."""
        return slice(*np.searchsorted(self.axis, [self.axis[at], self.axis[at] + 1]).tolist())

    def neighbours(self, chosen: Sequence[int]) -> tuple[Array, Array]:
        """The chosen thresholds cut each axis into bands. For each predictor, the two that enclose its band."""
        below, above = np.full(len(self), _NO_ROWS), np.where(self.presence == NONE, _ALL_ROWS, self.presence)
        for at in sorted(chosen):
            if self.is_threshold[at]:
                below[at + 1 : self.on_axis_of(at).stop] = at
        for at in sorted(chosen, reverse=True):
            if self.is_threshold[at]:
                above[self.on_axis_of(at).start : at] = at
        below[self.is_presence] = _NO_ROWS
        return below, above


def within_bands(sums: CutSums, neighbours: tuple[Array, Array], places: Array) -> tuple[Array, Array]:
    """For each of these predictors, the sums over the rows of its band that it holds on, and over all of its band."""
    padded = np.column_stack([sums.inside, np.zeros(len(sums.whole)), sums.whole])
    below, above = (padded.take(ends[places], axis=1) for ends in neighbours)
    return padded.take(places, axis=1) - below, above - below
