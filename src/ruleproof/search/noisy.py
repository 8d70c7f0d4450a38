"""The fewest errors for any class. Costs here leave out the errors that contradictory rows force on every rule."""

from itertools import chain

import numpy as np

from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.search.covers import hitting_set
from ruleproof.search.hints import Evidence
from ruleproof.search.incumbent import Incumbent, Steps, evenly, run_portfolio
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.table.numbers import Array


def offer_rule(learner: Learner, incumbent: Incumbent, rule: Rule) -> None:
    incumbent.offer(
        learner.rule_class.size(rule), lambda: rule, learner.examples.cost(rule.evaluate(learner.examples.table))
    )


def _right_rows(learner: Learner, incumbent: Incumbent) -> Array:
    if incumbent.build is None:
        return np.zeros(len(learner.examples), bool)
    return incumbent.build().evaluate(learner.examples.table) == learner.examples.labels


def metered(budget: Budget) -> Budget:
    """The same deadline, with work counted apart so that a step can yield it."""
    meter = budget.part()
    meter.charges_parent = False
    return meter


def _offer_fit(learner: Learner, incumbent: Incumbent, rows: Array, budget: Budget) -> InfeasibleSubset | None:
    answer = learner.restricted(rows).decide(budget)
    if isinstance(answer, InfeasibleSubset):
        return answer
    offer_rule(learner, incumbent, answer)
    return None


def hit_conflicts(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """Every rule errs on a row of each conflict, so the lightest rows that hit them all bound the errors.

    If a rule fits the other rows it is the best; if not, they hold new conflicts.
    """
    weights, subsets = learner.examples.weights, list[InfeasibleSubset]()
    given_up, nodes = np.zeros(0, np.int64), 100

    def evidence() -> Evidence:
        return Evidence(conflicts=tuple(map(learner.conflict, subsets)))

    while True:
        kept = np.setdiff1d(np.arange(len(weights)), given_up)
        known = len(subsets)
        disjoint = 0
        while len(kept) and (subset := learner.infeasible_among(kept, meter := metered(budget))):
            subsets.append(subset := learner.irreducible(subset, meter))
            if known == 0:
                disjoint += int(weights[subset.rows].min())
                if disjoint < 20 or len(subsets) % 8 == 0:
                    incumbent.bounds.prove("errors", disjoint, evidence)
            kept = np.setdiff1d(kept, subset.rows if known == 0 else learner.random.choice(subset.rows, 1))
            yield meter.spent + 1e-3
        if len(kept):
            _offer_fit(learner, incumbent, kept, meter := metered(budget))
            yield meter.spent + 2e-3
        choice = hitting_set(
            [subset.rows for subset in subsets], weights, budget, nodes := nodes * (2 if len(subsets) == known else 1)
        )
        incumbent.bounds.prove("errors", int(choice.bound), evidence)
        given_up = given_up if choice.items is None else choice.items
        yield choice.work


def win_back_rows(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """Try to fit one more of the rows that the best rule gets wrong, along with all that it gets right."""
    tried: set[tuple[int, int]] = set()
    yield 0.02
    while True:
        right, cost = _right_rows(learner, incumbent), incumbent.cost
        wrong = [row for row in learner.random.permutation(np.flatnonzero(~right)).tolist() if (cost, row) not in tried]
        yield 2e-3 if wrong else 0.1
        for row in wrong:
            tried.add((cost, row))
            rows, meter = np.append(np.flatnonzero(right), row), metered(budget)
            if learner.infeasible_among(rows, meter) is None:
                _offer_fit(learner, incumbent, rows, meter)
            yield meter.spent + 1e-3
            if incumbent.cost < cost:
                break


def fewest_errors(learner: Learner, incumbent: Incumbent, budget: Budget, capped: bool = False) -> Steps[None]:
    """Until the incumbent is proved, or within its allowance. With `capped`, also stop once the allowance is ruled out."""
    guesses = learner.approximate(incumbent, budget)
    yield next(guesses)
    if learner.rule_class.unrestricted:
        if len(learner.examples):
            _offer_fit(learner, incumbent, np.arange(len(learner.examples)), budget)
        return

    def far_apart() -> bool:
        return incumbent.cost > 3 * incumbent.bounds["errors"] + 30 * int(learner.examples.weights.mean())

    exact = learner.minimise_errors(incumbent, budget)
    strategies = [
        (guesses, lambda: 1.0 if far_apart() else 0.25),
        (exact or hit_conflicts(learner, incumbent, budget), evenly),
    ]
    if exact is None:
        strategies.append((win_back_rows(learner, incumbent, budget), lambda: 0.5))
    yield from run_portfolio(
        strategies, lambda: incumbent.fewest_errors or (capped and incumbent.bounds["errors"] > incumbent.allowed)
    )


def _simplify_on_right_rows(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    if not (right := _right_rows(learner, incumbent)).any():
        return
    fitter, inner, seen = learner.restricted(np.flatnonzero(right)), Incumbent(), None
    if isinstance(rule := fitter.decide(meter := metered(budget)), InfeasibleSubset):
        return
    yield meter.spent
    inner.offer(learner.rule_class.size(rule), lambda: rule)
    inner.bounds.prove("terms", min(1, inner.size[0]))
    for work in chain([0.0], fitter.simplify(inner, budget)):
        if inner.build is not None and inner.build is not seen and inner.size < incumbent.size:
            offer_rule(learner, incumbent, (seen := inner.build)())
        yield work + 1e-5
    if inner.build is not None:
        offer_rule(learner, incumbent, inner.build())


def simplest_within(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """The smallest rule that errs no more than the incumbent tolerates."""
    if incumbent.tolerated == 0 and len(learner.examples):
        learner.decide(budget)
        yield from learner.simplify(incumbent, budget)
        return
    guesses = learner.approximate(incumbent, budget)
    proofs = [
        (_simplify_on_right_rows(learner, incumbent, budget), evenly),
        (learner.simplify_within(incumbent, budget), evenly),
    ]
    finished: list[bool] = []

    def until_proofs_end() -> Steps[None]:
        yield from run_portfolio(proofs, lambda: False)
        yield 0.2  # leaves the guesses a last turn
        finished.append(True)

    yield from run_portfolio(
        [(guesses, lambda: 0.3), (until_proofs_end(), evenly)], lambda: incumbent.simplest or bool(finished)
    )
