"""From thresholds on features back to conditions and rules that people read."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.features.ordinal import DOWN_OR_MISSING, EQUAL, UNEQUAL, UP, UP_OR_MISSING
from ruleproof.model.rules import formulas
from ruleproof.model.rules.conditions import Condition, Op, category_test
from ruleproof.model.rules.formulas import Cnf, DecisionList, Dnf, Entry, negation
from ruleproof.model.rules.thresholds import date_between, number_between
from ruleproof.table.numbers import Array, Number, date_text, exact, plain
from ruleproof.table.table import Column, Kind

Style = Literal["middle", "closed", "open"]  # a threshold in the gap, on the last value in, or on the first value out


def _binary(column: Column, kind: int, code: int) -> Condition:
    if column.kind is Kind.CATEGORICAL:
        condition = category_test(column.name, column.categories[code])
    else:
        condition = Condition(column.name, (Op.FALSE, Op.TRUE, Op.MISSING)[code])
    return condition if kind == EQUAL else condition.negated(has_missing=column.has_missing)


class _Ordered:
    """One ordered feature, with its values by rank."""

    def __init__(self, encoding: Encoding, feature: int) -> None:
        features, kind = encoding.features, encoding.features.kinds[feature]
        self.column = encoding.examples.table.columns[features.columns[feature]]
        self.values = encoding.examples.ranking.values[features.slots[feature]]
        self.rising = kind in (UP, UP_OR_MISSING)
        self.or_missing = kind in (UP_OR_MISSING, DOWN_OR_MISSING)
        self.monotone = encoding.rule_class.monotone

    def value(self, rank: int) -> Number:
        if not len(self.values):
            return 0
        return plain(self.values[rank - 1 if self.rising else len(self.values) - rank])

    def _condition(self, op: Op, value: Number | str) -> Condition:
        if self.column.kind is Kind.DATE and not isinstance(value, str):
            value = date_text(value)
        return Condition(self.column.name, op, value, bool(self.or_missing))

    def closed(self, rank: int) -> Condition:
        if rank:
            return self._condition(Op.LE if self.rising else Op.GE, self.value(rank))
        return Condition(self.column.name, Op.MISSING) if self.or_missing and not self.monotone else self.open(0)

    def open(self, rank: int) -> Condition:
        if rank >= len(self.values) and self.column.has_missing and not self.or_missing:
            return self.closed(max(rank, 1)) if self.monotone else Condition(self.column.name, Op.PRESENT)
        return self._condition(Op.LT if self.rising else Op.GT, self.value(rank + 1))

    def middle(self, inside: int, outside: int) -> tuple[Condition, int]:
        """A condition that passes rank `inside` and fails rank `outside`, and the last rank that it passes."""
        if outside > len(self.values):
            return self.open(len(self.values)), len(self.values)
        if inside == 0:
            return self.closed(0), 0
        between: Callable[[Number, Number], Number | str | None]
        between = date_between if self.column.kind is Kind.DATE else number_between
        if (value := between(*sorted((self.value(inside), self.value(outside))))) is None:
            return self.closed(inside), inside
        condition = self._condition(Op.LE if self.rising else Op.GT, value)
        cut, low, high = exact(condition.threshold), inside, outside
        while high - low > 1:
            rank = (low + high) // 2
            low, high = (rank, high) if (exact(self.value(rank)) <= cut) == self.rising else (low, rank)
        return condition, low


def conditions(
    encoding: Encoding, term: Cuts, style: Style = "middle", rows: tuple[Array, Array] | None = None
) -> formulas.Term:
    """The term's conditions. They hold exactly the same of `rows` (bits of each side; by default all) as it does."""
    features, columns, term = encoding.features, encoding.examples.table.columns, term.copy()
    sides = list(zip((encoding.pos, encoding.neg), rows or (encoding.pos.all, encoding.neg.all), strict=True))
    result = []
    for feature in sorted(
        np.flatnonzero(term < features.top).tolist(), key=lambda at: (features.columns[at], features.kinds[at] % 2 == 0)
    ):
        if features.kinds[feature] in (EQUAL, UNEQUAL):
            result.append(
                _binary(columns[features.columns[feature]], features.kinds[feature], features.values[feature])
            )
            continue
        ordered, threshold = _Ordered(encoding, feature), int(term[feature])
        if style != "middle":
            result.append(ordered.open(threshold) if style == "open" else ordered.closed(threshold))
            continue
        term[feature] = features.top[feature]
        inside, outside = [], []
        for side, among in sides:
            others = side.covered(term, among)
            held = side.passing(feature, threshold, others)
            inside += [side.extreme(feature, held, highest=True)] if held.any() else []
            outside += [side.extreme(feature, others & ~held, highest=False)] if (others & ~held).any() else []
        condition, term[feature] = ordered.middle(max(inside, default=threshold), min(outside, default=threshold + 1))
        result.append(condition)
    return tuple(result)


def formula(encoding: Encoding, terms: list[Cuts], style: Style = "middle") -> Dnf | Cnf:
    return oriented(encoding, Dnf(tuple(conditions(encoding, term, style) for term in terms)))


def oriented(encoding: Encoding, cover: Dnf) -> Dnf | Cnf:
    return negation(cover, encoding.examples.table.columns) if encoding.rule_class.dual else cover


def decision_list(encoding: Encoding, entries: list[tuple[Cuts, bool]], default: bool) -> DecisionList:
    left, decoded = (encoding.pos.all, encoding.neg.all), []
    for term, positive in entries:
        decoded.append(Entry(conditions(encoding, term, rows=left), positive))
        left = (left[0] & ~encoding.pos.covered(term), left[1] & ~encoding.neg.covered(term))
    return DecisionList(tuple(decoded), default)
