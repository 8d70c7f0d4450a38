"""An upper confidence bound on the mean of independent rates in [0, 1], by betting against each mean in turn.

It is the method of Waudby-Smith and Ramdas, with stakes that are fixed in advance, so that the order of the rates does
not matter. docs/derivations/related-rows.md derives it.
"""

import math

import numpy as np

from ruleproof.table.numbers import Array

_HIGHEST_STAKE = 0.98  # of one's wealth; staking all would lose all to one rate of 1
_STAKE_RATIO = math.sqrt(2)
_HALVINGS = 36


def stakes_for(count: int) -> Array:
    """Down to one in the root of the count, below which no stake gains enough."""
    return _HIGHEST_STAKE / _STAKE_RATIO ** np.arange(1 + math.ceil(math.log(math.sqrt(count), _STAKE_RATIO)))


def mean_bound(rates: Array, confidence: float, nats: float = 0.0) -> float:
    """The highest mean against which the bets gain less than exp(nats) / (1 - confidence)."""
    if not len(rates):
        return 1.0
    distinct, counts = np.unique(rates, return_counts=True)
    stakes = stakes_for(len(rates))[:, None]
    low, high, goal = float(rates.mean()), 1.0, nats - math.log1p(-confidence)
    for _ in range(_HALVINGS if low < 1 else 0):
        middle = (low + high) / 2
        log_wealths = (np.log1p(stakes * (middle - distinct) / (1 - middle)) * counts).sum(axis=1)
        log_wealth = np.logaddexp.reduce(log_wealths) - math.log(len(stakes))
        low, high = (middle, high) if log_wealth < goal else (low, middle)
    return high
