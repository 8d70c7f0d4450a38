"""Pictures: the rule over the points, and size against errors."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ruleproof.model.findings import Finding
from ruleproof.model.rules import Cnf, Dnf, Halfspace
from ruleproof.model.rules.conditions import COMPARISONS, Op
from ruleproof.model.rules.formulas import Term
from ruleproof.table import dates
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Kind, Table
from ruleproof.views.figures import (
    INK,
    NEGATIVE,
    POSITIVE,
    SMALL_TYPE,
    axis_name,
    fitted,
    legend_name,
    name_ticks,
    new_figure,
)

_AXES_INCHES = 3.5
_PLACE_INCHES = 1.5


def _coordinates(table: Table, name: str) -> Array:
    column = table.column(name)
    values = table.cells(name).astype(float).clip(-1e300, 1e300) / column.ticks_a_day
    jitter = np.random.default_rng(table.index[name]).uniform(-0.28, 0.28, table.rows)
    return values + jitter if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN) else values


def _axes_names(finding: Finding, points: Examples) -> list[str]:
    """The rule's most used columns, then those that the witness or the labels vary in most."""
    table, rule = points.table, finding.rule
    used = Counter(c.column for part in getattr(rule, "parts", ()) for c in part)
    names = [*(name for name, _ in used.most_common()), *(rule.columns if rule else ())]

    def telling(name: str) -> float:
        values = np.nan_to_num(table.cells(name).astype(float)).clip(-1e100, 1e100)
        sides = [values[points.labels == label] for label in (True, False)]
        return abs(sides[0].mean() - sides[1].mean()) / (values.std() + 1e-100) if all(map(len, sides)) else 0

    others = sorted((column.name for column in table.columns[:200]), key=telling, reverse=True)
    chosen = list(dict.fromkeys([*names, *others]))[:2]
    return chosen * (3 - len(chosen))


def _label_axis(axis: Any, table: Table, name: str) -> None:
    column = table.column(name)
    axis.set_label_text(axis_name(name))
    ticks = (
        column.categories
        if column.kind is Kind.CATEGORICAL
        else ("false", "true")
        if column.kind is Kind.BOOLEAN
        else column.levels
    )
    if 0 < len(ticks) <= 16:
        name_ticks(axis, ["missing" if tick is None else tick for tick in ticks], _AXES_INCHES)
    elif column.kind is Kind.DATE:
        axis.set_major_formatter(lambda value, _: dates.date_text(round(value) * dates.DAY))
        axis.get_major_locator().set_params(nbins=4)


def _spans(term: Term, table: Table, name: str, limits: tuple[float, float]) -> list[tuple[float, float]]:
    """Where along one axis the term can hold."""
    column = table.column(name)
    on_column = [condition for condition in term if condition.column == name]
    if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN) and on_column:
        codes = np.arange(len(column.categories) or 2)
        holds = np.all([condition.evaluate(Table((column,), [codes], len(codes))) for condition in on_column], axis=0)
        return [(code - 0.42, code + 0.42) for code in codes[holds]]
    lows = [c.threshold_on(column) / column.ticks_a_day for c in on_column if c.op in (Op.GE, Op.GT)]
    highs = [c.threshold_on(column) / column.ticks_a_day for c in on_column if c.op in COMPARISONS[:2]]
    return [] if any(c.op is Op.MISSING for c in on_column) else [(max([limits[0], *lows]), min([limits[1], *highs]))]


def _draw_terms(axes: Any, rule: Dnf | Cnf, table: Table, names: Sequence[str]) -> None:
    limits = (axes.get_xlim(), axes.get_ylim())
    colour = POSITIVE if isinstance(rule, Dnf) else NEGATIVE
    for part in rule.parts[:30]:
        term = part if isinstance(rule, Dnf) else tuple(condition.negated(has_missing=False) for condition in part)
        style = "-" if all(condition.is_basic and condition.column in names for condition in term) else "--"
        term = tuple(condition for condition in term if condition.is_basic)
        for left, right in _spans(term, table, names[0], limits[0]):
            for bottom, top in _spans(term, table, names[1], limits[1]):
                axes.fill(
                    [left, right, right, left],
                    [bottom, bottom, top, top],
                    facecolor=colour + "18",
                    edgecolor=colour,
                    linestyle=style,
                    zorder=0,
                )
    axes.set(xlim=limits[0], ylim=limits[1])


