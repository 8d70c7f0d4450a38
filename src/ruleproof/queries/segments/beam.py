"""Good segments quickly: beam search, and then each literal in turn replaced by the best in its place."""

from collections.abc import Iterator, Sequence

import numpy as np

from ruleproof.features.cuts import CutSums, Literal
from ruleproof.features.ordinal import EQUAL, UP
from ruleproof.guarantees.significance import Counts, score
from ruleproof.queries.segments.kernels import SLACK
from ruleproof.queries.segments.space import NOTHING, Scored, SegmentSpace, length
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.table.numbers import Array

_BAND_LIFTS = (1.3, 2, 5, 20)
_WORK_A_BIN = 10
_POLISHED = 3
_SCORE_PLACES = 6
_POLISHING_ROUNDS = 3
_AWKWARD = 1e-7  # to break ties: for fewer literals, and against `!=`, `or missing` and derived values


class Beam:
    """A segment's *merit* is its score less the prices of its literals, of which each feature has one."""

    def __init__(self, space: SegmentSpace, most_literals: int, prices: Array | float, budget: Budget) -> None:
        self.space = space
        self.most_literals = most_literals
        self.budget = budget
        self.prices = prices + _AWKWARD * np.select([space.is_derived, ~space.features.plain], [3, 2], 1)

    def merit(self, segment: Scored) -> float:
        return segment.score - sum(self.prices[literal.feature] * length([literal]) for literal in segment.literals)

    def _sets(self, sums: CutSums, scores: Array, room: int) -> Iterator[tuple[float, Literal]]:
        """The values in order of what they add at the rate of the best single one."""
        space = self.space
        for variable, tests in space.equalities.items() if room > 1 else ():
            places = np.searchsorted(sums.feature, tests)
            (negatives, positives), best = sums.inside[:, places], int(scores[places].argmax())
            price_of_a_negative = (positives[best] + 1) / (negatives[best] + 1) / 2
            longest = min(room, (len(tests) - 1) // 2)
            codes = np.argsort(price_of_a_negative * negatives - positives, kind="stable")[:longest]
            for size in range(2, len(codes) + 1):
                inside = Counts(positives[codes[:size]].sum(), (positives + negatives)[codes[:size]].sum())
                yield score(inside, space.whole), space.set_of(variable, codes[:size].tolist())

    def _longer(self, literals: Sequence[Literal], most: int) -> list[Scored]:
        """The best ways to add a literal."""
        sums = self.space.sums(self.space.rows_of(literals))
        scores = sums.scores(self.space.criterion)
        leading = sums.leading(scores - self.prices[sums.feature], most)
        options = [(float(scores[at]), sums.literal(at)) for at in leading]
        options += self._sets(sums, scores, self.most_literals - length(literals))
        longer = (Scored(gain, (*literals, literal)) for gain, literal in options if gain > 0)
        return sorted(longer, key=self.merit, reverse=True)[:most]

    def _bands(self) -> Iterator[Scored]:
        """Two cuts on one column. A narrow band can stand out though neither of its cuts does."""
        space, features = self.space, self.space.features
        sums, (all_positives, rows) = space.sums(space.left), space.whole
        for up in np.flatnonzero((features.kinds == UP) & (features.top > 2) & ~space.is_derived).tolist():
            values, (first, after) = int(features.values[up]), np.searchsorted(sums.feature, [up, up + 1])
            cuts = np.append(sums.cut[first:after], features.top[up])
            negatives, positives = np.column_stack([sums.inside[:, first:after], sums.whole])
            options = []
            for lift in _BAND_LIFTS:  # at this price of a negative, the run of values that gains most
                gains = positives - negatives * lift * all_positives / (rows - all_positives)
                end = int((gains - np.minimum.accumulate(gains)).argmax())
                start = int(gains[: end + 1].argmin())
                hits = positives[end] - positives[start]
                gain = score(Counts(hits, hits + negatives[end] - negatives[start]), space.whole)
                if start and cuts[end] < values and gain > 0:
                    band = Literal(up, int(cuts[end])), Literal(up + 1, values - int(cuts[start]))  # DOWN follows UP
                    options.append(Scored(gain, band))
            yield max(options, default=NOTHING)

    def from_each_value(self) -> Scored:
        """For a pair of conditions neither of which stands out: each category in turn, with the best to add to it."""
        space = self.space
        equal = np.flatnonzero(space.features.kinds == EQUAL)
        scores = space.best_cuts(np.flatnonzero(space.left), space.statistics, space.criterion)[0][equal]
        pairs = []
        for feature in equal[np.argsort(-scores, kind="stable")].tolist() if self.most_literals > 1 else ():
            if self.budget.over:
                break
            pairs += self._longer([Literal(feature)], 1)
            bins = space.storage.bin_count + len(space.left)
            self.budget.charge(costs.SEGMENT_CALL + costs.HISTOGRAM_CELL * _WORK_A_BIN * bins)
        return self.polished(max(pairs, key=self.merit, default=NOTHING))

    def polished(self, segment: Scored) -> Scored:
        for _ in range(_POLISHING_ROUNDS):
            before = segment
            for literal in before.literals:
                if literal in segment.literals and not self.budget.over:
                    others = tuple(kept for kept in segment.literals if kept != literal)
                    segment = max(segment, self.space.scored(others), *self._longer(others, 1), key=self.merit)
            if segment == before:
                break
        return segment

    def best(self, width: int) -> Scored:
        """The first level is searched however late it is."""
        level, seen = [NOTHING], [NOTHING]
        while level and (len(seen) == 1 or not self.budget.over):
            longer = [
                longer_one
                for parent in level
                if parent is NOTHING or not self.budget.over
                for longer_one in self._longer(parent.literals, width)
                if abs(longer_one.score - parent.score) > SLACK
            ]
            if len(seen) == 1 and self.most_literals > 1:
                longer += filter(lambda band: band.literals, self._bands())
            # To tell them apart by score is as good as by rows.
            by_score = {round(scored.score, _SCORE_PLACES): scored for scored in sorted(longer, key=self.merit)}
            kept = sorted(by_score.values(), key=self.merit, reverse=True)[:width]
            seen += kept
            level = [scored for scored in kept if length(scored.literals) < self.most_literals]
        finalists = sorted(seen[1:], key=self.merit, reverse=True)[: min(width, _POLISHED)]
        return max(map(self.polished, finalists), key=self.merit, default=NOTHING)
