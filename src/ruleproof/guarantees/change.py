"""Whether the latest rows err more than the earlier ones, so that no bound from the table speaks of the next."""

import math
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.significance import Counts, log_fisher
from ruleproof.sources.base import RowSource
from ruleproof.sources.related import compared_columns
from ruleproof.table.keys import first_drawn
from ruleproof.table.numbers import Array
from ruleproof.table.table import Kind
from ruleproof.table.times import is_named_like_time

_LATE_SHARES = (1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64)  # of the rows
_LATEST_SHARE = 1 / 4
_CLEARLY_MORE = 1.25  # times the earlier rate
_ROWS_LOOKED_AT = 500  # to tell whether the file is sorted
_MOST_RANKS_DRAWN_FROM = 1_000_000
_RUNS_A_VALUE = 3
_SORTED_CORRELATION = 0.8


class Rise(NamedTuple):
    earlier: float  # the rate of errors
    later: float


def _spread_between_neighbours(wrong: Array, rows: Array) -> float:
    """As a multiple of what independent rows give. It shows bursts, and a trend hardly adds to it."""
    rate = wrong.sum() / rows.sum()
    by_chance = rate * (1 - rate) * (1 / rows[1:] + 1 / rows[:-1])
    return float(np.mean(np.diff(wrong / rows) ** 2 / by_chance))


def rise_in(wrong: Array, rows: Array, design_effect: float, level: float) -> Rise | None:
    """Each period has so many rows, of which so many are wrong. The design effect is that of units.

    A source that does not change shows a rise with a chance of about `level`.
    """
    wrong, rows = wrong[rows > 0], rows[rows > 0]
    whole = Counts(int(wrong.sum()), int(rows.sum()))
    if len(rows) < 2 or whole.positives in (0, whole.rows):
        return None
    design_effect = max(1.0, design_effect, _spread_between_neighbours(wrong, rows))
    log_chances = {}
    for share in _LATE_SHARES:
        start = int(np.clip(np.searchsorted(np.cumsum(rows), (1 - share) * whole.rows) + 1, 1, len(rows) - 1))
        late = Counts(int(wrong[start:].sum()), int(rows[start:].sum()))
        rise = Rise(whole.less(late).rate, late.rate)
        if rise.later >= _CLEARLY_MORE * rise.earlier:
            log_chances[rise] = log_fisher(late, whole, design_effect)
    clearest = min(log_chances, key=log_chances.__getitem__, default=None)
    return clearest if clearest and log_chances[clearest] <= math.log(level / len(_LATE_SHARES)) else None


def _is_sorted(cells: Array, *, ordered: bool) -> bool:
    _, codes, counts = np.unique(cells.astype(np.float64), return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return False
    changes, by_chance = np.count_nonzero(np.diff(codes)), len(codes) * (1 - ((counts / len(codes)) ** 2).sum())
    if changes <= _RUNS_A_VALUE * (len(counts) - 1) and _RUNS_A_VALUE * changes <= by_chance:
        return True
    return ordered and abs(np.corrcoef(codes, np.arange(len(codes)))[0, 1]) >= _SORTED_CORRELATION


def is_sorted_by_its_cells(source: RowSource) -> bool:
    """By the label, or by a column that is no time and does not number the rows."""
    ranks = np.arange(0, source.rows, math.ceil(source.rows / _MOST_RANKS_DRAWN_FROM))
    batch = source.fetch(source.positions(ranks[first_drawn(ranks, _ROWS_LOOKED_AT)]))
    if _is_sorted(batch.labels, ordered=False):
        return True
    for name in compared_columns(source.schema):
        kind, cells = batch.table.column(name).kind, batch.table.cells(name)
        if kind is Kind.DATE or is_named_like_time(name) or name == source.schema.relations.group:
            continue
        counts_rows = kind is Kind.NUMBER and len(np.unique(cells - batch.table.positions)) == 1
        if not counts_rows and _is_sorted(cells, ordered=kind is Kind.NUMBER):
            return True
    return False


def latest_rate(wrong: Array, rows: Array) -> float:
    """In the periods that hold the last quarter of these rows."""
    is_latest = np.cumsum(rows) > (1 - _LATEST_SHARE) * rows.sum()
    return float(wrong[is_latest].sum() / max(1, rows[is_latest].sum()))
