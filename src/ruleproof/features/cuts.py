"""The search for the best cut. A storage sums statistics over each cut's rows, and a criterion scores the sums."""

from typing import NamedTuple, Protocol

import numpy as np

from ruleproof.features.criteria import Criterion
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

EVERY_ROW = slice(None)


class Literal(NamedTuple):
    """It holds on the rows whose rank on the feature is at most the cut.

    A set of categories is the `=` feature of its first value, with the codes of the `others`.
    """

    feature: int
    cut: int = 0
    others: tuple[int, ...] = ()

    @property
    def length(self) -> int:
        return 1 + len(self.others)


class BestCut(NamedTuple):
    literal: Literal
    score: float


class CutSums(NamedTuple):
    """Some cuts, feature by feature and rising within each. Of equally good cuts, the first is taken."""

    feature: Array
    cut: Array
    inside: Array  # for each statistic and cut, the sum over the rows that pass
    whole: Array  # for each statistic, the sum over all the rows

    @classmethod
    def along(cls, by_rank: Array, feature: int = 0, first_cut: int = 0) -> "CutSums":
        """Those between neighbouring ranks of one feature, from each statistic's sum at each rank."""
        running = by_rank.cumsum(axis=1)
        count = running.shape[1] - 1
        return cls(np.full(count, feature), np.arange(first_cut, first_cut + count), running[:, :-1], running[:, -1])

    def literal(self, place: int) -> Literal:
        return Literal(int(self.feature[place]), int(self.cut[place]))

    def take(self, places: Array) -> "CutSums":
        return CutSums(self.feature[places], self.cut[places], self.inside[:, places], self.whole)

    def scores(self, criterion: Criterion) -> Array:
        return criterion(self.inside, self.whole[:, None])

    def best(self, criterion: Criterion) -> BestCut | None:
        if not len(self.cut):
            return None
        scores = self.scores(criterion)
        place = int(scores.argmax())
        return BestCut(self.literal(place), float(scores[place]))

    def best_on_each_feature(self, scores: Array) -> Array:
        """Their places, in the order of the features."""
        if not len(scores):
            return np.zeros(0, np.int64)
        starts = np.append(0, np.flatnonzero(self.feature[1:] != self.feature[:-1]) + 1)
        highest = np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(scores)))
        places = np.flatnonzero(scores == highest)
        return places[np.searchsorted(places, starts)]

    def leading(self, scores: Array, most: int) -> list[int]:
        """The places of the best cuts, the best first, with no two on one feature."""
        if most == 1 and len(scores):
            return [int(scores.argmax())]
        places = self.best_on_each_feature(scores)
        return places[np.argsort(-scores[places], kind="stable")[:most]].tolist()


class Storage(Protocol):
    """The cells of some ordinal features, held in whatever way suits them."""

    def ranks(self, feature: int, rows: Rows | slice = EVERY_ROW) -> Array: ...

    def sums(self, rows: Rows, statistics: Array, features: Array | None = None) -> CutSums:
        """Over these rows, for the cuts on all features, or on these in this order.

        `statistics` has a line for each statistic and an entry for each example. A cut may be left out if it has the
        same sums as another on its feature.
        """
