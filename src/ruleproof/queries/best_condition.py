"""The one condition whose rows gain most, over every value and threshold."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ruleproof.features import decoding
from ruleproof.features.encoding import Encoding
from ruleproof.features.ordinal import EQUAL, UNEQUAL
from ruleproof.features.pairs import as_value
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.rules.conditions import COMPARISONS, Condition, Op
from ruleproof.model.rules.quantities import is_plain_number
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask, exact, plain

_RISING = (Op.GT, Op.GE)


class Best(NamedTuple):
    gain: float
    feature: int
    inside: int = 0  # the last rank that passes, among the rows that count,
    outside: int = 1  # and the first that fails


def _roundest(low: Fraction, high: Fraction, *, with_high: bool) -> Fraction:
    """Between them, and taking in one end."""
    step = Fraction(10) ** math.ceil(math.log10(max(abs(low), abs(high))) + 1)
    while True:
        for size in (step, step / 2):
            multiple = math.floor(high / size) * size if with_high else math.ceil(low / size) * size
            if low < multiple if with_high else multiple < high:
                return multiple
        step /= 10


class Conditions:
    def __init__(self, examples: Examples, rich: DerivedConditions | None) -> None:
        self.encoding = Encoding(examples, replace(class_named("conjunction"), rich=rich))
        self.features = features = self.encoding.features
        self._codes = features.variables.codes()
        order = np.argsort(features.variable, kind="stable")
        variables, starts = np.unique(features.variable[order], return_index=True)
        self._own = dict(zip(variables.tolist(), np.split(order, starts[1:]), strict=True))

    @property
    def variables(self) -> list[int]:
        return list(self._own)

    def _best_of(self, own: Array, codes: Array, gains: Array) -> Iterable[Best]:
        features = self.features
        size = int(features.values[own].max()) + 1
        sums, occurs = np.bincount(codes, gains, size), np.bincount(codes, minlength=size) > 0
        if features.kinds[own[0]] in (EQUAL, UNEQUAL):
            kept = np.where(
                features.kinds[own] == EQUAL, sums[features.values[own]], sums.sum() - sums[features.values[own]]
            )
            yield Best(float(kept.max()), int(own[kept.argmax()]))
            return
        for feature in own.tolist():
            ranks, top = features.ranks(feature, np.arange(size)), int(features.top[feature])
            if top:
                kept = np.cumsum(np.bincount(ranks, sums, top + 1))[:top]
                cut, later = int(kept.argmax()), ranks[occurs & (ranks > kept.argmax())]
                yield Best(float(kept[cut]), feature, cut, int(later.min(initial=top)))

    def best(self, rows: Mask, gains: Array, variables: Iterable[int]) -> Best | None:
        """The first of the best, on these rows."""
        at = np.flatnonzero(rows)
        own = (self._own[variable] for variable in variables if variable in self._own)
        every = (
            best
            for features in own
            for best in self._best_of(features, self._codes[at, self.features.code_column[features[0]]], gains[at])
        )
        return max(every, key=lambda best: best.gain, default=None)

    def written(self, best: Best, like: Condition | None = None) -> Condition:
        """With the roundest threshold, as in a policy, and as strict a comparison as `like` has."""
        condition, _ = decoding.condition_in_gap(self.encoding, best.feature, best.inside, best.outside)
        variables, slot = self.features.variables, int(self.features.code_column[best.feature])
        is_on_number = condition.is_basic and is_plain_number(variables.table.column(condition.column))
        if not is_on_number or condition.op not in COMPARISONS or not best.inside:
            return condition
        values = variables.ranking.values[slot][:: -1 if condition.op in _RISING else 1]
        low, high = sorted(exact(plain(values[rank - 1])) for rank in (best.inside, best.outside))
        with_high = like is not None and like.op in (Op.GE, Op.LT)
        value = as_value(_roundest(low, high, with_high=with_high))
        lower, upper = (Op.GE, Op.LT) if with_high else (Op.GT, Op.LE)
        return (
            condition
            if isinstance(value, str)
            else replace(condition, op=lower if condition.op in _RISING else upper, value=value)
        )
