"""Which derived values are worth a search, judged on a sample by a greedy tree.

At each node, a candidate's *saving* is the information that its best split gives about the label, beyond what its own
columns give and what it costs to name. Candidates are binned a block at a time, a byte a cell. Where they are many, a
first look at few rows picks those that get a second.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruleproof.features.criteria import information, label_statistics, log_likelihood
from ruleproof.features.cuts import CutSums, Literal
from ruleproof.features.ordinal import EQUAL, UP
from ruleproof.features.storage.histograms import CodedRows
from ruleproof.features.storage.kernels import COLUMN, SIZE
from ruleproof.model.classes import Derived
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.wide_tables import by_commonness
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Kind, Table


class _Look(NamedTuple):
    rows: int
    edges: int  # between the bins of an ordered value
    splits: int  # of the tree


_FIRST_LOOK = _Look(rows=1000, edges=7, splits=1)
_SECOND_LOOK = _Look(rows=8000, edges=32, splits=10)
_SECOND_LOOK_CANDIDATES = 120
FEWEST_ROWS = 200
_BLOCK_CELLS = 1 << 20
_ROWS_FOR_EDGES = 16  # for each edge


class Saving(NamedTuple):
    nats: float
    rows: Labelled
    among: Rows  # those of the node at which it saves so much


def _values(candidate: Derived, table: Table, most: int) -> Array:
    """Rough ones. Categories give their places by commonness, up to `most`."""
    if isinstance(candidate, Condition):
        if candidate.other is not None and table.column(candidate.column).kind is not Kind.CATEGORICAL:
            return table.cells(candidate.column) == table.cells(candidate.other)
        return candidate.evaluate(table)
    cells = candidate.cells(table)
    return by_commonness(cells, most) if _is_categorical(candidate, table) else cells


def _is_coded(candidate: Derived, table: Table) -> bool:
    """Whether its values are small whole numbers, each of which is worth trying alone."""
    if isinstance(candidate, Condition) or candidate.derived in CALENDAR:
        return True
    if candidate.derived is Derivation.BAND:  # whose column tries each value alone
        return False
    return table.column(candidate.column).kind in (Kind.CATEGORICAL, Kind.BOOLEAN)


def _is_categorical(candidate: Derived, table: Table) -> bool:
    is_a_column = isinstance(candidate, Quantity) and candidate.derived is None
    return is_a_column and table.column(candidate.column).kind is Kind.CATEGORICAL


def _binned(block: Sequence[Derived], table: Table, edges: int) -> Array:
    """A line a candidate. Missing values fall in the first bin."""
    values = np.array([_values(candidate, table, edges) for candidate in block], float)
    some = np.sort(values[:, : _ROWS_FOR_EDGES * edges], axis=1)
    cuts = some[:, np.linspace(0, some.shape[1] - 1, edges + 2)[1:-1].astype(np.int64)]
    cuts[
        [isinstance(candidate, Quantity) and candidate.derived is Derivation.DIFFERENCE for candidate in block],
        edges // 2,
    ] = 0
    cuts[[_is_coded(candidate, table) for candidate in block]] = np.arange(edges)
    bins = np.zeros(values.shape, np.uint8)
    for cut in cuts.T:
        bins += values > cut[:, None]
    return bins


class _BinnedCandidates:
    """Each has a rising test on its bins, and if it is coded, after those, a test of each bin alone.

    Categories have no order, so their rising test has no cuts. Nor does any condition name their last bin, which holds
    all the rare ones.
    """

    def __init__(self, bins: Array, candidates: Sequence[Derived], rows: Labelled, width: int) -> None:
        self._bins, self._width = bins, width
        self._coded = np.flatnonzero([_is_coded(candidate, rows.table) for candidate in candidates])
        self._is_categorical = np.array([_is_categorical(candidate, rows.table) for candidate in candidates])
        rising = [
            (candidate, UP, width, 0 if is_unordered else width)
            for candidate, is_unordered in enumerate(self._is_categorical)
        ]
        alone = [(candidate, EQUAL, code, 1) for candidate in self._coded for code in range(width)]
        self._tests = np.array(rising + alone, np.int64)
        self._storage = CodedRows(np.ascontiguousarray(bins.T, np.uint16), self._tests)
        self._statistics = label_statistics(rows.labels, rows.weights, int(rows.labels.max()) + 1)

    def sums(self, among: Rows) -> CutSums:
        return self._storage.sums(among, self._statistics)

    def scores(self, sums: CutSums) -> Array:
        candidates, codes = self._tests[sums.feature, COLUMN], self._tests[sums.feature, SIZE]
        is_of_rare_ones = self._is_categorical[candidates] & (codes == self._width - 1)
        return np.where(is_of_rare_ones, 0, sums.scores(information))

    def candidates_of(self, sums: CutSums) -> Array:
        return self._tests[sums.feature, COLUMN]

    def best_gains(self, sums: CutSums, scores: Array) -> Array:
        """For each candidate."""
        gains = np.full(len(self._bins), -math.inf)
        np.maximum.at(gains, self.candidates_of(sums), scores)
        return gains

    def gains_as_sets(self, sums: CutSums) -> Array:
        """Of telling all its values apart, less a nat for each rate. Zero for a candidate that is not coded."""
        labels = len(sums.whole)
        by_value = sums.inside[:, sums.feature >= len(self._bins)].reshape(labels, len(self._coded), self._width)
        rates = (np.count_nonzero(by_value.sum(axis=0), axis=1) - 1) * (labels - 1)
        gains = np.zeros(len(self._bins))
        gains[self._coded] = log_likelihood(by_value).sum(axis=1) - log_likelihood(sums.whole) - rates
        return gains

    def holds(self, literal: Literal, among: Rows) -> Mask:
        candidate, kind, code, _ = self._tests[literal.feature]
        return self._bins[candidate, among] == code if kind == EQUAL else self._bins[candidate, among] < literal.cut


def _price(candidate: Derived, mdl: DescriptionLength) -> float:
    is_cut = isinstance(candidate, Quantity) and candidate.derived is not Derivation.DIFFERENCE
    return mdl.choosing(candidate) + (mdl.splitting(candidate) if isinstance(candidate, Quantity) and is_cut else 0)


def _savings(
    candidates: Sequence[Derived], rows: Labelled, mdl: DescriptionLength, look: _Look, budget: Budget
) -> list[Saving]:
    """Of as many of the candidates as there is time for, from the first on."""
    rows = rows.sampled(look.rows)
    table, places = rows.table, {column.name: at for at, column in enumerate(rows.table.columns)}
    every: list[Derived] = [*map(Quantity, places), *candidates]
    blocks, step = list[Array](), max(len(places) + 1, _BLOCK_CELLS // table.rows)
    for start in range(0, len(every), step):
        if not blocks or not budget.over:
            blocks.append(_binned(every[start : start + step], table, look.edges))
    bins = np.vstack(blocks)
    every = every[: len(bins)]
    parents = np.array([(places[candidate.columns[0]], places[candidate.columns[-1]]) for candidate in every])
    for_labels = len(np.unique(rows.labels)) - 2  # as each further label lets a split gain more by chance
    prices = np.array(
        [_price(candidate, mdl) + max(0, for_labels) if at >= len(places) else 0 for at, candidate in enumerate(every)]
    )
    savings, leaves = np.full(len(every), -math.inf), list[tuple[float, Array, Array]]()

    nodes, best_nodes = list[Rows](), np.zeros(len(every), np.int64)
    binned = _BinnedCandidates(bins, every, rows, look.edges + 1)

    def look_at(among: Array) -> None:
        sums = binned.sums(among)
        scores = binned.scores(sums)
        gains = binned.best_gains(sums, scores)
        beyond_parents = np.maximum(gains, binned.gains_as_sets(sums)) - gains[parents].max(axis=1)
        best_nodes[beyond_parents - prices > savings] = len(nodes)
        nodes.append(among)
        np.maximum(savings, beyond_parents - prices, out=savings)
        best = int((scores - prices[binned.candidates_of(sums)]).argmax())
        goes_left = binned.holds(sums.literal(best), among)
        if goes_left.any() and not goes_left.all():
            leaves.append((float(scores[best]), among[goes_left], among[~goes_left]))

    look_at(np.arange(table.rows))
    for _ in range(look.splits):
        if leaves and not budget.over:
            leaves.sort(key=lambda leaf: leaf[0])
            _, left, right = leaves.pop()
            look_at(left)
            look_at(right)
    return [Saving(nats, rows, nodes[node]) for nats, node in zip(savings.tolist(), best_nodes, strict=True)][
        len(places) :
    ]


def savings_of(
    candidates: Sequence[Derived], rows: Labelled, mdl: DescriptionLength, budget: Budget
) -> dict[Derived, Saving]:
    """Of the most promising, the best first. The rows must have no other columns than those worth splitting on."""
    if len(candidates) > _SECOND_LOOK_CANDIDATES:
        affordable = int(budget.most_work / costs.SCREENING_A_CELL) // len(candidates)
        look = _FIRST_LOOK._replace(rows=max(FEWEST_ROWS, min(_FIRST_LOOK.rows, affordable)))
        first_savings = _savings(candidates, rows, mdl, look, budget.child(POLICY.first_look))
        best_first = np.argsort([-saving.nats for saving in first_savings], kind="stable")
        candidates = [candidates[at] for at in sorted(best_first[:_SECOND_LOOK_CANDIDATES].tolist())]
    savings = _savings(candidates, rows, mdl, _SECOND_LOOK, budget)
    return dict(sorted(zip(candidates, savings, strict=False), key=lambda pair: -pair[1].nats))
