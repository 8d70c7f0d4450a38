"""How far each column has moved since a model was learned."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ruleproof.model.answers import Drift
from ruleproof.model.portrait import Baseline
from ruleproof.table.numbers import Array
from ruleproof.table.table import Column, Kind, Table
from ruleproof.table.times import times_in

_BINS = 10
_FEWEST_ROWS_A_BIN = 5  # so that the model gives away no single row
_MOST_CATEGORIES = 20
_LEAST_SHARE = 1e-4  # which stands in for that of an empty bin
_SHARE_PLACES = 4
_LARGEST_EDGE = 1e300


def _edges(cells: Array) -> tuple[float, ...]:
    """The deciles, each rounded as far as keeps it apart from its neighbours."""
    cells = cells[~np.isnan(cells)].clip(-_LARGEST_EDGE, _LARGEST_EDGE)
    if (bins := min(_BINS, len(cells) // _FEWEST_ROWS_A_BIN)) < 2:
        return ()
    marks = np.unique(np.quantile(cells, np.linspace(0, 1, bins + 1), method="lower"))
    if len(marks) < 2:
        return (float(marks[0]),)
    gaps = np.diff(marks)
    nearest = np.minimum(gaps, np.append(gaps[0], gaps[:-1]))
    rounded = [
        round(mark, 1 - math.floor(math.log10(gap)))
        for mark, gap in zip(marks.tolist(), nearest.tolist(), strict=False)
    ]
    is_least_common = np.count_nonzero(cells == marks[0]) * bins >= len(cells)
    return tuple(rounded if is_least_common else rounded[1:])


def _bins(baseline: Baseline, table: Table) -> Array:
    column, others = table.column(baseline.column), len(baseline.edges) + len(baseline.categories)
    if column.kind is Kind.CATEGORICAL:
        places = {category: at for at, category in enumerate(baseline.categories)}
        bins = np.array([places.get(category or "", others) for category in column.categories])[
            table.cells(column.name)
        ]
    else:
        bins = np.searchsorted(baseline.edges, times_in(table, column.name))
    return np.where(table.missing(column.name), others + 1, bins)


def _bin_weights(baseline: Baseline, table: Table, weights: Array | None) -> Array:
    return np.bincount(_bins(baseline, table), weights, len(baseline.edges) + len(baseline.categories) + 2)


def baseline_of(name: str, table: Table, weights: Array | None) -> Baseline:
    column = table.column(name)
    if column.kind is Kind.CATEGORICAL:
        rows = np.bincount(table.cells(name))
        commonest = np.argsort(-rows, kind="stable")[:_MOST_CATEGORIES].tolist()
        named = (column.categories[code] for code in commonest if rows[code] >= _FEWEST_ROWS_A_BIN)
        bins = Baseline(name, (), tuple(filter(None, named)), ())
    else:
        bins = Baseline(name, (0.0,) if column.kind is Kind.BOOLEAN else _edges(times_in(table, name)), (), ())
    totals = _bin_weights(bins, table, weights)
    shares = (totals / max(1, totals.sum())).round(_SHARE_PLACES)
    return Baseline(name, bins.edges, bins.categories, tuple(shares.tolist()))


def stability_index(before: Array, now: Array) -> float:
    """Of the shares of the same bins."""
    before, now = before.clip(_LEAST_SHARE), now.clip(_LEAST_SHARE)
    return float(((now - before) * np.log(now / before)).sum())


def counts_for_drift(
    columns: Sequence[Column], baselines: Sequence[Baseline], table: Table, weights: Array | None
) -> list[Array]:
    """For each of the model's columns: the weight of its unseen cells, and then that of each bin."""
    by_name, counts = {baseline.column: baseline for baseline in baselines}, []
    for column in columns:
        baseline = by_name.get(column.name) or Baseline(column.name, (), (), ())
        is_unseen = np.zeros(table.rows, bool)
        if column.kind is Kind.CATEGORICAL:
            is_unseen = (table.cells(column.name) >= len(column.categories)) & ~table.missing(column.name)
        unseen = is_unseen.sum() if weights is None else weights[is_unseen].sum()
        counts.append(np.append(unseen, _bin_weights(baseline, table, weights)))
    return counts


def drift_of(
    columns: Sequence[Column], baselines: Sequence[Baseline], parts: Iterable[list[Array]]
) -> tuple[Drift, ...]:
    """From the counts of each part of a table."""
    before, found = {baseline.column: np.array(baseline.shares) for baseline in baselines}, []
    for column, counts in zip(columns, zip(*parts, strict=True), strict=True):
        totals = np.sum(counts, axis=0)
        unseen, *shares = (totals / totals[1:].sum()).tolist()
        drift = Drift(column.name, None, shares[-1], unseen, is_date=column.kind is Kind.DATE)
        if (earlier := before.get(column.name)) is not None:
            psi = round(stability_index(earlier, np.array(shares)), _SHARE_PLACES)
            drift = replace(drift, psi=psi, missing_before=float(earlier[-1]))
        found.append(drift)
    return tuple(found)
