"""A search that is stopped at any step, or sees few of its rows, claims nothing that brute force denies."""

import itertools

import numpy as np
import pytest
from naive import CLASSES, LISTED, Case

import ruleproof
from ruleproof.runtime.budget import Budget
from ruleproof.solve import core

GOALS = {"exact": {}, "allowance": {"max_errors": 1}, "best fit": {"best_fit": True}}


@pytest.fixture(params=["whole", "core"])
def rows_seen(request, monkeypatch):
    if request.param == "core":
        monkeypatch.setattr(core, "FIRST_CORE", 3)
        monkeypatch.setattr(core, "_is_small", lambda source, *_: source.rows <= core.FIRST_CORE)


def stopped_at_each_step(case, rule_class, **options):
    """The result when time ends at the first look at the budget, then at the second, and so on until it never does."""
    is_over = Budget.over.fget
    for stop in itertools.count():
        looks = itertools.count()
        with pytest.MonkeyPatch.context() as patch:
            over = property(lambda budget, looks=looks, stop=stop: next(looks) >= stop or is_over(budget))
            patch.setattr(Budget, "over", over)
            result = ruleproof.learn(
                case.columns, case.labels, rule_class=rule_class, n_jobs=1, **case.options, **options
            )
        yield result
        if next(looks) <= stop:
            return


def check_claims(case, result, fewest_errors, sizes):
    allowed, bounds = result.max_errors or 0, result.lower_bounds
    assert bounds.errors <= fewest_errors
    assert (result.verdict == "none") == (bounds.errors > allowed)
    assert (result.verdict == "found") == (result.rule is not None and result.errors <= allowed)
    if result.verdict == "none":
        assert case.take(result.witness.rows).fewest_errors(result.rule_class) > allowed
    if result.rule is None:
        return
    assert case.cost(case.accepted_by(result.rule)) == result.errors
    tolerated = result.errors if result.best_fit else max(allowed, result.errors)
    rivals = [size for rows, size in sizes.items() if case.cost(rows) <= tolerated]
    assert all((bounds.terms or 0) <= terms for terms, _ in rivals)
    assert all((bounds.literals or 0) <= literals for terms, literals in rivals if terms <= result.terms)


def check_every_stop(case, rule_class, **options):
    sizes = case.rules(rule_class) if rule_class in LISTED else {}
    fewest_errors, distinct = case.fewest_errors(rule_class), []
    for result in stopped_at_each_step(case, rule_class, **options):
        if result not in distinct:
            distinct.append(result)
            check_claims(case, result, fewest_errors, sizes)
            assert not ruleproof.verify(result, case.columns, case.labels).refuted
    assert result.verdict != "unknown"
    return distinct


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.slow_beyond(25)
def test_random_tables(rule_class, goal, rows_seen):
    check_every_stop(Case.random(goal, rule_class, rows=(6, 7)), rule_class, **GOALS[goal])


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("rule_class", ["dnf", "cnf", "2-term-dnf", "3-decision-list"])
@pytest.mark.slow_beyond(6)
def test_a_rare_row_that_raises_the_number_of_terms(rule_class, goal, rows_seen):
    """On all rows but the last, one term of three literals fits. With it, two terms of one literal are needed."""
    common = [[1, 0, 1, 1, 1], [0, 1, 1, 1, 1], [0, 0, 0, 1, 1], [0, 0, 1, 0, 1], [0, 0, 1, 1, 0]]
    x = np.array([*common, *common, [1, 0, 0, 0, 0]])
    labels = (x[:, 0] | x[:, 1]) == (0 if rule_class == "cnf" else 1)
    case = Case({f"flag{at}": column.tolist() for at, column in enumerate(x.T)}, labels.tolist())
    assert len(check_every_stop(case, rule_class, **GOALS[goal])) > 1
