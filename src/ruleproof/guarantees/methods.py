"""The methods by which a guarantee is had, and how those that compete share the chance of failure."""

import math

from ruleproof.guarantees.binomial import error_bound
from ruleproof.model.findings import Guarantee

OCCAM, HELD_OUT, FIXED_RULE, TEST_SET, COMPRESSION = "occam", "held-out", "binomial", "test-set", "compression"
LABEL_CHOICES = 2  # which label is the positive one can depend on all rows
# A named class has a compression bound under `prefer="specific"` and a test-set bound otherwise, never both.
NAMED_SHARES = {OCCAM: 1 / 2, TEST_SET: 1 / 2, COMPRESSION: 1 / 2}
AUTO_SHARES = {OCCAM: 1 / 4, TEST_SET: 1 / 4, HELD_OUT: 1 / 2}
LIST_SHARE = 1 / 2  # of the Occam bound of an if / else-if list
_VACUOUS = 0.5
_DIGITS = 4


def share_of(method: str, *, auto: bool) -> float:
    return (AUTO_SHARES if auto else NAMED_SHARES).get(method, 0.0)


def rounded_up(bound: float) -> float:
    scale = 10 ** (_DIGITS - 1 - math.floor(math.log10(bound)))
    return float(math.ceil(bound * scale) / scale)


def guarantee_by(method: str, errors: int, rows: int, confidence: float, nats: float, share: float) -> Guarantee | None:
    """None where it would say nothing."""
    nats -= math.log(share)
    if rows <= errors or nats > rows:
        return None
    bound = error_bound(errors, rows, confidence, nats)
    if bound >= _VACUOUS:
        return None
    return Guarantee(rounded_up(bound), confidence, method, rows, errors, nats, share=share)
