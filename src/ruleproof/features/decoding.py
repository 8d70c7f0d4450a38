"""From cuts on ordinal features back to conditions and rules that people read."""

import operator
from bisect import bisect_left
from collections.abc import Callable
from enum import Enum, auto
from fractions import Fraction

import numpy as np

from ruleproof.features.encoding import BothSides, CutVector, Encoding
from ruleproof.features.ordinal import DOWN_OR_MISSING, EQUAL, UNEQUAL, UP, UP_OR_MISSING, OrdinalFeatures
from ruleproof.features.rewording import plainest_term, plainest_terms
from ruleproof.model.classes import Signs
from ruleproof.model.rules.conditions import MIRRORED, Condition, Op
from ruleproof.model.rules.formulas import DecisionList, Dnf, Entry, Term
from ruleproof.model.rules.quantities import Derivation, Quantity
from ruleproof.model.rules.thresholds import are_whole, as_value, threshold_in, value_between
from ruleproof.table.numbers import Number, exact, plain
from ruleproof.table.table import Kind

_BOOLEAN_TESTS = (Op.FALSE, Op.TRUE, Op.MISSING)  # by code
_OPERATORS = {Op.LT: operator.lt, Op.LE: operator.le, Op.GE: operator.ge, Op.GT: operator.gt}
_WRITTEN_LAST = (EQUAL, UP, UP_OR_MISSING)  # so that a range reads `x > a and x <= b`


class Threshold(Enum):
    MIDDLE = auto()  # in the gap
    OPEN = auto()  # on the first value that fails


def _binary(features: OrdinalFeatures, feature: int) -> Condition:
    variable, code = int(features.variable[feature]), int(features.values[feature])
    column = features.variables.described[variable]
    if column.kind is not Kind.CATEGORICAL:
        condition = features.variables.condition(variable, _BOOLEAN_TESTS[code])
    else:
        condition = features.variables.set_condition(variable, [code])
    return condition if features.kinds[feature] == EQUAL else condition.negated(has_missing=column.has_missing)


def _last_passing(inside: int, outside: int, passes: Callable[[int], bool]) -> int:
    """By bisection between a rank that passes and one that fails."""
    return inside + bisect_left(range(inside + 1, outside), True, key=lambda rank: not passes(rank))


class _Ordered:
    """One ordered feature, with its values by rank."""

    def __init__(self, encoding: Encoding, feature: int) -> None:
        features = encoding.features
        self.variables = features.variables
        self.variable = int(features.variable[feature])
        self.column = self.variables.described[self.variable]
        self.values = self.variables.ranking.values[features.code_column[feature]]
        self.rising = features.kinds[feature] in (UP, UP_OR_MISSING)
        self.or_missing = features.kinds[feature] in (UP_OR_MISSING, DOWN_OR_MISSING)
        self.monotone = encoding.rule_class.monotone

    def value(self, rank: int) -> Number:
        if not len(self.values):
            return 0
        return plain(self.values[rank - 1 if self.rising else len(self.values) - rank])

    def _comparison(self, op: Op, value: Number | str) -> Condition:
        return self.variables.condition(self.variable, op, value, or_missing=self.or_missing)

    def closed(self, cut: int) -> Condition:
        if cut:
            return self._comparison(Op.LE if self.rising else Op.GE, self.column.value_of(self.value(cut)))
        if self.or_missing and not self.monotone:
            return self.variables.condition(self.variable, Op.MISSING)
        return self.open(0)

    def open(self, cut: int) -> Condition:
        if cut >= len(self.values) and self.column.has_missing and not self.or_missing:
            return self.closed(max(cut, 1)) if self.monotone else self.variables.condition(self.variable, Op.PRESENT)
        return self._comparison(Op.LT if self.rising else Op.GT, self.column.value_of(self.value(cut + 1)))

    def middle(self, inside: int, outside: int) -> tuple[Condition, int]:
        """A condition that passes rank `inside` and fails rank `outside`, and the last rank that it passes."""
        if outside > len(self.values):
            return self.open(len(self.values)), len(self.values)
        if inside == 0:
            return self.closed(0), 0
        low, high = sorted((self.value(inside), self.value(outside)))
        value = value_between(self.column, low, high, whole=are_whole(self.column, self.values))
        if value is None:
            return self.closed(inside), inside
        condition = self._comparison(Op.LE if self.rising else Op.GT, value)
        threshold = exact(Condition(self.column.name, Op.LE, value).threshold_on(self.column))
        last = _last_passing(inside, outside, lambda rank: (exact(self.value(rank)) <= threshold) == self.rising)
        return condition, last


