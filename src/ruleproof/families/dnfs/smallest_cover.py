"""The search for the smallest DNF: local search from above, and three kinds of proof from below, taking turns."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import numpy as np

from ruleproof.families.dnfs.covering import LocalSearch
from ruleproof.families.dnfs.even_weights import prove_by_even_weights
from ruleproof.families.dnfs.pricing import MOST_FEATURES, CoverProof
from ruleproof.families.terms.incompatible import NO_ROWS, Incompatible, greedily_incompatible, incompatible_positives
from ruleproof.families.terms.learner import TermLearner
from ruleproof.families.terms.sat_model import DnfModel
from ruleproof.families.terms.smallest import smallest
from ruleproof.families.terms.solution import Solution
from ruleproof.features import decoding
from ruleproof.features.encoding import CutVector
from ruleproof.model.certificates import Evidence, IncompatiblePositives
from ruleproof.runtime.budget import Budget
from ruleproof.search.bounds import EXACT_RULES, Measure
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.portfolio import Steps, Strategy, run_portfolio

# Local search
_FIRST_ROUND = 0.002  # of work; each round is longer by as much,
_LONGEST_ROUND = 0.1
_SLACKS = (0, 2, 1, 0)  # the literals that a move may add, round by round
_ROUNDS_A_RESTART = 16
# Incompatible positives. Each effort is about the candidates drawn from each term.
_EFFORTS = (3, 8, 20, 50)
_ALL_PAIRS_AN_EFFORT = 30  # candidates; with more, only one greedy pass is made
_GREEDY_AN_EFFORT = 400
_RANDOM_AN_EFFORT = 8
_CLIQUE_STEPS_AN_EFFORT = 20
# Shares of the work
_FAR_FACTOR = 3  # a proof is far off if the incumbent has so many times the bound's terms,
_FAR_TERMS = 30  # and so many more
_FAR_PROOF_SHARE = 0.1
_FAR_LOCAL_SHARE = 2.0
_NEAR_LOCAL_SHARE = 0.7
_STALE_LOCAL_SHARE = 0.2
_STALE_AFTER = 3  # times the work that it took to reach the fewest terms,
_STALE_WORK = 0.2  # and so much more
_CLIQUE_SHARE = 2.0
_EVEN_WEIGHTS_SHARE = 1.0
_IDLE_SHARE = 0.02
_IDLE_LOOK = 4e-4
_FEW_TERMS = 6  # SAT tends to prove a few terms first, and set cover many
_MANY_TERMS = 12
_SAT_ODDS_FOR_FEW = 2.5
_SAT_ODDS_FOR_MANY = 0.4


class SmallestCover:
    """`terms` is the smallest cover found. It can be larger than the incumbent, which may be from an earlier core."""

    def __init__(self, learner: TermLearner, terms: list[CutVector], incumbent: Incumbent, budget: Budget) -> None:
        self.learner = learner
        self.encoding = learner.encoding
        self.incumbent = incumbent
        self.budget = budget
        self.terms = terms
        self.incompatible = NO_ROWS
        self._tried_cliques = False
        self._is_weighing = False
        self._local_work = self._work_to_best = 0.0  # so far, and when the terms last became fewer
        self._local = LocalSearch(self.encoding, terms, learner.seed)
        self.offer(terms)

    def offer(self, terms: list[CutVector]) -> None:
        self._adopt(self.learner.tidy(Solution.of_terms(terms)).terms)

    def _adopt(self, terms: list[CutVector]) -> None:
        size = self.encoding.size(terms)
        if size.terms < len(self.terms):
            self._work_to_best = self._local_work
        if size <= self.encoding.size(self.terms):
            self.terms = terms
            self.incumbent.offer(size, lambda: decoding.dnf(self.encoding, self.encoding.irredundant(terms)))

    def _improve(self) -> Steps[None]:
        """Local search runs while the other strategies take their turns, on a second core if there is one."""
        local = self._local
        with ThreadPoolExecutor(1) as pool:
            for turn in count(1):
                best = self.encoding.size(self.terms)
                if local.size.terms > best.terms or (turn % _ROUNDS_A_RESTART == 0 and local.size > best):
                    local.restart(self.terms)
                work = min(_FIRST_ROUND * turn, _LONGEST_ROUND)
                self._local_work += work
                run = partial(local.run, work, _SLACKS[(turn - 1) % len(_SLACKS)], self.budget.stop)
                finish: Callable[[], None] = pool.submit(run).result if self.budget.jobs > 1 else run
                try:
                    yield work
                finally:  # also when the search is stopped, which must not lose the last round
                    finish()
                    if self.encoding.has_sets and local.size.terms <= len(self.terms):
                        self.offer(local.terms)
                    elif local.size < self.encoding.size(self.terms):
                        self._adopt(local.terms)

    def _keep(self, incompatible: Incompatible) -> None:
        if len(incompatible.positives) <= len(self.incompatible.positives):
            return
        self.incompatible, encoding = incompatible, self.encoding
        positives = encoding.examples.positions(encoding.pos.rows[incompatible.positives])
        rows = None
        if incompatible.negatives is not None:
            rows = positives + encoding.examples.positions(encoding.neg.rows[incompatible.negatives])
        evidence = Evidence(IncompatiblePositives(positives), rows)
        self.incumbent.bounds.prove(Measure.TERMS, len(positives), EXACT_RULES, lambda: evidence)

    def _find_incompatible(self) -> Steps[None]:
        """Rows that only one term covers are the likeliest to need a term of their own."""
        encoding, random = self.encoding, np.random.default_rng(self.learner.seed)
        for effort in _EFFORTS:
            private = sorted(LocalSearch(encoding, self.terms, seed=0).private_rows(), key=len)
            quota = max(1, min(effort, _ALL_PAIRS_AN_EFFORT * effort // len(private)))
            candidates = np.concatenate([random.permutation(rows)[:quota] for rows in private])
            if len(candidates) > _ALL_PAIRS_AN_EFFORT * effort:
                found = yield from greedily_incompatible(encoding, candidates[: _GREEDY_AN_EFFORT * effort])
            else:
                drawn = random.permutation(len(encoding.pos))[: _RANDOM_AN_EFFORT * effort]
                candidates = np.unique([*candidates, *drawn, *self.incompatible.positives])
                steps = _CLIQUE_STEPS_AN_EFFORT * effort
                found = yield from incompatible_positives(encoding, candidates, encoding.neg.all, random, steps)
            self._keep(found)
            self._tried_cliques = True
            if len(self.incompatible.positives) == self.incumbent.size.terms:
                return

    @property
    def _proof_is_far(self) -> bool:
        return self.incumbent.size.terms > _FAR_FACTOR * self.incumbent.least_terms + _FAR_TERMS

    def _local_share(self) -> float:
        if self._proof_is_far:
            return _FAR_LOCAL_SHARE
        is_stale = self._local_work > _STALE_AFTER * self._work_to_best + _STALE_WORK
        return _STALE_LOCAL_SHARE if is_stale and not self.incumbent.has_fewest_terms else _NEAR_LOCAL_SHARE

    def _proof_share(self) -> float:
        return _FAR_PROOF_SHARE if self._proof_is_far else 1.0

    def _clique_share(self) -> float:
        return _CLIQUE_SHARE * self._proof_share() if self._tried_cliques else _CLIQUE_SHARE

    def _even_weights_share(self) -> float:
        return (_EVEN_WEIGHTS_SHARE if self._is_weighing else _IDLE_SHARE) * self._proof_share()

    def _sat_odds(self) -> float:
        terms = self.incumbent.size.terms
        if terms <= _FEW_TERMS and not self.incumbent.has_fewest_terms:
            return _SAT_ODDS_FOR_FEW
        counts_many_literals = terms > _FEW_TERMS and self.incumbent.has_fewest_terms
        return _SAT_ODDS_FOR_MANY if terms >= _MANY_TERMS or counts_many_literals else 1.0

    def _by_sat(self) -> Steps[None]:
        def offer(solution: Solution) -> None:
            self.offer(solution.terms)

        return smallest(DnfModel, self.encoding, self.incumbent, offer, self.learner.seed, lambda: self.incompatible)

    def _by_even_weights(self) -> Steps[None]:
        """Once for each size that stands for a while."""
        tried = None
        while True:
            size = self.encoding.size(self.terms)
            self._is_weighing = False
            yield _IDLE_LOOK
            if size != tried and size == self.encoding.size(self.terms):
                tried, self._is_weighing = size, True
                yield from prove_by_even_weights(self.encoding, self.terms, self.incumbent, self.budget)

    def steps(self, done: Callable[[], bool], *, with_sat: bool = True) -> Steps[None]:
        wait = self.learner.head_start_of_sat if with_sat else 0.0
        strategies = [
            Strategy(self._improve(), self._local_share, wait),
            Strategy(self._find_incompatible(), self._clique_share),
        ]
        if with_sat:
            strategies.append(Strategy(self._by_sat(), lambda: self._proof_share() * self._sat_odds()))
        # Prime terms are the narrowest only where there are no sets.
        primes_suffice = not self.encoding.has_sets or self.encoding.rule_class.max_width is None
        if len(self.encoding.top) <= MOST_FEATURES and primes_suffice:
            proof = CoverProof(self.encoding, self.incumbent, lambda: self.terms, self.offer, self.budget)
            strategies.append(Strategy(proof.steps(), lambda: self._proof_share() / self._sat_odds(), wait))
            strategies.append(Strategy(self._by_even_weights(), self._even_weights_share, wait))
        try:
            yield from run_portfolio(strategies, done)
        finally:
            for strategy in strategies:
                strategy.steps.close()
