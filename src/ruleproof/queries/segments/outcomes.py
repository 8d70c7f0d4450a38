"""What a segment is to be high in: a label, or a measurement.

Either puts each row at one of a few *levels*, and a segment is judged by the weight of its rows at each level.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ruleproof.guarantees.significance import Counts, log_fisher, log_higher_scores
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch

_HIGHEST_SCORE = 5.0  # which the top 0.7% of the rows share
_SCORE_STEP = 0.125


class Outcome(ABC):
    @property
    @abstractmethod
    def shares(self) -> Array:
        """For each level, how much of a positive a row there counts as in the search, from 0 to 1."""

    @property
    def evidence_a_row(self) -> float:
        """The rows with labels that say as much as one of these."""
        return 1.0

    @abstractmethod
    def levels(self, batch: Batch) -> Array: ...

    @abstractmethod
    def log_p(self, inside: Array, among: Array, design_effect: float) -> float:
        """The log of the chance that so many of the rows `among`, drawn at random, are as high. Never too low."""

    def counts(self, by_level: Array) -> Counts:
        """As the search counts them."""
        return Counts(self.evidence_a_row * float(by_level @ self.shares), self.evidence_a_row * float(by_level.sum()))


@dataclass(frozen=True)
class OneLabel(Outcome):
    label: int

    @property
    def shares(self) -> Array:
        return np.arange(2)

    def levels(self, batch: Batch) -> Array:
        return np.where(batch.labels == self.label, 1, 0)

    def counts(self, by_level: Array) -> Counts:
        return Counts(int(by_level[1]), int(by_level.sum()))

    def log_p(self, inside: Array, among: Array, design_effect: float) -> float:
        return log_fisher(self.counts(inside), self.counts(among), design_effect)


@dataclass(frozen=True, eq=False)
class Measurement(Outcome):
    """A row is scored by its rank: minus the log of the share of the rows above it (Savage, 1956).

    So the high rows count most, but no one row can count for much however large it is.
    """

    edges: Array  # a level holds the amounts above one, up to the next
    scores: Array
    weights: Array  # of the levels, among the rows that the scores were set on

    @classmethod
    def of(cls, amounts: Array, weights: Array) -> "Measurement":
        order = np.argsort(amounts)
        amounts, weights = amounts[order], weights[order].astype(float)
        scores = -np.log(1 - (weights.cumsum() - weights / 2) / weights.sum())
        marks = np.searchsorted(scores, np.arange(0, _HIGHEST_SCORE, _SCORE_STEP)[1:])
        marked = amounts[marks.clip(max=len(amounts) - 1)]
        just_below = amounts[(np.searchsorted(amounts, marked) - 1).clip(0)]  # so that a common value stands alone
        is_common = np.isin(marked, marked[1:][marked[1:] == marked[:-1]]) | (marked == amounts[-1])
        edges = np.union1d(marked, just_below[is_common])
        edges = edges[edges < amounts[-1]]
        levels = np.searchsorted(edges, amounts)
        by_level = np.bincount(levels, weights)
        return cls(edges, np.bincount(levels, weights * scores.clip(max=_HIGHEST_SCORE)) / by_level, by_level)

    @property
    def shares(self) -> Array:
        return (self.scores - self.scores[0]) / (np.ptp(self.scores) or 1)

    @property
    def evidence_a_row(self) -> float:
        """Shares between 0 and 1 vary less than labels of the same mean would."""
        mean = np.average(self.shares, weights=self.weights)
        variance = np.average((self.shares - mean) ** 2, weights=self.weights)
        return float(mean * (1 - mean) / variance) if variance else 1.0

    def levels(self, batch: Batch) -> Array:
        assert batch.amounts is not None
        return np.searchsorted(self.edges, batch.amounts)

    def log_p(self, inside: Array, among: Array, design_effect: float) -> float:
        """The design effect is that of being high or not. Scores are more alike within a unit, by up to π / 2."""
        return log_higher_scores(inside, among, self.scores, 1 + (design_effect - 1) * math.pi / 2)
