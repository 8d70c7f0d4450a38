"""Every class against brute force, on small random tables with all kinds of column."""

import random

import pytest
from naive import CLASSES, ENOUGH_SEEDS, LISTED, SEEDS, WEIGHTED, Case

import ruleproof
from ruleproof.families.halfspaces.learner import HalfspaceLearner
from ruleproof.search.learner import Learner
from ruleproof.solve import core


def learn(case, rule_class, **options):
    weights = case.weights if set(case.weights) != {1} else None
    result = ruleproof.learn(
        case.columns, case.labels, rule_class=rule_class, sample_weight=weights, **case.options, **options
    )
    claims = ruleproof.verify(result, case.columns, case.labels, sample_weight=weights).claims
    unsettled = ["verdict"] if result.verdict == "unknown" else []
    assert [claim.name for claim in claims if claim.status != "confirmed"] == unsettled, (claims, vars(case), result)
    return result


def check_verdict(case, rule_class, result):
    assert (result.verdict == "found") == case.fits(rule_class), vars(case)
    if result.verdict == "found":
        assert case.accepted_by(result.rule) == case.positives
        return
    rows = result.witness.rows
    assert result.verdict == "none" and result.witness.irreducible
    assert not case.take(rows).fits(rule_class)
    for dropped in rows if len(rows) > 1 else ():
        assert case.take([row for row in rows if row != dropped]).fits(rule_class)


def check_minimum(case, rule_class, result):
    if result.verdict == "found" and rule_class != "lookup":
        size = (
            (1, case.fewest_weights(rule_class)) if rule_class in WEIGHTED else case.rules(rule_class)[case.positives]
        )
        assert (result.terms, result.literals) == size == (result.lower_bounds.terms, result.lower_bounds.literals), (
            vars(case)
        )


@pytest.mark.parametrize("rule_class", CLASSES)
def test_verdict_witness_and_minimum(rule_class):
    verdicts = set()
    for seed in ENOUGH_SEEDS:
        case = Case.random(seed, rule_class, rows=(3, 10))
        check_verdict(case, rule_class, result := learn(case, rule_class))
        check_minimum(case, rule_class, result)
        verdicts.add(result.verdict)
    assert verdicts == {"found", "none"}


@pytest.mark.parametrize("rule_class", CLASSES)
def test_a_core_of_two_rows_grows_to_the_same_answer(rule_class, monkeypatch):
    monkeypatch.setattr(core, "FIRST_CORE", 2)
    for kind in (Learner, HalfspaceLearner):
        monkeypatch.setattr(kind, "whole_cells", 0)
    for seed in SEEDS[::2]:
        case = Case.random(seed, rule_class, rows=(5, 10))
        check_verdict(case, rule_class, result := learn(case, rule_class))
        check_minimum(case, rule_class, result)


@pytest.mark.parametrize("prefer", ["any", "specific"])
@pytest.mark.parametrize("rule_class", CLASSES)
def test_other_preferences_and_shuffles_keep_the_verdict(rule_class, prefer):
    for seed in SEEDS[::2]:
        case, draw = Case.random(seed, rule_class), random.Random(seed)
        case = case.take(draw.sample(range(len(case.labels)), len(case.labels)))
        case.columns = dict(draw.sample(list(case.columns.items()), len(case.columns)))
        check_verdict(case, rule_class, learn(case, rule_class, prefer=prefer))


@pytest.mark.parametrize("rule_class", ["conjunction", "monotone-conjunction", "box", "2-cnf", "disjunction", "2-dnf"])
def test_the_specific_rule_is_the_extreme_one(rule_class):
    checked = 0
    for seed in SEEDS:
        whole = Case.random(seed, rule_class, rows=(8, 10))
        case = whole.take(range(5))
        same_values = all(set(cells) == set(case.columns[name]) for name, cells in whole.columns.items())
        if same_values and case.fits(rule_class):
            accepted = whole.accepted_by(learn(case, rule_class, prefer="specific").rule)
            fitting = [rows for rows in whole.rules(rule_class) if rows & case.everyone == case.positives]
            assert all(
                rows & accepted == (rows if rule_class in ("disjunction", "2-dnf") else accepted) for rows in fitting
            )
            checked += 1
    assert checked


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rule_class", CLASSES)
def test_fewest_errors(rule_class, weighted):
    for seed in SEEDS[::2]:
        case = Case.random(seed, rule_class, rows=(5, 7 if rule_class in WEIGHTED else 10), weighted=weighted)
        result = learn(case, rule_class, best_fit=True)
        fewest = case.fewest_errors(rule_class)
        assert result.errors == result.lower_bounds.errors == fewest == case.cost(case.accepted_by(result.rule)), vars(
            case
        )
        if rule_class in LISTED:
            size = min(size for rows, size in case.rules(rule_class).items() if case.cost(rows) == fewest)
            assert (
                (result.terms, result.literals) == size == (result.lower_bounds.terms, result.lower_bounds.literals)
            ), vars(case)


@pytest.mark.parametrize("rule_class", CLASSES)
def test_an_allowance_of_errors(rule_class):
    for seed in SEEDS[::2]:
        case = Case.random(seed, rule_class, rows=(6, 7 if rule_class in WEIGHTED else 10), weighted=seed % 4 == 0)
        allowed = 1 + seed % 3 // 2
        result = learn(case, rule_class, max_errors=allowed)
        if case.fewest_errors(rule_class) > allowed:
            rows = result.witness.rows
            assert result.verdict == "none" and case.take(rows).fewest_errors(rule_class) > allowed
            continue
        assert result.verdict == "found" and case.cost(case.accepted_by(result.rule)) == result.errors <= allowed
        if rule_class in LISTED:
            size = min(size for rows, size in case.rules(rule_class).items() if case.cost(rows) <= allowed)
            assert (
                (result.terms, result.literals) == size == (result.lower_bounds.terms, result.lower_bounds.literals)
            ), vars(case)


@pytest.mark.parametrize("rule_class", [*CLASSES, "auto"])
def test_best_fit_with_an_allowance_and_on_rows_that_all_cancel(rule_class):
    assert (
        learn(
            Case({"size0": [0, 0, 2, 3]}, [False, False, True, True]), rule_class, max_errors=2, best_fit=True
        ).verdict
        == "found"
    )
    result = learn(Case({"size0": [2, 2]}, [False, True]), rule_class, best_fit=True)
    assert (result.errors, result.literals) == (1, 0)


def test_rounded_weights_never_cause_a_wrong_none():
    case = Case({"size0": [0, 0, 2]}, [True, False, True], [1 / 3, 2 / 3, 1])
    assert [learn(case, "conjunction", max_errors=most).verdict for most in (0.3, 1 / 3, 0.34)] == [
        "none",
        "unknown",
        "found",
    ]


def test_auto_agrees_with_each_class_it_tries():
    for seed in SEEDS:
        case = Case.random(seed, "auto", rows=(3, 10))
        result = learn(case, "auto")
        assert result.errors == case.cost(case.accepted_by(result.rule))
        assert all((tried.verdict == "found") == case.fits(tried.rule_class) for tried in result.classes)
