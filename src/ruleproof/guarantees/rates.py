"""Bounds on precision and recall.

Among the rows that a fixed rule accepts, its false alarms are binomial. So are its misses among the positive rows. The
argument that bounds its error therefore bounds each of these as well.
"""

from dataclasses import replace
from decimal import Decimal

from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.methods import rounded_up
from ruleproof.model.findings import Confusion, Guarantee


def right_at_least(wrong_at_most: float) -> float | None:
    rounded = rounded_up(wrong_at_most)
    return float(1 - Decimal(repr(rounded))) if rounded < 1 else None


def _right_at_least(wrong: int, rows: int, guarantee: Guarantee) -> float | None:
    return right_at_least(error_bound(wrong, rows, guarantee.confidence, guarantee.nats))


def with_rates(guarantee: Guarantee, confusion: Confusion) -> Guarantee:
    """`confusion` counts the guarantee's rows, and perhaps a few more, which are then taken to be true positives."""
    hits, false_alarms, misses = map(
        int, (confusion.true_positives, confusion.false_positives, confusion.false_negatives)
    )
    counted = hits + false_alarms + misses + int(confusion.true_negatives)
    hits -= counted - guarantee.rows
    return replace(
        guarantee,
        precision_at_least=_right_at_least(false_alarms, hits + false_alarms, guarantee),
        recall_at_least=_right_at_least(misses, hits + misses, guarantee),
    )
