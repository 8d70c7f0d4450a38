"""Trees: the greedy one first, then better ones, and the proof."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from ruleproof.families.trees.growing import Grower
from ruleproof.families.trees.partial_trees import PartialTree, prunings, written
from ruleproof.features.criteria import gini, information
from ruleproof.features.packing import row_set
from ruleproof.features.splits import Axes
from ruleproof.model.certificates import Evidence, Exhaustion
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime import costs
from ruleproof.runtime.budget import GRACE, Budget, TimeUp
from ruleproof.runtime.policy import POLICY
from ruleproof.search.bounds import EVERY_RULE, Measure, Scope
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.portfolio import Steps, Strategy, drain, run_portfolio
from ruleproof.table.examples import Rows

if TYPE_CHECKING:
    from ruleproof.families.trees.optimal import Optimal

_SHORT_DEPTH = 6  # of a tree that is grown to be pruned to a short one
_LEAST_GAIN = 3  # in nats, by each split of such a tree
_DEPARTING_DEPTHS = range(3, 9)  # where the class does not say
_MOST_DEPARTURES = 12
_QUICK_DEPARTURES = 1
_WAITING = 8  # after each further round, so many times its work is left to the exact search
_FIRST_ROWS = 48
_QUICK_DEPTH = 4  # up to which the exact search finds smaller trees as soon as guesses do
_MOST_PROVED_SPLITS = 60
_UPWARD_SHARE = 0.5
_QUICK_UPWARD_SHARE = 0.05


def _tree_of(fitted: Incumbent) -> Rule:
    if fitted.build is None:
        raise AssertionError("a tree that fits was offered")
    return fitted.build()


class TreeLearner(Learner):
    heeds_literal_limit = True
    lists_alternatives_that_err = True
    slow_initial_solution = True
    slow_witness = True

    @cached_property
    def axes(self) -> Axes:
        return Axes(self.examples, self.rule_class)

    @cached_property
    def grower(self) -> Grower:
        return Grower(self.axes)

    @cached_property
    def optimal(self) -> "Optimal":
        from ruleproof.families.trees.optimal import Optimal

        return Optimal(self.axes)

    @property
    def most_depth(self) -> int | None:
        limits = (self.rule_class.max_depth, self.rule_class.max_literals)
        return min((most for most in limits if most is not None), default=None)

    @property
    def simplifies_unaided(self) -> bool:
        return self.most_depth is not None and self.most_depth <= _QUICK_DEPTH

    def _offer(self, sink: SolutionSink, tree: PartialTree) -> None:
        most = self.rule_class.max_literals
        for splits, errors, pruned in prunings(tree, self.axes):
            if most is None or splits <= most:
                sink.offer(Size(splits + 1, splits), partial(written, pruned, self.axes), errors)

    def _search(self, sink: SolutionSink, depth: int, splits: int | None, to_beat: int, budget: Budget) -> Steps[int]:
        """Offers the best tree if it errs less than `to_beat`, and returns a bound that is no less otherwise."""
        from ruleproof.families.trees.optimal import SizeLimit

        def tell(tree: PartialTree) -> None:
            self._offer(sink, self.optimal.filled_in(tree, budget))

        limit = SizeLimit.of(min(depth, len(self.examples)), splits)
        return self.optimal.best_of_all(limit, to_beat, self.grower.first_axes, tell, budget)

    def _fitted(self, budget: Budget) -> Incumbent | InfeasibleSubset:
        if (pair := self.contradiction()) is not None:
            return pair
        best = Incumbent()
        self._offer(best, self.grower.greedy(self.most_depth, gini, lambda: budget.over))
        budget.charge(self.grower.spent())
        if best.cost:
            budget.check()
            depth = len(self.examples) if self.most_depth is None else self.most_depth
            drain(self._search(best, depth, self.rule_class.max_literals, 1, budget), budget)
        return InfeasibleSubset(self.random.permutation(len(self.examples))) if best.cost else best

    def _small_conflict(self, budget: Budget) -> InfeasibleSubset | None:
        """A few rows, and then some that the tree for those gets wrong, until no tree fits them."""
        examples = self.examples
        rows = self.random.permutation(len(examples))[:_FIRST_ROWS]
        with suppress(TimeUp):
            while len(rows) < len(examples) // 2:
                budget.charge(costs.TREE_SETUP)
                budget.check()
                if isinstance(fitted := self.restricted(rows)._fitted(budget), InfeasibleSubset):
                    return fitted.among(rows)
                tree = _tree_of(fitted)
                if not len(wrong := np.flatnonzero(tree.evaluate(examples.table) != examples.labels)):
                    return None  # its thresholds are better set on all rows
                rows = np.union1d(rows, self.random.permutation(wrong)[: len(rows) // 2])
        return None

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if self.most_depth is not None and self.contradiction() is None:
            subset = self._small_conflict(budget.child(POLICY.refuting_a_tree))
            if subset is not None:
                return subset
        fitted = self._fitted(budget)
        return fitted if isinstance(fitted, InfeasibleSubset) else _tree_of(fitted)

    def infeasible_among(self, rows: Rows, budget: Budget) -> InfeasibleSubset | None:
        from ruleproof.families.trees.optimal import SizeLimit

        if self.most_depth is None:
            budget.charge(costs.TREE_SETUP)
            fitted = self.restricted(rows)._fitted(budget)
            return fitted.among(rows) if isinstance(fitted, InfeasibleSubset) else None
        chosen = np.zeros(len(self.examples), bool)
        chosen[rows] = True
        limit = SizeLimit.of(min(self.most_depth, len(self.examples)), self.rule_class.max_literals)
        known = drain(self.optimal.best(row_set(chosen), limit, 1, budget), budget)
        budget.charge(self.optimal.spent() + costs.STEP)
        return InfeasibleSubset(rows) if known.errors else None

    def irreducible(self, subset: InfeasibleSubset, budget: Budget) -> InfeasibleSubset:
        """Its rows get a search of their own, which has fewer thresholds, and remembers its subtrees throughout."""
        if subset.irreducible or len(subset.rows) == len(self.examples):
            return super().irreducible(subset, budget)
        on_its_rows = InfeasibleSubset(np.arange(len(subset.rows)))
        return self.restricted(subset.rows).irreducible(on_its_rows, budget).among(subset.rows)

    def _short_tree(self, budget: Budget) -> PartialTree:
        a_row = max(1.0, self.examples.weights.sum() / len(self.before_netting))
        depth = min(self.most_depth or _SHORT_DEPTH, _SHORT_DEPTH)
        return self.grower.greedy(depth, information, lambda: budget.over, _LEAST_GAIN * a_row)

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        if sink.most_literals is not None:
            self._offer(sink, self._short_tree(budget))
            yield self.grower.spent()
            return
        # The greedy tree of the depth asked for is the least that is owed, however short the time.
        depth = self.most_depth
        self._offer(
            sink,
            self.grower.greedy(depth, gini, lambda: budget.over if depth is None else budget.seconds_late >= GRACE),
        )
        yield self.grower.spent()
        self._offer(sink, self.grower.greedy(depth, information, lambda: budget.over))
        yield self.grower.spent()
        yield from self._depart(sink, budget)

    def _depart(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        from ruleproof.families.trees.departures import best_within

        depths = [depth for depth in _DEPARTING_DEPTHS if self.most_depth is None or depth <= self.most_depth]
        if self.rule_class.max_depth is not None and self.rule_class.max_literals is None:
            depths = [self.rule_class.max_depth]
        for departures in range(min(_MOST_DEPARTURES, len(self.axes))):
            before = budget.spent
            for depth in depths:
                self._offer(sink, (yield from best_within(departures, depth, self.grower, self.optimal, budget)))
            yield costs.STEP if departures < _QUICK_DEPARTURES else _WAITING * (budget.spent - before) + costs.SLICE

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        depth = len(self.examples) if self.most_depth is None else self.most_depth
        yield costs.SLICE  # for a better tree to beat
        errors = incumbent.cost
        least = yield from self._search(incumbent, depth, self.rule_class.max_literals, errors, budget)
        incumbent.bounds.prove(Measure.ERRORS, min(least, errors), EVERY_RULE, lambda: Evidence(Exhaustion()))

    def _seek_size(self, incumbent: Incumbent, depth: int, splits: int, budget: Budget) -> Steps[bool]:
        """Whether a tree so small errs no more than is tolerated. If none of the class does, that is a bound."""
        scope, tolerated = Scope(incumbent.tolerated), incumbent.tolerated
        least = yield from self._search(incumbent, depth, splits, tolerated + 1, budget)
        if least > tolerated and depth >= min(splits, self.rule_class.max_depth or splits):
            incumbent.bounds.prove(Measure.TERMS, splits + 2, scope, lambda: Evidence(Exhaustion()))
            incumbent.bounds.prove(Measure.LITERALS, splits + 1, scope, lambda: Evidence(Exhaustion()))
        yield costs.STEP
        return least <= tolerated

    def _upward(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        for splits in range(_MOST_PROVED_SPLITS):
            if incumbent.least_terms - 1 <= splits < incumbent.size.literals:
                yield from self._seek_size(incumbent, self.rule_class.max_depth or splits, splits, budget)

    def _downward(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        """Shallow trees first, as they are quicker to find."""
        for depth in count(1):
            if depth > min(self.rule_class.max_depth or depth, incumbent.size.literals, _MOST_PROVED_SPLITS):
                return
            has_shrunk = True
            while has_shrunk and incumbent.size.literals:
                has_shrunk = yield from self._seek_size(incumbent, depth, incumbent.size.literals - 1, budget)

    def simplify_within(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        upward = Strategy(
            self._upward(incumbent, budget), lambda: _QUICK_UPWARD_SHARE if self.simplifies_unaided else _UPWARD_SHARE
        )
        downward = Strategy(self._downward(incumbent, budget))
        return run_portfolio([downward, upward], lambda: incumbent.is_simplest)

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        strategies = [self.approximate(incumbent, budget), self.simplify_within(incumbent, budget)]
        return run_portfolio(list(map(Strategy, strategies)), lambda: incumbent.is_simplest)

    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        from ruleproof.families.trees.alternatives import every_tree
        from ruleproof.families.trees.optimal import SizeLimit

        limit = SizeLimit.of(self.rule_class.max_depth or size.literals, size.literals)
        return every_tree(self.optimal, limit, errors, budget)


LEARNER = TreeLearner
