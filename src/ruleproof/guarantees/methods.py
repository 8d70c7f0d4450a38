"""The methods by which a guarantee is had, and how those that compete share the chance of failure."""

import math

from ruleproof.guarantees.binomial import error_bound
from ruleproof.model.findings import Guarantee

OCCAM, HELD_OUT, FIXED_RULE, TEST_SET, COMPRESSION = "occam", "held-out", "binomial", "test-set", "compression"
LABEL_CHOICES = 2  # which label is the positive one can depend on all rows
# A named class has a compression bound under `prefer="specific"` and a test-set bound otherwise, never both.
NAMED_SHARES = {OCCAM: 1 / 2, TEST_SET: 1 / 2, COMPRESSION: 1 / 2}
AUTO_SHARES = {OCCAM: 1 / 8, TEST_SET: 1 / 8, HELD_OUT: 7 / 10}
OTHER_LABEL_SHARE = 1 / 20  # of the held-out rows, if the others alone would have made the other label the positive one
LIST_SHARES = {OCCAM: 1 / 8, HELD_OUT: 3 / 4}  # for an if / else-if list
MOVED_THRESHOLDS_SHARE = 1 / 8  # of the held-out rows, for a list whose thresholds were then set on all rows
_DIGITS = 4


def share_of(method: str, *, auto: bool) -> float:
    return (AUTO_SHARES if auto else NAMED_SHARES).get(method, 0.0)


def rounded_up(bound: float) -> float:
    if not bound:
        return 0.0
    scale = 10 ** (_DIGITS - 1 - math.floor(math.log10(bound)))
    return float(math.ceil(bound * scale) / scale)


def error_of_guessing(labels: int) -> float:
    """A bound that is no lower says nothing."""
    return 1 - 1 / max(2, labels)


def guarantee_by(
    method: str, errors: int, rows: int, confidence: float, nats: float, share: float, *, labels: int = 2
) -> Guarantee | None:
    """None where it would say nothing."""
    nats -= math.log(share)
    if rows <= errors or nats > rows:
        return None
    bound = error_bound(errors, rows, confidence, nats)
    if bound >= error_of_guessing(labels):
        return None
    return Guarantee(rounded_up(bound), confidence, method, rows, errors, nats, share=share)
