"""The chances that go with each answer of a model that has no risk model: smoothed shares of the training rows."""

import numpy as np

from ruleproof.export.formats import rules_in_order
from ruleproof.model.findings import Confusion, Model, Outcome
from ruleproof.table.numbers import Array


def _rows_a_unit(model: Model, total: float) -> float:
    """Whole weights count rows. Others have no scale of their own, so the rows get a mean weight of 1."""
    return 1.0 if model.schema.weight_places <= 0 else model.rows / total


def answer_shares(model: Model) -> Array:
    """A line for each rule in order and then the fallback, with an entry for each label. Each label gains one row."""
    if isinstance(model, Outcome):
        rules_in_order(model)
        counts = model.confusion or Confusion(0, 0, 0, 0)
        rows = np.array(
            [[counts.false_positives, counts.true_positives], [counts.true_negatives, counts.false_negatives]]
        )
        smoothed = rows * _rows_a_unit(model, rows.sum()) + 1
    else:
        answering = [*(finding for finding, _ in rules_in_order(model)), model.labels[model.fallback]]
        scale, others = _rows_a_unit(model, sum(model.label_weights) or model.rows), len(model.labels) - 1
        smoothed = np.ones((len(answering), len(model.labels)))
        for line, finding in zip(smoothed, answering, strict=True):
            counts = finding.confusion or Confusion(0, 0, 0, 0)
            line += scale * counts.false_positives / others  # which labels those rows had is not kept
            line[model.schema.labels.index(finding.positive)] = 1 + scale * counts.true_positives
    return smoothed / smoothed.sum(axis=1, keepdims=True)
