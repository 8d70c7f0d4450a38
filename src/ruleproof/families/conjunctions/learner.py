"""Conjunctions, boxes and, by duality, disjunctions: the tightest term over the positives fits if any does."""

import numpy as np

from ruleproof.families.terms.growing import growth_work, random_state
from ruleproof.families.terms.kernels import growing
from ruleproof.families.terms.learner import BooleanLearner
from ruleproof.families.terms.textbook import tightest_term
from ruleproof.features import decoding
from ruleproof.features.encoding import Cuts
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps, evenly, run_portfolio
from ruleproof.search.learner import InfeasibleSubset
from ruleproof.table.numbers import Array

_MOST_BRANCHING_FEATURES = 4000


class ConjunctionLearner(BooleanLearner):
    merges_rows = False  # one pass decides, which is less than merging costs

    def _is_empty(self, positives: Array) -> bool:
        return not positives.any() and self.rule_class.has_empty_rule(self.examples.table.columns)

    def _inside(self, positives: Array, negatives: Array) -> Array:
        """The negatives that every term over the positives holds."""
        if self._is_empty(positives):
            return np.zeros(0, np.int64)
        return self.encoding.neg.members(self.encoding.neg.covered(self.encoding.pos.closure(positives), negatives))

    def _short_term(self, floor: Cuts, state: Array) -> Cuts:
        encoding, term = self.encoding, np.empty_like(floor)
        growing.grow(*encoding.arrays, np.zeros_like(encoding.pos.all), encoding.neg.all, floor, state, term)
        return term

    def _surrounded(self, negative: int, candidates: Array, ranks: Array) -> Array:
        """A negative and few positives that reach as far as it does on every feature."""
        wanted = self.encoding.neg.tightest(negative)
        reach, chosen = (ranks >= wanted)[:, wanted > 0], list[int]()
        while reach.shape[1] or (not chosen and self._is_empty(np.zeros(1))):
            chosen.append(best := int(reach.sum(axis=1).argmax()))
            reach = reach[:, ~reach[best]]
        return np.append(self.encoding.pos.rows[candidates[chosen[::-1]]], self.encoding.neg.rows[negative])

    def _outermost(self, positives: Array) -> Array:
        """Positives that have the same tightest term as all of them."""
        pos, members = self.encoding.pos, self.encoding.pos.members(positives)
        chosen = self.random.permutation(members)[: max(8, min(200, 2_000_000 // max(1, len(pos.planes))))]
        tight = pos.closure(positives)
        while len(short := np.flatnonzero(pos.ranks(chosen).max(axis=0, initial=0) < tight)):
            extra = [
                pos.members(positives & ~pos.passing(feature, tight[feature] - 1, positives))[0]
                for feature in short[:64]
            ]
            chosen = np.union1d(chosen, extra)
        return chosen

    def _clash(self, positives: Array, negatives: Array, tries: int) -> InfeasibleSubset | None:
        if not len(inside := self._inside(positives, negatives)):
            return None
        candidates = self._outermost(positives)
        ranks = self.encoding.pos.ranks(candidates)
        tries = max(1, min(tries, 400_000 // max(1, ranks.size)))
        return InfeasibleSubset(
            min((self._surrounded(row, candidates, ranks) for row in self.random.permutation(inside)[:tries]), key=len)
        )

    def infeasible_among(self, rows: Array, budget: Budget) -> InfeasibleSubset | None:
        budget.charge(2e-4)
        return self._clash(*self.encoding.split(rows), tries=1)

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        pos, neg = self.encoding.pos, self.encoding.neg
        if subset := self._clash(pos.all, neg.all, tries=24):
            return subset
        terms = [] if self._is_empty(pos.all) else [self._short_term(pos.closure(pos.all), random_state(self.seed))]
        return decoding.formula(self.encoding, terms)

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        if self._is_empty(self.encoding.pos.all):
            return rule
        term = tightest_term(self.examples.table.take(self.encoding.is_positive), self.rule_class, self.examples.table)
        return decoding.oriented(self.encoding, Dnf((term,)))

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """The fewest literals of the tightest term that exclude every negative: a set cover."""
        from ruleproof.search.covers import cheapest_cover

        encoding = self.encoding
        pos = self.encoding.pos
        neg = self.encoding.neg
        state = random_state(self.seed + 1)
        if self._is_empty(pos.all) or not len(neg):
            return
        floor = pos.closure(pos.all)
        features = np.flatnonzero(floor < encoding.top)

        def guess() -> Steps[None]:
            while True:
                term = self._short_term(floor, state)
                if encoding.width(term) < incumbent.size[1]:
                    self.offer_terms(incumbent, [term])
                yield 3e-5 + growth_work(encoding) / 4

        def proved(bound: float, negatives: Array) -> None:
            rows = np.concatenate([pos.rows[self._outermost(pos.all)], neg.rows[negatives]])
            incumbent.bounds.prove(
                "literals", int(min(bound, incumbent.size[1])), lambda: Evidence(self.examples.positions(rows))
            )

        def exact() -> Steps[None]:
            covers = np.array(
                [neg.all & ~neg.passing(feature, floor[feature], neg.all) for feature in features.tolist()]
            )
            yield 5e-6 * len(features) + 0.002
            chosen = yield from cheapest_cover(
                covers, len(neg), np.ones(len(features), np.int64), budget, proved, most_cost=incumbent.size[1] - 1
            )
            if chosen is not None:
                term = encoding.top.copy()
                term[features[chosen]] = floor[features[chosen]]
                self.offer_terms(incumbent, [term])

        yield from run_portfolio([(guess(), lambda: 0.3), (exact(), evenly)], lambda: incumbent.simplest)

    def _branch(self, incumbent: Incumbent, width: int, beat: int | None, budget: Budget) -> Steps[int]:
        """Offer terms of at most `width` literals that cost less than `beat` or the incumbent. Returns the cost."""
        from ruleproof.families.conjunctions.kernels import search_boxes

        encoding, features = self.encoding, len(self.encoding.top)
        weights = [np.ascontiguousarray(self.examples.weights[side.rows]) for side in (encoding.pos, encoding.neg)]
        stack = np.zeros((2 * len(encoding.pos.planes) + 4, 2, features), np.int64)
        bounds = np.zeros(2 * len(encoding.pos.planes) + 4, np.int64)
        stack[0, 0], best = encoding.top, encoding.top.copy()
        state = np.array([1, incumbent.cost if beat is None else beat])
        node_work = 5e-6 + 2e-10 * len(encoding.neg) * len(encoding.pos.planes) * (len(encoding.pos.all) + 4) / 8
        nodes = max(1, min(int(0.01 / node_work), 64))
        while state[0]:
            if state[0] + nodes >= len(stack):
                stack = np.concatenate([stack, np.zeros((nodes + len(stack), 2, features), np.int64)])
                bounds = np.pad(bounds, (0, nodes + len(bounds)))
            state[1] = before = min(state[1], incumbent.cost) if beat is None else state[1]
            search_boxes(
                *encoding.arrays,
                encoding.pos.all,
                encoding.neg.all,
                *weights,
                width,
                stack,
                bounds,
                state,
                nodes,
                budget.stop,
                best,
            )
            if state[1] < before:
                self.offer_terms(incumbent, [best.copy()])
                if beat is not None:
                    break
            if beat is None:
                incumbent.bounds.prove(
                    "errors", min(int(bounds[: state[0]].min(initial=state[1])), incumbent.cost), Evidence
                )
            yield nodes * node_work
        return int(state[1])

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        def steps() -> Steps[None]:
            yield 0.01  # a good rule to beat saves more than it costs
            yield from self._branch(incumbent, len(self.encoding.top), None, budget)

        return steps() if len(self.encoding.top) <= _MOST_BRANCHING_FEATURES else None

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        while not incumbent.simplest and len(self.encoding.top) <= _MOST_BRANCHING_FEATURES:
            width, beat = incumbent.bounds["literals"], incumbent.tolerated + 1
            if (yield from self._branch(incumbent, width, beat, budget)) == beat:
                incumbent.bounds.prove("literals", width + 1, Evidence)
