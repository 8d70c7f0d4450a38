"""Minus the logarithms of the priors from which that of a rule is built, in nats. Saved guarantees rest on them."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

BIT = math.log(2)
_FIRST_DIGIT = math.log(9)
_DIGIT = math.log(10)


class Description(NamedTuple):
    nats: float  # minus the logarithm of the rule's prior
    pointers: int  # the rows that it points at, to name its categories and the positive label


def count_nats(number: int) -> float:
    """Under the prior 1 / ((n + 1)(n + 2)) on 0, 1, 2, ..."""
    return math.log((number + 1) * (number + 2))


def decimal_nats(number: Decimal) -> float:
    digits = len("".join(map(str, number.as_tuple().digits)).strip("0"))
    if not digits:
        return count_nats(0)
    sign, exponent = BIT, BIT + count_nats(abs(number.adjusted()))
    return count_nats(digits) + _FIRST_DIGIT + (digits - 1) * _DIGIT + sign + exponent


def ordering_nats(items: Iterable[object]) -> float:
    """Distinct items mean the same in any order, so the prior of every order counts."""
    return math.lgamma(len(set(items)) + 1)
