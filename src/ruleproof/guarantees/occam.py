"""The Occam, held-out and fixed-rule bounds. docs/derivations/guarantees.md derives them.

They follow Langford, "Tutorial on Practical Prediction Theory for Classification" (2005).
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.methods import (
    FIXED_RULE,
    HELD_OUT,
    LIST_SHARES,
    MOVED_THRESHOLDS_SHARE,
    OCCAM,
    OTHER_LABEL_SHARE,
    guarantee_by,
    share_of,
)
from ruleproof.guarantees.prior import LATEST_PRIOR, PRIORS, list_description, threshold_nats
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Rule
from ruleproof.table.labels import choose_positive
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Schema


def occam(
    rule: Rule, errors: int, rows: int, columns: int, confidence: float, *, auto: bool = False
) -> Guarantee | None:
    nats, pointers = PRIORS[LATEST_PRIOR](rule, columns, rows)
    guarantee = guarantee_by(OCCAM, errors, rows - pointers, confidence, nats, share_of(OCCAM, auto=auto))
    return guarantee and replace(guarantee, prior=LATEST_PRIOR)


def occam_of_list(rules: Sequence[Rule], errors: int, rows: int, schema: Schema, confidence: float) -> Guarantee | None:
    """For an if / else-if list that gives each rule's rows a label of its own."""
    nats, pointers = list_description(LATEST_PRIOR, rules, schema.width, rows)
    guarantee = guarantee_by(
        OCCAM, errors, rows - pointers, confidence, nats, LIST_SHARES[OCCAM], labels=len(schema.labels)
    )
    return guarantee and replace(guarantee, prior=LATEST_PRIOR)


def held_out_share(schema: Schema, training_labels: Array) -> float:
    """The larger share is for the positive label that would be chosen without the held-out rows."""
    counts = np.bincount(training_labels, minlength=len(schema.labels)).tolist()
    is_same = choose_positive(schema.labels, counts, None) == choose_positive(schema.labels, schema.counts, None)
    return share_of(HELD_OUT, auto=True) if is_same else OTHER_LABEL_SHARE


def nats_of_rank(rank: int) -> float:
    """The first candidate gets 1/2, the second 1/6, and all together 1."""
    return math.log(rank * (rank + 1))


def held_out(errors: int, rows: int, rank: int, confidence: float, share: float) -> Guarantee | None:
    """For one of the candidates of `auto`, which were learned and ranked without these rows."""
    guarantee = guarantee_by(HELD_OUT, errors, rows, confidence, nats_of_rank(rank), share)
    return guarantee and replace(guarantee, rank=rank)


def held_out_of_list(errors: int, rows: int, schema: Schema, confidence: float) -> Guarantee | None:
    """For the one list that was learned without these rows."""
    return guarantee_by(HELD_OUT, errors, rows, confidence, 0.0, LIST_SHARES[HELD_OUT], labels=len(schema.labels))


def held_out_of_moved_list(
    rules: Sequence[Rule], errors: int, rows: int, schema: Schema, confidence: float
) -> Guarantee | None:
    """For one that differs from that list only in its thresholds, which it pays for as an Occam bound does."""
    nats, labels = threshold_nats(LATEST_PRIOR, rules, schema.width), len(schema.labels)
    guarantee = guarantee_by(HELD_OUT, errors, rows, confidence, nats, MOVED_THRESHOLDS_SHARE, labels=labels)
    return guarantee and replace(guarantee, prior=LATEST_PRIOR)


def test_bound(errors: int, rows: int, confidence: float) -> Guarantee:
    """For one rule, fixed before these rows were seen."""
    return Guarantee(error_bound(errors, rows, confidence), confidence, FIXED_RULE, rows, errors, 0.0)
