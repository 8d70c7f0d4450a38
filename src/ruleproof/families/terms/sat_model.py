"""A SAT model of a rule with a fixed number of *slots* for terms, to which rows are added as they are needed.

For each slot, feature and rank met so far, one variable says "this slot's term excludes that rank". Each implies the
one for the next rank up (the order encoding), so a row costs one literal a feature however many thresholds there are.
A term misses a row just if it excludes the row's rank on some feature.

With fewer rows there are only fewer clauses. So if the model has no solution, neither has the one with all rows.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ruleproof.families.terms.solution import Solution
from ruleproof.features.encoding import BothSides, CutVector, Encoding
from ruleproof.runtime import costs
from ruleproof.search.portfolio import Steps
from ruleproof.solvers.sat import Sat
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask

_ROWS_A_NEW_ROW = 64  # each solution's mistakes add one row of each label, and one more for so many that are in


class TermModel(ABC):
    """Variables that every slot has are numbered together: that of slot s is the first slot's plus s."""

    def __init__(self, encoding: Encoding, slots: int, *, soft: bool = False, seed: int = 0) -> None:
        """With `soft`, each row binds only while its selector is true."""
        self.encoding = encoding
        self.slots = slots
        self.soft = soft
        self.sat = Sat()
        self.random = np.random.default_rng(seed)
        self.says_true = self.sat.new(slots + 1)  # for each slot, and then for a list's default
        self.selectors: dict[int, int] = {}  # by example; 0 in a model that is not soft
        self._ranks_met: list[list[int]] = [[] for _ in encoding.top]
        self._excludes: dict[tuple[int, int], int] = {}
        self.features = np.flatnonzero(encoding.top > 0)
        # A term has a literal on a feature just if it excludes the highest rank.
        in_first_slot = [self.excludes(feature, int(encoding.top[feature])) for feature in self.features.tolist()]
        self.used = np.array(in_first_slot, np.int64)[None, :] + np.arange(slots)[:, None]
        self.literals = self.used.copy()  # likewise, but one for each literal that is written
        for exclusions in encoding.exclusions.values():
            self._count_as_set(np.searchsorted(self.features, exclusions))
        width = encoding.rule_class.max_width
        if width is not None and width < len(self.features):
            for literals in self.literals.tolist():
                self.sat.add([-self.sat.counter(literals, width)[width]])
        most = encoding.rule_class.max_literals
        if most is not None and most < self.literals.size:
            self.sat.add([-self.sat.counter(self.literals.ravel().tolist(), most)[most]])

    def _count_as_set(self, places: Array) -> None:
        """A term writes either the values that it excludes, or a set of those that it lets in, which is not empty."""
        for slot in range(self.slots):
            is_set, excluded = self.sat.new(), self.used[slot, places].tolist()
            written = self.sat.new(len(places)) + np.arange(len(places))
            for excludes, writes in zip(excluded, written.tolist(), strict=True):
                self.sat.add([is_set, -excludes, writes])
                self.sat.add([-is_set, excludes, writes])
            self.sat.add([-is_set, *(-excludes for excludes in excluded)])
            self.literals[slot, places] = written

    def excludes(self, feature: int, rank: int) -> int:
        """The first slot's variable. A new one is linked to those of the nearest ranks met below and above it."""
        if (feature, rank) not in self._excludes:
            self._excludes[feature, rank] = self.sat.new(self.slots)
            met = self._ranks_met[feature]
            at = bisect_left(met, rank)
            met.insert(at, rank)
            if at > 0:
                self._link(feature, met[at - 1], rank)
            if at + 1 < len(met):
                self._link(feature, rank, met[at + 1])
        return self._excludes[feature, rank]

    def _link(self, feature: int, lower: int, higher: int) -> None:
        for slot in range(self.slots):
            self.sat.add([-(self._excludes[feature, lower] + slot), self._excludes[feature, higher] + slot])

    def _exclusions(self, row: int) -> list[int]:
        """The first slot's variables of which one is true just if its term misses the example."""
        side = self.encoding.sides[bool(self.encoding.examples.labels[row])]
        ranks = side.tightest(int(np.searchsorted(side.rows, row)))
        features = np.flatnonzero(ranks)  # no cut excludes rank 0
        return [self.excludes(*pair) for pair in zip(features.tolist(), ranks[features].tolist(), strict=True)]

    def _excuse(self, row: int) -> list[int]:
        """The literals that let the example be wrong."""
        self.selectors[row] = self.sat.new() if self.soft else 0
        return [-self.selectors[row]] if self.soft else []

    def _covers(self, slot: int, exclusions: list[int]) -> int:
        """A new variable that can be true only if the slot's term covers the example."""
        covers = self.sat.new()
        for excludes in exclusions:
            self.sat.add([-covers, -(excludes + slot)])
        return covers

    @abstractmethod
    def add(self, row: int) -> None:
        """Require the right label for an example."""

    @abstractmethod
    def _solution(self, terms: list[CutVector], says_true: Mask) -> Solution: ...

    def solution(self) -> Solution:
        truth = self.sat.model()
        features, ranks = np.array(list(self._excludes), np.int64).reshape(-1, 2).T
        variables = np.fromiter(self._excludes.values(), np.int64)
        terms = []
        for slot in range(self.slots):
            term, excluded = self.encoding.top.copy(), truth[variables + slot]
            np.minimum.at(term, features[excluded], ranks[excluded] - 1)
            terms.append(term)
        return self._solution(terms, truth[self.says_true : self.says_true + self.slots + 1])

    @property
    def rows(self) -> Rows:
        return np.fromiter(self.selectors, np.int64)

    def unseen_mistakes(self, solution: Solution, each: int, among: BothSides | None = None) -> list[int]:
        """Up to `each` rows of each label that the solution gets wrong and the model does not have."""
        sides = (self.encoding.pos, self.encoding.neg)
        chosen: list[int] = []
        for side, wrong, wanted in zip(sides, solution.wrong(self.encoding), among or (None, None), strict=True):
            rows = side.examples_in(wrong if wanted is None else wrong & wanted)
            if self.soft:
                rows = rows[~np.isin(rows, self.rows)]
            chosen += self.random.choice(rows, min(each, len(rows)), replace=False).tolist()
        return chosen

    def solve(self, assumptions: Sequence[int] = (), among: BothSides | None = None) -> Steps[Solution | None]:
        """A solution that fits every row (or all of `among`), or None once the rows taken in rule that out."""
        while True:
            satisfiable = yield from self.sat.solve(assumptions)
            if not satisfiable:
                return None
            solution = self.solution()
            wrong = self.unseen_mistakes(solution, 1 + len(self.selectors) // _ROWS_A_NEW_ROW, among)
            if not wrong:
                return solution
            for row in wrong:
                self.add(row)
            yield costs.SAT_ROWS_ADDED


class DnfModel(TermModel):
    """A slot that does not say True is empty, so this models the DNFs of at most so many terms."""

    def __init__(self, encoding: Encoding, slots: int, *, soft: bool = False, seed: int = 0) -> None:
        super().__init__(encoding, slots, soft=soft, seed=seed)
        if slots and not encoding.has_empty_rule:
            self.sat.add([self.says_true])

    def add(self, row: int) -> None:
        if self.encoding.examples.labels[row]:
            self.add_positive(row, range(self.slots))
            return
        # Each slot is empty, or its term misses the negative.
        exclusions, excuse = self._exclusions(row), self._excuse(row)
        for slot in range(self.slots):
            self.sat.add([*excuse, -(self.says_true + slot), *(excludes + slot for excludes in exclusions)])

    def add_positive(self, row: int, slots: Sequence[int]) -> None:
        """One of these slots is filled, and its term covers the positive."""
        exclusions, excuse = self._exclusions(row), self._excuse(row)
        covering = []
        for slot in slots:
            covers = self._covers(slot, exclusions)
            self.sat.add([-covers, self.says_true + slot])
            covering.append(covers)
        self.sat.add([*excuse, *covering])

    def _solution(self, terms: list[CutVector], says_true: Mask) -> Solution:
        return Solution.of_terms([term for term, filled in zip(terms, says_true, strict=False) if filled])


class ListModel(TermModel):
    """Empty terms that give the default answer can fill slots, so this models the lists of at most so many entries."""

    def add(self, row: int) -> None:
        """If the example reaches an entry, then the entry is right about it or misses it; and unless the entry covers
        it, it reaches the next. If it reaches the default, the default is right about it.
        """
        exclusions = self._exclusions(row)
        unreached = self._excuse(row)
        sign = 1 if self.encoding.examples.labels[row] else -1
        for slot in range(self.slots):
            right = sign * (self.says_true + slot)
            self.sat.add([*unreached, right, *(excludes + slot for excludes in exclusions)])
            covers = self._covers(slot, exclusions)
            reaches_next = self.sat.new()
            self.sat.add([*unreached, covers, reaches_next])
            unreached = [-reaches_next]
        self.sat.add([*unreached, sign * (self.says_true + self.slots)])

    def _solution(self, terms: list[CutVector], says_true: Mask) -> Solution:
        *answers, default = says_true.tolist()
        return Solution(list(zip(terms, answers, strict=True)), default)
