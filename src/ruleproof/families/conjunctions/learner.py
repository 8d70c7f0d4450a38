"""Conjunctions and boxes: the tightest term over the positives fits if any does (Valiant's elimination algorithm)."""

import numpy as np

from ruleproof.families.terms.growing import grown_term, growth_work, random_state
from ruleproof.families.terms.learner import TermLearner
from ruleproof.families.terms.solution import Solution
from ruleproof.features import decoding
from ruleproof.features.encoding import CutVector, Members
from ruleproof.features.packing import Bits
from ruleproof.model.certificates import Evidence, Exhaustion
from ruleproof.model.rules import Dnf, Rule
from ruleproof.model.tightest import tightest_term
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget
from ruleproof.search.bounds import EVERY_RULE, EXACT_RULES, Measure, Scope
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.search.portfolio import Steps, Strategy, run_portfolio
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array

_MOST_BRANCHING_FEATURES = 4000
_FEWEST_OUTERMOST = 8
_MOST_OUTERMOST = 200
_OUTERMOST_BITS = 2_000_000  # those drawn at random, times the planes
_FEATURES_A_ROUND = 64
_WITNESSES_TRIED = 24
_WITNESS_RANKS = 400_000  # the witnesses tried, times the ranks that each looks at
_GUESS_SHARE = 0.3
_GROWTHS_A_GUESS = 0.25  # with no positives to keep, growing a term is that much quicker


