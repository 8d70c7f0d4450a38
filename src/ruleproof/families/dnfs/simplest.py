"""The search for the smallest DNF: local search from above, and three kinds of proof from below, taking turns."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ruleproof.families.dnfs.pricing import MOST_FEATURES, CoverProof
from ruleproof.families.terms.growing import LocalSearch
from ruleproof.families.terms.incompatible import greedily_apart, rows_apart
from ruleproof.families.terms.learner import BooleanLearner
from ruleproof.families.terms.sat_model import Solution
from ruleproof.families.terms.smallest import NOBODY, Apart, smallest
from ruleproof.features.encoding import Cuts
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps, run_portfolio


class Portfolio:
    def __init__(self, learner: BooleanLearner, terms: list[Cuts], incumbent: Incumbent, budget: Budget) -> None:
        self.learner = learner
        self.encoding = learner.encoding
        self.incumbent = incumbent
        self.budget = budget
        self.terms, self.apart, self._bounded = terms, NOBODY, False
        self.local = LocalSearch(self.encoding, terms, learner.seed)
        self.offer(terms)

    def offer(self, terms: list[Cuts]) -> None:
        terms = self.learner.tidy(Solution([(term, True) for term in terms])).terms
        self._adopt(terms)

    def _adopt(self, terms: list[Cuts]) -> None:
        if (size := self.encoding.size(terms)) <= self.encoding.size(self.terms):
            self.terms = terms
            self.incumbent.offer(size, partial(self._rule, terms))

    def _rule(self, terms: list[Cuts]) -> Rule:
        return self.learner.rule(Solution([(term, True) for term in self.encoding.plainest(terms)]))

    @property
    def far_apart(self) -> bool:
        """Whether a proof is so far off that the time is better spent on the rule."""
        return self.incumbent.size[0] > 3 * self.incumbent.bounds["terms"] + 30

    def _sat_odds(self) -> float:
        """SAT tends to prove a few terms first, and set cover many."""
        terms = self.incumbent.size[0]
        return 2.5 if terms <= 6 and not self.incumbent.fewest_terms else 0.4 if terms >= 12 else 1.0

    def _improve(self) -> Steps[None]:
        """Rounds of local search.

        Each runs while the other strategies take their turns, on a second core if there is one.
        """
        with ThreadPoolExecutor(1) as pool:
            for turn in range(1 << 62):
                if self.local.size[0] > len(self.terms) or (
                    turn % 16 == 15 and self.local.size > self.encoding.size(self.terms)
                ):
                    self.local.restart(self.terms)
                work = min(0.002 * (turn + 1), 0.1)
                run = partial(self.local.run, work, (0, 2, 1, 0)[turn % 4], self.budget.stop)
                finish: Callable[[], None] = pool.submit(run).result if self.budget.jobs > 1 else run
                try:
                    yield work
                finally:  # also when the search is stopped, which must not lose the last round
                    finish()
                    if self.local.size < self.encoding.size(self.terms):
                        self._adopt(self.local.terms)

    def _keep_apart(self, apart: Apart, negatives_known: bool) -> None:
        if len(apart[0]) > len(self.apart[0]):
            self.apart, encoding = apart, self.encoding
            rows = encoding.examples.positions(encoding.pos.rows[apart[0]])
            between = encoding.examples.positions(encoding.neg.rows[apart[1]])
            self.incumbent.bounds.prove(
                "terms", len(rows), partial(Evidence, rows + between if negatives_known else None, rows)
            )

    def _separate(self) -> Steps[None]:
        """Rows that only one term covers are the likeliest to need a term of their own."""
        encoding, random = self.encoding, np.random.default_rng(self.learner.seed)
        for each in (3, 8, 20, 50):
            private = sorted(LocalSearch(encoding, self.terms, 0).private_rows(), key=len)
            quota = max(1, min(each, 30 * each // len(private)))
            candidates = np.concatenate([random.permutation(rows)[:quota] for rows in private])
            if len(candidates) > 30 * each:
                rows = yield from greedily_apart(encoding, candidates[: 400 * each])
                self._keep_apart((rows, np.arange(len(encoding.neg))), negatives_known=False)
            else:
                candidates = np.unique(
                    [*candidates, *random.permutation(len(encoding.pos))[: 8 * each], *self.apart[0]]
                )
                self._keep_apart(
                    (yield from rows_apart(encoding, candidates, encoding.neg.all, random, 20 * each)),
                    negatives_known=True,
                )
            self._bounded = True
            if len(self.apart[0]) == self.incumbent.size[0]:
                return

    def steps(self, done: Callable[[], bool], by_sat: Steps[None] | None = None) -> Steps[None]:
        def proof_share() -> float:
            return 0.1 if self.far_apart else 1.0

        by_sat = by_sat or smallest(
            self.encoding,
            self.incumbent,
            lambda found: self.offer(found.terms),
            False,
            self.learner.seed,
            lambda: self.apart,
        )
        strategies = [
            (self._improve(), lambda: 2.0 if self.far_apart else 0.7),
            (self._separate(), lambda: 2 * proof_share() if self._bounded else 2.0),
            (by_sat, lambda: proof_share() * self._sat_odds()),
        ]
        if len(self.encoding.top) <= MOST_FEATURES:
            strategies.append(
                (
                    CoverProof(self.encoding, self.incumbent, lambda: self.terms, self.offer, self.budget).steps(),
                    lambda: proof_share() / self._sat_odds(),
                )
            )
        try:
            yield from run_portfolio(strategies, done)
        finally:
            for engine, _ in strategies:
                engine.close()
