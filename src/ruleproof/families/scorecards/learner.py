"""Scorecards. With points of any size each variable can add any function of its value, so a linear program decides."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial
from typing import cast

import numpy as np

from ruleproof import limits
from ruleproof.families.scorecards.fitting import Fitter, Refutation
from ruleproof.families.scorecards.partial_scorecards import PartialScorecard, written
from ruleproof.families.scorecards.polishing import least_errors, with_fewest_errors
from ruleproof.families.scorecards.predictors import Predictors
from ruleproof.families.scorecards.pricing import ANY_SPLIT, SHORT_CARD, Standards
from ruleproof.families.scorecards.regression import LogisticModel, Regression
from ruleproof.families.scorecards.rounding import rounded
from ruleproof.families.scorecards.rule import Scorecard
from ruleproof.families.scorecards.supports import Supports
from ruleproof.features.criteria import label_statistics
from ruleproof.features.splits import Axes
from ruleproof.features.storage.sorted_ranks import Splits
from ruleproof.model.certificates import Evidence, FarkasMultipliers, PartialCancellations
from ruleproof.model.rules import Rule, Size
from ruleproof.runtime import costs
from ruleproof.runtime.budget import METERED, Budget, TimeUp
from ruleproof.search.bounds import EXACT_RULES, Measure
from ruleproof.search.incumbent import Incumbent, SolutionSink
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.portfolio import Steps, Strategy, never, run_portfolio
from ruleproof.solvers import exact

_HIGHEST_MEAN_COUNT = 100
_TINY = 1e-9
_MOST_REGRESSED = 60  # conditions
_LEFT_BY_POLISHING = 0.95  # of a logistic model's errors, at best
_MOST_ELIMINATED = 100
# Under a limit on conditions, which makes the decision NP-hard
_FEW_ROWS = 40  # on which the exact search comes first, and the fewest errors are sought by it
_MOST_PROGRAM_SPLITS = 300
_PROGRAM_SPLITS_A_CONDITION = 10
_SPARE_CONDITIONS = 4
_HOPELESS_BRANCHES = 10**12
_GROWTH_A_SIZE = 4  # of the work to rule out one more condition, at the least
_HOPELESS = 10  # times the plan, for a proof
_WORK_BEFORE_GIVING_UP = 0.05
_MOST_ROWS_FOR_CONFLICTS = 3000  # without a limit
_DEEPEST = 100


def _regression(predictors: Predictors, standards: Standards) -> Regression:
    """Weights are read as counts of rows, of which the lightest is one."""
    examples = predictors.axes.examples
    a_row = max(examples.weights.min(), examples.weights.mean() / _HIGHEST_MEAN_COUNT, _TINY)
    return Regression(predictors, label_statistics(examples.labels, examples.weights / a_row), standards)


class ScorecardLearner(Learner):
    heeds_literal_limit = True
    card: PartialScorecard  # once `decide` has found one

    @cached_property
    def axes(self) -> Axes:
        return Axes(self.examples, self.rule_class)

    @cached_property
    def predictors(self) -> Predictors:
        return Predictors(self.axes, every_split=True)

    @cached_property
    def fitter(self) -> Fitter:
        return Fitter(self.axes)

    @cached_property
    def supports(self) -> Supports:
        return Supports(self.fitter, cast(Splits, self.predictors.splits))

    def _is_welcome(self, sink: SolutionSink, points: Collection[int], cost: int) -> bool:
        """Large points are taken only to fit, and many conditions only to fit or to reach the fewest errors."""
        is_small = all(abs(point) <= limits.POINTS for point in points)
        if is_small and len(points) <= max(limits.SHORT_RULE, self.rule_class.max_literals or 0):
            return True
        if not isinstance(sink, Incumbent):
            return False
        if is_small:
            return cost <= max(sink.allowed, sink.least_errors)
        is_noisy = len(self.before_netting) > len(self.examples)
        return cost <= sink.allowed and not (sink.is_best_fit and is_noisy)

    def _offer(self, sink: SolutionSink, card: PartialScorecard, cost: int = 0) -> None:
        if self._is_welcome(sink, card.points.values(), cost):
            sink.offer(card.size, partial(written, card, self.axes), cost)

    def offer_rule(self, sink: SolutionSink, rule: Rule) -> None:
        cost = self.examples.cost(rule.evaluate(self.examples.table))
        if isinstance(rule, Scorecard) and self._is_welcome(sink, [award.points for award in rule.awards], cost):
            sink.offer(rule.size, lambda: rule, cost)

    def _as_subset(self, refutation: Refutation) -> InfeasibleSubset:
        if self.rule_class.directed or self.rule_class.max_literals is not None:
            return InfeasibleSubset(refutation.rows)
        return InfeasibleSubset(refutation.rows, self._multipliers(refutation), irreducible=True)

    def _multipliers(self, refutation: Refutation) -> FarkasMultipliers:
        order = np.argsort(self.examples.positions(refutation.rows))
        return FarkasMultipliers(tuple(exact.digits(refutation.multipliers[at]) for at in order))

    def _refutations_so_far(self) -> Evidence:
        subsets = (InfeasibleSubset(each.rows, self._multipliers(each)) for each in self.supports.refutations)
        return Evidence(PartialCancellations(tuple(map(self.evidence_for, subsets))))

    def _guessed(self, most: int, budget: Budget) -> PartialScorecard | None:
        """A card that fits on the splits of a logistic model."""
        regression, splits = _regression(self.predictors, ANY_SPLIT), self.predictors.splits
        for model in regression.grown(regression.constant(), most):
            budget.charge(regression.spent())
            budget.check()
            if isinstance(card := self.fitter.on([splits[at] for at in model.chosen], budget), PartialScorecard):
                return card
        return None

    def _within_limit(self, most: int, budget: Budget) -> PartialScorecard | InfeasibleSubset:
        """Raises TimeUp also where no time limit would be enough."""
        most_guessed = min(most + _SPARE_CONDITIONS, _MOST_REGRESSED)
        if len(self.examples) > _FEW_ROWS and (card := self._guessed(most_guessed, budget)):
            *_, shortest = card, *self._eliminating(card, budget)
            if len(shortest.points) <= most:
                return shortest
        before = budget.spent
        for card in self.supports.within(min(most, _DEEPEST), budget):
            if card is not None:
                return card
            budget.check()
            if self.supports.branches > _HOPELESS_BRANCHES and budget.spent > before + _WORK_BEFORE_GIVING_UP:
                raise TimeUp
        if most > _DEEPEST:
            raise TimeUp
        return InfeasibleSubset(self.random.permutation(len(self.examples)))

    def decide(self, budget: Budget) -> Rule | InfeasibleSubset:
        if (pair := self.contradiction()) is not None:
            return pair
        most, rows = self.rule_class.max_literals, self.random.permutation(len(self.examples))
        answer: PartialScorecard | Refutation | InfeasibleSubset | None
        most_splits = None if most is None else max(_MOST_PROGRAM_SPLITS, _PROGRAM_SPLITS_A_CONDITION * most)
        answer = self.fitter.on_every_split(rows, budget, most_splits)
        is_too_long = isinstance(answer, PartialScorecard) and most is not None and len(answer.points) > most
        if most is not None and (answer is None or is_too_long):
            answer = self._within_limit(most, budget)
        if answer is None:
            raise AssertionError("with no limit on its size, the program decides")
        if isinstance(answer, PartialScorecard):
            self.card = answer
            return written(answer, self.axes)
        return self._as_subset(answer) if isinstance(answer, Refutation) else answer

    def _eliminating(self, card: PartialScorecard, budget: Budget) -> Iterator[PartialScorecard]:
        """The shortest so far, after each try to do without one split."""
        for split in sorted(card.points, key=lambda place: abs(card.points[place]))[:_MOST_ELIMINATED]:
            if split in card.points:
                answer = self.fitter.on([point for point in card.points if point != split], budget)
                card = answer if isinstance(answer, PartialScorecard) else card
                yield card

    def _shorten(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        for card in (self._guessed(min(incumbent.size.literals, _MOST_REGRESSED), budget), self.card):
            for shorter in self._eliminating(card, budget) if card is not None else ():
                self._offer(incumbent, shorter)
                yield costs.REFIT

    def _prove_upward(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        for most in range(incumbent.least_literals, _DEEPEST):
            meter, told = budget.child(METERED), 0.0
            for card in self.supports.within(most, meter):
                if card is not None:
                    self._offer(incumbent, card)
                    return
                if meter.spent > told + costs.SLICE:
                    yield meter.spent - told
                    told = meter.spent
                    sizes_left = min(_DEEPEST, incumbent.size.literals - 1 - most)
                    if told > _WORK_BEFORE_GIVING_UP and told * _GROWTH_A_SIZE**sizes_left > _HOPELESS * budget.plan:
                        return
            incumbent.bounds.prove(Measure.LITERALS, most + 1, EXACT_RULES, self._refutations_so_far)
            yield meter.spent - told + costs.STEP

    def simplify(self, incumbent: Incumbent, budget: Budget) -> Steps[None]:
        strategies = [self._prove_upward(incumbent, budget), self._shorten(incumbent, budget)]
        return run_portfolio(list(map(Strategy, strategies)), lambda: incumbent.is_simplest)

    def alternatives(self, size: Size, errors: int, budget: Budget) -> Iterator[Rule]:
        for card in self.supports.within(size.literals, budget):
            budget.check()
            if card is not None:
                yield written(card, self.axes)

    def _predictors_of_rates(self, *, every_split: bool) -> Predictors:
        """Netting keeps a rule's errors, but not the rates that the points should follow."""
        if len(self.before_netting) != len(self.examples):
            return Predictors(Axes(self.before_netting, self.rule_class), every_split=every_split)
        return self.predictors if every_split else Predictors(self.axes)

    def approximate(self, sink: SolutionSink, budget: Budget) -> Steps[None]:
        """Where only short rules are wanted, they are cards of wide bands. Otherwise any split may remove an error."""
        for answer, errors in self.examples.label_weights.items():
            self._offer(sink, PartialScorecard({}, 1 if answer else 0), errors)
        yield costs.STEP
        only_short, limit = sink.most_literals is not None, self.rule_class.max_literals
        predictors = self._predictors_of_rates(every_split=not only_short)
        regression = _regression(predictors, SHORT_CARD if only_short else ANY_SPLIT)
        most = min(_MOST_REGRESSED, limits.SHORT_RULE if limit is None else limit)

        rows = self.before_netting
        gains = np.where(rows.labels, rows.weights, -rows.weights)
        forced = int(rows.weights.sum() - self.examples.weights.sum()) // 2

        def offer(model: LogisticModel) -> None:
            hoped_for = round(_LEFT_BY_POLISHING * (least_errors(model.fit.chances[0], gains) - forced))
            if not sink.could_pay(len(model.chosen), hoped_for):
                return
            points = rounded(regression, model, limits.POINTS).points
            self.offer_rule(sink, with_fewest_errors(points, rows.table, gains))
            regression.work += costs.POLISHING_A_CELL * len(points.factors) * len(rows)

        model = regression.constant()
        for longer in regression.grown(model, most):
            offer(model := longer)
            yield regression.spent()
            if sink.most_literals is not None and len(model.chosen) >= sink.most_literals:
                return
        for better in regression.exchanged(model, max(1, len(model.chosen))):
            if better is not model:
                offer(model := better)
            yield regression.spent()

    def minimise_errors(self, incumbent: Incumbent, budget: Budget) -> Steps[None] | None:
        """On many rows each conflict takes long to find, and adds only one error to the bound."""
        most_rows = _MOST_ROWS_FOR_CONFLICTS if self.rule_class.max_literals is None else _FEW_ROWS
        return None if len(self.examples) <= most_rows else run_portfolio([], never)


LEARNER = ScorecardLearner
