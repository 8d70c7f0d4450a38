"""DNFs of at most K terms, which are NP-hard to decide (Pitt and Valiant, 1988). SAT and covering race."""

import math
from functools import cached_property

import numpy as np

from ruleproof.families.dnfs.covering import Uncoverable, greedy_cover
from ruleproof.families.dnfs.learner import DnfLearner
from ruleproof.families.dnfs.smallest_cover import SmallestCover
from ruleproof.families.terms.incompatible import incompatible_positives
from ruleproof.families.terms.sat_model import DnfModel
from ruleproof.families.terms.smallest import MOST_VARIABLES, SizeQuestion
from ruleproof.families.terms.solution import Solution
from ruleproof.features import decoding
from ruleproof.features.packing import Bits
from ruleproof.model.certificates import SatRefutation
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.tightest import tightest_term
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.bounds import EXACT_RULES, Measure
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.search.outlook import TooLong
from ruleproof.search.portfolio import Steps, Strategy, drain, run_portfolio
from ruleproof.table.examples import Rows

_FEW_TERMS = 3  # up to here, symmetry between terms costs less than breaking it
_MOST_SELECTED_ROWS = 500
_MOST_DECIDING_VARIABLES = 10 * MOST_VARIABLES
_CANDIDATES = 30  # for incompatible positives,
_CANDIDATES_A_TERM = 10
_CLIQUE_STEPS_A_TERM = 10
_COVER_LITERALS_A_TERM = 15
_COVERING_SHARE_FOR_FEW = 0.5
_COVERING_SHARE_FOR_MANY = 2.0


class FewTermsLearner(DnfLearner):
    @property
    def slots(self) -> int:
        return self.rule_class.max_terms or 0

    @cached_property
    def _selective_model(self) -> DnfModel:
        """One model for many questions about small sets of rows, which are chosen by assumptions."""
        return DnfModel(self.encoding, self.slots, soft=True, seed=self.seed)

    def _by_sat(self, positives: Bits, negatives: Bits) -> Steps[Solution | InfeasibleSubset]:
        encoding = self.encoding
        candidates = self.random.permutation(encoding.pos.members(positives))
        candidates = candidates[: _CANDIDATES + _CANDIDATES_A_TERM * self.slots]
        steps = _CLIQUE_STEPS_A_TERM * self.slots
        incompatible = yield from incompatible_positives(encoding, candidates, negatives, self.random, steps)
        incompatible = incompatible._replace(positives=incompatible.positives[: self.slots + 1])
        question = SizeQuestion(DnfModel, encoding, self.slots, 0, incompatible, self.seed)
        solution = yield from question.model.solve(among=(positives, negatives))
        return solution or InfeasibleSubset(question.rows, question.certificate)

    @property
    def _longest_cover(self) -> float:
        """In literals. Where long rules are not wanted, a cover far longer than the class allows is not worked on."""
        return math.inf if self.longest_wanted == math.inf else _COVER_LITERALS_A_TERM * self.slots

    def _by_covering(self, budget: Budget) -> Steps[Solution | InfeasibleSubset | None]:
        """Shrink a cover until it has few enough terms, or its lower bound has too many. None if neither happens."""
        try:
            terms = yield from greedy_cover(self.encoding, budget, self.seed, self._longest_cover)
        except TooLong:
            return None
        if isinstance(terms, Uncoverable):
            return self._around(terms)
        if len(terms) <= self.slots:
            return Solution.of_terms(terms)
        incumbent = Incumbent()
        search = SmallestCover(self, terms, incumbent, budget)

        def settled() -> bool:
            return incumbent.size.terms <= self.slots or incumbent.least_terms > self.slots

        yield from search.steps(settled, with_sat=False)
        if len(search.terms) <= self.slots:
            return Solution.of_terms(search.terms)
        bound = incumbent.bounds.best(Measure.TERMS, EXACT_RULES)
        if bound is None or bound.at_least <= self.slots:
            return None
        return InfeasibleSubset(self.rows_of(bound.evidence), bound.evidence.certificate)

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        if self.slots > _FEW_TERMS or len(rows) > _MOST_SELECTED_ROWS:
            answer = drain(self._by_sat(*self.encoding.split(rows)), budget)
            return answer if isinstance(answer, InfeasibleSubset) else None
        model = self._selective_model
        for row in set(rows.tolist()) - model.selectors.keys():
            model.add(row)
        selectors = np.array([model.selectors[row] for row in rows.tolist()], np.int64)
        if drain(model.sat.solve(selectors.tolist()), budget):
            return None
        return InfeasibleSubset(rows[np.isin(selectors, model.sat.core())], SatRefutation())

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if pair := self.contradiction():
            return pair
        encoding, answers = self.encoding, list[Solution | InfeasibleSubset]()

        def by_sat() -> Steps[None]:
            if self.slots * len(encoding.top) <= _MOST_DECIDING_VARIABLES:
                answers.append((yield from self._by_sat(encoding.pos.all, encoding.neg.all)))

        def by_covering() -> Steps[None]:
            answer = yield from self._by_covering(budget)
            if answer is not None:
                answers.append(answer)

        share = _COVERING_SHARE_FOR_FEW if self.slots <= _FEW_TERMS else _COVERING_SHARE_FOR_MANY
        strategies = [Strategy(by_sat()), Strategy(by_covering(), lambda: share, self.head_start_of_sat)]
        drain(run_portfolio(strategies, lambda: bool(answers)), budget)
        if not answers:  # both gave up, so no more time would help
            raise TimeUp
        if isinstance(answers[0], InfeasibleSubset):
            return answers[0]
        self.terms = self.tidy(answers[0]).terms
        return decoding.dnf(encoding, self.terms)

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        pos, table = self.encoding.pos, self.examples.table
        covered = (table.take(pos.examples_in(pos.covered(term))) for term in self.terms)
        return Dnf(tuple(tightest_term(rows, self.rule_class.signs) for rows in covered))
