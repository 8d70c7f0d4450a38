"""The figures of a risk model and of a scorecard's bands, counted afresh."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from ruleproof.checkers.claims import Check, Refuted, require
from ruleproof.checkers.evaluation import starting_points, totals_of
from ruleproof.checkers.families import evaluate, fires
from ruleproof.checkers.held_out import redrawn
from ruleproof.checkers.recount import nearly_tied_rows
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.model.amounts import amount
from ruleproof.model.bands import Band
from ruleproof.model.findings import Finding, Model, Outcome
from ruleproof.model.points import Points
from ruleproof.model.risk import RiskFormula, RiskModel, points_text
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch

_AUC_TOLERANCE = 1e-4  # as floats may break ties between labels' chances in another way
_MEAN_RISK_TOLERANCE = 0.02  # as a share of the rarer label's rows
_PLACES = 12


def _labels_and_weights(positive: int | None, batch: Batch) -> tuple[Array, Array]:
    labels = batch.labels if positive is None else np.where(batch.labels == positive, 1, 0)
    return labels, np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights


def _band_weights(
    bands: Sequence[Band], points: Points, positive: int | None, batch: Batch
) -> Counter[tuple[int, int]]:
    """By band and label. Refutes bands that overlap, or whose points do not add up to a row's total."""
    (labels, weights), table = _labels_and_weights(positive, batch), batch.table
    counts, totals = Counter[tuple[int, int]](), starting_points(points, table.rows)
    for _, of_subject in groupby(enumerate(bands), lambda pair: pair[1].subject):
        left = np.ones(table.rows, bool)
        for at, band in of_subject:
            rows = left if band.rule is None else evaluate(band.rule, table).accepted
            require(left[rows].all(), f"two bands of {band.subject} overlap")
            totals[rows] += band.points
            for label in range(len(band.counts)):
                counts[at, label] += int(weights[rows & (labels == label)].sum())
            left = left & ~rows
    require(
        (totals == totals_of(points, table, fires))[weights > 0].all(), "the bands' points do not add up to the totals"
    )
    return counts


def check_bands(bands: Sequence[Band], points: Points, positive: int | None, source: RowSource, budget: Budget) -> None:
    counts = Counter[tuple[int, int]]()
    for part in source.map(partial(_band_weights, bands, points, positive), budget):
        counts.update(part)
    for at, band in enumerate(bands):
        counted = tuple(amount(counts[at, label], source.schema.weight_unit) for label in range(len(band.counts)))
        require(band.counts == counted, f"the band {band.subject} {band.name} has other rows")


def check_card_bands(finding: Finding, positive: int, source: RowSource, budget: Budget) -> None:
    rule = finding.rule
    if not isinstance(rule, Scorecard):
        raise Refuted("only a scorecard has bands")
    check_bands(finding.bands, rule.points, positive, source, budget)


def _total_weights(points: Points, positive: int | None, batch: Batch) -> Counter[tuple[int, int]]:
    (labels, weights), totals = _labels_and_weights(positive, batch), totals_of(points, batch.table, fires)[:, 0]
    pairs = ((total, label) for total in np.unique(totals).tolist() for label in (0, 1))
    return +Counter(
        {(total, label): int(weights[(totals == total) & (labels == label)].sum()) for total, label in pairs}
    )


def _nearly_tied_rows(points: Points, batch: Batch) -> int:
    return nearly_tied_rows(points.conditions, batch.table)


def _chances(formula: RiskFormula, totals: Array) -> Array:
    """A line for each row, and an entry for each score."""
    scores = formula.step * totals + formula.offsets
    if len(formula.offsets) == 1:
        return np.exp(-np.logaddexp(0, -scores))
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def _auc(risks: Array, is_positive: Array, weights: Array) -> float | None:
    """The weight of the pairs that are in the right order, with a tie as a half."""
    order = np.argsort(risks[~is_positive])
    negative_risks, below = risks[~is_positive][order], np.append(0, weights[~is_positive][order].cumsum())
    lower, no_higher = (below[np.searchsorted(negative_risks, risks[is_positive], side)] for side in ("left", "right"))
    pairs = float(below[-1]) * float(weights[is_positive].sum())
    return float(weights[is_positive].astype(float) @ ((lower + no_higher) / 2)) / pairs if pairs else None


class RiskAudit:
    def __init__(self, outcome: Model, model: RiskModel, source: RowSource) -> None:
        self.model, self.source = model, source
        self.positive = source.task(outcome.positive).label if isinstance(outcome, Outcome) else None

    def _totals(self, budget: Budget) -> None:
        model, unit, counts = self.model, self.source.schema.weight_unit, Counter[tuple[int, int]]()
        for part in self.source.map(partial(_total_weights, model.points, self.positive), budget):
            counts.update(part)
        counted = [
            (total, amount(counts[total, 0] + counts[total, 1], unit), amount(counts[total, 1], unit))
            for total in sorted({total for total, _ in counts})
        ]
        require(
            [(each.total, each.rows, each.positives) for each in model.totals] == counted, "its totals have other rows"
        )
        risks = _chances(model, np.array([[each.total] for each in model.totals]))[:, 0]
        require(np.allclose([each.risk for each in model.totals], risks), "its totals have other risks")
        rows, positives = sum(each.rows for each in model.totals), sum(each.positives for each in model.totals)
        excess = abs(sum(each.rows * each.risk for each in model.totals) - positives)
        is_level = excess <= _MEAN_RISK_TOLERANCE * min(positives, rows - positives) or positives in (0, rows)
        require(is_level, "its mean risk is not the share of positives")

    def _figures(self, budget: Budget) -> None:
        model = self.model
        require(model.literals == sum(each.rule.size.literals for each in model.points.factors), "its size is another")
        require(model.text == points_text(model.points, self.source.schema.labels), "its text is not its points")
        check_bands(model.bands, model.points, self.positive, self.source, budget)
        most_close = sum(self.source.map(partial(_nearly_tied_rows, model.points), budget))
        require(0 <= model.close_rows <= most_close, "fewer rows lie too near its thresholds for floats")
        if self.positive is not None:
            self._totals(budget)

    def _held_out_auc(self, stated: float, budget: Budget) -> None:
        if (stand_in := self.model.stand_in) is None:
            raise Refuted("the model holds no points that were learned without the held-out rows")
        rows = redrawn(self.model.held_out, self.source).held_out
        labels, weights = _labels_and_weights(self.positive, rows)
        chances = _chances(stand_in, totals_of(stand_in.points, rows.table, fires)).round(_PLACES)
        scored = [1] if self.positive is not None else range(chances.shape[1])
        areas = [_auc(risks, labels == label, weights) for label, risks in zip(scored, chances.T, strict=True)]
        known = [area for area in areas if area is not None]
        require(known and math.isclose(stated, sum(known) / len(known), abs_tol=_AUC_TOLERANCE), "it is another")

    def checks(self) -> Iterator[Check]:
        yield Check("risk model", "the risk model has the size, bands and totals stated", self._figures)
        if (auc := self.model.auc) is not None:
            text = f"the risk model's stand-in has an AUC of {auc:.3f} on the held-out rows"
            yield Check("risk auc", text, partial(self._held_out_auc, auc))
