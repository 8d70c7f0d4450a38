"""A plane that fits every row, or the rows that cancel one another."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from ruleproof.families.halfspaces import programs, rounding
from ruleproof.linear.separator import Cancellation, Separator
from ruleproof.linear.subspace import subspace
from ruleproof.linear.vectors import Direction, Vectors, directions_zero_on, zero_on_all
from ruleproof.model.certificates import FarkasMultipliers
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.model.rules.halfspace import features_of
from ruleproof.runtime.budget import Budget
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.solvers import exact
from ruleproof.table.examples import Rows
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.schema import Schema

_NEGLIGIBLE_WEIGHT = 1e-12
_LEAST_PRICE = 1e-6
MANY_FEATURES = 500  # with more, equal rows are sought first, and only the features selected are refitted


class Separating(Learner):
    merges_rows = False
    whole_cells = 60_000_000
    direction: Direction  # once `decide` has found one

    @classmethod
    def cells_a_row(cls, schema: Schema) -> int:
        return schema.one_hot_columns

    @cached_property
    def vectors(self) -> Vectors:
        features = features_of(self.examples.table.columns)
        return Vectors(self.examples, features, offset=not self.rule_class.homogeneous)

    def _constant(self, *, accepting: bool) -> Direction:
        nothing = [Fraction(0)] * len(self.vectors.features)
        return [*nothing, Fraction(0 if accepting else -1)] if self.vectors.offset else nothing

    def _through_origin(self, budget: Budget, active: Mask, support: Array) -> Direction | Cancellation:
        """Positives that cancel must all lie on the plane. Confine the search to such planes, and look again."""
        vectors, labels = self.vectors, self.examples.labels
        on_plane, strict = np.zeros(0, np.int64), active
        while strict.any():
            answer = Separator(subspace(vectors, budget, support, on_plane), strict).solve()
            if not isinstance(answer, Cancellation):
                return answer
            on_plane = np.union1d(on_plane, answer.rows)
            if not labels[on_plane].all():  # a negative would have to lie on the plane too
                matrix, _ = vectors.whole_numbers(on_plane, vectors.present_on(on_plane, support), budget)
                multipliers = exact.alternative(matrix, (~labels[on_plane]).tolist(), budget)[0] or []
                return Cancellation(on_plane[[m > 0 for m in multipliers]], [m for m in multipliers if m])
            planes = directions_zero_on(vectors, on_plane, support.tolist(), budget)
            strict = active & ~(labels & zero_on_all(vectors, planes, budget))
        return self._constant(accepting=True)

    def separate(
        self, budget: Budget, active: Mask | None = None, support: Array | None = None
    ) -> Direction | Cancellation:
        """A direction on the features in `support` that fits the active rows, or rows that cancel on those features."""
        labels = self.examples.labels if active is None else self.examples.labels[active]
        if labels.all():
            return self._constant(accepting=True)
        if self.vectors.offset:
            if not labels.any():
                return self._constant(accepting=False)
            return Separator(subspace(self.vectors, budget, support), active).solve()
        active = np.ones(len(self.examples), bool) if active is None else active
        support = np.arange(len(self.vectors.features)) if support is None else support
        return self._through_origin(budget, active, support)

    def as_subset(self, cancellation: Cancellation) -> InfeasibleSubset:
        """The multipliers go in the order of the rows' positions."""
        order = np.argsort(self.examples.positions(cancellation.rows))
        multipliers = tuple(exact.digits(cancellation.multipliers[at]) for at in order)
        return InfeasibleSubset(cancellation.rows, FarkasMultipliers(multipliers), irreducible=True)

    def support(self, direction: Direction | Array) -> Array:
        return np.flatnonzero([weight != 0 for weight in direction[: len(self.vectors.features)]])

    def uncancelled(self, cancellation: Cancellation, budget: Budget) -> Array:
        """The features on which the rows do not cancel. Every fitting half-space uses one of them."""
        features = self.vectors.present_on(cancellation.rows, range(len(self.vectors.features)))
        matrix, _ = self.vectors.whole_numbers(cancellation.rows, features, budget)
        if not features:
            return np.zeros(0, np.int64)
        sums = exact.product([cancellation.multipliers], [list(column) for column in zip(*matrix, strict=True)])[0]
        return np.array([feature for feature, total in zip(features, sums, strict=True) if total], np.int64)

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        active = np.zeros(len(self.examples), bool)
        active[rows] = True
        answer = self.separate(budget, active)
        return self.as_subset(answer) if isinstance(answer, Cancellation) else None

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        is_wide = len(self.vectors.features) > MANY_FEATURES
        if self.vectors.offset and is_wide and (pair := self.examples.contradiction()):
            return self.as_subset(Cancellation(np.array(pair), [1, 1]))  # far sooner than a program so wide
        answer = self.separate(budget)
        if isinstance(answer, Cancellation):
            return self.as_subset(answer)
        self.direction = answer
        return rounding.with_few_digits(self.vectors, answer)

    def specific(self, rule: Rule, budget: Budget) -> Rule | None:
        """The widest margin, to nine digits. Through the origin, positives that must lie on the plane are let off."""
        vectors, labels = self.vectors, self.examples.labels
        if labels.all() or (vectors.offset and not labels.any()):
            return rule
        widest = programs.widest(vectors, np.where(vectors.exact_signs(self.direction) > 0, 1.0, 0.0), budget)
        if widest is None or not (size := np.abs(widest[: len(vectors.features)]).max()) > 0:
            return None
        rounded = [Fraction(f"{weight:.8e}" if abs(weight) > _NEGLIGIBLE_WEIGHT else 0) for weight in widest / size]
        return rounding.halfspace(vectors, rounded) if rounding.fits(vectors, rounded) else None

    def smallest_weights(self, direction: Direction, budget: Budget) -> Halfspace:
        """The smallest whole weights found on the direction's features."""
        vectors, support = self.vectors, self.support(direction)
        rules = [rounding.with_few_digits(vectors, direction)]
        if len(support):
            spread = vectors.frame[1][support]
            lightest = programs.lightest(vectors, support, (spread.min() / spread).clip(_LEAST_PRICE), budget)
            if lightest is not None and (rule := rounding.readable(vectors, list(map(Fraction, lightest.tolist())))):
                rules.append(rule)
        return min(rules, key=lambda rule: (rule.size, sum(item.weight.copy_abs() for item in rule.weights)))
