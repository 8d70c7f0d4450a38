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

_CAPPED_SHARE = 0.1  # of the rows on either side of the median
_LEVELS = 40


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


def _quantile(amounts: Array, weights: Array, share: float) -> float:
    return float(np.quantile(amounts, share, weights=weights, method="inverted_cdf"))


@dataclass(frozen=True, eq=False)
class Measurement(Outcome):
    """A row is scored by its amount, with the highest and the lowest capped, so that no one row counts for much.

    Ranks would do that too, but they call a group high whose amounts are only more spread, and one low that has many
    zeros and most of the total.
    """

    edges: Array  # a level holds the amounts above one, up to the next
    scores: Array  # the mean of each level's capped amounts
    weights: Array  # of the levels, among the rows that the scores were set on

    @classmethod
    def of(cls, amounts: Array, weights: Array) -> "Measurement":
        weights = weights.astype(float)
        median = _quantile(amounts, weights, 1 / 2)
        is_below, is_above = (amounts < median) & (weights > 0), (amounts > median) & (weights > 0)
        low = _quantile(amounts[is_below], weights[is_below], _CAPPED_SHARE) if is_below.any() else median
        high = _quantile(amounts[is_above], weights[is_above], 1 - _CAPPED_SHARE) if is_above.any() else median
        capped, edges = amounts.clip(low, high), np.linspace(low, high, _LEVELS, endpoint=False)
        is_taken = np.bincount(np.searchsorted(edges, capped), weights, _LEVELS + 1) > 0
        edges = edges[np.flatnonzero(is_taken)[:-1]]
        levels = np.searchsorted(edges, capped)
        by_level = np.bincount(levels, weights)
        return cls(edges, np.bincount(levels, weights * capped) / by_level, by_level)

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
        return log_higher_scores(inside, among, self.shares, 1 + (design_effect - 1) * math.pi / 2)
