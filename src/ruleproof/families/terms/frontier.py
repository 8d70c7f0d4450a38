"""Local search for short DNFs that may err: the fewest errors found at each number of literals."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ruleproof.families.terms.kernels.histograms import best_literal
from ruleproof.features.encoding import Cuts, Encoding
from ruleproof.search.incumbent import Steps
from ruleproof.table.numbers import Array

Literal = tuple[int, int]  # a feature and a threshold
Draft = list[list[Literal]]


class Frontier:
    def __init__(self, encoding: Encoding, seed: int, most_literals: int = 1 << 30) -> None:
        self.encoding = encoding
        self.most_literals = most_literals
        self.random = np.random.default_rng(seed)
        examples = encoding.examples
        features = encoding.features
        ranking = encoding.examples.ranking
        self.most_terms = encoding.rule_class.max_terms or 1 << 30
        self.most_width = encoding.rule_class.max_width or 1 << 30
        self._codes = np.hstack([ranking.codes, examples.table.matrix(ranking.flags, bool)]).astype(np.int32, order="C")
        sizes = np.zeros(self._codes.shape[1], np.int64)
        np.maximum.at(sizes, features.slots, features.values + 1)
        sizes = np.maximum(sizes, self._codes.max(axis=0, initial=0) + 1)
        self._offsets = np.concatenate([[0], np.cumsum(sizes)])
        self._gains = np.where(encoding.is_positive, 1.0, -1.0) * examples.weights
        self._everyone = np.ones(len(examples), bool)
        self._all_features = np.ones(len(features), bool)
        self._holds = lru_cache(max(64, (1 << 26) // max(1, len(examples))))(self._literal_rows)
        self._work = 0.0
        self.best: dict[int, tuple[int, Draft]] = {}  # by literals: the cost, and the rule

    def _literal_rows(self, literal: Literal) -> Array:
        features = self.encoding.features
        return features.ranks(literal[0], self._codes[:, features.slots[literal[0]]]) <= literal[1]

    def _rows(self, term: list[Literal], among: Array) -> Array:
        for literal in term:
            among = among & self._holds(literal)
        return among

    def _uncovered(self, draft: Draft) -> Array:
        uncovered = self._everyone
        for term in draft:
            uncovered = uncovered & ~self._rows(term, self._everyone)
        return uncovered

    def _choose(self, rows: Array, gains: Array, allowed: Array) -> tuple[Literal | None, float, float]:
        """The best literal on `rows` if any beats having none, the gain then kept, and the gain with none."""
        features = self.encoding.features
        feature, threshold, kept, whole = best_literal(
            self._codes, self._offsets, rows, gains, features.slots, features.kinds, features.values, allowed
        )
        self._work += 2e-5 + 1e-9 * (
            np.count_nonzero(rows) * self._codes.shape[1] + 4 * len(rows) + 3 * self._offsets[-1]
        )
        return (
            ((feature, threshold), kept, whole)
            if kept > whole and threshold < features.top[feature]
            else (None, whole, whole)
        )

    def _polished(self, draft: Draft) -> Draft:
        """Replace each literal in turn by the best for the rows that it alone decides."""
        for _ in range(3):
            changed = False
            for at in self.random.permutation(len(draft))[:6].tolist():
                term, uncovered = draft[at], self._uncovered(draft[:at] + draft[at + 1 :])
                for literal in list(term):
                    others = [other for other in term if other != literal]
                    rows = self._rows(others, uncovered)
                    better, kept, _ = self._choose(rows, self._gains, self._all_features)
                    if better is None or kept > self._gains @ (rows & self._holds(literal)):
                        term, changed = others + ([better] if better else []), True
                draft[at] = term
            if not changed:
                break
        for term in list(draft):
            others = [other for other in draft if other is not term]
            if self._gains @ self._rows(term, self._uncovered(others)) <= 0:
                draft = others
        return [sorted(dict(sorted(term, reverse=True)).items()) for term in draft]

    def _extended(self, term: list[Literal], uncovered: Array, count: int) -> list[Literal]:
        """Add literals, at first with positives overweighted and some features barred, to reach past the greedy
        choice.
        """
        allowed = self.random.random(len(self._all_features)) < self.random.choice([0.3, 0.7, 1.0])
        for left in range(min(count, self.most_width - len(term)), 0, -1):
            rows = self._rows(term, uncovered)
            gains = self._gains * rows
            good, bad = gains[gains > 0].sum(), -gains[gains < 0].sum()
            if not good or not bad:
                break
            boost = (bad / good) ** (self.random.uniform(0.3, 1.1) * (left > 1 or bad > good)) * self.random.uniform(
                0.7, 1.4
            )
            literal, _, _ = self._choose(rows, np.where(gains > 0, boost * gains, gains), allowed)
            term = [*term, literal] if literal else term
        return term

    def _mutated(self, draft: Draft) -> Draft:
        random, draft = self.random, [list(term) for term in draft]
        move, at = random.random(), int(random.integers(len(draft))) if draft else 0
        if draft and move < 0.2:
            del draft[at]
        elif draft and move < 0.4 and draft[at]:
            del draft[at][random.integers(len(draft[at]))]
        if move < 0.4 and random.random() < 0.5:
            return draft
        if draft and (len(draft) >= self.most_terms or random.random() < 0.4):
            at = min(at, len(draft) - 1)
            draft[at] = self._extended(
                draft[at], self._uncovered(draft[:at] + draft[at + 1 :]), int(random.integers(1, 3))
            )
            return draft
        stem = (
            [literal for literal in draft[min(at, len(draft) - 1)] if random.random() < 0.5]
            if draft and random.random() < 0.4
            else []
        )
        return [*draft, self._extended(stem, self._uncovered(draft), int(random.integers(1, 5)))]

    def terms(self, draft: Draft) -> list[Cuts]:
        terms = [self.encoding.top.copy() for _ in draft]
        for term, literals in zip(terms, draft, strict=True):
            for feature, threshold in literals:
                term[feature] = threshold
        return terms

    def _keep(self, draft: Draft) -> int | None:
        """The rule's cost, if no rule as short is better."""
        size = sum(map(len, draft))
        cost = self.encoding.examples.cost(~self._uncovered(draft) == (not self.encoding.rule_class.dual))
        if size > self.most_literals or any(
            other < cost + (length < size) for length, (other, _) in self.best.items() if length <= size
        ):
            return None
        if size in self.best and (cost, len(draft)) > (self.best[size][0], len(self.best[size][1])):
            return None
        self.best = {length: kept for length, kept in self.best.items() if length < size or kept[0] < cost}
        self.best[size] = (cost, draft)
        return cost

    def steps(self, found: Callable[[list[Cuts], int], None], patience: int = 1 << 60) -> Steps[None]:
        """Search until `patience` moves in a row have changed no cost on the frontier."""
        rule_class = self.encoding.rule_class
        constants: list[Draft] = (
            [[], [[]]] if rule_class.has_empty_rule(self.encoding.examples.table.columns) else [[[]]]
        )
        idle = 0
        while idle < patience:
            before = {size: cost for size, (cost, _) in self.best.items()}
            if constants:
                draft = constants.pop()
            else:
                sizes = sorted(self.best)
                parent = self.best[
                    sizes[-1] if self.random.random() < 0.3 else sizes[self.random.integers(len(sizes))]
                ][1]
                draft = self._polished(self._mutated([term for term in parent if term]))
                if not draft and rule_class.monotone:
                    draft = [[]]
            if (cost := self._keep(draft)) is not None:
                found(self.terms(draft), cost)
            idle = idle + 1 if before == {size: cost for size, (cost, _) in self.best.items()} else 0
            yield self._work + 1e-4
            self._work = 0.0
