"""Several labels under `auto`: one if / else-if list."""

import itertools
import sqlite3

import numpy as np
import pandas as pd
import pytest
from tampering import as_saved, document_of, edited, loaded, statuses

import ruleproof
from ruleproof import OptionError
from ruleproof.sklearn import RuleClassifier

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock
FLIPPED = (3, 40, 41, 200, 333, 401, 555, 700, 701, 888)


def applications(seed, rows):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "score": random.integers(0, 20, rows),
            "country": random.choice(["NO", "SE", "DK", "it's"], rows),
            "new": random.integers(0, 2, rows),
            "items": random.integers(1, 30, rows),
        }
    )


def decisions(frame):
    reasons = [frame.score > 16, (frame.country == "it's") & (frame.new == 1), frame["items"] > 24]
    return np.select(reasons, ["reject", "review", "split"], "accept")


@pytest.fixture(scope="module")
def frame():
    frame = applications(0, 900)
    labels = decisions(frame)
    labels[list(FLIPPED)] = np.where(labels[list(FLIPPED)] == "accept", "reject", "accept")
    return frame.assign(decision=labels)


@pytest.fixture(scope="module")
def result(frame):
    return ruleproof.learn(frame, time_limit=AMPLE)


def test_a_planted_list_and_its_flipped_rows_come_back(result):
    fresh = applications(1, 2000)
    assert [result.labels[at].positive for at in result.order] == ["reject", "review", "split", "accept"]
    assert (result.literals, result.errors, result.exceptions.rows) == (4, len(FLIPPED), FLIPPED)
    assert (result.predict(fresh) == decisions(fresh)).all()
    assert result.errors / result.rows < result.guarantee.error_at_most < 0.2


def test_each_label_speaks_of_the_rows_that_the_earlier_ones_leave(result, frame):
    predicted, left = result.predict(frame), np.ones(len(frame), bool)
    for finding in (result.labels[at] for at in result.order):
        is_own, is_taken = frame.decision == finding.positive, predicted == finding.positive
        assert (finding.rows, finding.positives, finding.rows_left) == (len(frame), is_own.sum(), left.sum())
        assert finding.errors == (is_own != is_taken)[left].sum()
        left &= ~is_taken
    assert result.fallback == result.order[-1] and result.labels[result.fallback].text == "true"


def test_a_list_saves_verifies_and_evaluates(result, frame):
    assert loaded(document_of(result)) == as_saved(result)
    assert "refuted" not in statuses(result, frame).values() and ruleproof.verify(result, frame)
    fresh = applications(1, 500)
    assert ruleproof.evaluate(result, fresh.assign(decision=decisions(fresh))).errors == 0


def test_a_forged_list_is_refuted(result, frame):
    first, second, *others = result.order
    forgeries = [
        {"order": [second, first, *others]},
        {"errors": 0},
        {"literals": 3},
        {"exceptions.rows.0": 4},
        {f"labels.{second}.rows_left": len(frame)},
        {"guarantee.error_at_most": 0.02},
        {"complete": True},
    ]
    assert all(ruleproof.verify(edited(result, changes), frame).refuted for changes in forgeries)


def test_the_exports_of_a_list_agree_with_predict(result):
    fresh, module = applications(2, 300), {}
    predicted = result.predict(fresh).tolist()
    exec(result.export("python"), module)
    assert [module["predict"](row) for row in fresh.to_dict("records")] == predicted
    with sqlite3.connect(":memory:") as database:
        fresh.to_sql("fresh", database)
        query = f"SELECT {result.export('sql', dialect='sqlite')} FROM fresh"
        assert [label for (label,) in database.execute(query)] == predicted


def test_a_limit_on_conditions_is_for_the_whole_list(result, frame):
    limited = [ruleproof.learn(frame, max_conditions=most, time_limit=AMPLE) for most in (1, 2)]
    assert [each.literals for each in limited] == [1, 2] and limited[0].errors > limited[1].errors > result.errors


def test_a_very_rare_label_does_not_cost_the_commonest_a_rule():
    frame = applications(0, 900)
    labels = np.where(frame.score > 16, "reject", "accept")
    labels[np.flatnonzero(labels == "accept")[:2]] = "other"
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert (result.literals, result.errors, result.labels[result.fallback].positive) == (1, 2, "accept")


def test_short_exact_rules_form_a_list_too():
    frame = applications(0, 300)
    result = ruleproof.learn(frame, np.select([frame.score > 14, frame.score > 5], ["high", "mid"], "low"))
    assert (result.literals, result.errors) == (2, 0)


def test_a_named_class_gives_a_rule_for_each_label_against_the_rest(frame):
    result = ruleproof.learn(frame, rule_class="conjunction", best_fit=True, prefer="any")
    assert all(finding.rows_left is None and finding.literals for finding in result.labels)


def test_a_table_of_every_combination_gets_an_exact_list():
    x = np.array(list(itertools.product([0, 1], repeat=6)))
    labels = np.random.default_rng(0).choice(["a", "b", "c"], 64)
    result = ruleproof.learn(x, labels, time_limit=3)
    assert (result.errors, result.complete) == (0, True) and ruleproof.verify(result, x, labels)


def test_the_estimator_predicts_with_the_list(frame):
    model = RuleClassifier(time_limit=AMPLE).fit(features := frame.drop(columns="decision"), frame.decision)
    assert (model.predict(features) == decisions(frame)).all()
    assert (model.classes_[model.predict_proba(features).argmax(axis=1)] == decisions(frame)).all()


@pytest.mark.parametrize("aim", [{"miss_cost": 2}, {"min_precision": 0.9}, {"increasing": "score"}])
def test_aims_for_one_label_ask_which(aim, frame):
    with pytest.raises(OptionError, match="--positive"):
        ruleproof.learn(frame, **aim)


COUNTS = pd.DataFrame(
    [(group, label, 100 if label == group.upper() else 1) for group in "abc" for label in "ABC"],
    columns=["group", "label", "count"],
)


@pytest.mark.parametrize(("positive", "errors"), [(None, 6), ("A", 4)])
def test_a_table_of_counts_gives_the_answer_of_its_rows(positive, errors):
    result = ruleproof.learn(COUNTS, "label", sample_weight="count", positive=positive)
    assert result.errors == errors and ruleproof.verify(result, COUNTS)


@pytest.mark.parametrize("positive", [None, "A"])
def test_the_text_counts_by_weight(positive):
    result = ruleproof.learn(COUNTS, "label", sample_weight="count", positive=positive)
    assert f"of the 9 rows, by weight ({result.errors} weighted errors)" in " ".join(str(result).split())
    assert any(line.split()[-2:] == ["102", "98.0%"] for line in str(result).splitlines())
    forged = {"coverage.0.positive_weight": 102} if positive else {"label_weights.0": 1}
    assert ruleproof.verify(edited(result, forged), COUNTS).refuted
