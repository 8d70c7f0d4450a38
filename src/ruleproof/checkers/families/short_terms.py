"""Trying every term of a few literals. Sets of rows are Python integers, a bit a row."""

import numpy as np

from ruleproof.checkers.sample import Sample
from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import Array, Mask

MOST_LITERALS = 4
_MOST_BITS = 1 << 30  # of all conditions together


def _as_bits(rows: Mask) -> int:
    return int.from_bytes(np.packbits(rows).tobytes())


class _Scales:
    """Weighs sets of rows: one set for each binary digit of the weights."""

    def __init__(self, weights: Array) -> None:
        self.digits = [_as_bits(weights >> digit & 1 == 1) for digit in range(int(weights.max(initial=0)).bit_length())]

    def __call__(self, rows: int) -> int:
        return sum((rows & having).bit_count() << digit for digit, having in enumerate(self.digits))


def can_try_all(sample: Sample, literals: int) -> bool:
    if sample.exclusions and literals > 1:  # it tries no set
        return False
    return literals <= MOST_LITERALS and int(sample.top.sum()) * len(sample) <= _MOST_BITS


def short_term_errs_at_most(sample: Sample, literals: int, errors: int, budget: Budget) -> bool:
    """A further literal never wins a positive back, so a term that misses too many is not extended."""
    positive, weights = sample.positive, sample.examples.weights
    weigh_positives, weigh_negatives = _Scales(weights[positive]), _Scales(weights[~positive])
    everyone = _as_bits(positive[positive]), _as_bits(~positive[~positive])
    least_kept = weigh_positives(everyone[0]) - errors
    if least_kept <= 0 and sample.rule_class.has_empty_rule(sample.examples.table.columns):
        return True
    conditions = dict.fromkeys(
        (_as_bits(ranks[positive] <= cut), _as_bits(ranks[~positive] <= cut))
        for ranks, top in zip(sample.ranks.T, sample.top.tolist(), strict=True)
        for cut in range(top)
    )

    def succeeds(positives: int, negatives: int, further: list[tuple[int, int]], room: int) -> bool:
        if weigh_positives(positives) - weigh_negatives(negatives) >= least_kept:
            return True
        if not room:
            return False
        budget.check()
        useful = [
            (kept, let_in)
            for kept, let_in in further
            if negatives & let_in != negatives and weigh_positives(positives & kept) >= least_kept
        ]
        return any(
            succeeds(positives & kept, negatives & let_in, useful[at + 1 :] if room > 1 else [], room - 1)
            for at, (kept, let_in) in enumerate(useful)
        )

    return succeeds(*everyone, list(conditions), literals)
