"""A SAT model of a DNF or a decision list with a fixed number of slots for terms, to which rows are added as needed.

For each slot, feature and rank seen, one variable says "this term excludes that rank". Each implies the next higher
one, so a row costs one literal a feature however many thresholds there are.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.search.incumbent import Steps
from ruleproof.solvers.sat import Sat
from ruleproof.table.numbers import Array


@dataclass(frozen=True)
class Solution:
    """Entries as in a decision list. A DNF is a list whose entries all say True and whose default is False."""

    entries: list[tuple[Cuts, bool]]
    default: bool = False

    @property
    def terms(self) -> list[Cuts]:
        return [term for term, _ in self.entries]

    def wrong(self, encoding: Encoding) -> tuple[Array, Array]:
        """The bits of the rows of each side that it mislabels."""
        result = []
        for side, label in ((encoding.pos, True), (encoding.neg, False)):
            left, wrong = side.all, np.zeros_like(side.all)
            for term, answer in self.entries:
                held = side.covered(term, left)
                left = left & ~held
                if answer != label:
                    wrong |= held
            result.append(wrong if self.default == label else wrong | left)
        return result[0], result[1]

    def wrong_rows(self, encoding: Encoding) -> Array:
        return encoding.join(*self.wrong(encoding))

    def cost(self, encoding: Encoding) -> int:
        return int(encoding.examples.weights[self.wrong_rows(encoding)].sum())


class TermModel:
    def __init__(self, encoding: Encoding, slots: int, listed: bool = False, soft: bool = False, seed: int = 0) -> None:
        """With `soft`, each row binds only while its selector is true."""
        self.encoding, self.slots, self.listed, self.soft = encoding, slots, listed, soft
        self.sat, self.random = Sat(), np.random.default_rng(seed)
        self.says = self.sat.new(slots + 1)  # a list's answers and default; whether a DNF uses the slot
        self.selectors: dict[int, int] = {}  # by example
        self._known: list[list[int]] = [[] for _ in encoding.top]
        self._variables: dict[tuple[int, int], int] = {}
        self.features = np.flatnonzero(encoding.top > 0)
        used = np.array(
            [self._excludes(feature, int(encoding.top[feature])) for feature in self.features.tolist()], np.int64
        )
        self.used = used[None, :] + np.arange(slots)[:, None]
        if slots and not encoding.rule_class.has_empty_rule(encoding.examples.table.columns):
            self.sat.add([self.says])
        if (width := encoding.rule_class.max_width) is not None and width < len(used):
            for literals in self.used.tolist():
                self.sat.add([-self.sat.counter(literals, width)[width]])

    def _excludes(self, feature: int, rank: int) -> int:
        """The variable for the first slot; those for the others follow it."""
        if (first := self._variables.get((feature, rank))) is None:
            first = self._variables[feature, rank] = self.sat.new(self.slots)
            known = self._known[feature]
            known.insert(at := bisect_left(known, rank), rank)
            for low in range(max(at - 1, 0), min(at + 1, len(known) - 1)):
                lower = self._variables[feature, known[low]]
                higher = self._variables[feature, known[low + 1]]
                for slot in range(self.slots):
                    self.sat.add([-lower - slot, higher + slot])
        return first

    def add(self, row: int, slot: int | None = None) -> None:
        """Require the right label for an example. A positive row of a DNF may be told which `slot` covers it."""
        encoding, add = self.encoding, self.sat.add
        positive = bool(encoding.is_positive[row])
        side = encoding.pos if positive else encoding.neg
        ranks = side.tightest(int(np.searchsorted(side.rows, row)))
        features = np.flatnonzero(ranks)
        exits = [
            self._excludes(feature, rank)
            for feature, rank in zip(features.tolist(), ranks[features].tolist(), strict=True)
        ]
        self.selectors[row] = self.sat.new() if self.soft else 0
        unless = [-self.selectors[row]] if self.soft else []
        sign, hits = 1 if positive else -1, []
        for at in range(self.slots) if slot is None else [slot]:
            if self.listed or not positive:
                add([*unless, sign * (self.says + at), *(variable + at for variable in exits)])
            if self.listed or positive:
                hits.append(hit := self.sat.new())
                for variable in exits:
                    add([-hit, -variable - at])
                if self.listed:
                    add([*unless, hit, onward := self.sat.new()])
                    unless = [-onward]
                else:
                    add([-hit, self.says + at])
        if self.listed or positive:
            add([*unless, *([sign * (self.says + self.slots)] if self.listed else hits)])

    def solution(self) -> Solution:
        truth = self.sat.model()
        features, ranks = np.array(list(self._variables), np.int64).reshape(-1, 2).T
        firsts, entries = np.fromiter(self._variables.values(), np.int64), []
        for slot in range(self.slots):
            if self.listed or truth[self.says + slot]:
                term, chosen = self.encoding.top.copy(), truth[firsts + slot]
                np.minimum.at(term, features[chosen], ranks[chosen] - 1)
                entries.append((term, bool(truth[self.says + slot])))
        return Solution(entries, self.listed and bool(truth[self.says + self.slots]))

    def unseen_mistakes(self, solution: Solution, each: int, among: tuple[Array, Array] | None = None) -> list[int]:
        """Up to `each` rows of each label that the solution gets wrong and the model does not have."""
        chosen: list[int] = []
        for at, (side, wrong) in enumerate(
            zip((self.encoding.pos, self.encoding.neg), solution.wrong(self.encoding), strict=True)
        ):
            rows = side.rows[side.members(wrong if among is None else wrong & among[at])]
            rows = rows[~np.isin(rows, self.rows)] if self.soft else rows
            chosen += self.random.choice(rows, min(each, len(rows)), replace=False).tolist()
        return chosen

    @property
    def rows(self) -> Array:
        return np.fromiter(self.selectors, np.int64)

    def solve(
        self, assumptions: Sequence[int] = (), among: tuple[Array, Array] | None = None
    ) -> Steps[Solution | None]:
        """A solution that fits every row (or all of `among`), or None once the rows taken in rule that out."""
        while (yield from self.sat.solve(assumptions)):
            solution = self.solution()
            if not (wrong := self.unseen_mistakes(solution, 1 + len(self.selectors) // 64, among)):
                return solution
            for row in wrong:
                self.add(row)
            yield 4e-4
        return None
