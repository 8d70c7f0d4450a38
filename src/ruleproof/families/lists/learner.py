"""Decision lists. Taking any term that is pure on the rows left never spoils a fit, so greedy peeling decides."""

from dataclasses import replace

import numpy as np

from ruleproof.families.terms.growing import grown_term, growth_work, narrow_term, random_state
from ruleproof.families.terms.learner import BooleanLearner
from ruleproof.families.terms.sat_model import Solution
from ruleproof.families.terms.smallest import smallest
from ruleproof.features import bits, decoding
from ruleproof.features.encoding import Cuts
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.incumbent import Incumbent, Steps, drain, evenly, run_portfolio
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.table.numbers import Array

Left = dict[bool, Array]  # the bits of the rows of each label that no entry has taken


class ListLearner(BooleanLearner):
    solution: Solution

    def rule(self, solution: Solution) -> Rule:
        return decoding.decision_list(self.encoding, solution.entries, solution.default)

    def _candidates(
        self, left: Left, queue: list[tuple[bool, int]], wanted: int, budget: Budget
    ) -> Steps[list[tuple[Cuts, bool]]]:
        """Pure terms around the next rows in the queue, which goes round once at most."""
        sides = {True: self.encoding.pos, False: self.encoding.neg}
        width = self.rule_class.max_width or 0
        found: list[tuple[Cuts, bool]] = []
        tried, work = list[tuple[bool, int]](), 0.0
        while queue and len(found) < wanted and not (found and len(tried) > 16 * wanted):
            label, row = item = queue.pop()
            if not int(left[label][row >> 6]) >> (row & 63) & 1:
                continue
            tried.append(item)
            term, spent = narrow_term(sides[label], sides[not label], row, left[not label], width, budget)
            if term is not None:
                found.append((term, label))
                if wanted > 1:
                    grown = grown_term(sides[label], sides[not label], row, left[label], left[not label], self._state)
                    found += [(grown, label)] if grown is not None and self.encoding.width(grown) <= width else []
                    spent += growth_work(self.encoding)
            if (work := work + spent) > 0.01:
                yield work
                work = 0.0
        queue[:0] = tried[::-1]
        yield work + 5e-5 * len(found)
        return found

    def _peel(
        self, positives: Array, negatives: Array, choices: int, budget: Budget
    ) -> Steps[Solution | InfeasibleSubset]:
        sides = {True: self.encoding.pos, False: self.encoding.neg}
        left = {True: positives, False: negatives}
        rows = [(label, row) for label in sides for row in sides[label].members(left[label]).tolist()]
        queue, entries = [rows[at] for at in self.random.permutation(len(rows))], []
        self._state = random_state(int(self.random.integers(1 << 30)))
        pool: list[tuple[Cuts, bool]] = []

        def taken(entry: tuple[Cuts, bool]) -> int:
            return int(bits.count(sides[entry[1]].covered(entry[0], left[entry[1]])))

        while left[True].any() and left[False].any():
            if not (fresh := (yield from self._candidates(left, queue, choices, budget))):
                return InfeasibleSubset(self.encoding.join(left[True], left[False]))
            pool = sorted(fresh + pool[: 2 * choices], key=taken, reverse=True)
            term, label = pool.pop(0)
            entries.append((term := sides[not label].prime(term, left[not label]), label))
            left[label] = left[label] & ~sides[label].covered(term)
        return Solution(entries, bool(left[True].any()))

    def infeasible_among(self, rows: Array, budget: Budget) -> InfeasibleSubset | None:
        answer = drain(self._peel(*self.encoding.split(rows), 1, budget), budget)
        return answer if isinstance(answer, InfeasibleSubset) else None

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.examples.contradiction():
            return InfeasibleSubset(np.array(pair), irreducible=True)
        order, size = self.random.permutation(len(self.examples)), 64
        while 4 * size < len(order):  # a small conflict is quicker to find, and to shrink
            if subset := self.infeasible_among(order[:size], budget):
                return subset
            size *= 4
        answer = drain(self._peel(self.encoding.pos.all, self.encoding.neg.all, 8, budget), budget)
        if isinstance(answer, InfeasibleSubset):
            return answer
        self.solution = self.tidy(answer)
        return self.rule(self.solution)

    def tidy(self, solution: Solution) -> Solution:
        """Drop entries and literals for as long as that spoils no row.

        Each trial re-reads only the rows that it moves.
        """
        sides = (self.encoding.pos, self.encoding.neg)
        entries, changed = list(solution.entries), True
        while changed:
            changed, at = False, 0
            left = [side.all for side in sides]
            right_later = self._right_from(Solution(entries, solution.default))
            for (term, label), later in zip(list(entries), right_later, strict=True):
                own, other = (0, 1) if label else (1, 0)
                if (sides[own].covered(term, left[own]) & ~later[own]).any():
                    spared = left[other] & later[other] & ~sides[other].covered(term)
                    looser = sides[other].prime(term, spared)
                    changed |= self.encoding.width(looser) < self.encoding.width(term)
                    entries[at], at = (looser, label), at + 1
                    left = [rows & ~side.covered(looser) for side, rows in zip(sides, left, strict=True)]
                else:
                    del entries[at]
                    changed = True
        if entries and not self.encoding.width(entries[-1][0]):
            return self.tidy(Solution(entries[:-1], entries[-1][1]))
        return Solution(entries, solution.default)

    def _right_from(self, solution: Solution) -> list[list[Array]]:
        """For each entry, the rows of each side that the entries after it would label rightly."""
        sides = ((self.encoding.pos, True), (self.encoding.neg, False))
        right = [side.all if solution.default == label else np.zeros_like(side.all) for side, label in sides]
        result = []
        for term, answer in reversed(solution.entries):
            result.append(right)
            right = [
                rows | side.covered(term) if answer == label else rows & ~side.covered(term)
                for rows, (side, label) in zip(right, sides, strict=True)
            ]
        return result[::-1]

    def _exactly(self, incumbent: Incumbent) -> Steps[None]:
        def offer(solution: Solution) -> None:
            self.offer(incumbent, solution)

        return smallest(self.encoding, incumbent, offer, True, self.seed)

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        def again() -> Steps[None]:
            while True:
                choices = int(self.random.choice([8, 32, 128]))
                if isinstance(
                    answer := (yield from self._peel(self.encoding.pos.all, self.encoding.neg.all, choices, budget)),
                    Solution,
                ):
                    self.offer(incumbent, answer)
                    yield 1e-4 * len(answer.entries)

        self.offer(incumbent, self.solution)
        strategies = [(again(), evenly), (self._exactly(incumbent), lambda: 0.2 if incumbent.size[0] > 30 else 2.0)]
        yield from run_portfolio(strategies, lambda: incumbent.simplest)

    def approximate(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """A DNF of either label is a list."""
        from ruleproof.families.terms.frontier import Frontier
        from ruleproof.features.encoding import Encoding

        def search(label: bool) -> Steps[None]:
            def found(terms: list[Cuts], cost: int) -> None:
                if cost <= incumbent.tolerated:
                    self.offer(incumbent, Solution([(term, label) for term in terms], not label))

            encoding = (
                self.encoding
                if label
                else Encoding(replace(self.examples, labels=~self.examples.labels), self.rule_class)
            )
            return Frontier(encoding, self.seed).steps(found)

        yield from run_portfolio([(search(True), evenly), (search(False), evenly)], lambda: False)

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        return self._exactly(incumbent)
