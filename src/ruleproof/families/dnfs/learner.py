"""DNFs, with or without a limit on the terms or their width, and by duality CNFs."""

from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from ruleproof.families.dnfs.simplest import Portfolio
from ruleproof.families.terms.growing import greedy_cover, narrow_term
from ruleproof.families.terms.incompatible import rows_apart
from ruleproof.families.terms.learner import BooleanLearner
from ruleproof.families.terms.maxsat import fewest_errors
from ruleproof.families.terms.sat_model import Solution, TermModel
from ruleproof.families.terms.smallest import MOST_VARIABLES, Attempt, smallest
from ruleproof.families.terms.textbook import every_pure_term, full_terms, tightest_term
from ruleproof.features import decoding
from ruleproof.features.encoding import Cuts
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps, drain, evenly, run_portfolio
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.table.numbers import Array

_NEAREST = 127
_FEW_TERMS = 3  # up to here, symmetry between terms costs less than breaking it


class DnfLearner(BooleanLearner):
    """Any number of terms. A rule exists if each positive row lies in some pure term of the class."""

    terms: list[Cuts]

    def _uncoverable(self, row: int, negatives: Array) -> InfeasibleSubset:
        """The row, after the negatives that leave it no term: the farthest first, as they matter least."""
        pos, neg = self.encoding.pos, self.encoding.neg
        members, own = neg.members(negatives), pos.tightest(row)
        distance = np.zeros(len(neg), np.int64)
        for feature in np.flatnonzero(own < pos.top)[:2000]:
            distance[neg.members(negatives & ~neg.passing(feature, own[feature], negatives))] += 1
        return InfeasibleSubset(
            np.append(neg.rows[members[np.argsort(-distance[members], kind="stable")]], pos.rows[row])
        )

    def infeasible_among(self, rows: Array, budget: Budget) -> InfeasibleSubset | None:
        pos, neg, width = self.encoding.pos, self.encoding.neg, self.rule_class.max_width
        if width is None:
            pair = self.examples.take(rows).contradiction()
            return None if pair is None else InfeasibleSubset(rows[list(pair)], irreducible=True)
        uncovered, negatives = self.encoding.split(rows)
        while uncovered.any():
            row = int(pos.members(uncovered)[0])
            term, work = narrow_term(pos, neg, row, negatives, width, budget)
            budget.charge(work + 3e-5)
            if term is None:
                return InfeasibleSubset(np.append(neg.rows[neg.members(negatives)], pos.rows[row]))
            uncovered &= ~pos.covered(term)
        return None

    def irreducible(self, subset: InfeasibleSubset, budget: Budget) -> InfeasibleSubset:
        """The nearest negatives nearly always suffice, and packed on their own they take a word or two."""
        if self.rule_class.max_width is not None and len(subset.rows) > _NEAREST:
            with suppress(TimeUp):
                rows, near = subset.rows[-_NEAREST:], self.restricted(subset.rows[-_NEAREST:])
                if near.infeasible_among(everyone := np.arange(_NEAREST), budget):
                    shrunk = near.irreducible(InfeasibleSubset(everyone), budget)
                    return InfeasibleSubset(rows[shrunk.rows], shrunk.irreducible)
        return super().irreducible(subset, budget)

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.examples.contradiction():
            return InfeasibleSubset(np.array(pair), irreducible=True)
        answer = drain(greedy_cover(self.encoding, budget, self.seed), budget)
        if isinstance(answer, int):
            return self._uncoverable(answer, self.encoding.neg.all)
        self.terms = answer
        return decoding.formula(self.encoding, answer)

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        if self.rule_class.max_width is not None:
            return every_pure_term(self.examples, self.rule_class, budget)
        rows = self.examples.table.take(self.encoding.is_positive)
        return decoding.oriented(self.encoding, Dnf(full_terms(rows, self.rule_class, budget)))

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        if self.terms:
            portfolio = Portfolio(self, self.terms, incumbent, budget)
            try:
                yield from portfolio.steps(lambda: incumbent.simplest)
            finally:
                self.terms = portfolio.terms

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        def offer(solution: Solution) -> None:
            self.offer(incumbent, solution)

        yield from smallest(self.encoding, incumbent, offer, False, self.seed)


