"""Rows with two-valued labels and integer weights: all that a learner sees."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Kind, Table, stacked

Rows = NDArray[np.int64]  # places among some examples, which are not positions in the table


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each cell as a small integer: a category's code, or a value's rank with missing after the last."""

    flags: Array  # the Boolean columns that have no missing cell, which need no ranks
    others: Array
    codes: Array  # rows x others
    values: list[Array]  # each other column's distinct values in order; empty for a categorical one


@dataclass(frozen=True, eq=False)
class Examples:
    table: Table
    labels: Mask
    weights: Array
    complement_of: "Examples | None" = None  # the same rows with the other labels
    same_cells: "Examples | None" = None  # whose work on the cells is shared

    def __len__(self) -> int:
        return self.table.rows

    def take(self, rows: Array | slice) -> "Examples":
        return Examples(self.table.take(rows), self.labels[rows], self.weights[rows])

    def only(self, names: Collection[str]) -> "Examples":
        """With just these columns."""
        if len(names) == len(self.table.columns):
            return self
        return Examples(self.table.only(names), self.labels, self.weights)

    def complement(self) -> "Examples":
        if self.complement_of is not None:
            return self.complement_of
        return Examples(self.table, ~self.labels, self.weights, complement_of=self, same_cells=self)

    def relabelled(self, labels: Mask) -> "Examples":
        return Examples(self.table, labels, self.weights, same_cells=self)

    @property
    def label_weights(self) -> dict[bool, int]:
        return {label: int(self.weights.sum(where=self.labels == label)) for label in (False, True)}

    def positions(self, rows: Array | Sequence[int]) -> tuple[int, ...]:
        return tuple(self.table.positions_of(np.asarray(rows, np.int64)).tolist())

    def weights_at(self, positions: Sequence[int]) -> Array:
        """Of those that lie at these positions in the table."""
        return self.weights[np.isin(self.table.positions, positions)]

    def cost(self, predictions: Array) -> int:
        return int(self.weights[predictions != self.labels].sum())

    @cached_property
    def work_on_cells(self) -> dict[Any, Any]:
        """For whatever else is worked out from the cells alone."""
        return {} if self.same_cells is None else self.same_cells.work_on_cells

    @cached_property
    def ranking(self) -> Ranking:
        if self.same_cells is not None:
            return self.same_cells.ranking
        table = self.table
        is_flag = np.array([column.kind is Kind.BOOLEAN and not column.has_missing for column in table.columns], bool)
        others = np.flatnonzero(~is_flag)
        codes, values = np.empty((table.rows, len(others)), np.int32), []
        for at, column in enumerate(others.tolist()):
            cells, kind = table.values[column], table.columns[column].kind
            if kind is Kind.CATEGORICAL:
                distinct, codes[:, at] = cells[:0], cells
            elif kind is Kind.BOOLEAN:
                distinct, codes[:, at] = np.arange(2), np.where(cells != cells, 2, cells)
            else:
                present = cells == cells
                distinct, ranks = np.unique(cells[present], return_inverse=True)
                codes[:, at] = len(distinct)
                codes[present, at] = ranks
            values.append(distinct)
        return Ranking(np.flatnonzero(is_flag), others, codes, values)

    @cached_property
    def groups(self) -> Array:
        """For each row, the first row that equals it in every column, in its contents, and in each time's own hour."""
        if self.same_cells is not None:
            return self.same_cells.groups
        ranking = self.ranking
        narrow = ranking.codes.astype(np.min_scalar_type(ranking.codes.max(initial=0)))
        flags = np.packbits(self.table.matrix(ranking.flags, bool), axis=1)
        zoned = [name for name in self.table.offsets if name in self.table.index]
        hours = [self.table.local_hours(name)[:, None].view(np.uint8) for name in zoned]
        contained = [cells.keys for cells in self.table.contents.values()]
        keys = np.ascontiguousarray(np.hstack([flags, narrow.view(np.uint8), *hours, *contained]))
        first: dict[bytes, int] = {}
        rows = keys.view(f"V{keys.shape[1]}").ravel().tolist()
        return np.array([first.setdefault(key, row) for row, key in enumerate(rows)], np.int64)

    def contradiction(self) -> tuple[int, int] | None:
        """Two equal rows with different labels."""
        clashes = np.flatnonzero(self.labels != self.labels[self.groups])
        return (int(self.groups[clashes[0]]), int(clashes[0])) if len(clashes) else None

    @cached_property
    def whole_contradiction(self) -> tuple[int, int] | None:
        """Two such rows that have the same tokens too, and not only the same needles sought."""
        if not self.table.contents:
            return self.contradiction()
        contents = {name: replace(cells, sought=None) for name, cells in self.table.contents.items()}
        return Examples(replace(self.table, contents=contents), self.labels, self.weights).contradiction()

    @cached_property
    def distinct(self) -> "Examples":
        """Equal rows with equal labels as one row of their total weight."""
        if self.complement_of is not None:
            return self.complement_of.distinct.complement()
        _, first, inverse = np.unique(2 * self.groups + self.labels, return_index=True, return_inverse=True)
        if len(first) == len(self):
            return self
        weights = np.zeros(len(first), np.int64)
        np.add.at(weights, inverse, self.weights)
        return replace(self.take(first), weights=weights)

    def netted(self, *, keep_ties: bool = False) -> tuple["Examples", int]:
        """Distinct rows with the heavier label and its lead as weight, and the errors forced on every rule.

        Where the labels weigh the same the rows cancel, or with `keep_ties` leave one of weight zero.
        """
        merged = self.distinct
        if merged is self and self.contradiction() is None and self.weights.all():
            return self, 0
        signs = np.where(merged.labels, 1, -1)
        balance = np.zeros(len(merged), np.int64)
        np.add.at(balance, merged.groups, signs * merged.weights)
        lead = signs * balance[merged.groups]
        kept = lead > 0
        if keep_ties:
            kept |= (lead == 0) & merged.labels
        net = replace(merged.take(kept), weights=lead[kept])
        return net, int(merged.weights.sum() - net.weights.sum()) // 2


def combined(parts: Sequence[Examples]) -> Examples:
    return Examples(
        stacked([part.table for part in parts]),
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )


def with_new_rows(training: Examples, rows: Table, labels: Mask) -> Examples:
    """The conditions then include those on the new rows' categories and missing cells."""
    columns = tuple(column._replace(has_missing=bool(rows.missing(column.name).any())) for column in rows.columns)
    return combined([training, Examples(replace(rows, columns=columns), labels, np.ones(rows.rows, np.int64))])
