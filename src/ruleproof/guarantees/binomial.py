"""The exact binomial upper confidence bound, in logarithms: Occam bounds ask for tails far below the smallest float."""

import math

import numpy as np

_SUMMED = 20_000


def log_tail(errors: int, rows: int, rate: float) -> float:
    """The log of the chance of at most `errors` in `rows`, for a rate above errors / rows. Never too low."""
    ways = math.lgamma(rows + 1) - math.lgamma(errors + 1) - math.lgamma(rows - errors + 1)
    last = ways + errors * math.log(rate) + (rows - errors) * math.log1p(-rate)
    counts = np.arange(errors, max(0, errors - _SUMMED), -1)
    ratios = counts * (1 - rate) / ((rows - counts + 1) * rate)
    terms = np.cumprod(ratios)
    rest = terms[-1] * ratios[-1] / (1 - ratios[-1]) if errors > _SUMMED else 0.0  # the ratios only fall
    return last + math.log1p(terms.sum() + rest)


def error_bound(errors: int, rows: int, confidence: float, nats: float = 0.0) -> float:
    """The highest true error rate under which so few errors have chance (1 - confidence) * exp(-nats) or more."""
    if errors >= rows:
        return 1.0
    low, high, goal = errors / rows, 1.0, math.log1p(-confidence) - nats
    for _ in range(36):
        middle = (low + high) / 2
        low, high = (middle, high) if log_tail(errors, rows, middle) > goal else (low, middle)
    return high
