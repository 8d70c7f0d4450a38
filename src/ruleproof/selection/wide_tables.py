"""The columns of a wide table that say most about the label.

A column's merit is the information of its best split at any node of a small greedy tree, so one that matters only
beside another is kept too. Nothing is proved from these columns alone.
"""

from collections.abc import Iterator

import numpy as np

from ruleproof.features.criteria import information_beyond_chance, label_statistics
from ruleproof.features.cuts import Literal
from ruleproof.features.ordinal import EQUAL, UP
from ruleproof.features.storage.histograms import CodedRows
from ruleproof.runtime.budget import Budget
from ruleproof.selection.labelled import Labelled
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array
from ruleproof.table.table import Kind, Table

_QUANTILES = (0.004, 0.015, 0.06, 0.2, 0.4, 0.6, 0.8, 0.94, 0.985, 0.996)  # a rare label often lies in a tail
_CATEGORIES = 31  # the commonest
_MOST_KEPT_FOR_PARTS = 20
_LEVELS = 3  # of the tree
_ROWS_FOR_EDGES = 1000
_BLOCK_CELLS = 1 << 22
_FEWEST_ROWS = 1000
_MOST_CELLS = 10_000_000


class _Block:
    """Some columns of one kind, in a few bins each."""

    def __init__(self, table: Table, places: Array, kind: Kind | None) -> None:
        """The kind is None for flags."""
        self.places = places
        if kind is None:
            self._bins, tests = table.matrix(places, bool).view(np.uint8), [(EQUAL, 1, 1)]
        elif kind is Kind.CATEGORICAL:
            self._bins = np.column_stack([by_commonness(table.values[at], _CATEGORIES) for at in places.tolist()])
            tests = [(EQUAL, code, 1) for code in range(min(_CATEGORIES, int(self._bins.max()) + 1))]
        else:
            self._bins, count = _by_quantile(table.matrix(places, float)), len(_QUANTILES) + 2
            tests = [(UP, count, count)]
        columns = np.arange(len(places)).repeat(len(tests))
        self._tests = np.column_stack([columns, np.tile(tests, (len(places), 1))])

    def best_splits(self, nodes: list[Rows], statistics: Array) -> Iterator[tuple[Array, Literal]]:
        """For each node, the score of each column's best split, and the best of all."""
        storage = CodedRows(np.ascontiguousarray(self._bins, np.uint16), self._tests)
        for rows in nodes:
            sums = storage.sums(rows, statistics, every_cut=True)
            scores = sums.scores(information_beyond_chance)
            yield scores.reshape(len(self.places), -1).max(axis=1), sums.literal(int(scores.argmax()))

    def halves(self, split: Literal, rows: Rows) -> list[Rows]:
        column, kind, code, _ = self._tests[split.feature]
        holds = self._bins[rows, column] == code if kind == EQUAL else self._bins[rows, column] < split.cut
        return [half for half in (rows[holds], rows[~holds]) if len(half)]


def by_commonness(codes: Array, most: int) -> Array:
    """Each category's place, up to `most`, which all the rare ones share."""
    places = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return places.clip(max=most).astype(np.uint8)[codes]


def _by_quantile(cells: Array) -> Array:
    """Missing cells get the first bin to themselves."""
    some = np.sort(cells[:: max(1, len(cells) // _ROWS_FOR_EDGES)], axis=0)
    present = np.count_nonzero(some == some, axis=0)
    bins = (cells == cells).astype(np.uint8)
    for quantile in _QUANTILES:
        bins += cells > some[(present * quantile).astype(np.int64), np.arange(len(present))]
    return bins


def _blocks(table: Table) -> Iterator[_Block]:
    by_kind: dict[Kind | None, list[int]] = {}
    for at, column in enumerate(table.columns):
        is_flag = column.kind is Kind.BOOLEAN and not column.has_missing
        by_kind.setdefault(None if is_flag else column.kind, []).append(at)
    step = max(1, _BLOCK_CELLS // table.rows)
    for kind, places in by_kind.items():
        yield from (_Block(table, np.array(places[at : at + step]), kind) for at in range(0, len(places), step))


def most_telling_columns(rows: Labelled, most: int, budget: Budget) -> list[str]:
    """The best first, unless there are no more than so many. Dates, identifiers and text are kept for their parts."""
    columns = rows.table.columns
    if len(columns) <= most:
        return [column.name for column in columns]
    if rows.table.rows > (affordable := max(_FEWEST_ROWS, _MOST_CELLS // len(columns))):
        rows = rows.sampled(affordable)
    statistics = label_statistics(rows.labels, rows.weights, int(rows.labels.max()) + 1)
    blocks, merits, nodes = list(_blocks(rows.table)), np.zeros(len(columns)), [np.arange(rows.table.rows)]
    for _ in range(_LEVELS):
        highest, halves = [-np.inf] * len(nodes), [list[Rows]() for _ in nodes]
        for block in blocks:
            for at, (scores, split) in enumerate(block.best_splits(nodes, statistics)):
                merits[block.places] = np.maximum(merits[block.places], scores)
                if scores.max() > highest[at]:
                    highest[at], halves[at] = scores.max(), block.halves(split, nodes[at])
        nodes = [half for pair in halves for half in pair]
        if budget.over:
            break
    with_parts = [at for at, column in enumerate(columns) if column.kind is Kind.DATE or not column.has_whole_cells]
    merits[with_parts[: min(_MOST_KEPT_FOR_PARTS, most // 4)]] = np.inf
    return [columns[at].name for at in np.argsort(-merits, kind="stable")[:most].tolist()]
