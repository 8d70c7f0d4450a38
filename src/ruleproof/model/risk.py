"""The risk model: points, and the chance of each label that goes with their totals."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ruleproof.model.amounts import Amount
from ruleproof.model.bands import Band
from ruleproof.model.held_out import HeldOut
from ruleproof.model.points import Points
from ruleproof.model.rules import Rule
from ruleproof.model.rules.words import word_text
from ruleproof.table.numbers import Array


class Risk(NamedTuple):
    total: int
    risk: float
    rows: Amount
    positives: Amount


@dataclass(frozen=True)
class RiskFormula:
    """Each score is its offset plus `step` times its total. guarantees/logistic.py turns scores into chances."""

    points: Points
    step: float
    offsets: tuple[float, ...]

    @property
    def odds_a_point(self) -> float:
        return math.exp(self.step)

    def scores(self, totals: Array) -> Array:
        return (self.step * totals.T + self.offsets).T


@dataclass(frozen=True, kw_only=True)
class RiskModel(RiskFormula):
    """It was learned from all rows. `auc` is that of its `stand_in`, learned like it without the held-out ones."""

    text: str
    literals: int
    auc: float | None = None  # with several labels, the mean for each against the rest
    bands: tuple[Band, ...] = ()
    totals: tuple[Risk, ...] = ()  # of two labels: each total that some row has
    close_rows: int = 0  # so near a threshold on a difference or ratio that SQL may see a tie
    stand_in: RiskFormula | None = None
    held_out: HeldOut | None = None

    @property
    def rules(self) -> list[Rule]:
        """Every rule that it holds, its stand-in's too."""
        formulas = [self] if self.stand_in is None else [self, self.stand_in]
        of_bands = (band.rule for band in self.bands if band.rule is not None)
        return [*(factor.rule for formula in formulas for factor in formula.points.factors), *of_bands]


def points_text(points: Points, labels: tuple[object, ...]) -> str:
    if len(points.base) == 1:
        return f"points {points.text()}"
    return ",\n".join(f"{word_text(str(label))} {points.text(score)}" for score, label in enumerate(labels))
