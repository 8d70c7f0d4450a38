"""Half-spaces, with or without an offset."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from ruleproof.families.halfspaces import rounding as scorecards
from ruleproof.linear.separator import Cancellation, Separator, worst
from ruleproof.linear.vectors import Direction, Vectors, directions_zero_on, zero_on_all
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.model.rules.halfspace import features_of
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.covers import hitting_set
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.noisy import metered, offer_rule
from ruleproof.solvers import exact
from ruleproof.solvers.highs import INFINITY, Program, SolverTrouble
from ruleproof.table.numbers import Array


class HalfspaceLearner(Learner):
    merges_rows = False
    whole_cells = 60_000_000
    direction: Direction

    @cached_property
    def vectors(self) -> Vectors:
        return Vectors(self.examples, features_of(self.examples.table.columns), not self.rule_class.homogeneous)

    def _through_origin(self, budget: Budget, active: Array, support: Array) -> Direction | Cancellation:
        """Positives that cancel must all lie on the plane. Confine the search to such planes, and look again."""
        vectors = self.vectors
        labels = self.examples.labels
        level = np.zeros(0, np.int64)
        strict = active
        while isinstance(answer := Separator(vectors, budget, strict, support, level).solve(), Cancellation):
            level = np.union1d(level, answer.rows)
            if not labels[level].all():
                matrix = [[row[at] for at in support] for row in vectors.whole_numbers(level)[0]]
                multipliers = exact.alternative(matrix, (~labels[level]).tolist(), budget)[0] or []
                return Cancellation(level[[m > 0 for m in multipliers]], [m for m in multipliers if m])
            strict = active & ~(labels & zero_on_all(vectors, directions_zero_on(vectors, level, support.tolist())))
            if not strict.any():
                return [Fraction(0)] * vectors.width
        return answer

    def separate(
        self, budget: Budget, active: Array | None = None, support: Array | None = None
    ) -> Direction | Cancellation:
        labels = self.examples.labels if active is None else self.examples.labels[active]
        nothing = [Fraction(0)] * len(self.vectors.features)
        if labels.all() or (self.vectors.offset and not labels.any()):
            return [*nothing, Fraction(0 if labels.all() else -1)] if self.vectors.offset else nothing
        if self.vectors.offset:
            return Separator(self.vectors, budget, active, support).solve()
        everyone, every_feature = np.ones(len(self.examples), bool), np.arange(len(nothing))
        return self._through_origin(
            budget, everyone if active is None else active, every_feature if support is None else support
        )

    @staticmethod
    def _clash(answer: Cancellation) -> InfeasibleSubset:
        return InfeasibleSubset(answer.rows, True, tuple(map(exact.digits, answer.multipliers)))

    def infeasible_among(self, rows: Array, budget: Budget) -> InfeasibleSubset | None:
        active = np.zeros(len(self.examples), bool)
        active[rows] = True
        return self._clash(answer) if isinstance(answer := self.separate(budget, active), Cancellation) else None

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if isinstance(answer := self.separate(budget), Cancellation):
            return self._clash(answer)
        self.direction = answer
        return scorecards.scorecard(self.vectors, answer)

    def _optimum(self, program: Program, basis: Array, least: Array, budget: Budget) -> Array | None:
        """The program's best direction whose margins reach `least`, adding rows as they fall short."""
        vectors, batch = self.vectors, 2 * len(basis) + 20
        rows = fresh = np.union1d(vectors.core, np.arange(0, len(vectors), max(1, len(vectors) // batch)))
        try:
            with np.errstate(all="ignore"):
                while len(fresh):
                    if not np.isfinite(projected := vectors.floats(fresh) @ basis).all():
                        return None
                    program.add_rows(projected, least[fresh])
                    if not program.solve(budget):
                        return None
                    budget.charge(program.work)
                    direction = basis @ np.where(np.abs(program.values) > 1e-9, program.values, 0)
                    fresh = np.setdiff1d(worst(vectors.margins(direction) - least, -1e-6, batch), rows)
                    rows = np.union1d(rows, fresh)
        except SolverTrouble:
            return None
        return direction if np.isfinite(direction).all() else None

    def _lightest(self, support: Array, costs: Array, budget: Budget) -> Array | None:
        """The direction on `support` with the least weighted sum of absolute weights, which tends to be sparse."""
        basis, program = self.vectors.standard_basis(support), Program(presolve="off")
        costs = np.append(costs, [0.0] * self.vectors.offset)
        program.add_columns(np.tile(costs, 2), 0, INFINITY)
        least = np.ones(len(self.vectors)) if self.vectors.offset else (~self.examples.labels).astype(float)
        return self._optimum(program, np.hstack([basis, -basis]), least, budget)

    def specific(self, rule: Rule, budget: Budget) -> Rule:
        """The widest margin, to nine digits. Through the origin, positives that must lie on the plane are let off."""
        vectors, count = self.vectors, len(self.vectors.features)
        if self.examples.labels.all() or (vectors.offset and not self.examples.labels.any()):
            return rule
        basis = np.eye(vectors.width) / vectors.frame[1].max()
        if vectors.offset:
            basis[-1] = np.append(-vectors.frame[0] / vectors.frame[1].max(), 1)
        program = Program()
        program.add_columns(np.zeros(vectors.width), -INFINITY, INFINITY)
        program.minimise_squares(count)
        widest = self._optimum(program, basis, (vectors.exact_signs(self.direction) > 0).astype(float), budget)
        if widest is not None and (size := np.abs(widest[:count]).max()) > 0:
            rounded = [Fraction(f"{weight:.8e}") if abs(weight) > 1e-12 else Fraction(0) for weight in widest / size]
            if scorecards.fits(vectors, rounded):
                return scorecards.halfspace(vectors, rounded)
        raise TimeUp

    def card(self, direction: Direction, budget: Budget) -> Halfspace:
        """The smallest whole weights found on the direction's features."""
        support, spread = self.support(direction), self.vectors.frame[1]
        cards = [scorecards.scorecard(self.vectors, direction)]
        if len(support):
            lightest = self._lightest(support, (spread[support].min() / spread[support]).clip(1e-6), budget)
            if lightest is not None and (
                card := scorecards.readable(self.vectors, [Fraction(w) for w in lightest.tolist()])
            ):
                cards.append(card)
        return min(cards, key=lambda card: (card.size, sum(item.weight.copy_abs() for item in card.weights)))

    def support(self, direction: Direction | Array) -> Array:
        return np.flatnonzero([weight != 0 for weight in direction[: len(self.vectors.features)]])

    def unbalanced(self, answer: Cancellation) -> Array:
        """The features on which the rows do not cancel. Every fitting half-space uses one of them."""
        columns = [list(column) for column in zip(*self.vectors.whole_numbers(answer.rows)[0], strict=True)]
        return self.support(np.array(exact.product([answer.multipliers], columns)[0], object))

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Sparse directions from linear programs, then the smallest set of features that no cancellation rules out."""
        count = len(self.vectors.features)
        spread = self.vectors.frame[1]
        cancellations = list[Cancellation]()
        needs = list[Array]()

        def attempt(support: Array) -> Steps[Direction | None]:
            answer = self.separate(meter := metered(budget), support=support)
            if isinstance(answer, Cancellation):
                cancellations.append(answer)
                needs.append(self.unbalanced(answer))
            elif len(self.support(answer)) <= incumbent.size[1]:
                card = self.card(answer, meter)
                if card.size == incumbent.size and len(needs) == 0:  # as few weights, and smaller ones
                    incumbent.build = lambda: card
                incumbent.offer(card.size, lambda: card)
            yield meter.spent + 3e-3
            return None if isinstance(answer, Cancellation) else answer

        def prune(costs: Array) -> Steps[None]:
            direction = np.array([float(w / (max(map(abs, self.direction)) or 1)) for w in self.direction])
            for _ in range(3):
                lighter = self._lightest(np.arange(count), costs, meter := metered(budget))
                yield meter.spent
                if lighter is None:
                    break
                direction, sizes = lighter, np.abs(lighter[:count]) * spread
                costs = 1 / (sizes / (sizes.max() or 1) + 0.02)
            support = self.support(direction)
            if (yield from attempt(support)) is None:
                support = self.support(self.direction)
            for feature in support[np.argsort(np.abs(direction[support]) * spread[support], kind="stable")]:
                fewer = support[support != feature]
                if all(np.isin(need, fewer).any() for need in needs) and (yield from attempt(fewer)) is not None:
                    support = fewer

        def evidence() -> Evidence:
            conflicts = tuple(self.conflict(self._clash(answer)) for answer in cancellations)
            return Evidence(
                tuple(sorted({row for conflict in conflicts for row in conflict.rows})), conflicts=conflicts
            )

        incumbent.bounds.prove("terms", 1)
        for turn in range(1 << 62):
            if incumbent.simplest:
                return
            if turn % 8 == 0:
                yield from prune(self.random.uniform(0.2, 1, count) if turn else np.ones(count))
            choice = hitting_set(needs, np.ones(count, np.int64), budget, 100 * (turn + 1))
            incumbent.bounds.prove("literals", int(min(choice.bound, incumbent.size[1])), evidence)
            yield choice.work
            support = choice.items
            while support is not None and len(support) < incumbent.size[1] and (yield from attempt(support)) is None:
                support = np.union1d(support, self.random.choice(needs[-1], 1))

    def approximate(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Logistic regression, sparse and then full, which is made to ignore the rows that it gets most wrong."""
        vectors, count = self.vectors, len(self.vectors.features)
        for offset in (0, -1) if vectors.offset else (0,):
            offer_rule(self, incumbent, scorecards.halfspace(vectors, [Fraction(0)] * count + [Fraction(offset)]))
        yield 1e-4
        step_work = 2e-3 + 2e-8 * vectors.matrix.size

        def offer(weights: Array) -> None:
            if (card := scorecards.noisy_scorecard(vectors, weights, 0)) is not None:
                offer_rule(self, incumbent, card)

        support = np.arange(count)
        for weights in scorecards.forward_selection(vectors, 30):
            offer(weights)
            support = support if count <= 500 else self.support(weights)
            yield step_work
        while True:
            pull = self.random.uniform(0.5, 1.5, len(vectors))
            ridge = 10 ** self.random.uniform(-3, 0)
            for _ in range(10):
                weights, margins = scorecards.logistic(vectors, support, pull, ridge)
                offer(weights)
                pull = 2 / (1 + np.exp(-margins.clip(-40, 40)))
                yield step_work * (1 + len(support) / 30)