class ConjunctionLearner(TermLearner):
    merges_rows = False  # one pass decides, which is less than merging costs

    def _can_be_false(self, positives: Bits) -> bool:
        return not positives.any() and self.encoding.has_empty_rule

    def _short_term(self, floor: CutVector, state: Array) -> CutVector:
        """Few of the literals of `floor`, which must exclude every negative."""
        pos, neg = self.encoding.pos, self.encoding.neg
        term = grown_term(pos, neg, floor, np.zeros_like(pos.all), neg.all, state)
        return floor if term is None else term

    def _outermost(self, positives: Bits, wanted: CutVector) -> Members:
        """Few positives that between them reach these ranks, as all of them do."""
        pos = self.encoding.pos
        count = max(_FEWEST_OUTERMOST, min(_MOST_OUTERMOST, _OUTERMOST_BITS // max(1, len(pos.planes))))
        chosen = fresh = self.random.permutation(pos.members(positives))[:count]
        reached = np.zeros_like(wanted)
        while True:
            reached = np.maximum(reached, pos.ranks(fresh).max(axis=0, initial=0))
            unreached = np.flatnonzero(reached < wanted)[:_FEATURES_A_ROUND]
            if not len(unreached):
                return chosen
            highest = [positives & ~pos.passing(feature, wanted[feature] - 1, positives) for feature in unreached]
            fresh = np.unique([pos.members(rows)[0] for rows in highest])
            chosen = np.union1d(chosen, fresh)

    def _surrounded(self, negative: int, candidates: Members, ranks: Array) -> Rows:
        """A negative, and few positives that reach as far as it does on every feature: a greedy set cover."""
        wanted = self.encoding.neg.tightest(negative)
        reaches, chosen = (ranks >= wanted)[:, wanted > 0], list[int]()
        while reaches.shape[1]:
            chosen.append(int(reaches.sum(axis=1).argmax()))
            reaches = reaches[:, ~reaches[chosen[-1]]]
        if not chosen and self.encoding.has_empty_rule:  # it takes a positive to rule out `false`
            chosen.append(0)
        return np.append(self.encoding.pos.rows[candidates[chosen[::-1]]], self.encoding.neg.rows[negative])

    def _infeasible(self, positives: Bits, negatives: Bits, tries: int) -> InfeasibleSubset | None:
        pos, neg = self.encoding.pos, self.encoding.neg
        if self._can_be_false(positives):
            return None
        inside = neg.members(neg.covered(pos.closure(positives), negatives))
        if not len(inside):
            return None
        affordable = _WITNESS_RANKS // max(1, len(pos.top) * _MOST_OUTERMOST)
        tried = self.random.permutation(inside)[: max(1, min(tries, affordable))]
        candidates = self._outermost(positives, neg.ranks(tried).max(axis=0))
        ranks = pos.ranks(candidates)
        return InfeasibleSubset(min((self._surrounded(negative, candidates, ranks) for negative in tried), key=len))

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        budget.charge(costs.TIGHTEST_TERM)
        return self._infeasible(*self.encoding.split(rows), tries=1)

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        pos, neg = self.encoding.pos, self.encoding.neg
        if subset := self._infeasible(pos.all, neg.all, tries=_WITNESSES_TRIED):
            return subset
        if self._can_be_false(pos.all):
            return Dnf(())
        return decoding.dnf(self.encoding, [self._short_term(pos.closure(pos.all), random_state(self.seed))])

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        if self._can_be_false(self.encoding.pos.all):
            return rule
        table = self.examples.table
        return Dnf((tightest_term(table.take(self.examples.labels), self.rule_class.signs, table),))

    def _guess_short_terms(self, incumbent: Incumbent, floor: CutVector) -> Steps[None]:
        state = random_state(self.seed + 1)
        while True:
            term = self._short_term(floor, state)
            if self.encoding.width(term) < incumbent.size.literals:
                self.offer(incumbent, Solution.of_terms([term]))
            yield costs.TERM_CALL + _GROWTHS_A_GUESS * growth_work(self.encoding)

    def _with_cuts(self, floor: CutVector, features: list[int]) -> CutVector:
        term = self.encoding.top.copy()
        term[features] = floor[features]
        return term

    def _cover_negatives(self, incumbent: Incumbent, floor: CutVector, budget: Budget) -> Steps[None]:
        """The fewest literals of the tightest term that exclude every negative: a set cover (Haussler, 1988)."""
        from ruleproof.search.covers import cheapest_cover

        encoding, pos, neg = self.encoding, self.encoding.pos, self.encoding.neg
        features = np.flatnonzero(floor < encoding.top)
        excluded = [neg.all & ~neg.passing(feature, floor[feature], neg.all) for feature in features.tolist()]
        cuts, prices = [[feature] for feature in features.tolist()], [1] * len(features)
        for variable, codes in encoding.sets_in(floor).items():  # the values that the positives have
            cuts.append(encoding.exclusions[variable].tolist())
            prices.append(len(codes))
            excluded.append(neg.all & ~neg.covered(self._with_cuts(floor, cuts[-1])))
        yield costs.FEATURE_COVER * len(features) + costs.COVER_SETUP
        to_beat = incumbent.size.literals
        positives = pos.rows[self._outermost(pos.all, floor)] if len(floor) <= _MOST_BRANCHING_FEATURES else pos.rows

        def proved(bound: float, negatives: Members) -> None:
            rows = np.concatenate([positives, neg.rows[negatives]])
            evidence = Evidence(Exhaustion(), self.examples.positions(rows))
            incumbent.bounds.prove(Measure.LITERALS, int(min(bound, to_beat)), EXACT_RULES, lambda: evidence)

        chosen = yield from cheapest_cover(
            np.array(excluded), len(neg), np.array(prices, np.int64), budget, proved=proved, most_cost=to_beat - 1
        )
        if chosen is not None:
            term = self._with_cuts(floor, [feature for at in chosen.tolist() for feature in cuts[at]])
            self.offer(incumbent, Solution.of_terms([term]))

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        pos = self.encoding.pos
        if self._can_be_false(pos.all) or not len(self.encoding.neg):
            return
        floor = pos.closure(pos.all)
        guesses = Strategy(self._guess_short_terms(incumbent, floor), lambda: _GUESS_SHARE)
        proof = Strategy(self._cover_negatives(incumbent, floor, budget))
        yield from run_portfolio([guesses, proof], lambda: incumbent.is_simplest)

    def decide_within_limit(self, budget: Budget) -> Steps[None]:
        """The set cover of `simplify` settles it sooner than SAT would."""
        yield from ()

    def _fewest_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        from ruleproof.families.conjunctions.branching import BoxSearch

        yield costs.SLICE  # a good rule to beat saves more than it costs
        most = self.rule_class.max_literals
        search = BoxSearch(self.encoding, len(self.encoding.top) if most is None else most, incumbent.cost)
        while not search.finished:
            if (term := search.advance(incumbent.cost, budget)) is not None:
                self.offer(incumbent, Solution.of_terms([term]))
            least = min(search.least_cost, incumbent.cost)
            incumbent.bounds.prove(Measure.ERRORS, least, EVERY_RULE, lambda: Evidence(Exhaustion()))
            yield search.work

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        if self.encoding.has_sets and self.rule_class.max_literals is not None:  # branching does not count sets
            return super().minimise_errors(incumbent, budget)
        return self._fewest_errors(incumbent, budget) if len(self.encoding.top) <= _MOST_BRANCHING_FEATURES else None

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Try each width from the bound up. The constant `false` is no term, and was offered before this began."""
        from ruleproof.families.conjunctions.branching import BoxSearch

        if self.encoding.has_sets:  # which branching does not count
            yield from super().simplify_within(incumbent, budget)
            return
        while not incumbent.is_simplest and len(self.encoding.top) <= _MOST_BRANCHING_FEATURES:
            width, tolerated = incumbent.least_literals, incumbent.tolerated
            search = BoxSearch(self.encoding, width, tolerated + 1)
            while not search.finished:
                if (term := search.advance(tolerated + 1, budget)) is not None:
                    self.offer(incumbent, Solution.of_terms([term]))
                    return
                yield search.work
            if incumbent.size.literals > width:
                incumbent.bounds.prove(Measure.LITERALS, width + 1, Scope(tolerated), lambda: Evidence(Exhaustion()))


LEARNER = ConjunctionLearner