def _draw_points(axes: Any, finding: Finding, points: Examples) -> None:
    table, rule, names = points.table, finding.rule, _axes_names(finding, points)
    x, y = (_coordinates(table, name) for name in names)
    _label_axis(axes.xaxis, table, names[0])
    _label_axis(axes.yaxis, table, names[1])
    flat = (
        isinstance(rule, Halfspace) and len(rule.weights) == 2 and not any(item.feature.test for item in rule.weights)
    )
    if isinstance(rule, Halfspace) and not flat:
        y = rule.sums(table)
        axes.yaxis.clear()
        axes.set_ylabel("weighted sum")
        axes.axhline(float(rule.bound), color=INK)
    for label, colour, name in ((False, NEGATIVE, finding.negative), (True, POSITIVE, finding.positive)):
        rows = points.labels == label
        axes.scatter(
            x[rows],
            y[rows],
            s=18 if table.rows < 400 else 6,
            color=colour,
            alpha=0.7,
            linewidths=0,
            marker="o^"[label],
            label=legend_name(name),
        )
    if finding.witness is not None and not finding.classes:  # under auto it is beside the point
        marked = np.flatnonzero(np.isin(table.positions, finding.witness.rows[:200]))
        axes.scatter(x[marked], y[marked], s=110, facecolors="none", edgecolors=INK, label=" witness")
        for turn, row in enumerate(marked if len(marked) <= 8 else ()):
            axes.annotate(
                fitted(table.places.name(table.positions[row]), _PLACE_INCHES, SMALL_TYPE),
                (x[row], y[row]),
                ((-38, 8), (8, -13), (8, 8), (-38, -13))[turn % 4],
                textcoords="offset points",
                fontsize=8,
            )
    has_boxes = isinstance(rule, Dnf | Cnf) and any(condition.is_basic for condition in rule.conditions)
    if isinstance(rule, Dnf | Cnf) and has_boxes:
        _draw_terms(axes, rule, table, names)
    elif isinstance(rule, Halfspace) and flat:
        a, b = (float(next(w.weight for w in rule.weights if w.feature.column == name)) for name in names)
        limits = axes.get_xlim(), axes.get_ylim()
        axes.plot(limits[0], [(float(rule.bound) - a * at) / b for at in limits[0]], color=INK)
        axes.set(xlim=limits[0], ylim=limits[1])
    dashed = rule is not None and has_boxes and not (rule.is_basic and set(rule.columns) <= set(names))
    is_drawn = has_boxes or isinstance(rule, Halfspace)
    axes.set_title(
        (
            f"{finding.rule_class}: {finding.verdict}"
            if rule is None
            else "the rule over the rows"
            if is_drawn
            else "the rows"
        )
        + (" (dashed: also tests other columns)" if dashed else ""),
        loc="left",
        fontsize=10,
    )
    axes.legend(fontsize=8, framealpha=0.9)


def _draw_tradeoff(axes: Any, finding: Finding) -> None:
    points = finding.tradeoff
    sizes = [point.literals for point in points]
    axes.plot(sizes, [100 * point.training_error for point in points], ".-", color=NEGATIVE, label="rows learned from")
    if held_out := [100 * point.held_out_error for point in points if point.held_out_error is not None]:
        axes.plot(sizes, held_out, ".-", color=POSITIVE, label="held-out rows")
    for point in points:
        if point.chosen:
            axes.scatter(
                [point.literals],
                [100 * (point.training_error if point.held_out_error is None else point.held_out_error)],
                s=130,
                facecolors="none",
                edgecolors=INK,
                label="chosen",
            )
    if max(sizes) > 50:
        axes.set_xscale("symlog", linthresh=10)
    axes.set(xlabel="conditions", ylabel="errors (%)", ylim=(0, None))
    axes.set_title("size against errors", loc="left", fontsize=10)
    axes.legend(fontsize=8)


def figure_of(panels: Sequence[tuple[Finding, Examples | None]]) -> Any:
    """A matplotlib figure with a row for each finding, or None if there is nothing to draw."""
    rows = [(finding, points) for finding, points in panels if points is not None or finding.tradeoff]
    if not rows:
        return None
    width = max((points is not None) + bool(finding.tradeoff) for finding, points in rows)
    figure = new_figure(1 + 5 * width, 4.2 * len(rows))
    for at, (finding, points) in enumerate(rows):
        if points is not None:
            _draw_points(figure.add_subplot(len(rows), width, at * width + 1), finding, points)
        if finding.tradeoff:
            _draw_tradeoff(figure.add_subplot(len(rows), width, at * width + 1 + (points is not None)), finding)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure
