"""Scorecards on noisy tables: small points, directions, and risks that can be believed."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from tampering import document_of, edited, loaded, statuses

import ruleproof
from ruleproof.sklearn import RuleClassifier

AMPLE = 60


def patients(seed, rows):
    """With each one's true risk."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(20, 90, rows),
            "pressure": random.integers(90, 190, rows),
            "ward": random.choice(["north", "east", "south"], rows),
            "smokes": random.random(rows) < 0.4,
            "diabetic": random.random(rows) < 0.4,
            "active": random.random(rows) < 0.5,
        }
    )
    points = 2 * (frame.age > 60) + (frame.pressure > 140) + frame.smokes * 2 + frame.diabetic - frame.active * 1
    risk = (1 / (1 + np.exp(2.5 - points))).to_numpy()
    return frame, random.random(rows) < risk, risk


@pytest.fixture(scope="module")
def model():
    frame, labels, _ = patients(0, 4000)
    return RuleClassifier("scorecard", max_conditions=5, time_limit=AMPLE).fit(frame, labels)


def test_the_planted_conditions_come_back_with_small_points(model):
    rule = model.result_.rule
    assert set(rule.columns) == {"age", "pressure", "smokes", "diabetic", "active"}
    assert all(1 <= abs(award.points) <= 5 for award in rule.awards)


def test_probabilities_are_graded_and_near_the_true_risks(model):
    frame, labels, risk = patients(1, 4000)
    estimate, scores = model.predict_proba(frame)[:, 1], model.decision_function(frame)
    assert len(set(estimate)) > 6 and np.abs(estimate - risk).mean() < 0.04
    assert roc_auc_score(labels, scores) > roc_auc_score(labels, risk) - 0.01
    assert scores == pytest.approx(np.log(estimate / (1 - estimate)))
    assert np.array_equal(scores > 0, model.predict(frame))


def test_the_table_of_risks_counts_each_total_and_survives_saving(model):
    (frame, labels, _), result = patients(0, 4000), model.result_
    totals = sum(
        award.points * ruleproof.check(str(award.condition), frame, labels).predict(frame)
        for award in result.rule.awards
    )
    counted = [(own.total, own.rows, own.positives) for own in result.risks]
    assert counted == [(total, (totals == total).sum(), labels[totals == total].sum()) for total, *_ in counted]
    assert sum(own.rows for own in result.risks) == 4000
    assert sum(own.rows * own.risk for own in result.risks) == pytest.approx(labels.sum(), abs=1)
    assert (np.diff([own.risk for own in result.risks]) > 0).all()
    assert loaded(document_of(result)).to_dict()["risks"] == [own._asdict() for own in result.risks]


def test_risks_are_of_rows_whatever_errors_cost():
    frame, labels, _ = patients(0, 1000)
    result = ruleproof.learn(frame, labels, rule_class="scorecard", best_fit=True, max_conditions=3, miss_cost=5)
    assert sum(own.rows * own.risk for own in result.risks) == pytest.approx(labels.sum(), abs=1)


def test_an_exact_card_promises_no_certainty():
    result = ruleproof.learn({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 0, 0, 1]}, rule_class="scorecard")
    assert result.verdict == "found" and all(0.01 < own.risk < 0.9 for own in result.risks)


def test_every_total_has_a_line_and_no_risk_is_falsely_precise():
    flags = np.array(list(np.ndindex(2, 2, 2))[:-1] * 3000)
    printed = str(ruleproof.learn(flags, flags.sum(axis=1) >= 1, rule_class="scorecard"))
    assert re.search(r"0 +< 0.1% +3,000", printed) and re.search(r"3 +> 99.9% +0\n", printed)


def test_directions_hold_against_the_evidence():
    frame, labels, _ = patients(0, 1500)
    options = {"increasing": ["pressure"], "decreasing": ["age"], "max_conditions": 6}
    model = RuleClassifier("scorecard", time_limit=AMPLE, **options).fit(frame, labels)
    scores = model.decision_function(frame)
    assert (model.decision_function(frame.assign(age=frame.age + 30)) <= scores).all()
    rise = model.decision_function(frame.assign(pressure=frame.pressure + 30)) - scores
    assert (rise >= 0).all() and rise.any()


