"""A rule made of terms, while they are still cuts."""

from dataclasses import dataclass

import numpy as np

from ruleproof.features.encoding import CutVector, Encoding, Side
from ruleproof.features.packing import Bits


@dataclass(frozen=True)
class Solution:
    """Entries as in a decision list. A DNF is a list whose entries all say True and whose default is False."""

    entries: list[tuple[CutVector, bool]]
    default: bool = False

    @classmethod
    def of_terms(cls, terms: list[CutVector]) -> "Solution":
        return cls([(term, True) for term in terms])

    @property
    def terms(self) -> list[CutVector]:
        return [term for term, _ in self.entries]

    def _answered(self, side: Side, *, answer: bool) -> Bits:
        left, answered = side.all, np.zeros_like(side.all)
        for term, says in self.entries:
            covered = side.covered(term, left)
            left = left & ~covered
            if says == answer:
                answered |= covered
        return answered | left if self.default == answer else answered

    def wrong(self, encoding: Encoding) -> tuple[Bits, Bits]:
        """The positives and the negatives that it mislabels."""
        return self._answered(encoding.pos, answer=False), self._answered(encoding.neg, answer=True)

    def cost(self, encoding: Encoding) -> int:
        return int(encoding.examples.weights[encoding.join(*self.wrong(encoding))].sum())
