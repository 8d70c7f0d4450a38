"""Rows with any number of labels, as screening takes them."""

from typing import NamedTuple

import numpy as np

from ruleproof.selection.description import DescriptionLength
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table


class Labelled(NamedTuple):
    """Labels are small numbers, and each row weighs as much as the rows that it is evidence for."""

    table: Table
    labels: Array
    weights: Array

    @classmethod
    def evenly(cls, examples: Examples, labels: Array) -> "Labelled":
        """Every label's rows weigh one on average, whatever their costs."""
        labels, weights = labels.astype(np.int64), examples.weights.astype(float)
        means = np.bincount(labels, weights) / np.bincount(labels).clip(1)
        return cls(examples.table, labels, weights / means[labels])

    @classmethod
    def of(cls, examples: Examples, labels: Array, mdl: DescriptionLength) -> "Labelled":
        """The same, but in a table of counts they weigh as much as the rows that they stand for."""
        rows = cls.evenly(examples, labels)
        return rows._replace(weights=rows.weights * max(1.0, mdl.rows / len(examples))) if mdl.is_of_counts else rows

    def sampled(self, most: int) -> "Labelled":
        """In a random order, with as many rows of each label as can be."""
        order = np.random.default_rng(0).permutation(len(self.labels))
        turns = np.empty(len(order), np.int64)
        for label in np.unique(self.labels).tolist():
            has_label = self.labels[order] == label
            turns[has_label] = np.arange(has_label.sum())
        rows = order[np.sort(np.argsort(turns, kind="stable")[:most])]
        return Labelled(self.table.take(rows), self.labels[rows], self.weights[rows])
