"""Whether a segment is more than chance, given the whole search. docs/derivations/guarantees.md derives it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleproof.guarantees.logistic import newton_fit
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.quantities import CALENDAR
from ruleproof.table.numbers import Array
from ruleproof.table.table import Column, Kind

_SUMMED = 20_000
# Under rich conditions, the shares of the chance of a false alarm
_BASIC = 0.8
_EACH_KIND = 0.04  # a difference; a ratio; a part of a date; `same as`; a test of a column's words
_TESTS_A_VALUE = 4  # above or not, with missing cells or without
_COMPARISONS = 8  # likewise, and strict or not
_CALENDAR_TESTS = 6 * 32  # those four and `=` and `!=`, on at most so many values


class Counts(NamedTuple):
    """Whole numbers, but for those by which segments of a measurement are scored."""

    positives: float
    rows: float

    @property
    def rate(self) -> float:
        return self.positives / self.rows if self.rows else 0.0

    def less(self, other: "Counts") -> "Counts":
        return Counts(self.positives - other.positives, self.rows - other.rows)

    def as_independent(self, design_effect: float) -> "Counts":
        """Those of as much evidence in independent rows, rounded against a high rate."""
        positives = math.floor(self.positives / design_effect)
        return Counts(positives, positives + math.ceil((self.rows - self.positives) / design_effect))

    def is_richer_than(self, other: "Counts") -> bool:
        return self.positives * other.rows > other.positives * self.rows


def _log_likelihood(counts: Counts) -> float:
    return sum(
        part * math.log(part / counts.rows) for part in (counts.positives, counts.rows - counts.positives) if part > 0
    )


def score(inside: Counts, whole: Counts) -> float:
    """The log-likelihood that two rates gain over one. Zero unless the rate inside is the higher."""
    if not inside.is_richer_than(whole):
        return 0.0
    return _log_likelihood(inside) + _log_likelihood(whole.less(inside)) - _log_likelihood(whole)


def _log_ways(among: float, chosen: float) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)


def log_fisher(inside: Counts, whole: Counts, design_effect: float = 1.0) -> float:
    """The log of the chance that so many rows drawn at random have so many positives, or more. Never too low."""
    if design_effect > 1:
        outside = whole.less(inside)
        negatives_outside = Counts(outside.rows - outside.positives, outside.rows).as_independent(design_effect)
        inside = inside.as_independent(design_effect)
        positives_outside = negatives_outside.rows - negatives_outside.positives
        whole = Counts(inside.positives + positives_outside, inside.rows + negatives_outside.rows)
    if not inside.is_richer_than(whole):
        return 0.0
    (positives, rows), negatives = inside, whole.rows - whole.positives
    first = _log_ways(whole.positives, positives) + _log_ways(negatives, rows - positives) - _log_ways(whole.rows, rows)
    most = min(rows, whole.positives)
    counts = np.arange(positives, min(most, positives + _SUMMED), dtype=float)
    ratios = (rows - counts) * (whole.positives - counts) / ((counts + 1) * (negatives - rows + counts + 1))
    terms = np.cumprod(ratios)
    rest = terms[-1] * ratios[-1] / (1 - ratios[-1]) if most > positives + _SUMMED else 0.0  # the ratios only fall
    return min(0.0, first + math.log1p(terms.sum() + rest))


def log_higher_scores(inside: Array, whole: Array, scores: Array, design_effect: float = 1.0) -> float:
    """The log of the chance that so many rows drawn at random have so high a sum of scores. Never too low.

    The arrays have an entry for each score, and the first two count its rows. It is Chernoff's bound for rows that are
    each drawn with the same chance, divided by the chance that just so many are.
    """
    rows, all_rows = int(inside.sum()), int(whole.sum())
    if not 0 < rows < all_rows or (inside @ scores) * all_rows <= (whole @ scores) * rows:
        return 0.0
    design = np.array([np.ones(len(scores)), scores - whole @ scores / all_rows])
    start = np.array([[math.log(rows / (all_rows - rows)), 0.0]])
    fit = newton_fit(design, np.array([whole - inside, inside], float), np.zeros(2), start)
    by_chance = _log_likelihood(Counts(rows, all_rows))
    exponent = max(0.0, -fit.loss - by_chance) if fit.weights[0, 1] > 0 else 0.0
    return min(0.0, -exponent / design_effect - (_log_ways(all_rows, rows) + by_chance))


def conditions_on(column: Column, values: int) -> int:
    """At most so many basic conditions select different rows, if the column has at most so many values."""
    if column.kind is Kind.CATEGORICAL:
        return 2 * len(column.categories) if len(column.categories) > 2 else 2
    values = 2 if column.kind is Kind.BOOLEAN else max(2, values)
    return _TESTS_A_VALUE * values - 2 if column.has_missing else 2 * (values - 1)


@dataclass(frozen=True)
class Prices:
    """A price is minus the log of a share of the chance of a false alarm. Nothing here may depend on the labels."""

    conditions: Mapping[str, int]  # on each column
    word_tests: Mapping[str, int] | None  # by column, its prefixes, needles and cuts; None without rich conditions
    rows: int
    most_literals: int
    untried_columns: int = 0

    def of_condition(self, condition: Condition) -> float:
        """The shares of all single conditions add up to 1 at most."""
        column = math.log(len(self.conditions) + self.untried_columns)
        if condition.is_basic:
            kind = 0.0 if self.word_tests is None else -math.log(_BASIC)
            return kind + column + math.log(self.conditions[condition.column])
        kind = column - math.log(_EACH_KIND)
        if condition.kind.name == "sameness":
            return kind + column + math.log(2)
        if condition.kind.name in ("prefix", "containing", "band"):
            return kind + math.log(2 * (self.word_tests or {})[condition.column])
        if condition.derived in CALENDAR:
            return kind + math.log(len(CALENDAR) * _CALENDAR_TESTS)
        if not condition.quantity.is_pair:  # no share was set aside for its kind
            return math.inf
        values = min(self.rows, math.prod(self.conditions[name] for name in condition.columns))
        return (
            kind + column + math.log(2 * (_COMPARISONS if condition.is_comparison else _TESTS_A_VALUE * (values + 1)))
        )

    def of_segment(self, literals: Sequence[Condition]) -> float:
        """Each size has an equal share. Literals can be drawn in any order, and a set is its values' `=`."""
        orders = math.lgamma(len(set(literals)) + 1)
        return math.log(self.most_literals) + sum(map(self.of_condition, literals)) - orders

    def of_one_more(self, condition: Condition) -> float:
        """For its test given the others: never less than the log of the number of basic conditions."""
        return max(self.of_condition(condition), math.log(sum(self.conditions.values()) + 2 * self.untried_columns))


def least_detectable(rows: int, whole: Counts, price: float, confidence: float) -> int | None:
    """The fewest positives with which a segment of so many rows is significant, if any are enough."""

    def is_significant(positives: int) -> bool:
        return log_fisher(Counts(positives, rows), whole) + price <= math.log1p(-confidence)

    too_few, enough = 0, min(rows, int(whole.positives))
    if not is_significant(enough):
        return None
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_significant(middle) else (middle, enough)
    return enough
