"""The guarantees that a result can quote. docs/guarantees.md derives them.

They are the test-set, Occam and sample-compression bounds, as in Langford, "Tutorial on Practical Prediction Theory for
Classification" (2005).
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.prior import PRIORS, list_description
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Rule

OCCAM, HELD_OUT, FIXED_RULE = "occam", "held-out", "binomial"
AUTO_BOUNDS = 2  # `auto` quotes the better of an Occam and a held-out bound, so they share the chance of failure
LABEL_CHOICES = 2  # which label is the positive one can depend on all rows
_VACUOUS = 0.5
_DIGITS = 4


def _guarantee(method: str, errors: int, rows: int, confidence: float, nats: float) -> Guarantee | None:
    if rows <= errors or nats > rows:
        return None
    bound = error_bound(errors, rows, confidence, nats)
    if bound >= _VACUOUS:
        return None
    scale = 10 ** (_DIGITS - 1 - math.floor(math.log10(bound)))
    return Guarantee(math.ceil(bound * scale) / scale, confidence, method, rows, errors, nats)


def occam(
    rule: Rule, errors: int, rows: int, columns: int, confidence: float, *, bounds: int = 1, prior: int = 1
) -> Guarantee | None:
    """`bounds` is the number of bounds of which the best will be quoted."""
    nats, pointers = PRIORS[prior](rule, columns, rows)
    guarantee = _guarantee(OCCAM, errors, rows - pointers, confidence, nats + math.log(bounds))
    return guarantee and replace(guarantee, prior=prior)


def occam_of_list(
    rules: Sequence[Rule], errors: int, rows: int, columns: int, confidence: float, prior: int
) -> Guarantee | None:
    """For an if / else-if list that gives each rule's rows a label of its own."""
    nats, pointers = list_description(prior, rules, columns, rows)
    guarantee = _guarantee(OCCAM, errors, rows - pointers, confidence, nats + math.log(AUTO_BOUNDS))
    return guarantee and replace(guarantee, prior=prior)


def held_out(errors: int, rows: int, candidates: int, confidence: float) -> Guarantee | None:
    """For one of the `candidates` of `auto`, none of which saw these rows."""
    guarantee = _guarantee(HELD_OUT, errors, rows, confidence, math.log(candidates * AUTO_BOUNDS * LABEL_CHOICES))
    return guarantee and replace(guarantee, candidates=candidates)


def test_bound(errors: int, rows: int, confidence: float) -> Guarantee:
    """For one rule, fixed before these rows were seen."""
    return Guarantee(error_bound(errors, rows, confidence), confidence, FIXED_RULE, rows, errors, 0.0)
