"""Several labels under `auto`: a tree or points for each label, where either is shorter than a list."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from tampering import document_of, edited, loaded, statuses
from uncertain import AMPLE, GRADES, diagnosed, routed

import ruleproof
from ruleproof.sklearn import RuleClassifier

POINTS = 'highest {cold {2 if sign0, 1 if sign1}, flu {1, 2 if sign4, -1 if sign0}, "hay fever" {2 if sign8}}'
TREE = "(if sign0 then (if sign4 then flu else cold) else (if sign8 then 'hay fever' else flu))"


@pytest.fixture(scope="module")
def tree():
    frame, labels = routed(0, 2000)
    table = frame.assign(route=labels)
    return ruleproof.learn(table, time_limit=AMPLE), table


@pytest.fixture(scope="module")
def points():
    frame, labels = diagnosed(0, 3000)
    table = frame.assign(illness=labels)
    return ruleproof.learn(table, time_limit=AMPLE), table


@pytest.fixture(params=["tree", "points"])
def learned(request):
    return request.getfixturevalue(request.param)


def test_five_grades_cut_from_one_score_take_four_conditions():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"score": random.integers(0, 100, 500), "age": random.integers(18, 60, 500)})
    result = ruleproof.learn(frame, np.array(GRADES)[frame.score // 20], time_limit=AMPLE)
    assert (result.errors, result.literals, result.risk_model) == (0, 4, None)


def test_a_planted_tree_comes_back(tree):
    result, _ = tree
    new, truth = routed(1, 500, noise=0)
    assert (result.joint.form, result.literals) == ("tree", 7) and (result.predict(new) == truth).all()


def test_signs_that_add_up_get_points_for_each_label(points):
    result, _ = points
    new, truth = diagnosed(1, 5000)
    error = np.mean(result.predict(new) != truth)
    assert result.joint.form == "points" and result.literals <= 12 and result.text.startswith("highest {")
    assert error < 0.175 and abs(result.guarantee.error_at_most - error) < 0.04


def test_each_label_has_a_rule_that_holds_just_where_it_is_given(learned):
    result, table = learned
    predicted, labels = result.predict(table), table.iloc[:, -1]
    assert result.errors == (predicted != labels).sum()
    for finding in result.labels:
        assert finding.errors == ((predicted == finding.positive) != (labels == finding.positive)).sum()


def test_the_text_reads_back_as_the_same_classifier(learned):
    result, table = learned
    typed = ruleproof.check(result.text, table)
    assert (typed.errors, typed.literals) == (result.errors, result.literals)
    assert (typed.predict(table) == result.predict(table)).all() and ruleproof.verify(typed, table)


def test_it_saves_verifies_explains_and_evaluates(learned, tmp_path):
    result, table = learned
    again = loaded(document_of(result))
    assert again.joint == result.joint and set(statuses(again, table).values()) == {"confirmed"}
    assert ruleproof.evaluate(again, table).errors == result.errors and len(set(again.explain(table))) > 5
    result.report(tmp_path / "page.html")
    assert all(str(finding.positive) in (tmp_path / "page.html").read_text() for finding in result.labels)


def test_the_exports_agree_with_predict(learned):
    result, table = learned
    rows, scope = table.iloc[:300, :-1], {}
    expected = result.predict(rows).tolist()
    assert [label for (label,) in duckdb.sql(f"SELECT {result.export('sql')} FROM rows").fetchall()] == expected
    exec(result.export("python"), scope)
    assert list(map(scope["predict"], rows.to_dict("records"))) == expected


@pytest.mark.parametrize(
    "change",
    [{"errors": 1}, {"literals": 2}, {"bands.0.counts.0": 9999}, {"guarantee.error_at_most": 0.001}],
    ids=str,
)
def test_a_forged_figure_is_refuted(change, learned):
    result, table = learned
    assert "refuted" in statuses(edited(result, change), table).values()


def test_a_tree_that_is_not_the_labels_rules_is_refuted_and_not_applied(tree):
    result, table = tree
    last = len(result.joint.nodes) - 1
    forged = edited(result, {f"joint.nodes.{last}": (result.joint.nodes[last] + 1) % 5})
    assert "refuted" in statuses(forged, table).values()
    with pytest.raises(ruleproof.ModelError, match="damaged"):
        forged.predict(table)


def test_a_limit_on_conditions_binds_every_form(learned):
    assert ruleproof.learn(learned[1], max_conditions=4, time_limit=3).literals <= 4


def test_typed_points_and_trees_mean_what_they_say():
    frame, labels = diagnosed(0, 200)
    sign, names = frame.to_numpy().T.astype(int), np.array(["cold", "flu", "hay fever"])
    totals = [2 * sign[0] + sign[1], 1 + 2 * sign[4] - sign[0], 2 * sign[8]]
    assert (ruleproof.check(POINTS, frame, labels).predict(frame) == names[np.argmax(totals, axis=0)]).all()
    by_tree = np.where(sign[0], np.where(sign[4], "flu", "cold"), np.where(sign[8], "hay fever", "flu"))
    assert (ruleproof.check(TREE, frame, labels).predict(frame) == by_tree).all()


def test_the_estimator_predicts_with_a_tree():
    frame, labels = routed(0, 800)
    model = RuleClassifier(time_limit=AMPLE).fit(frame, labels)
    assert model.result_.joint is not None and model.score(*routed(1, 500, noise=0)) == 1
    assert (model.classes_[model.predict_proba(frame).argmax(axis=1)] == model.predict(frame)).all()