def test_points_against_a_direction_are_refuted():
    table = {"a": [0, 1], "y": [1, 0]}
    result = ruleproof.learn(table, rule_class="scorecard", decreasing="a")
    assert statuses(result, table)["verdict"] == "confirmed"
    assert statuses(edited(result, {"decreasing": [], "increasing": ["a"]}), table)["verdict"] == "refuted"


def test_an_exact_card_may_need_large_points():
    """Comparing two binary numbers of four digits takes points of 1, 2, 4 and 8, or near them."""
    bits = np.array(list(np.ndindex(*[2] * 8)))
    result = ruleproof.learn(bits, bits @ [8, 4, 2, 1, -8, -4, -2, -1] > 0, rule_class="scorecard", time_limit=AMPLE)
    assert (result.verdict, result.literals) == ("found", 8) and max(abs(own.points) for own in result.rule.awards) > 5


@pytest.mark.parametrize("as_counts", [False, True])
def test_the_default_finds_the_points_behind_a_few_repeated_rows(as_counts):
    patterns = np.array(list(np.ndindex(2, 2, 2, 2, 2)))
    positives = np.rint(200 / (1 + np.exp(3.5 - patterns @ [2, 2, 1, 1, 1]))).astype(int)
    x, labels = np.tile(patterns, (2, 1)), np.repeat([True, False], len(patterns))
    counts = np.concatenate([positives, 200 - positives])
    if as_counts:
        result = ruleproof.learn(x, labels, sample_weight=counts, time_limit=AMPLE)
    else:
        result = ruleproof.learn(x.repeat(counts, axis=0), labels.repeat(counts), time_limit=AMPLE)
    assert result.rule.form == "scorecard"
    assert sorted(award.points for award in result.rule.awards) == [1, 1, 1, 2, 2]


@pytest.fixture(scope="module")
def rare():
    random = np.random.default_rng(0)
    flags = random.random((20_000, 6)) < 0.4
    return flags, random.random(20_000) < 1 / (1 + np.exp(4 - flags @ [1.1, 0.8, 0.7, 0.45, -0.25, 0.1]))


def test_points_stay_small_where_larger_ones_would_err_less():
    bits = np.array(list(np.ndindex(*[2] * 8)))
    labels = bits @ [8, 4, 2, 1, -8, -4, -2, -1] > 0
    x, y = np.vstack([bits, bits, bits[:1]]), np.concatenate([labels, labels, ~labels[:1]])
    best = ruleproof.learn(x, y, rule_class="scorecard", best_fit=True, time_limit=AMPLE)
    assert max(abs(own.points) for own in best.rule.awards) <= 5 and best.lower_bounds.errors == 1 < best.errors
    assert not best.cut_short
    assert ruleproof.learn(x, y, rule_class="scorecard", max_errors=1, time_limit=AMPLE).verdict == "found"


def test_balanced_probabilities_are_those_of_the_weighted_rows(rare):
    flags, labels = rare
    estimate = RuleClassifier("scorecard", balanced=True).fit(flags, labels).predict_proba(flags)[:, 1]
    assert (estimate[labels].mean() + estimate[~labels].mean()) / 2 == pytest.approx(0.5, abs=0.02)
    assert len(set(estimate.round(2))) > 8


def test_a_rare_label_gets_a_card_that_grades_it(rare):
    result = ruleproof.learn(*rare, rule_class="scorecard")
    assert result.literals >= 4 and result.risk_model.auc > 0.65 and result.risk_model.points == result.rule.points


def test_a_long_card_says_what_to_try():
    long = ruleproof.learn({"x": list(range(40)), "y": [0, 1] * 20}, rule_class="scorecard", prefer="any")
    assert "--max-conditions" in str(long)
