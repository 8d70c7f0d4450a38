"""A proved ceiling on every segment's score, which meets the best one if the work allows.

A search that prunes all that cannot beat some *aim* shows that the best score is the aim at most, or what it found. A
high aim is quick to search for, so the ceiling comes down in steps for as long as those stay affordable.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ruleproof.features.cuts import Literal
from ruleproof.features.packing import Bits, pack
from ruleproof.guarantees.significance import Counts, score
from ruleproof.queries.segments import kernels
from ruleproof.queries.segments.space import Scored, SegmentSpace
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge
from ruleproof.table.numbers import Array

_SPANS_A_FEATURE = 16
_MOST_ITEM_WORDS = 20_000_000
_AIMS = (0.55, 0.35, 0.22, 0.13, 0.07, 0.03, 0.0)  # as shares of the way from the best score up to the first ceiling
_GROWTH = 8  # a step may take so many times the work of the last


def _digits(weights: Array) -> Bits:
    return pack(weights >> np.arange(int(weights.max(initial=1)).bit_length())[:, None] & 1 == 1)


def _weights_of(sets: Bits, digits: Bits) -> Array:
    rows_by_digit = (np.bitwise_count(sets & digit).sum(axis=-1, dtype=np.int64) for digit in digits)
    return np.sum([rows << at for at, rows in enumerate(rows_by_digit)], axis=0)


def _subsets(positives: list[int], size: int, needed: int, first: int = 0) -> Iterator[tuple[int, ...]]:
    """Of places in a falling list, whose entries add up to what is needed."""
    if not size:
        yield ()
        return
    for at in range(first, len(positives) - size + 1):
        if sum(positives[at : at + size]) < needed:
            return
        yield from ((at, *rest) for rest in _subsets(positives, size - 1, needed - positives[at], at + 1))


class Proof:
    def __init__(self, space: SegmentSpace, most_literals: int, best: Scored) -> None:
        self.space = space
        self.most_literals = most_literals
        self.best = best
        self.ceiling = self._if_pure(int(space.whole.positives))
        self._aim = 0.0
        self._items: kernels.Items | None = None
        encoding, (positives, rows) = space.encoding, space.whole
        digits = (_digits(space.examples.weights[side.rows]) for side in (encoding.pos, encoding.neg))
        self._scales = kernels.Scales(next(digits), next(digits), float(positives), float(rows - positives))

    @property
    def is_done(self) -> bool:
        return self.ceiling <= self.best.score + kernels.SLACK

    def _if_pure(self, positives: int) -> float:
        return score(Counts(positives, positives), self.space.whole)

    def _fewest_positives(self, to_beat: float) -> int:
        return bisect_right(range(int(self.space.whole.positives) + 1), to_beat, key=self._if_pure)

    def _spans(self, fewest: int) -> Array:
        """Only cuts at a positive's rank can be best, and only those that keep enough positives."""
        space, encoding = self.space, self.space.encoding
        binary = np.flatnonzero(encoding.top == 1)
        passing = ~encoding.pos.planes[encoding.start[binary]] & encoding.pos.among(space.left)
        kept = _weights_of(passing, self._scales.pos)
        spans = [(feature, 0, 0) for feature in binary[kept >= fewest].tolist()]
        positives = space.left & space.examples.labels
        for feature in np.flatnonzero(encoding.top > 1).tolist():
            ranks = space.storage.ranks(feature)[positives]
            by_rank = np.bincount(ranks, space.examples.weights[positives])[: encoding.top[feature]]
            cuts = np.flatnonzero((by_rank > 0) & (by_rank.cumsum() >= fewest))
            if len(cuts):
                spans += [(feature, run[0], run[-1]) for run in np.array_split(cuts, min(len(cuts), _SPANS_A_FEATURE))]
        return np.array(spans, np.int64).reshape(-1, 3)

    def _made_items(self) -> kernels.Items:
        pos, neg = self.space.encoding.pos, self.space.encoding.neg
        spans = self._spans(self._fewest_positives(self.best.score))
        if len(spans) * (len(pos.all) + len(neg.all)) > _MOST_ITEM_WORDS:
            raise TooLarge
        items = kernels.Items(spans, *(np.empty((len(spans), len(side.all)), np.uint64) for side in (pos, neg)))
        for at, (feature, low, high) in enumerate(spans.tolist()):
            items.pos[at], items.neg[at] = pos.passing(feature, high, pos.all), neg.passing(feature, low, neg.all)
        return items

    def _search_items(self, pos: Bits, neg: Bits, sets: tuple[Literal, ...], room: int, budget: Budget) -> None:
        self._items = self._items or self._made_items()
        words, to_beat = int(budget.work_left / costs.SEGMENT_A_WORD), max(self._aim, self.best.score)
        record = kernels.Record(np.array([to_beat], float), np.empty((room, 2), np.int64), np.array([words]))
        rows = self.space.encoding.packed._replace(positives=pos, negatives=neg)
        kernels.branch_and_bound(rows, self._items, self._scales, room, record, budget.stop)
        if record.score[0] > to_beat:
            found = (Literal(*literal) for literal in record.literals.tolist() if literal[0] != kernels.NO_FEATURE)
            self.best = self.space.scored([*sets, *found])
        budget.charge(costs.SEGMENT_CALL + costs.SEGMENT_A_WORD * (words - record.work[0]))
        if record.work[0] < 0 or budget.stop[0] or budget.over:
            raise TimeUp

    def _search(self, pos: Bits, neg: Bits, sets: tuple[Literal, ...], room: int, budget: Budget) -> None:
        """These sets with any items, and then with a set on each later variable too."""
        self._search_items(pos, neg, sets, room, budget)
        space, encoding = self.space, self.space.encoding
        for variable, tests in space.equalities.items() if room > 1 else ():
            if sets and variable <= space.features.variable[sets[-1].feature]:
                continue
            positives = _weights_of(~encoding.pos.planes[encoding.start[tests]] & pos, self._scales.pos)
            budget.charge(costs.SEGMENT_CALL + costs.SEGMENT_A_WORD * len(tests) * len(pos))
            codes = np.argsort(-positives, kind="stable")[: np.count_nonzero(positives)]
            fewest = self._fewest_positives(max(self._aim, self.best.score))
            longest = min(room, (len(tests) - 1) // 2)  # a longer set is no shorter than `!=` of the rest
            for size in range(2, longest + 1):
                for places in _subsets(positives[codes].tolist(), size, fewest):
                    chosen = codes[list(places)]
                    planes = encoding.start[tests[chosen]]
                    outside = [np.bitwise_and.reduce(side.planes[planes]) for side in (encoding.pos, encoding.neg)]
                    literals = (*sets, space.set_of(variable, chosen.tolist()))
                    self._search(pos & ~outside[0], neg & ~outside[1], literals, room - size, budget)

    def aim_at(self, aim: float, budget: Budget) -> bool:
        """Says whether the search was complete."""
        self._aim, encoding = aim, self.space.encoding
        with suppress(TimeUp, TooLarge):
            budget.check()
            pos, neg = encoding.pos.among(self.space.left), encoding.neg.among(self.space.left)
            self._search(pos, neg, (), self.most_literals, budget)
            self.ceiling = min(self.ceiling, max(aim, self.best.score))
            return True
        return False

    def descend(self, first_work: float, budget: Budget) -> None:
        highest, work = self.ceiling, first_work
        for share in _AIMS:
            step = budget.child(work=min(work, budget.work_left))
            if self.is_done or not self.aim_at(self.best.score + share * (highest - self.best.score), step):
                return
            work = first_work + _GROWTH * step.spent
