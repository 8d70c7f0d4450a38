"""For each column that a rule uses, the share of each label along it, with the rule's thresholds marked."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.report.views import View, views_of
from ruleproof.table.numbers import Array, below, plain
from ruleproof.table.table import Column, Kind, Table
from ruleproof.views.figures import INK, POSITIVE, SMALL_TYPE, fitted, legend_name, name_ticks, new_figure

_MOST_COLUMNS = 12
_ACROSS = 3
_MOST_VALUES = 16  # that each get a bar
_QUANTILES = 7
_PANEL_INCHES = (3.9, 3.1)
_AXES_INCHES = 2.9  # the width of a panel, less its margins
_LABEL_INCHES = 2.4
_TITLE_LINES = 3


class PlottedRows(NamedTuple):
    """Rows to draw. A label is a place in `names`, or past their end if it is not to be drawn."""

    table: Table
    labels: Array
    weights: Array
    names: Sequence[object]
    unnamed: Mapping[str, Collection[str | None]] = MappingProxyType({})  # categories that only count among the others


class _Bars(NamedTuple):
    of_row: Array
    names: list[str]
    marked: set[int]  # the bars that the rule names
    cuts: list[int]  # and those after which a threshold lies


def _category_bars(
    column: Column, cells: Array, conditions: Sequence[Condition], unnamed: Collection[str | None]
) -> _Bars:
    named = {
        column.categories.index(condition.value) for condition in conditions if condition.value in column.categories
    }
    commonest = [code for code, _ in Counter(cells.tolist()).most_common()]
    nameable = (code for code in commonest if column.categories[code] not in unnamed)
    codes = sorted(nameable, key=lambda code: code not in named)[:_MOST_VALUES]
    bar_of_code = np.full(len(column.categories), len(codes))
    bar_of_code[codes] = np.arange(len(codes))
    names = [column.categories[code] or "missing" for code in codes] + (
        ["others"] if len(commonest) > len(codes) else []
    )
    return _Bars(bar_of_code[cells], names, {at for at, code in enumerate(codes) if code in named}, [])


def _ordered_bars(column: Column, cells: Array, conditions: Sequence[Condition]) -> _Bars:
    """Runs of values with about as many rows each, which are cut at every threshold too."""
    present = cells == cells
    values, ranks = np.unique(cells[present], return_inverse=True)
    thresholds = {
        int(np.count_nonzero(below(values, condition.threshold_on(column), inclusive=condition.op in (Op.LE, Op.GT))))
        for condition in conditions
        if condition.op in COMPARISONS
    } - {0, len(values)}
    starts = set(range(len(values)))
    if len(values) > _MOST_VALUES:
        starts = {0, *(np.quantile(ranks, np.arange(1, _QUANTILES) / _QUANTILES).astype(int) + 1).tolist()}
    edges = [*sorted((starts | thresholds) - {len(values)}), len(values)]

    def text(rank: int) -> str:
        value = plain(values[rank])
        return f"{value:.4g}" if isinstance(value, float) and column.kind is Kind.NUMBER else column.text(value)

    names = [
        text(first) if last == first + 1 else f"{text(first)} to {text(last - 1)}" for first, last in pairwise(edges)
    ]
    of_row = np.full(len(cells), len(names))
    of_row[present] = np.searchsorted(edges, ranks, side="right") - 1
    cuts = [edges.index(start) - 1 for start in thresholds]
    return _Bars(of_row, names if present.all() else [*names, "missing"], set(), cuts)


def _draw(axes: Any, shown: PlottedRows, view: View) -> None:
    from matplotlib import colormaps
    from matplotlib.ticker import PercentFormatter

    column, cells, conditions = view
    if column.kind is Kind.CATEGORICAL:
        bars = _category_bars(column, cells, conditions, shown.unnamed.get(column.name, ()))
    else:
        bars = _ordered_bars(column, cells, conditions)
    places = np.arange(len(bars.names))
    totals = np.bincount(bars.of_row, shown.weights, len(places)).clip(1)
    palette, bottom = colormaps["tab10" if len(shown.names) <= 10 else "tab20"], np.zeros(len(places))
    for label, label_name in enumerate(shown.names):
        shares = np.bincount(bars.of_row, shown.weights * (shown.labels == label), len(places)) / totals
        colour = POSITIVE if len(shown.names) == 1 else palette(label % palette.N)
        axes.bar(places, shares, bottom=bottom, color=colour, label=legend_name(label_name))
        bottom += shares
    for after in bars.cuts:
        axes.axvline(after + 0.5, color=INK, linestyle="--", linewidth=1.2)
    name_ticks(axes.xaxis, bars.names, _AXES_INCHES)
    for at in bars.marked:
        axes.get_xticklabels()[at].set_fontweight("bold")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", labelsize=SMALL_TYPE)
    axes.set_title(fitted(column.name, _AXES_INCHES, lines=_TITLE_LINES), loc="left", fontsize=10, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)


def columns_figure(rules: Sequence[Rule], shown: PlottedRows, of_rows: int) -> Any:
    """None if the rules use no column. `of_rows` is the size of the table that the rows were drawn from."""
    views = views_of(rules, shown.table, _MOST_COLUMNS)
    if not views:
        return None
    across = min(_ACROSS, len(views))
    down = math.ceil(len(views) / across)
    figure = new_figure(max(2, across) * _PANEL_INCHES[0], down * _PANEL_INCHES[1] + 0.5)
    for at, view in enumerate(views, 1):
        _draw(figure.add_subplot(down, across, at), shown, view)
    what = f"labelled {fitted(shown.names[0], _LABEL_INCHES)}" if len(shown.names) == 1 else "with each label"
    rows = "rows" if shown.table.rows == of_rows else f"{shown.table.rows:,} sampled rows"
    figure.suptitle(
        f"Share of {rows} {what}. Dashed lines and bold names are the rule's.", fontsize=10, x=0.01, ha="left"
    )
    if len(shown.names) > 1:
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=min(max(2, across) + 1, len(shown.names)),
            frameon=False,
        )
    return figure
