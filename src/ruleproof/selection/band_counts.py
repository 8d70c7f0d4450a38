"""The rows of each label in each band of some points, and at each total."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.model.amounts import amount
from ruleproof.model.bands import Band, bands_of, by_subject, places_in
from ruleproof.model.joint import LabelTree
from ruleproof.model.points import Points
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.base import columns_of
from ruleproof.model.rules.trees import rows_by_leaf
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.sources.base import RowSource
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch


class Counted(NamedTuple):
    bands: tuple[Band, ...]
    by_total: Counter[tuple[int, int]]  # units of weight, by total and label; only if there is one score
    close_rows: int


def _weights_by(places: Array, count: int, labels: Array, label_count: int, batch: Batch) -> Array:
    """A line for each place, and an entry for each label."""
    weights = np.zeros(count * label_count, np.int64)
    np.add.at(weights, places * label_count + labels, 1 if batch.weights is None else batch.weights)
    return weights.reshape(count, label_count)


def _counts_in(
    points: Points, subjects: Sequence[Sequence[Band]], graded: GradedLabels, batch: Batch, *, with_totals: bool
) -> tuple[Array, Counter[tuple[int, int]], int]:
    labels, by_total = graded.places(batch), Counter[tuple[int, int]]()
    by_band = [_weights_by(places_in(each, batch.table), len(each), labels, graded.size, batch) for each in subjects]
    if with_totals:
        totals = points.possible_totals
        weights = _weights_by(points.totals(batch.table)[0] - totals.start, len(totals), labels, 2, batch)
        by_total.update({(totals[at], int(label)): int(weights[at, label]) for at, label in np.argwhere(weights)})
    close_rows = Dnf((points.conditions,)).decisions(batch.table).close_rows
    return np.vstack([np.zeros((0, graded.size), np.int64), *by_band]), by_total, close_rows


def counted(points: Points, source: RowSource, graded: GradedLabels, *, with_totals: bool) -> Counted:
    """It takes a pass. A band for the rest of the rows is left out if there are none."""
    bands = bands_of(points.factors, source.schema.columns_by_name())
    of_batch = partial(_counts_in, points, by_subject(bands), graded, with_totals=with_totals)
    by_band, by_total, close_rows = zip(*source.narrowed(points.columns).map(of_batch), strict=True)
    weights, unit = np.sum(by_band, axis=0).tolist(), source.schema.weight_unit
    with_counts = tuple(
        replace(band, counts=tuple(amount(units, unit) for units in by_label))
        for band, by_label in zip(bands, weights, strict=True)
        if band.rule is not None or any(by_label) or any(band.points)
    )
    return Counted(with_counts, sum(by_total, Counter()), sum(close_rows))


def _counts_by_leaf(tree: LabelTree, graded: GradedLabels, batch: Batch) -> Array:
    leaves = np.argmax(list(rows_by_leaf(tree.nodes, batch.table)), axis=0)
    return _weights_by(leaves, len(tree.leaves), graded.places(batch), graded.size, batch)


def counted_leaves(tree: LabelTree, source: RowSource, graded: GradedLabels) -> tuple[Band, ...]:
    """Each leaf as a band with no rule or points of its own. It takes a pass."""
    parts = source.narrowed(columns_of(tree.conditions)).map(partial(_counts_by_leaf, tree, graded))
    return tuple(
        Band(
            "leaf", str(at), None, (0,) * graded.size, tuple(amount(units, source.schema.weight_unit) for units in line)
        )
        for at, line in enumerate(np.sum(list(parts), axis=0).tolist(), 1)
    )
