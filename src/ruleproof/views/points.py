"""Points laid out band by band, the risk at each total, and the bands that weigh most on a row."""

import math
from collections.abc import Sequence

import numpy as np

from ruleproof.model.bands import Band, by_subject, places_in
from ruleproof.model.risk import Risk
from ruleproof.model.row_sets import Among, Rows
from ruleproof.table.numbers import Array
from ruleproof.table.table import Table
from ruleproof.views.blocks import Grid
from ruleproof.views.rules import label_heading, rows_and_rate
from ruleproof.views.shares import Share
from ruleproof.wording import figure, rate

_LEAST_RISK = 0.001  # further out, a fitted curve says more than the rows do
_LABELS_SIDE_BY_SIDE = 6
_REASONS = 3


def signed(points: int) -> str:
    return f"{points:+}" if points else "0"


def _named(bands: Sequence[Band]) -> list[tuple[str, str]]:
    return [("" if at else band.subject, band.name) for each in by_subject(bands) for at, band in enumerate(each)]


def bands_grid(bands: Sequence[Band], positive: object, unit: str, among: Among) -> Grid:
    """Of one score."""
    rows = [(*names, signed(band.points[0])) for names, band in zip(_named(bands), bands, strict=True)]
    counted = [
        (*row, *rows_and_rate(Share(sum(band.counts), band.counts[1]))) for row, band in zip(rows, bands, strict=True)
    ]
    header, links = (
        ("", "", "points", unit, label_heading(positive)),
        {(at, 3): Rows.of(among, at) for at in range(len(rows))},
    )
    return Grid(header, counted, "wlrrr", ["rule"] * len(rows), toned_column=0, links=links)


def label_bands_grid(
    bands: Sequence[Band], base: Sequence[int], labels: Sequence[object], unit: str, among: Among
) -> Grid:
    """Of a score for each label."""
    start = [Band("every row", "", None, tuple(base))] if any(base) else []
    links = {(len(start) + at, 2): Rows.of(among, at) for at in range(len(bands))}
    bands = [*start, *bands]
    counts = [figure(sum(band.counts)) if band.counts else "" for band in bands]
    lines = list(zip(_named(bands), counts, bands, strict=True))
    if len(labels) <= _LABELS_SIDE_BY_SIDE:
        rows = [(*names, count, *map(signed, band.points)) for names, count, band in lines]
        return Grid(
            ("", "", unit, *map(str, labels)), rows, "wlr" + "r" * len(labels), ["rule"] * len(rows), 0, links=links
        )

    def listed(band: Band) -> str:
        earned = sorted(zip(band.points, labels, strict=True), key=lambda pair: -pair[0])
        return ", ".join(f"{points:+} {label}" for points, label in earned if points)

    rows = [(*names, count, listed(band)) for names, count, band in lines]
    return Grid(("", "", unit, "points"), rows, "llrw", ["rule"] * len(rows), toned_column=0, links=links)


def risk_text(risk: float) -> str:
    if risk < _LEAST_RISK:
        return f"< {rate(_LEAST_RISK)}"
    return f"> {rate(1 - _LEAST_RISK)}" if risk > 1 - _LEAST_RISK else rate(risk)


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def totals_grid(risks: Sequence[Risk], positive: object, unit: str, among: Among, most_lines: int | None) -> Grid:
    """Neighbouring totals share a line if there are too many."""
    step = 1 if most_lines is None else math.ceil(len(risks) / most_lines)
    rows, links = list[tuple[str, ...]](), {}
    for run in (risks[start : start + step] for start in range(0, len(risks), step)):
        share = Share(sum(each.rows for each in run), sum(each.positives for each in run))
        totals, chances = (
            _span(str(run[0].total), str(run[-1].total)),
            (risk_text(run[0].risk), risk_text(run[-1].risk)),
        )
        links[len(rows), 2] = Rows.of(among, run[0].total, run[-1].total)
        rows.append((totals, _span(*chances), *rows_and_rate(share)))
    return Grid(("total", "risk", unit, label_heading(positive)), rows, "rrrr", links=links)


def _band_text(band: Band) -> str:
    if band.rule is not None:
        return str(band.rule)
    return f"{band.subject} is missing" if band.name == "missing" else f"{band.subject}: {band.name}"


def main_reasons(bands: Sequence[Band], table: Table, scores: Array | int = 0) -> list[str]:
    """For each row, the bands whose points lie furthest from their column's average, in that row's score.

    With a score for each label, a label's points count by how far they exceed the mean of all the labels'.
    """
    texts, leads = [], []
    for of_subject in by_subject(bands):
        if of_subject[-1].rule is not None:  # no row was left in training, but a new one may be
            of_subject.append(Band(of_subject[0].subject, "in no band", None, (0,) * len(of_subject[0].points), (0,)))
        points = np.array([band.points for band in of_subject], float)
        points -= points.mean(axis=1, keepdims=True) if points.shape[1] > 1 else 0
        points -= np.average(points, axis=0, weights=[sum(band.counts) or np.finfo(float).tiny for band in of_subject])
        places = places_in(of_subject, table)
        worded = [
            [f"{_band_text(band)} ({lead:+.1f})" for lead in line]
            for band, line in zip(of_subject, points, strict=True)
        ]
        texts.append(np.array(worded, object)[places, scores])
        leads.append(points[places, scores])
    if not texts:
        return ["every row has the same risk"] * table.rows
    heaviest = np.argsort(-np.abs(leads), axis=0, kind="stable")[:_REASONS]
    return list(map("; ".join, np.take_along_axis(np.array(texts), heaviest, axis=0).T))
