"""Bounds that are tight, precision that lasts, and columns that give the label away."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from tampering import edited, statuses

import ruleproof
from ruleproof.guarantees.splitting import split_of
from ruleproof.selection import labels as selection


def noisy(rows, seed=0, labels=2):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 100, (rows, 3)), columns=list("abc"))
    truth = np.where(frame.a > 60, 1, np.where(frame.b > 50, 2, 0) if labels > 2 else 0)
    return frame.assign(y=np.where(random.random(rows) < 0.3, random.integers(0, labels, rows), truth))


def plain_bound(guarantee):
    return beta.ppf(0.95, guarantee.errors + 1, guarantee.rows - guarantee.errors)


@pytest.mark.parametrize("labels", [2, 3])
def test_a_held_out_bound_is_within_two_points_of_the_plain_one(labels):
    frame = noisy(1600, labels=labels)
    result = ruleproof.learn(frame, time_limit=3)
    guarantee = result.guarantee
    assert (guarantee.method, guarantee.rows) == ("held-out", 400)
    assert plain_bound(guarantee) < guarantee.error_at_most < plain_bound(guarantee) + 0.02
    assert statuses(result, frame)["guarantee"] == "confirmed"
    for key, value in (("errors", guarantee.errors - 1), ("share", 1.0), ("nats", 0.0)):
        assert statuses(edited(result, {f"guarantee.{key}": value}), frame)["guarantee"] == "refuted"


def test_the_tested_list_does_not_depend_on_the_held_out_labels(monkeypatch):
    tests, learn_list = [], selection.shortest_tested

    def watched(*arguments):
        tests.append((learned := learn_list(*arguments)).test)
        return learned

    monkeypatch.setattr(selection, "shortest_tested", watched)
    frame = noisy(800, labels=3)
    ruleproof.learn(frame, time_limit=20)
    ruleproof.learn(frame.assign(y=np.where(tests[0].split.is_held_out, 0, frame.y)), time_limit=20)
    assert tests[0].unseen == tests[1].unseen and len(tests[0].unseen.lines) == 2


def test_a_list_whose_thresholds_were_set_on_all_rows_pays_for_them():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(
        {"a": random.random(2000).round(5), "b": random.choice(list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), 2000)}
    )
    split = split_of(ruleproof.check("a > 0.5", frame.assign(y=True))._source, 2000, seed=0)
    frame.loc[~split.is_held_out & frame.a.between(0.58, 0.64), "a"] -= 0.3  # so only held-out rows place the threshold
    frame["y"] = np.where(frame.a > 0.635, "p", np.where(frame.b < "L", "q", "r"))
    result = ruleproof.learn(frame, time_limit=5)
    assert (result.guarantee.method, result.guarantee.prior) == ("held-out", 3)
    assert not result.errors and result.guarantee.nats > 10 and statuses(result, frame)["guarantee"] == "confirmed"
    assert statuses(edited(result, {"guarantee.prior": None}), frame)["guarantee"] == "refuted"


def test_a_list_is_promised_more_than_half_wrong_where_guessing_is_worse():
    random = np.random.default_rng(0)
    a = random.integers(0, 6, 1200)
    result = ruleproof.learn(
        {"a": a, "y": np.where(random.random(1200) < 0.3, a, random.integers(0, 6, 1200))}, time_limit=2
    )
    assert 0.58 < result.guarantee.error_at_most < 5 / 6


def test_a_table_of_counts_has_no_held_out_figure():
    counts = (noisy(4000) // [25, 25, 34, 1]).value_counts().reset_index()
    result = ruleproof.learn(counts, "y", sample_weight="count", time_limit=2)
    assert result.tradeoff and all(point.held_out_error is None for point in result.tradeoff)
    assert "without a quarter" not in str(result) and statuses(result, counts)["tradeoff"] == "confirmed"
    assert result.plot() is not None


@pytest.mark.parametrize("rows", [600, 5000])
def test_the_precision_asked_for_holds_on_new_rows(rows):
    def draw(count, seed):
        random = np.random.default_rng(seed)
        a, b, c = random.integers(0, 100, count), random.integers(0, 10, count), random.choice(list("pqrstuvw"), count)
        return {"a": a, "b": b, "c": c, "y": random.random(count) < np.where(c == "p", 0.9, np.where(b > 5, 0.55, 0.2))}

    for seed in range(2):
        tested = ruleproof.evaluate(ruleproof.learn(draw(rows, seed), min_precision=0.8, time_limit=2), draw(20_000, 9))
        assert tested.precision >= 0.79 and tested.recall >= 0.25


def claims(labels=2):
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 1500)
    claimed = np.where(random.random(1500) < np.where(age < 30, 0.65, 0.2), random.integers(1, labels, 1500), 0)
    return pd.DataFrame(
        {"age": age, "payout": claimed * 1000 + (claimed > 0) * random.integers(0, 900, 1500), "y": claimed}
    )


@pytest.mark.parametrize("labels", [2, 3])
def test_a_column_that_gives_the_label_away_is_named_and_the_answer_is_unchanged(labels):
    result = ruleproof.learn(claims(labels), time_limit=5)
    warning, without = (remark for remark in result.remarks if "payout" in remark)
    assert not result.errors and "payout" in result.text and "age" not in result.text
    assert warning.startswith("Possible leak: payout") and "known only after the outcome" in " ".join(
        str(result).split()
    )
    assert without.startswith("Without payout") and (labels > 2 or without.endswith(("age <= 29", "age <= 30")))


def test_no_leak_is_named_where_the_other_columns_predict_well():
    frame = claims()
    frame["fee"] = frame.y * 10 + np.random.default_rng(1).normal(0, 3, 1500).round(1)
    assert not any("leak" in remark for remark in ruleproof.learn(frame, "y", time_limit=5).remarks)


def test_one_leak_does_not_hide_another():
    frame = claims()
    result = ruleproof.learn(frame.assign(reason=np.where(frame.y, "storm", "none")), "y", time_limit=5)
    warning = next(remark for remark in result.remarks if remark.startswith("Possible leak: each of"))
    assert "payout" in warning and "reason" in warning