class FewTermsLearner(DnfLearner):
    """At most K terms, which is NP-hard to decide."""

    @property
    def slots(self) -> int:
        return self.rule_class.max_terms or 0

    @cached_property
    def _selective(self) -> TermModel:
        return TermModel(self.encoding, self.slots, soft=True, seed=self.seed)

    def _attempt(self, positives: Array, negatives: Array) -> Steps[Solution | InfeasibleSubset]:
        encoding = self.encoding
        candidates = self.random.permutation(encoding.pos.members(positives))[: 30 + 10 * self.slots]
        apart = yield from rows_apart(encoding, candidates, negatives, self.random, 10 * self.slots)
        attempt = Attempt(encoding, self.slots, False, 0, (apart[0][: self.slots + 1], apart[1]), self.seed)
        solution = yield from attempt.model.solve(among=(positives, negatives))
        return solution or InfeasibleSubset(attempt.rows, evidence=attempt.evidence())

    def infeasible_among(self, rows: Array, budget: Budget) -> InfeasibleSubset | None:
        if self.slots > _FEW_TERMS or len(rows) > 500:
            answer = drain(self._attempt(*self.encoding.split(rows)), budget)
            return answer if isinstance(answer, InfeasibleSubset) else None
        model = self._selective
        for row in set(rows.tolist()) - model.selectors.keys():
            model.add(row)
        selectors = np.array([model.selectors[row] for row in rows.tolist()], np.int64)
        if drain(model.sat.solve(selectors.tolist()), budget):
            return None
        return InfeasibleSubset(rows[np.isin(selectors, model.sat.core())])

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.examples.contradiction():
            return InfeasibleSubset(np.array(pair), irreducible=True)
        encoding, answers = self.encoding, list[Solution | InfeasibleSubset]()

        def by_sat() -> Steps[None]:
            yield 0.0
            if self.slots * len(encoding.top) <= 10 * MOST_VARIABLES:
                answers.append((yield from self._attempt(encoding.pos.all, encoding.neg.all)))

        def by_covering() -> Steps[None]:
            terms = yield from greedy_cover(encoding, budget, self.seed)
            if isinstance(terms, int):
                answers.append(self._uncoverable(terms, encoding.neg.all))
                return
            incumbent = Incumbent()
            if len(terms) > self.slots:
                portfolio = Portfolio(self, terms, incumbent, budget)
                yield from portfolio.steps(
                    lambda: not incumbent.bounds["terms"] <= self.slots < incumbent.size[0], by_sat=(0.0 for _ in ())
                )
                terms = portfolio.terms
            if len(terms) <= self.slots:
                answers.append(Solution([(term, True) for term in terms]))
            elif (evidence := incumbent.bounds.evidence.get("terms")) and incumbent.bounds["terms"] > self.slots:
                everyone = self.examples.table.positions
                answers.append(
                    InfeasibleSubset(np.flatnonzero(np.isin(everyone, evidence.rows or everyone)), evidence=evidence)
                )

        drain(
            run_portfolio(
                [(by_sat(), evenly), (by_covering(), lambda: 0.5 if self.slots <= _FEW_TERMS else 2.0)],
                lambda: bool(answers),
            ),
            budget,
        )
        if isinstance(answers[0], InfeasibleSubset):
            return answers[0]
        self.terms = self.tidy(answers[0]).terms
        return decoding.formula(encoding, self.terms)

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        pos, table = self.encoding.pos, self.examples.table
        terms = (
            tightest_term(table.take(pos.rows[pos.members(pos.covered(term))]), self.rule_class) for term in self.terms
        )
        return decoding.oriented(self.encoding, Dnf(tuple(terms)))

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        if self.slots * len(self.encoding.top) > MOST_VARIABLES:
            return None

        def seen(solution: Solution) -> None:
            if solution.cost(self.encoding) <= incumbent.tolerated:
                self.offer(incumbent, solution)

        model = TermModel(self.encoding, self.slots, soft=True, seed=self.seed)
        return fewest_errors(model, seen, partial(incumbent.bounds.prove, "errors", evidence=Evidence))
