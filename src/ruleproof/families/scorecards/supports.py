"""The sets of a few splits on which some card fits, by implicit hitting sets.

A refutation of some splits gives a *need*: the other splits that could favour its positives. Every card that fits uses
one of them.
"""

from collections.abc import Iterator
from functools import reduce
from operator import and_

import numpy as np

from ruleproof.families.scorecards.fitting import Fitter, Refutation
from ruleproof.families.scorecards.partial_scorecards import PartialScorecard
from ruleproof.features.packing import row_set
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget

SplitSet = int  # a bit for each
_WHOLE_FLOATS = 2**53


def _members(splits: SplitSet) -> Iterator[int]:
    while splits:
        yield (splits & -splits).bit_length() - 1
        splits &= splits - 1


class Supports:
    def __init__(self, fitter: Fitter, splits: Splits) -> None:
        self.fitter = fitter
        self.splits = splits
        self.signs = fitter.axes.signs(splits.feature, splits.cut)
        self.needs: list[SplitSet] = []
        self.refutations: list[Refutation] = []  # that gave them
        self.branches = 1  # on the way down to where the search now is, multiplied: an estimate of its size (Knuth)

    def _need(self, refutation: Refutation, chosen: SplitSet) -> SplitSet:
        labels = self.fitter.labels
        if sum(refutation.multipliers) >= _WHOLE_FLOATS:
            return ((1 << len(self.splits)) - 1) & ~chosen
        signed = np.zeros(len(labels))
        signed[refutation.rows] = np.where(labels[refutation.rows], 1, -1) * refutation.multipliers
        lead = self.splits.sums(signed)
        helps = (lead != 0) & (lead * self.signs >= 0)
        return row_set(helps)

    def _search(
        self, chosen: SplitSet, barred: SplitSet, room: int, branches: int, budget: Budget
    ) -> Iterator[PartialScorecard | None]:
        self.branches = branches
        budget.charge(costs.CALL + costs.NEED * len(self.needs))
        unmet = [need & ~barred for need in self.needs if not need & chosen]
        if not unmet:
            answer = self.fitter.on([self.splits[at] for at in _members(chosen)], budget)
            if isinstance(answer, PartialScorecard):
                yield answer
                return
            self.refutations.append(answer)
            self.needs.append(self._need(answer, chosen))
            budget.charge(costs.SPLIT_SUMS_A_CELL * self.splits.cells)
            unmet = [self.needs[-1] & ~barred]
        yield None
        if not room:
            return
        options = reduce(and_, unmet) if room == 1 else min(unmet, key=int.bit_count)
        for at in _members(options):
            yield from self._search(chosen | 1 << at, barred, room - 1, branches * options.bit_count(), budget)
            barred |= 1 << at

    def within(self, most: int, budget: Budget) -> Iterator[PartialScorecard | None]:
        """A card for each least set of at most so many splits, and perhaps for others. None only marks a pause."""
        return self._search(0, 0, most, 1, budget)
