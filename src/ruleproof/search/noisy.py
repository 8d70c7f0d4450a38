"""The fewest errors, and the simplest rule within some errors, for any learner.

The examples here have no contradictions: the errors that those force on every rule were netted out before.
"""

from contextlib import closing

import numpy as np

from ruleproof.model.certificates import Branching, ConflictSets, Evidence
from ruleproof.runtime import costs
from ruleproof.runtime.budget import METERED, Budget
from ruleproof.search.bounds import EVERY_RULE, Measure
from ruleproof.search.hitting import hitting_set
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.learner import InfeasibleSubset, Learner
from ruleproof.search.portfolio import Steps, Strategy, never, run_portfolio
from ruleproof.table.examples import Examples, Rows
from ruleproof.table.numbers import Mask

_FIRST_NODES = 100  # for the hitting set; doubled whenever a round finds no new conflict
_MOST_NODES = 6400  # as the model file holds the leaves
_SMALL_BOUND = 20  # past this, gathering the evidence for each rise costs too much
_CONFLICTS_A_REPORT = 8
_GUESSES_HEAD_START = 0.02
_IDLE_WAIT = 0.1
_LAST_GUESSES = 0.2
_FAR_FACTOR = 3  # a proof is far off if the incumbent errs so many times the bound,
_FAR_ROWS = 30  # and on so many rows more
_NEAR_PROOF_GUESS_SHARE = 0.25
_WIN_BACK_SHARE = 0.5
_SIMPLIFYING_GUESS_SHARE = 0.3


def _right_rows(learner: Learner, incumbent: Incumbent) -> Mask:
    if incumbent.build is None:
        return np.zeros(len(learner.examples), bool)
    return incumbent.build().evaluate(learner.examples.table) == learner.examples.labels


def _offer_fit(learner: Learner, incumbent: Incumbent, rows: Rows, budget: Budget) -> None:
    answer = learner.restricted(rows).decide(budget)
    if not isinstance(answer, InfeasibleSubset):
        learner.offer_rule(incumbent, answer)


def _by_position(branching: Branching, examples: Examples) -> Branching:
    positions = examples.table.positions
    steps = (int(positions[step]) if isinstance(step, int) else step for step in branching.steps)
    return Branching(branching.scale, tuple(steps))


