"""The Occam, held-out and fixed-rule bounds. docs/derivations/guarantees.md derives them.

They follow Langford, "Tutorial on Practical Prediction Theory for Classification" (2005).
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.methods import FIXED_RULE, HELD_OUT, LABEL_CHOICES, LIST_SHARE, OCCAM, guarantee_by, share_of
from ruleproof.guarantees.prior import LATEST_PRIOR, PRIORS, list_description
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Rule


def occam(
    rule: Rule, errors: int, rows: int, columns: int, confidence: float, *, auto: bool = False
) -> Guarantee | None:
    nats, pointers = PRIORS[LATEST_PRIOR](rule, columns, rows)
    guarantee = guarantee_by(OCCAM, errors, rows - pointers, confidence, nats, share_of(OCCAM, auto=auto))
    return guarantee and replace(guarantee, prior=LATEST_PRIOR)


def occam_of_list(rules: Sequence[Rule], errors: int, rows: int, columns: int, confidence: float) -> Guarantee | None:
    """For an if / else-if list that gives each rule's rows a label of its own."""
    nats, pointers = list_description(LATEST_PRIOR, rules, columns, rows)
    guarantee = guarantee_by(OCCAM, errors, rows - pointers, confidence, nats, LIST_SHARE)
    return guarantee and replace(guarantee, prior=LATEST_PRIOR)


def held_out(errors: int, rows: int, candidates: int, confidence: float) -> Guarantee | None:
    """For one of the `candidates` of `auto`, none of which saw these rows."""
    nats = math.log(candidates * LABEL_CHOICES)
    guarantee = guarantee_by(HELD_OUT, errors, rows, confidence, nats, share_of(HELD_OUT, auto=True))
    return guarantee and replace(guarantee, candidates=candidates)


def test_bound(errors: int, rows: int, confidence: float) -> Guarantee:
    """For one rule, fixed before these rows were seen."""
    return Guarantee(error_bound(errors, rows, confidence), confidence, FIXED_RULE, rows, errors, 0.0)
