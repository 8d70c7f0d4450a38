"""The features of each row as floats. A column's categories are held as one code a row, never as a column each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ruleproof.model.rules.conditions import Op
from ruleproof.model.rules.halfspace import Feature
from ruleproof.table.numbers import Array
from ruleproof.table.table import ANY_CELL, Kind, Table


@dataclass(frozen=True, eq=False)
class Design:
    width: int
    numbers: Array  # rows x the features that are not categories
    numbered: Array  # which features those are
    ones: Array  # rows x categorical columns: the feature that is 1, or `width` if the category has none

    @classmethod
    def of(cls, table: Table, features: Sequence[Feature]) -> "Design":
        width, numbered, feature_of_code = len(features), [], dict[str, Array]()
        for at, feature in enumerate(features):
            column = table.column(feature.column)
            if column.kind is not Kind.CATEGORICAL or feature.test is None:
                numbered.append(at)
                continue
            if column.name not in feature_of_code:
                feature_of_code[column.name] = np.full(len(column.categories), width)
            category = {Op.MISSING: None, Op.PRESENT: ANY_CELL}.get(Op(feature.test.op), str(feature.test.value))
            feature_of_code[column.name][table.codes_of(column.name)[category]] = at
        ones = np.array([features[table.cells(name)] for name, features in feature_of_code.items()], np.int64)
        as_stored = [(column.name, None) for column in table.columns]
        is_the_block = [(feature.column, feature.test) for feature in features] == as_stored
        has_missing = any(column.has_missing for column in table.columns)
        if is_the_block and table.block is not None and table.block.dtype == np.float64 and not has_missing:
            numbers = table.block
        else:
            numbers = np.empty((len(numbered), table.rows)).T
            for place, at in enumerate(numbered):
                numbers[:, place] = features[at].floats(table)
        return cls(width, numbers, np.array(numbered, np.int64), ones.reshape(-1, table.rows).T)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def size(self) -> int:
        return int(self.numbers.size + self.ones.size)

    def take(self, rows: Array | slice) -> "Design":
        return Design(self.width, self.numbers[rows], self.numbered, self.ones[rows])

    def __matmul__(self, weights: Array) -> Array:
        sums = self.numbers @ weights[self.numbered]
        if self.ones.size:
            sums += np.append(weights, 0.0)[self.ones].sum(axis=1)
        return sums

    def totals_of_categories(self, values: Array) -> Array:
        """For each feature that is a category, the sum of the values on its rows. Zero for the others."""
        return np.bincount(self.ones.ravel(), np.repeat(values, self.ones.shape[1]), self.width + 1)[:-1]

    def extremes(self, stride: int) -> tuple[Array, Array]:
        """Each feature's lowest and highest value, on one row in `stride` where those differ."""
        rows = self.totals_of_categories(np.ones(len(self)))
        low, high = (rows == len(self)).astype(float), (rows > 0).astype(float)
        some = self.numbers[::stride]
        lowest, highest = some.min(axis=0), some.max(axis=0)
        if (flat := lowest == highest).any():
            lowest[flat], highest[flat] = self.numbers[:, flat].min(axis=0), self.numbers[:, flat].max(axis=0)
        low[self.numbered], high[self.numbered] = lowest, highest
        return low, high

    def present(self) -> Array:
        """The features but those categories that no row has."""
        return np.union1d(self.numbered, self.ones[self.ones < self.width])

    def places_in(self, support: Array) -> Array:
        """For each feature, and then for no feature, its place in `support`, or -1."""
        places = np.full(self.width + 1, -1)
        places[support] = np.arange(len(support))
        return places

    def dense(self, support: Array) -> Array:
        """Rows x these features."""
        places = self.places_in(support)
        matrix = np.zeros((len(self), len(support)), order="F")
        wanted = places[self.numbered] >= 0
        matrix[:, places[self.numbered[wanted]]] = self.numbers[:, wanted]
        rows, columns = np.nonzero(places[self.ones] >= 0)
        matrix[rows, places[self.ones[rows, columns]]] = 1.0
        return matrix