def _hit_conflicts(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """Implicit hitting sets, as in MaxHS (Davies and Bacchus, 2011).

    Every rule errs on a row of each infeasible subset, so the lightest rows that hit them all bound the errors. If a
    rule fits the other rows it is the best; if not, they hold new subsets.
    """
    weights, subsets = learner.examples.weights, list[InfeasibleSubset]()
    given_up, nodes = np.zeros(0, np.int64), _FIRST_NODES

    def prove(errors: int, branching: Branching | None = None) -> None:
        def evidence() -> Evidence:
            by_position = branching and _by_position(branching, learner.examples)
            return Evidence(ConflictSets(tuple(map(learner.evidence_for, subsets)), by_position))

        incumbent.bounds.prove(Measure.ERRORS, errors, EVERY_RULE, evidence)

    while True:
        kept = np.setdiff1d(np.arange(len(weights)), given_up)
        known, disjoint_weight = len(subsets), 0
        while len(kept):
            meter = budget.child(METERED)
            if (subset := learner.infeasible_among(kept, meter)) is None:
                break
            subset = learner.irreducible(subset, meter)
            subsets.append(subset)
            if known:
                kept = np.setdiff1d(kept, learner.random.choice(subset.rows, 1))
            else:  # the first round takes disjoint subsets, each of which adds its lightest row to the bound
                kept = np.setdiff1d(kept, subset.rows)
                disjoint_weight += int(weights[subset.rows].min())
                if disjoint_weight < _SMALL_BOUND or len(subsets) % _CONFLICTS_A_REPORT == 0:
                    prove(disjoint_weight)
            yield meter.spent + costs.CONFLICT
        if len(kept):
            meter = budget.child(METERED)
            _offer_fit(learner, incumbent, kept, meter)
            yield meter.spent + costs.REFIT
        if len(subsets) == known and weights[given_up].sum() <= incumbent.least_errors:
            return  # the bound is reached, though by a rule that the learner does not want
        if len(subsets) == known:
            nodes = min(2 * nodes, _MOST_NODES)
        lightest = hitting_set([subset.rows for subset in subsets], weights, budget, nodes=nodes, with_proof=True)
        prove(int(lightest.bound), lightest.proof)
        if lightest.items is not None:
            given_up = lightest.items
        yield lightest.work


def _win_back_rows(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """Try to fit one more of the rows that the best rule gets wrong, along with all that it gets right."""
    tried: set[tuple[int, int]] = set()
    yield _GUESSES_HEAD_START
    while True:
        right, cost = _right_rows(learner, incumbent), incumbent.cost
        wrong = [row for row in learner.random.permutation(np.flatnonzero(~right)).tolist() if (cost, row) not in tried]
        yield costs.REFIT if wrong else _IDLE_WAIT
        for row in wrong:
            tried.add((cost, row))
            rows, meter = np.append(np.flatnonzero(right), row), budget.child(METERED)
            if learner.infeasible_among(rows, meter) is None:
                _offer_fit(learner, incumbent, rows, meter)
            yield meter.spent + costs.CONFLICT
            if incumbent.cost < cost:
                break


def _by_conflicts(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    has_ended = False

    def prove() -> Steps[None]:
        nonlocal has_ended
        yield from _hit_conflicts(learner, incumbent, budget)
        has_ended = True

    winning_back = Strategy(_win_back_rows(learner, incumbent, budget), lambda: _WIN_BACK_SHARE)
    return run_portfolio([Strategy(prove()), winning_back], lambda: has_ended)


def fewest_errors(learner: Learner, incumbent: Incumbent, budget: Budget, *, enough: int | None = None) -> Steps[None]:
    """Until the incumbent is proved best or is within its allowance, or the bound on errors has reached `enough`."""
    guesses = learner.approximate(incumbent, budget)
    yield next(guesses)
    if learner.rule_class.unrestricted:
        _offer_fit(learner, incumbent, np.arange(len(learner.examples)), budget)
        return
    row_weight = int(learner.examples.weights.mean())

    def guess_share() -> float:
        far_off = incumbent.cost > _FAR_FACTOR * incumbent.least_errors + _FAR_ROWS * row_weight
        return 1.0 if far_off else _NEAR_PROOF_GUESS_SHARE

    def done() -> bool:
        return incumbent.has_fewest_errors or (enough is not None and incumbent.least_errors >= enough)

    if (family_search := learner.minimise_errors(incumbent, budget)) is not None:
        exact = Strategy(family_search)
    else:
        exact = Strategy(_by_conflicts(learner, incumbent, budget), lambda: 1 + _WIN_BACK_SHARE)
    yield from run_portfolio([Strategy(guesses, guess_share), exact], done)


def _simplify_on_right_rows(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """A rule that fits the rows that the incumbent gets right errs no more. Its bounds hold only for those rows."""
    right = _right_rows(learner, incumbent)
    if not right.any():
        return
    fitter, meter = learner.restricted(np.flatnonzero(right)), budget.child(METERED)
    rule = fitter.decide(meter)
    if isinstance(rule, InfeasibleSubset):
        return
    yield meter.spent
    fitting = Incumbent()
    fitting.offer(learner.rule_class.size(rule), lambda: rule)
    fitting.bounds.prove_from_constants(learner.rule_class, fitter.examples.label_weights, most_errors=0)
    offered, work = None, 0.0
    with closing(fitter.simplify(fitting, budget)) as steps:
        while True:
            if fitting.build is not None and fitting.build is not offered and fitting.size < incumbent.size:
                offered = fitting.build
                learner.offer_rule(incumbent, offered())
            yield work + costs.CALL
            if (step := next(steps, None)) is None:
                break
            work = step
    if fitting.build is not None:
        learner.offer_rule(incumbent, fitting.build())


def simplest_within(learner: Learner, incumbent: Incumbent, budget: Budget) -> Steps[None]:
    """The smallest rule that errs no more than the incumbent tolerates."""
    if incumbent.tolerated == 0:
        learner.decide(budget)
        yield from learner.simplify(incumbent, budget)
        return
    if learner.simplifies_unaided:
        yield from learner.simplify_within(incumbent, budget)
        return
    exact_searches = [
        Strategy(_simplify_on_right_rows(learner, incumbent, budget)),
        Strategy(learner.simplify_within(incumbent, budget)),
    ]
    exhausted = False

    def run_exact_searches() -> Steps[None]:
        nonlocal exhausted
        yield from run_portfolio(exact_searches, never)
        yield _LAST_GUESSES
        exhausted = True

    guesses = Strategy(learner.approximate(incumbent, budget), lambda: _SIMPLIFYING_GUESS_SHARE)
    yield from run_portfolio([guesses, Strategy(run_exact_searches())], lambda: incumbent.is_simplest or exhausted)
