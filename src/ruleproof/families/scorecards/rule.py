"""Scorecards: whole points for each condition met, and a total to reach."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import numpy as np

from ruleproof.model.points import Factor, Points
from ruleproof.model.rules.base import Rule, Size, width
from ruleproof.model.rules.code_lengths import BIT, count_nats, ordering_nats
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import Expression, SumAtLeast
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Table

MOST_TOTALS = 250  # that are counted one by one
_FITS_A_WORD = 2**62
_MOST_POINTS = 10**300


@dataclass(frozen=True)
class Award:
    condition: Condition
    points: int


@dataclass(frozen=True)
class Scorecard(Rule):
    """True where the points add up to `needed` or more.

    Its parts are its totals from the lowest up. If those are too many, its one part is the rows that it accepts.
    """

    awards: tuple[Award, ...]
    needed: int
    form: Literal["scorecard"] = "scorecard"

    @classmethod
    def of(cls, points: Points, needed: int) -> "Scorecard":
        """From points of one score, each for a single condition."""
        awards = (Award(factor.rule.conditions[0], factor.points[0]) for factor in points.factors)
        return cls(tuple(awards), needed - points.base[0])

    @classmethod
    def with_best_total(cls, points: Points, totals: Array, gains: Array) -> "Scorecard":
        """The one that gains most, given the totals of some rows and what it gains to accept each."""
        by_total = np.bincount(totals - totals.min(), gains)
        return cls.of(points, int(totals.min() + np.append(0, by_total.cumsum()).argmin()))

    @property
    def points(self) -> Points:
        return Points(tuple(Factor.on(award.condition, (award.points,)) for award in self.awards), (0,))

    @property
    def size(self) -> Size:
        return Size(1, width(self.conditions))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(award.condition for award in self.awards)

    @property
    def counted_totals(self) -> range:
        lowest = sum(min(0, award.points) for award in self.awards)
        highest = sum(max(0, award.points) for award in self.awards)
        return range(lowest, highest + 1) if highest - lowest < MOST_TOTALS else range(0)

    @property
    def sums_of_points(self) -> set[int]:
        """Every total that a row can reach is among them."""
        sums = {0}
        for award in self.awards:
            sums |= {total + award.points for total in sums}
        return sums

    @property
    def answers(self) -> tuple[bool, ...]:
        return tuple(total >= self.needed for total in self.counted_totals) or (True,)

    def totals(self, table: Table) -> Array:
        is_small = abs(self.needed) + sum(abs(award.points) for award in self.awards) < _FITS_A_WORD
        totals = np.zeros(table.rows, np.int64 if is_small else object)
        for award in self.awards:
            totals += award.condition.evaluate(table).astype(totals.dtype) * award.points
        return totals

    def evaluate(self, table: Table) -> Mask:
        return self.totals(table) >= self.needed

    def decided(self, table: Table) -> Iterator[Mask]:
        if not self.counted_totals:
            yield self.evaluate(table)
            return
        totals = self.totals(table)
        yield from (totals == total for total in self.counted_totals)

    def expression(self, columns: Mapping[str, Column]) -> Expression:
        awards = tuple((Decimal(award.points), award.condition) for award in self.awards)
        return SumAtLeast(awards, Decimal(self.needed))

    def fault(self, columns: Mapping[str, Column]) -> str | None:
        if any(abs(number) > _MOST_POINTS for number in (self.needed, *(award.points for award in self.awards))):
            return "its points are out of range"
        return super().fault(columns)

    def structure_nats(self, columns: int) -> float:
        numbers = (self.needed, *(award.points for award in self.awards))
        signed = sum(BIT + count_nats(abs(number)) for number in numbers)
        return count_nats(len(self.awards)) + signed - ordering_nats(self.awards)

    def description_length(self, of_condition: Callable[[Condition], float]) -> float:
        points = sum(math.log(abs(award.points) + 1) for award in self.awards)
        needed = math.log(sum(abs(award.points) for award in self.awards))
        return sum(map(of_condition, self.conditions)) + points + needed - math.lgamma(len(self.awards) + 1)

    def with_a_part_less(self) -> Iterator[tuple[str, Rule]]:
        for at, award in enumerate(self.awards):
            yield f"the points for {award.condition}", replace(self, awards=self.awards[:at] + self.awards[at + 1 :])

    def variants(self) -> Iterator[tuple[str, Rule]]:
        for needed in self.counted_totals:
            yield f"a total of {needed} instead of {self.needed}", replace(self, needed=needed)

    def __str__(self) -> str:
        if not self.awards:
            return "true" if self.needed <= 0 else "false"
        awards = ", ".join(f"{award.points} if {award.condition}" for award in self.awards)
        return f"points {{{awards}}} >= {self.needed}"
