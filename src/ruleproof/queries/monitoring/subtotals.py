"""A classifier's figures for each value of a column, or for each month."""

from functools import partial

import numpy as np

from ruleproof import limits
from ruleproof.errors import OptionError
from ruleproof.guarantees.outcomes import Classifier, Figures
from ruleproof.model.amounts import amount
from ruleproof.model.answers import Subtotal
from ruleproof.sources.base import RowSource
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Kind, Table

Value = tuple[float, str | None]  # where it comes in order, and its text
_MISSING: Value = (np.inf, None)


def _check_count(name: str, values: int) -> None:
    if values > limits.SUBTOTALS:
        raise OptionError(f"column {name!r} has more than {limits.SUBTOTALS:,} values, which is too many for --by")


def _values(table: Table, name: str) -> tuple[list[Value], Array]:
    """The distinct ones, and each row's place among them."""
    column, is_missing = table.column(name), table.missing(name)
    cells = table.local_hours(name).astype("M8[h]").astype("M8[M]") if column.kind is Kind.DATE else table.cells(name)
    _, firsts, present_places = np.unique(cells[~is_missing], return_index=True, return_inverse=True)
    _check_count(name, len(firsts))
    rows = np.flatnonzero(~is_missing)[firsts]
    texts = cells[rows].astype(str).tolist() if column.kind is Kind.DATE else table.take(rows).texts(name)
    order = np.zeros(len(rows)) if column.kind in (Kind.DATE, Kind.CATEGORICAL) else cells[rows].astype(float)
    places = np.full(table.rows, len(rows))
    places[~is_missing] = present_places
    return [*zip(order.tolist(), texts, strict=True), _MISSING], places


def _sums(classifier: Classifier, name: str, batch: Batch) -> dict[Value, Array]:
    """For each value, its rows, and then its figures by weight."""
    values, places = _values(batch.table, name)
    sums = np.array([np.bincount(places, figure, len(values)) for figure in (None, *classifier.figures(batch))])
    return {value: sums[:, at] for at, value in enumerate(values) if sums[0, at]}


def _right(wrong: Array, among: Array) -> float | None:
    return float(1 - wrong / among) if among else None


def subtotals(classifier: Classifier, source: RowSource, name: str) -> tuple[Subtotal, ...]:
    totals: dict[Value, Array] = {}
    for part in source.narrowed({*classifier.columns, name}).map(partial(_sums, classifier, name)):
        totals |= {value: sums + totals.get(value, 0) for value, sums in part.items()}
        _check_count(name, len(totals))
    found = []
    for (_, text), sums in sorted(totals.items()):
        figures = Figures(*sums[1:])
        errors = amount(int(figures.errors), source.schema.weight_unit)
        rates = (_right(figures.false_alarms, figures.picked), _right(figures.misses, figures.positives))
        of_one_label = rates if classifier.fallback is None else ()
        found.append(Subtotal(text, int(sums[0]), errors, _right(figures.errors, figures.rows), *of_one_label))
    return tuple(found)
