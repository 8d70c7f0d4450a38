"""`auto` writes the conditions that a person would."""

import numpy as np
import pandas as pd
import pytest
from tampering import statuses
from uncertain import AMPLE

import ruleproof


def loans(rows=600):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"debt": random.integers(1, 60, rows) * 500, "income": random.integers(20, 100, rows) * 1000})
    frame.loc[[5, 50], "income"] = 0
    return frame.assign(late=random.integers(0, 5, rows))


@pytest.mark.parametrize("rule_class", ["auto", "disjunction", "2-clause-cnf", "depth-2-tree"])
@pytest.mark.parametrize("refuses_no_income", [True, False])
def test_an_income_of_0_does_not_lose_the_ratio(refuses_no_income, rule_class):
    frame = loans()
    labels = np.where(frame.income == 0, refuses_no_income, frame.debt > 0.4 * frame.income) | (frame.late > 3)
    result = ruleproof.learn(frame, labels, positive=True, rule_class=rule_class, conditions="rich", time_limit=AMPLE)
    assert (result.errors, result.literals) == (0, 2) and (result.predict(frame) == labels).all()
    assert ruleproof.check(result.text, frame, labels, positive=True).errors == 0
    assert "refuted" not in statuses(result, frame, labels, time_limit=2).values()


@pytest.mark.parametrize("codes", [8, 40, 400])
def test_a_prefix_is_found_however_common_its_codes_are(codes):
    random = np.random.default_rng(0)
    skus = [f"{stem}-{at}" for stem in ("HAZ", "STD", "ECO") for at in range(codes)]
    frame = pd.DataFrame({"sku": random.choice(skus, 3000), "weight": random.integers(1, 50, 3000)})
    result = ruleproof.learn(frame, frame.sku.str.startswith("HAZ-"), time_limit=AMPLE)
    assert result.text == 'sku starts with "HAZ-"'


def test_two_columns_that_each_raise_the_risk_are_not_subtracted():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"charges": random.integers(20, 120, 3000), "tenure": random.integers(0, 72, 3000)})
    log_odds = 1.5 * (frame.charges > 70) + 2 * (frame.tenure < 12) - frame.tenure / 50 - 1
    result = ruleproof.learn(frame, random.random(3000) < 1 / (1 + np.exp(-log_odds)), time_limit=AMPLE)
    assert all(each.is_basic for each in (*result.rule.conditions, *result.risk_model.points.conditions))


def test_a_difference_that_is_the_cause_stays():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"price": random.integers(20, 120, 1500), "cost": random.integers(20, 120, 1500)})
    labels = (frame.price - frame.cost > 10) ^ (random.random(1500) < 0.03)
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert result.literals == 1 and " - " in result.text


def test_a_condition_that_every_term_shares_is_printed_once():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((400, 5)) < 0.5, columns=["insured", "b", "c", "d", "e"])
    labels = frame.insured & (frame.b & frame.c | frame.d & frame.e)
    result = ruleproof.learn(frame, labels, rule_class="dnf")
    assert result.text.count("insured") == 2 and str(result).count("insured") == 1


def test_a_risk_model_with_a_ratio_verifies():
    frame, random = loans(2000), np.random.default_rng(1)
    labels = random.random(2000) < np.where(frame.debt > 0.4 * frame.income, 0.4, 0.03)
    result = ruleproof.learn(frame, labels, time_limit=3)
    assert "debt / income" in result.risk_model.text or "income / debt" in result.risk_model.text
    assert statuses(result, frame, labels, time_limit=5)["risk model"] == "confirmed"
