"""The figures of a result, drawn over some rows of its table."""

from typing import Any

import numpy as np

from ruleproof.model.findings import Finding, LabelsOutcome, Model, Outcome, findings_in
from ruleproof.sources.base import RowSource
from ruleproof.table.examples import Examples
from ruleproof.views.rules import view_of

_DRAWN_ROWS = 2000
_DRAWN_WITNESS_ROWS = 200
_DRAWN_LABELS = 8
_COUNTED_ROWS = 200_000  # for the shares along each column
_COUNTED_CELLS = 5_000_000


def _is_list(model: Model) -> bool:
    return isinstance(model, LabelsOutcome) and model.is_one_classifier


def _overview(model: Model, source: RowSource | None) -> Any:
    from ruleproof.report.plots import figure_of

    def points(finding: Finding) -> Examples | None:
        if source is None:
            return None
        drawn = source.sample(_DRAWN_ROWS, 0).table.positions
        witness = finding.witness.rows[:_DRAWN_WITNESS_ROWS] if finding.witness else ()
        return source.task(finding.positive).examples(source.fetch([*drawn, *witness]))

    return figure_of([(finding, points(finding)) for finding in findings_in(model)[:_DRAWN_LABELS]])


def columns_figure_of(model: Model, source: RowSource | None, *, show_rows: bool) -> Any:
    from ruleproof.report.column_plots import PlottedRows, columns_figure

    if source is None:
        return None
    batch = source.sample(min(_COUNTED_ROWS, _COUNTED_CELLS // len(source.schema.columns) + 1), 0)
    weights = np.ones(batch.table.rows) if batch.weights is None else batch.weights
    shown = PlottedRows(batch.table, batch.labels, weights, source.schema.labels)
    if not show_rows:
        listed = {column.name: column.categories for column in model.schema.columns if column.withheld}
        unnamed = {name: set(batch.table.column(name).categories).difference(known) for name, known in listed.items()}
        shown = shown._replace(unnamed=unnamed)
    if isinstance(model, Outcome):
        shown = shown._replace(labels=batch.labels != source.task(model.positive).label, names=[model.positive])
    in_order = [model] if isinstance(model, Outcome) else [model.labels[at] for at in model.order]
    return columns_figure([finding.rule for finding in in_order if finding.rule is not None], shown, source.rows)


def figures_of(model: Model, source: RowSource | None, *, show_rows: bool) -> dict[str, Any]:
    """For a page. Without `show_rows` no row is drawn as a point, and no category is named that the model withholds."""
    rule = model.rule if isinstance(model, Outcome) else None
    return {
        "tree": view_of(rule).figure(model, rule) if rule is not None and isinstance(model, Outcome) else None,
        "columns": columns_figure_of(model, source, show_rows=show_rows),
        "overview": None if _is_list(model) else _overview(model, source if show_rows else None),
    }


def main_figure(model: Model, source: RowSource | None) -> Any:
    """None if there is nothing to draw."""
    return (columns_figure_of(model, source, show_rows=True) if _is_list(model) else None) or _overview(model, source)
