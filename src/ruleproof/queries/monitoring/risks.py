"""How a model's risks fare on labelled rows."""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.discrimination import auc, ks, mean_of
from ruleproof.guarantees.logistic import chance, scored
from ruleproof.model.amounts import amount
from ruleproof.model.answers import Calibration, Cutoff
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.sources.base import RowSource
from ruleproof.table.clustering import KeyedSums
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table

_STEPS = 10**12  # in which a risk is counted
_CALIBRATION_GROUPS = 10
_LOG_ODDS_STEP = 0.004


class RiskFigures(NamedTuple):
    auc: float | None = None
    ks: float | None = None
    log_loss: float | None = None
    calibration: tuple[Calibration, ...] | None = None
    cutoffs: tuple[Cutoff, ...] | None = None


def _in_steps(risks: Array) -> Array:
    return np.rint(risks * _STEPS).astype(np.int64)


def is_flagged(chances: Array, cutoff: Cutoff) -> Mask:
    """For each row, from its chances of the negative and the positive label."""
    return _in_steps(chances[:, 1]) >= round(cutoff.risk * _STEPS)


def _coarse(chances: Array) -> Array:
    """With several scores nearly every row has chances of its own. So that they are few, their log-odds are rounded."""
    chances = chances.clip(1 / _STEPS, 1 - 1 / _STEPS)
    return chance(np.rint(np.log(chances / (1 - chances)) / _LOG_ODDS_STEP) * _LOG_ODDS_STEP)


def _sums_in(chances_of: Callable[[Table], Array], graded: GradedLabels, batch: Batch) -> tuple[list[KeyedSums], float]:
    """For each scored label, the weights of the other rows and of its own at each risk. Then the log loss."""
    counts, chances = graded.counts(batch), chances_of(batch.table).T
    counted = scored(chances) if graded.size == 2 else _coarse(chances)
    rows, keys = counts.sum(axis=0), _in_steps(counted)
    by_label = [KeyedSums.of(risks, [rows - hits, hits]) for risks, hits in zip(keys, scored(counts), strict=True)]
    return by_label, float(-(counts * np.log(chances.clip(1 / _STEPS))).sum())


def _calibration(by_risk: KeyedSums, unit: Fraction) -> Iterator[Calibration]:
    """In tenths of the rows, as far as equal risks allow."""
    rows, positives = by_risk.sums.sum(axis=0), by_risk.sums[1]
    tenths = (_CALIBRATION_GROUPS * (rows.cumsum() - rows / 2) / rows.sum()).astype(np.int64)
    for among in (tenths == tenth for tenth in np.unique(tenths[rows > 0])):
        weight = rows[among].sum()
        risk = rows[among] @ (by_risk.keys[among] / _STEPS) / weight
        yield Calibration(amount(round(weight), unit), float(risk), float(positives[among].sum() / weight))


def _cutoffs(by_risk: KeyedSums) -> Iterator[Cutoff]:
    occurs = by_risk.sums.any(axis=0)
    negatives, positives = by_risk.sums[:, occurs][:, ::-1].cumsum(axis=1).tolist()
    for key, false_alarms, hits in zip(by_risk.keys[occurs][::-1].tolist(), negatives, positives, strict=True):
        share = (false_alarms + hits) / (negatives[-1] + positives[-1])
        yield Cutoff(key / _STEPS, share, hits / (false_alarms + hits), hits / positives[-1] if positives[-1] else None)


def risk_figures(chances_of: Callable[[Table], Array], graded: GradedLabels, source: RowSource) -> RiskFigures:
    """With several labels, the calibration is over every row's chance of every label."""
    of_batches, losses = zip(*source.map(partial(_sums_in, chances_of, graded)), strict=True)
    by_label: list[KeyedSums] = [reduce(operator.add, parts) for parts in zip(*of_batches, strict=True)]
    return RiskFigures(
        auc=mean_of([auc(*each.sums) for each in by_label]),
        ks=mean_of([ks(*each.sums) for each in by_label]),
        log_loss=sum(losses) / float(by_label[0].sums.sum()),
        calibration=tuple(_calibration(reduce(operator.add, by_label), source.schema.weight_unit)),
        cutoffs=None if graded.positive is None else tuple(_cutoffs(by_label[0])),
    )