class _OfPair(_Ordered):
    """A difference or ratio. Its values need not be decimals, so thresholds lie only in gaps."""

    def __init__(self, encoding: Encoding, feature: int, pair: Quantity) -> None:
        super().__init__(encoding, feature)
        self.pair, self.slot = pair, int(encoding.features.code_column[feature])
        self.every = encoding.every
        self.is_negated = encoding.rule_class.signs is Signs.NEGATED_FIRST  # so its opposite is what will be printed

    def _exactly(self, rank: int) -> Fraction:
        return self.variables.exact_value(self.pair, self.slot, rank - 1 if self.rising else len(self.values) - rank)

    def _compares_alike(self) -> bool:
        """Whether `a > b` may stand for `a / b > 1`. It may not where each condition is wanted as it is."""
        return not self.every and not (self.variables.table.cells(self.pair.columns[-1]).astype(float) <= 0).any()

    def _is_whole(self) -> bool:
        table = self.variables.table
        return self.pair.derived is Derivation.DIFFERENCE and all(
            are_whole(table.column(name), table.cells(name)[self.values]) for name in self.pair.columns
        )

    def middle(self, inside: int, outside: int) -> tuple[Condition, int]:
        if outside > len(self.values):
            return self.variables.condition(self.variable, Op.PRESENT), len(self.values)
        if inside == 0 and self.or_missing:
            return self.variables.condition(self.variable, Op.MISSING), 0
        failing = self._exactly(outside)
        low, high = sorted((self._exactly(inside) if inside else failing + (-1 if self.rising else 1), failing))
        pair, shift = self.pair, 0
        if pair.derived is Derivation.RATIO and low <= 1 <= high and self._compares_alike():
            pair, shift = pair._replace(derived=Derivation.DIFFERENCE), 1  # a / b - 1 has the sign of a - b
        low, high, is_difference = low - shift, high - shift, pair.derived is Derivation.DIFFERENCE
        threshold = threshold_in(low, high, is_difference=is_difference, whole=self._is_whole())
        is_open_gap = threshold == 0 and low < 0 < high  # so that either will do, and the strict comparison is printed
        is_below = threshold == high or (is_open_gap and self.rising != self.is_negated)
        upper, lower = (Op.LT, Op.GE) if is_below else (Op.LE, Op.GT)
        op = upper if self.rising else lower
        last = _last_passing(inside, outside, lambda rank: _OPERATORS[op](self._exactly(rank) - shift, threshold))
        if is_difference and (threshold < 0 or (threshold == 0 and self.rising != self.is_negated)):
            pair, op, threshold = pair.swapped, MIRRORED[op], -threshold  # to read `b - a > 3` and `b > a`
        return Condition.on(pair, op, as_value(threshold), or_missing=self.or_missing), last


def _ordered(encoding: Encoding, feature: int) -> _Ordered:
    subject = encoding.features.variables.subject(int(encoding.features.variable[feature]))
    if isinstance(subject, Quantity) and subject.is_pair:
        return _OfPair(encoding, feature, subject)
    return _Ordered(encoding, feature)


def _gap(encoding: Encoding, term: CutVector, feature: int, rows: BothSides) -> tuple[int, int]:
    """Among the rows that the term's other literals pass: the highest rank that this one passes, and the next."""
    cut, others = int(term[feature]), term.copy()
    others[feature] = encoding.top[feature]
    inside, outside = [], []
    for side, among in zip((encoding.pos, encoding.neg), rows, strict=True):
        candidates = side.covered(others, among)
        passing = side.passing(feature, cut, candidates)
        if passing.any():
            inside.append(side.highest(feature, passing))
        if (failing := candidates & ~passing).any():
            outside.append(side.lowest(feature, failing))
    return max(inside, default=cut), min(outside, default=cut + 1)


def in_reading_order(encoding: Encoding, used: list[int]) -> list[int]:
    features = encoding.features
    return sorted(used, key=lambda at: (features.variable[at], features.kinds[at] in _WRITTEN_LAST))


def condition_in_gap(encoding: Encoding, feature: int, inside: int, outside: int) -> tuple[Condition, int]:
    """One that passes rank `inside` and fails rank `outside`, and the last rank that it passes."""
    if encoding.features.kinds[feature] in (EQUAL, UNEQUAL):
        return _binary(encoding.features, feature), 0
    return _ordered(encoding, feature).middle(inside, outside)


def conditions(
    encoding: Encoding, term: CutVector, threshold: Threshold = Threshold.MIDDLE, rows: BothSides | None = None
) -> Term:
    """The term's conditions. They cover exactly the same of `rows` (of each side; by default all) as it does."""
    features, term = encoding.features, term.copy()
    used = np.flatnonzero(term < encoding.top).tolist()
    sets, result = encoding.sets_in(term), []
    for feature in in_reading_order(encoding, used):
        variable = int(features.variable[feature])
        if variable in sets and features.kinds[feature] == UNEQUAL:
            if (member_of := features.variables.set_condition(variable, sets[variable])) not in result:
                result.append(member_of)
            continue
        if features.kinds[feature] in (EQUAL, UNEQUAL):
            result.append(_binary(features, feature))
            continue
        ordered = _ordered(encoding, feature)
        if threshold is Threshold.OPEN:
            result.append(ordered.open(int(term[feature])))
        else:
            gap = _gap(encoding, term, feature, rows or (encoding.pos.all, encoding.neg.all))
            condition, term[feature] = ordered.middle(*gap)
            result.append(condition)
    return tuple(result)


def dnf(encoding: Encoding, terms: list[CutVector], threshold: Threshold = Threshold.MIDDLE) -> Dnf:
    """Where every condition is encoded, each is wanted as it is. Otherwise the plainest is written."""
    if threshold is Threshold.MIDDLE and not encoding.every:
        terms = plainest_terms(encoding, terms)
    return Dnf(tuple(conditions(encoding, term, threshold) for term in terms))


def decision_list(encoding: Encoding, entries: list[tuple[CutVector, bool]], *, default: bool) -> DecisionList:
    reaching, decoded = (encoding.pos.all, encoding.neg.all), []
    for term, answer in entries:
        taken = encoding.covered(term, reaching)
        left = reaching[0] & ~taken[0], reaching[1] & ~taken[1]
        written = term if encoding.every else plainest_term(encoding, term, taken, left)
        decoded.append(Entry(conditions(encoding, written, rows=reaching), answer))
        reaching = left
    return DecisionList(tuple(decoded), default)
