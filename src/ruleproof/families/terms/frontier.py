"""Local search for short DNFs that may err. It keeps the best rule at each number of literals, and mutates those."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ruleproof.families.terms.kernels.histograms import best_literal
from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.runtime import costs
from ruleproof.search.portfolio import Steps
from ruleproof.table.numbers import Array, Mask

Literal = tuple[int, int]  # a feature and a cut
Draft = list[list[Literal]]

_UNLIMITED = 1 << 30
_CACHED_CELLS = 1 << 26
_FEWEST_CACHED = 64
_POLISHING_ROUNDS = 3
_TERMS_POLISHED = 6
_FEATURE_SHARES = (0.3, 0.7, 1.0)  # of which a term's extension may use one, drawn at random
_BOOST_POWERS = (0.3, 1.1)  # positives are overweighted by the odds against them to a power in this range,
_BOOST_NOISE = (0.7, 1.4)  # times a factor in this one
# The chances of each move
_DROP_TERM = 0.2
_DROP_TERM_OR_LITERAL = 0.4
_STOP_AFTER_DROP = 0.5
_EXTEND_OLD_TERM = 0.4
_START_FROM_OLD_TERM = 0.4
_KEEP_OLD_LITERAL = 0.5
_MUTATE_LONGEST = 0.3
_MOST_ADDED_TO_OLD_TERM = 2
_MOST_ADDED_TO_NEW_TERM = 4
# When only short rules are wanted, the search ends after so many moves in a row that gain nothing.
_LEAST_PATIENCE = 30
_MOST_PATIENCE = 300


class Kept(NamedTuple):
    cost: int
    draft: Draft


class Frontier:
    def __init__(self, encoding: Encoding, seed: int, most_literals: int | None = None) -> None:
        examples, features = encoding.examples, encoding.features
        self.encoding = encoding
        self.random = np.random.default_rng(seed)
        self.most_literals = _UNLIMITED if most_literals is None else most_literals
        if encoding.rule_class.max_literals is not None:
            self.most_literals = min(self.most_literals, encoding.rule_class.max_literals)
        self.most_terms = encoding.rule_class.max_terms or _UNLIMITED
        self.most_width = encoding.rule_class.max_width or _UNLIMITED
        self.patience = (
            _UNLIMITED if most_literals is None else min(_MOST_PATIENCE, _LEAST_PATIENCE + len(examples) // 2)
        )
        self.best: dict[int, Kept] = {}  # by literals
        self._codes = features.variables.codes()
        bins = np.zeros(self._codes.shape[1], np.int64)
        np.maximum.at(bins, features.code_column, features.values + 1)
        bins = np.maximum(bins, self._codes.max(axis=0, initial=0) + 1)
        self._offsets = np.concatenate([[0], np.cumsum(bins)])
        self._gains = np.where(examples.labels, 1.0, -1.0) * examples.weights
        self._everyone = np.ones(len(examples), bool)
        self._all_features = np.ones(len(features), bool)
        self._passing = lru_cache(max(_FEWEST_CACHED, _CACHED_CELLS // max(1, len(examples))))(self._literal_rows)
        self._work = 0.0

    def _literal_rows(self, literal: Literal) -> Mask:
        feature, cut = literal
        features = self.encoding.features
        return features.ranks(feature, self._codes[:, features.code_column[feature]]) <= cut

    def _covered(self, term: list[Literal], among: Mask) -> Mask:
        for literal in term:
            among = among & self._passing(literal)
        return among

    def _uncovered(self, draft: Draft) -> Mask:
        uncovered = self._everyone
        for term in draft:
            uncovered = uncovered & ~self._covered(term, self._everyone)
        return uncovered

    def best_literal(self, rows: Mask, gains: Array, allowed: Mask) -> tuple[Literal | None, float]:
        """The literal that keeps the most gain of `rows`, if any beats having none, and the gain then kept."""
        features = self.encoding.features
        feature, cut, kept, whole = best_literal(
            self._codes, self._offsets, rows, gains, features.code_column, features.kinds, features.values, allowed
        )
        cells = np.count_nonzero(rows) * self._codes.shape[1] + 4 * len(rows) + 3 * self._offsets[-1]
        self._work += costs.HISTOGRAM + costs.HISTOGRAM_CELL * cells
        if kept > whole and cut < features.top[feature]:
            return (feature, cut), kept
        return None, whole

    def _polish_term(self, draft: Draft, at: int) -> bool:
        """Replace each literal in turn by the best for the rows that it alone decides. Says whether any changed."""
        uncovered, changed = self._uncovered(draft[:at] + draft[at + 1 :]), False
        for literal in list(draft[at]):
            others = [other for other in draft[at] if other != literal]
            rows = self._covered(others, uncovered)
            better, kept = self.best_literal(rows, self._gains, self._all_features)
            if better is None or kept > self._gains @ (rows & self._passing(literal)):
                draft[at] = others if better is None else [*others, better]
                changed = True
        return changed

    def _polished(self, draft: Draft) -> Draft:
        for _ in range(_POLISHING_ROUNDS):
            chosen = self.random.permutation(len(draft))[:_TERMS_POLISHED].tolist()
            changes = [self._polish_term(draft, at) for at in chosen]
            if not any(changes):
                break
        for term in list(draft):
            others = [other for other in draft if other is not term]
            if self._gains @ self._covered(term, self._uncovered(others)) <= 0:
                draft = others
        tightest_on_each_feature = [dict(sorted(term, reverse=True)) for term in draft]
        return [sorted(term.items()) for term in tightest_on_each_feature]

    def _extended(self, term: list[Literal], uncovered: Mask, count: int) -> list[Literal]:
        """Add literals, with positives overweighted and some features barred, to reach past the greedy choice."""
        allowed = self.random.random(len(self._all_features)) < self.random.choice(_FEATURE_SHARES)
        for left in range(min(count, self.most_width - len(term)), 0, -1):
            rows = self._covered(term, uncovered)
            gains = self._gains * rows
            good, bad = gains[gains > 0].sum(), -gains[gains < 0].sum()
            if not good or not bad:
                break
            power, noise = self.random.uniform(*_BOOST_POWERS), self.random.uniform(*_BOOST_NOISE)
            boost = (bad / good) ** power * noise if left > 1 or bad > good else noise
            literal, _ = self.best_literal(rows, np.where(gains > 0, boost * gains, gains), allowed)
            if literal is not None:
                term = [*term, literal]
        return term

    def _mutated(self, parent: Draft) -> Draft:
        random, draft = self.random, [list(term) for term in parent if term]
        move = random.random()
        at = int(random.integers(len(draft))) if draft else 0
        if draft and move < _DROP_TERM:
            del draft[at]
            at = min(at, len(draft) - 1)
        elif draft and move < _DROP_TERM_OR_LITERAL:
            del draft[at][random.integers(len(draft[at]))]
        if move < _DROP_TERM_OR_LITERAL and random.random() < _STOP_AFTER_DROP:
            return draft
        if draft and (len(draft) >= self.most_terms or random.random() < _EXTEND_OLD_TERM):
            added = int(random.integers(1, _MOST_ADDED_TO_OLD_TERM + 1))
            draft[at] = self._extended(draft[at], self._uncovered(draft[:at] + draft[at + 1 :]), added)
            return draft
        stem = []
        if draft and random.random() < _START_FROM_OLD_TERM:
            stem = [literal for literal in draft[at] if random.random() < _KEEP_OLD_LITERAL]
        added = int(random.integers(1, _MOST_ADDED_TO_NEW_TERM + 1))
        return [*draft, self._extended(stem, self._uncovered(draft), added)]

    def _terms(self, draft: Draft) -> list[Cuts]:
        terms = [self.encoding.top.copy() for _ in draft]
        for term, literals in zip(terms, draft, strict=True):
            for feature, cut in literals:
                term[feature] = cut
        return terms

    def _consider(self, draft: Draft, found: Callable[[list[Cuts], int], None]) -> None:
        """Keep it unless a shorter rule is as good, or one as long is better. Equals replace, to cross plateaus."""
        literals = sum(map(len, draft))
        cost = self.encoding.examples.cost(~self._uncovered(draft))
        if literals > self.most_literals:
            return
        if any(kept.cost <= cost for length, kept in self.best.items() if length < literals):
            return
        rival = self.best.get(literals)
        if rival is not None and (rival.cost, len(rival.draft)) < (cost, len(draft)):
            return
        self.best = {length: kept for length, kept in self.best.items() if length < literals or kept.cost < cost}
        self.best[literals] = Kept(cost, draft)
        found(self._terms(draft), cost)

    def _next_draft(self) -> Draft:
        lengths = sorted(self.best)
        length = lengths[-1] if self.random.random() < _MUTATE_LONGEST else lengths[self.random.integers(len(lengths))]
        draft = self._polished(self._mutated(self.best[length].draft))
        return [[]] if not draft and self.encoding.rule_class.monotone else draft

    def _costs(self) -> dict[int, int]:
        return {length: kept.cost for length, kept in self.best.items()}

    def steps(self, found: Callable[[list[Cuts], int], None]) -> Steps[None]:
        """`found` hears the terms and the cost of each rule that is kept, starting with the constants."""
        self._consider([[]], found)
        if self.encoding.has_empty_rule:
            self._consider([], found)
        yield costs.STEP
        idle = 0
        while idle < self.patience:
            before = self._costs()
            self._consider(self._next_draft(), found)
            idle = idle + 1 if self._costs() == before else 0
            yield self._work + costs.STEP
            self._work = 0.0
