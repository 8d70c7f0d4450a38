"""The sparse flags that say most about the label: the words of a text, the items of lists, a sparse table's columns.

A greedy tree is grown on them, the most promising node first. Every node nominates its best flags, so one that matters
only beside another is kept too. Nothing is proved from these flags alone.
"""

import math
from collections.abc import Callable, Collection

import numpy as np

from ruleproof.conditions.containing import containing
from ruleproof.features.criteria import information_beyond_chance
from ruleproof.features.storage.sparse import SparseFlags
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.hold_out import split_with_draw
from ruleproof.selection.labelled import Labelled
from ruleproof.solve.problem import Request
from ruleproof.sources.memory import MemorySource
from ruleproof.table.contents import NO_TOKEN, Needles
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array
from ruleproof.table.readers.sparse import SparseTable

_SPLITS = 30
_COMMON = 0.05  # flags of such a share of the rows may matter only together, as in XOR,
_MOST_COMMON = 20  # so this many are kept if there is room
_FEWEST_COLUMNS = 120  # of a sparse table that are read,
_CELLS_READ = 5_000_000  # and more up to so many cells
_FEW_ROWS = 200  # among so few, a flag counts even if one row has it, or chance could explain it
_NEARLY = 2  # nats, by which any other may fall short of beating chance
_SUMS_AT_ONCE = 1 << 20
_BY_CHANCE = 0.01  # of a score, for the part that noise might explain
_A_SECOND_WORD = 1  # in nats, by which two words in a row must beat each alone


def _scores(flags: SparseFlags, node: Rows, rows: Labelled) -> Array:
    sums = flags.sums(node, rows.labels, rows.weights, fewest_rows=1 if len(node) <= _FEW_ROWS else 2)
    scores, step = np.zeros(flags.features), _SUMS_AT_ONCE // len(sums.whole)
    for start in range(0, len(sums.feature), step):
        some = sums.take(np.arange(start, min(start + step, len(sums.feature))))
        scores[some.feature] = some.scores(information_beyond_chance)
    return scores


def _leading(scores: Array, most: int) -> Array:
    """The best first, and of equals the earliest."""
    least = np.partition(scores, -most)[-most] if len(scores) > most else 0
    places = np.flatnonzero((scores >= least) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")[:most]]


def merits_of(
    flags: SparseFlags, rows: Labelled, most: int, budget: Budget, adjusted: Callable[[Array], Array] = np.asarray
) -> dict[int, float]:
    """Of up to so many flags, the best first. A merit is a score beyond chance, divided by its rank at its node."""
    merits, chance = np.zeros(flags.features), math.log(1 + flags.features)
    leaves: list[tuple[float, int, Rows]] = []

    def look_at(node: Rows) -> None:
        if len(np.unique(rows.labels[node])) < 2:
            return
        budget.charge(costs.SCREENING_A_SPARSE_CELL * (flags.by_row.lengths[node].sum() + flags.features))
        scores = adjusted(_scores(flags, node, rows))
        if len(rows.labels) > _FEW_ROWS:
            scores[scores < chance - _NEARLY] = 0
        if len(best := _leading(scores, most)):
            beyond_chance = np.maximum(scores[best] - chance, _BY_CHANCE * scores[best])
            merits[best] = np.maximum(merits[best], beyond_chance / np.arange(1, len(best) + 1))
            leaves.append((float(scores[best[0]]), int(best[0]), node))

    shares = np.bincount(flags.by_row.values, minlength=flags.features) / len(rows.labels)
    balances = np.minimum(shares, 1 - shares)
    common = _leading(adjusted(np.where(balances >= _COMMON, balances, 0)), _MOST_COMMON)
    merits[common] = _BY_CHANCE * balances[common]
    look_at(np.arange(len(rows.labels)))
    for _ in range(_SPLITS):
        if not leaves or budget.over:
            break
        leaves.sort(key=lambda leaf: leaf[0])
        _, flag, node = leaves.pop()
        holds = flags.holds(flag)[node]
        look_at(node[holds])
        look_at(node[~holds])
    return {flag: float(merits[flag]) for flag in _leading(merits, most).tolist()}


def _without_idle_pairs(needles: Needles) -> Callable[[Array], Array]:
    """Any word that follows a telling one would otherwise seem to tell."""
    pairs = np.flatnonzero(needles.second != NO_TOKEN)
    singles = needles.first[: needles.count - len(pairs)]
    first, second = (np.searchsorted(singles, tokens[pairs]) for tokens in (needles.first, needles.second))

    def adjusted(scores: Array) -> Array:
        is_idle = scores[pairs] <= np.maximum(scores[first], scores[second]) + _A_SECOND_WORD
        scores[pairs[is_idle]] = 0
        return scores

    return adjusted


def most_telling_needles(rows: Labelled, most: int, budget: Budget) -> list[Condition]:
    """Of all the columns of free text and lists, the best first."""
    merits: dict[Condition, float] = {}
    for name, contents in rows.table.contents.items():
        needles = contents.needles
        of_column = merits_of(
            SparseFlags(needles.by_row, needles.count), rows, most, budget, _without_idle_pairs(needles)
        )
        merits |= {containing(rows.table, name, number): merit for number, merit in of_column.items()}
    return sorted(merits, key=merits.__getitem__, reverse=True)[:most]


def telling_columns(
    request: Request, names: Collection[str], budget: Budget, source: MemorySource, sparse: SparseTable
) -> list[int]:
    """The places of a sparse table's columns that are worth reading, and of those named.

    The rows that will be held out take no part. Where rows belong together, nor do any but those drawn to learn from.
    """
    split, draw = split_with_draw(source, request.seed)
    batch, relations = source.batch, source.schema.relations
    if draw is not None:
        is_unseen = np.isin(batch.table.positions, split.held_out.table.positions)
        batch = split.training if relations.names else batch.take(~is_unseen)
    weights = np.ones(batch.table.rows) if batch.weights is None else batch.weights / max(1, batch.weights.mean())
    rows = Labelled(batch.table, batch.labels.astype(np.int64), weights)
    flags = SparseFlags(sparse.by_row().take(batch.table.positions), sparse.width)
    most = max(_FEWEST_COLUMNS, min(POLICY.columns_searched, _CELLS_READ // source.rows))
    with budget.child(POLICY.sparse_screening) as looking:
        return [*merits_of(flags, rows, most, looking), *sparse.places_of([*names, *request.restrictions.directed])]
