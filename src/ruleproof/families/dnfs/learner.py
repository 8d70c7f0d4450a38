"""DNFs of any number of terms. A rule exists if each positive lies in some pure term of the class."""

from contextlib import suppress

import numpy as np

from ruleproof.families.dnfs.covering import Uncoverable, greedy_cover
from ruleproof.families.dnfs.smallest_cover import SmallestCover
from ruleproof.families.dnfs.textbook import every_pure_term, one_term_a_positive
from ruleproof.families.terms.growing import narrow_term
from ruleproof.families.terms.learner import TermLearner
from ruleproof.features import decoding
from ruleproof.features.encoding import CutVector
from ruleproof.model.rules import Rule
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.search.outlook import TooLong
from ruleproof.search.portfolio import Steps, drain
from ruleproof.table.examples import Rows

_NEAREST = 127  # rows, which take two words of bits
_FEATURES_COMPARED = 2000


class DnfLearner(TermLearner):
    terms: list[CutVector]  # the smallest cover found, once `decide` has found one

    def _around(self, positive: Uncoverable) -> InfeasibleSubset:
        """The positive, after the negatives that leave it no term: the farthest first, as they matter least."""
        pos, neg = self.encoding.pos, self.encoding.neg
        tightest, distance = pos.tightest(positive.member), np.zeros(len(neg), np.int64)
        for feature in np.flatnonzero(tightest < pos.top)[:_FEATURES_COMPARED]:
            distance[neg.members(neg.all & ~neg.passing(feature, tightest[feature], neg.all))] += 1
        return InfeasibleSubset(np.append(neg.rows[np.argsort(-distance, kind="stable")], pos.rows[positive.member]))

    def _first_cover(self, rows: Rows, budget: Budget) -> list[CutVector] | Uncoverable:
        """Of the positives among these rows, by the first pure term that is found around each."""
        pos, neg, width = self.encoding.pos, self.encoding.neg, self.rule_class.max_width
        uncovered, negatives = self.encoding.split(rows)
        terms = []
        while uncovered.any():
            budget.check()
            member = int(pos.members(uncovered)[0])
            if width is None:
                tightest, work = pos.tightest(member), costs.TIGHTEST_TERM
                term = None if neg.covered(tightest, negatives).any() else neg.prime(tightest, negatives)
            else:
                term, work = narrow_term(pos, neg, member, negatives, width, budget)
            budget.charge(work + costs.TERM_CALL)
            if term is None:
                return Uncoverable(member)
            terms.append(term)
            uncovered &= ~pos.covered(term)
        return terms

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        width = self.rule_class.max_width
        if width is None and not self.rule_class.directed:
            pair = self.examples.take(rows).contradiction()
            return None if pair is None else InfeasibleSubset(rows[list(pair)], irreducible=True)
        if not isinstance(positive := self._first_cover(rows, budget), Uncoverable):
            return None
        pos, neg = self.encoding.pos, self.encoding.neg
        if width is None:  # some negative meets every condition that the positive meets
            inside = neg.examples_in(neg.covered(pos.tightest(positive.member), self.encoding.split(rows)[1]))
            return InfeasibleSubset(np.array([inside[0], pos.rows[positive.member]]), irreducible=True)
        negatives = np.unique(rows[~self.examples.labels[rows]])
        return InfeasibleSubset(np.append(negatives, pos.rows[positive.member]))

    def irreducible(self, subset: InfeasibleSubset, budget: Budget) -> InfeasibleSubset:
        """The nearest negatives nearly always suffice, and packed on their own they are far quicker to search."""
        if self.rule_class.max_width is not None and len(subset.rows) > _NEAREST:
            with suppress(TimeUp):
                rows, everyone = subset.rows[-_NEAREST:], np.arange(_NEAREST)
                near = self.restricted(rows)
                if near.infeasible_among(everyone, budget):
                    shrunk = near.irreducible(InfeasibleSubset(everyone), budget)
                    return InfeasibleSubset(rows[shrunk.rows], irreducible=shrunk.irreducible)
        return super().irreducible(subset, budget)

    def _cover(self, budget: Budget) -> list[CutVector] | Uncoverable:
        try:
            return drain(greedy_cover(self.encoding, budget, self.seed, self.longest_wanted), budget)
        except TooLong:  # only the verdict is of use, and for that any pure terms will do
            return self._first_cover(np.arange(len(self.examples)), budget.child(POLICY.hasty))

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.contradiction():
            return pair
        cover = self._cover(budget)
        if isinstance(cover, Uncoverable):
            return self._around(cover)
        self.terms = cover
        return decoding.dnf(self.encoding, cover)

    def specific(self, rule: Rule, budget: Budget) -> Rule | None:
        if self.rule_class.max_width is None:
            return one_term_a_positive(self.examples, self.rule_class, budget)
        return every_pure_term(self.examples, self.rule_class, budget)

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        if not self.terms:
            return
        search = SmallestCover(self, self.terms, incumbent, budget)
        try:
            yield from search.steps(lambda: incumbent.is_simplest)
        finally:
            self.terms = search.terms
