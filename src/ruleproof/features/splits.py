"""Every way in which one condition parts the rows. A condition and its opposite are one *split*."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ruleproof.features import decoding
from ruleproof.features.encoding import Encoding
from ruleproof.features.ordinal import DOWN, EQUAL, MISSING_CODE, TRUE_CODE, UP
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules.conditions import Condition
from ruleproof.table.examples import Examples, Rows
from ruleproof.table.numbers import Array, Mask

_CELLS_AT_ONCE = 50_000


class Split(NamedTuple):
    """It holds on the rows whose rank on the axis is at most the cut."""

    axis: int
    cut: int


class Axes:
    """The ordinal features that splits need: the ordered ones, and after them those of two ranks.

    An ordered variable has one, and with missing cells a second, so that those can go with either end.
    """

    def __init__(self, examples: Examples, rule_class: RuleClass) -> None:
        self.examples = examples
        self._rule_class = rule_class
        self.encoding = Encoding(examples, replace(rule_class, increasing=(), decreasing=()))
        features = self.encoding.features
        codes = features.variables.codes()
        self._codes = np.ascontiguousarray(codes.astype(np.min_scalar_type(codes.max(initial=0) + 1)).T)
        has_missing = np.array([own.has_missing for own in features.variables.described])[features.variable]
        ordered = np.flatnonzero((features.kinds == UP) | ((features.kinds == DOWN) & has_missing))
        equal = np.flatnonzero(features.kinds == EQUAL)
        _, first, inverse, counts = np.unique(
            features.variable[equal], return_index=True, return_inverse=True, return_counts=True
        )
        binary = equal[(counts[inverse] > 2) | (first[inverse] == np.arange(len(equal)))]
        self.features = np.concatenate([ordered, binary])
        self.ordered = len(ordered)
        self.ranks = np.empty((len(ordered), len(examples)), np.min_scalar_type(features.top.max(initial=0)))
        for axis, feature in enumerate(ordered.tolist()):
            self.ranks[axis] = features.ranks(feature, codes[:, features.code_column[feature]])
        # Each code of a column that has binary axes gets a slot in one histogram.
        columns, place = np.unique(features.code_column[binary], return_inverse=True)
        widths = np.full(len(columns), 2, np.int64)
        np.maximum.at(widths, place, features.values[binary] + 1)
        offsets = np.cumsum(widths) - widths
        self.slot_count = int(widths.sum())
        narrow = np.min_scalar_type(self.slot_count)
        self.row_slots = self._codes[columns].astype(narrow) + offsets.astype(narrow)[:, None]  # a line a column
        self.axis_slots = offsets[place] + features.values[binary]

    def __len__(self) -> int:
        return len(self.features)

    def holds(self, split: Split, rows: Rows | slice = slice(None)) -> Mask:
        if split.axis < self.ordered:
            return self.ranks[split.axis, rows] <= split.cut
        features, feature = self.encoding.features, self.features[split.axis]
        return self._codes[features.code_column[feature], rows] == int(features.values[feature])

    def signs(self, axis: Array, cut: Array) -> Array:
        """1 for a split whose holding may only favour the positive label, -1 for the opposite, and otherwise 0."""
        features, own = self.encoding.features, self.features[axis]
        variables, kinds, values = features.variable[own], features.kinds[own], features.values[own]
        direction = np.zeros(len(features.variables.described), np.int64)
        direction[features.variables.of_columns(self._rule_class.increasing)] = 1
        direction[features.variables.of_columns(self._rule_class.decreasing)] = -1
        holds_high = (kinds == DOWN) | ((kinds == EQUAL) & (values == TRUE_CODE))
        tests_presence = np.where(kinds == EQUAL, values == MISSING_CODE, cut >= values)
        return np.where(tests_presence, 0, np.where(holds_high, 1, -1) * direction[variables])

    def condition(self, split: Split, rows: Rows) -> Condition:
        """It parts these rows as the split does, which must leave some on each side."""
        gap = 0, 1
        if split.axis < self.ordered:
            ranks = self.ranks[split.axis, rows]
            gap = int(ranks[ranks <= split.cut].max()), int(ranks[ranks > split.cut].min())
        return decoding.condition_in_gap(self.encoding, int(self.features[split.axis]), *gap)[0]


def _amid_one_label(axes: Axes, ranks: Array, labels: Mask) -> Mask:
    """For each two neighbours in these sorted lines: whether both have values, and all rows with those one label."""
    features = axes.encoding.features
    groups = np.cumsum(np.diff(ranks, axis=1, prepend=-1) != 0).reshape(ranks.shape) - 1
    shares = (np.bincount(groups.ravel(), labels.ravel()) / np.bincount(groups.ravel()))[groups]
    is_pure = np.isin(shares, (0, 1)) & (ranks <= features.values[axes.features[: axes.ordered], None])
    return is_pure[:, :-1] & is_pure[:, 1:] & (shares[:, :-1] == shares[:, 1:])


class Splits:
    """Those that leave some of these rows on each side, axis by axis."""

    def __init__(self, axes: Axes, rows: Rows, *, at_changes_of_label: bool = False) -> None:
        """`at_changes_of_label` leaves out a threshold if all rows with the values next to it have one label."""
        self._axes, self._rows = axes, rows
        ranks = axes.ranks[:, rows]
        order = np.argsort(ranks, axis=1, kind="stable")
        ranks = np.take_along_axis(ranks, order, axis=1)
        is_gap = ranks[:, :-1] < ranks[:, 1:]
        if at_changes_of_label:
            is_gap &= ~_amid_one_label(axes, ranks, axes.examples.labels[rows[order]])
        ordered, place = np.nonzero(is_gap)
        self._order, self._ends = rows[order], ordered * len(rows) + place
        self._row_slots = axes.row_slots.take(rows, axis=1)
        counts = self._by_slot(None)[axes.axis_slots]
        binary = np.flatnonzero((counts > 0) & (counts < len(rows)))
        self._slots = axes.axis_slots[binary]
        self.axis = np.concatenate([ordered, axes.ordered + binary])
        # Each cut lies mid-way in its gap, or if only missing cells follow, after every value.
        inside, outside = (ranks.ravel()[self._ends + step].astype(np.int64) for step in (0, 1))
        values = axes.encoding.features.values[axes.features[ordered]]
        cuts = np.where(outside > values, values, (inside + outside - 1) // 2)
        self.cut = np.concatenate([cuts, np.zeros(len(binary), np.int64)])

    def _by_slot(self, values: Array | None) -> Array:
        """A few columns at a time, so that they stay in the processor's cache."""
        sums, step = np.zeros(self._axes.slot_count), max(1, _CELLS_AT_ONCE // len(self._rows))
        repeated = None if values is None else np.tile(values, min(step, len(self._row_slots)))
        for first in range(0, len(self._row_slots), step):
            slots = self._row_slots[first : first + step].ravel()
            sums += np.bincount(slots, None if repeated is None else repeated[: len(slots)], len(sums))
        return sums

    def __len__(self) -> int:
        return len(self.axis)

    def __getitem__(self, at: int) -> Split:
        return Split(int(self.axis[at]), int(self.cut[at]))

    def __iter__(self) -> Iterator[Split]:
        return map(Split, self.axis.tolist(), self.cut.tolist())

    @property
    def cells(self) -> int:
        return self._order.size + self._row_slots.size

    def sums(self, values: Array) -> Array:
        """Over the rows on which each split holds, in floats. `values` has an entry for each example."""
        by_slot = self._by_slot(values[self._rows])
        return np.concatenate([np.cumsum(values[self._order], axis=1).ravel()[self._ends], by_slot[self._slots]])

    def tightest(self) -> Array:
        """For each row, and each ordered axis or column of codes: the place of the first split that holds, or -1."""
        count, places = len(self._rows), np.arange(self._order.size)
        following = np.searchsorted(self._ends, places)
        is_own = np.append(self._ends, -1)[following] // count == places // count
        by_rank = np.where(is_own, following, -1).reshape(self._order.shape)
        by_row = np.empty((len(self._order), len(self._axes.examples)), np.int64)
        np.put_along_axis(by_row, self._order, by_rank, axis=1)
        by_slot = np.full(self._axes.slot_count, -1)
        by_slot[self._slots] = len(self._ends) + np.arange(len(self._slots))
        return np.hstack([by_row[:, self._rows].T, by_slot[self._row_slots].T])

    def best_on_each_axis(self, merits: Array, most: int) -> list[int]:
        """The places of those with the highest merit, the best first."""
        if most == 1 or not len(self):
            return [int(merits.argmax())] if len(self) else []
        starts = np.flatnonzero(np.diff(self.axis, prepend=-1))
        ends = np.append(starts[1:], len(self))
        best = np.argsort(-np.maximum.reduceat(merits, starts), kind="stable")[:most]
        return [int(starts[at] + merits[starts[at] : ends[at]].argmax()) for at in best]
