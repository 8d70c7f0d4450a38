"""Every way of asking for a row's risk gives the same one, and `evaluate` judges it as scikit-learn would."""

import csv
import io
import json

import duckdb
import numpy as np
import pytest
from databases import database, postgresql  # noqa: F401
from scipy.stats import ks_2samp
from sklearn.metrics import log_loss, roc_auc_score
from uncertain import AMPLE, borrowers, diagnosed

import ruleproof
from ruleproof.sklearn import RuleClassifier

TYPES = {
    "used": "INTEGER",
    "income": "DOUBLE PRECISION",
    "home": "TEXT",
    "guarantor": "BOOLEAN",
    "shoe size": "INTEGER",
}


@pytest.fixture(scope="module")
def result():
    frame, labels, _ = borrowers(0, 4000)
    return ruleproof.learn(frame.assign(bad=labels), time_limit=AMPLE)


@pytest.fixture(scope="module")
def several():
    frame, labels = diagnosed(0, 1000)
    return ruleproof.learn(frame.assign(illness=labels), time_limit=AMPLE)


@pytest.fixture
def new_rows():
    """With a category and missing cells that training lacked."""
    frame = borrowers(1, 60)[0].astype(object)
    frame.loc[0, "home"], frame.loc[1, "used"], frame.loc[2, "guarantor"], frame.loc[3, "home"] = "boat", *[None] * 3
    return frame.where(frame.notna(), None).to_dict("records")


def function_in(code):
    scope = {}
    exec(code, scope)
    return scope["predict"]


def test_sql_and_python_give_the_risk_of_predict_proba(result, new_rows, database):  # noqa: F811
    dialect, select = database
    expected = result.predict_proba(new_rows)[:, 1]
    assert len(set(expected)) > 10
    for own in (dialect, None):
        risks = select(result.export("sql", dialect=own, risk=True), TYPES, new_rows)
        assert list(map(float, risks)) == pytest.approx(expected)
    assert list(map(function_in(result.export("python", risk=True)), new_rows)) == pytest.approx(expected)


def test_an_exact_rule_exports_its_smoothed_shares(new_rows, database):  # noqa: F811
    dialect, select = database
    frame = borrowers(0, 300)[0]
    exact = ruleproof.learn(frame, frame.used > 60)
    expected = exact.predict_proba(new_rows)[:, 1]
    assert len(set(expected)) == 2 and 0 < expected.min() < 0.01 and 0.99 < expected.max() < 1
    assert list(map(float, select(exact.export("sql", dialect=dialect, risk=True), TYPES, new_rows))) == pytest.approx(
        expected
    )
    assert list(map(function_in(exact.export("python", risk=True)), new_rows)) == pytest.approx(expected)


def test_several_labels_export_a_chance_for_each(several):
    frame = diagnosed(1, 50)[0]
    expected, names = several.predict_proba(frame), [finding.positive for finding in several.labels]
    selected = duckdb.sql(f"SELECT {several.export('sql', dialect='duckdb', risk=True)} FROM frame").df()
    assert list(selected) == [f"risk of {name}" for name in names] and np.allclose(selected, expected)
    chances = map(function_in(several.export("python", risk=True)), frame.to_dict("records"))
    assert np.allclose([[of_row[name] for name in names] for of_row in chances], expected)


def test_the_risk_has_no_other_export(result):
    with pytest.raises(ruleproof.OptionError, match="sql or python"):
        result.export("pla", risk=True)


def test_predict_adds_the_risk_the_score_and_the_main_reasons(result, write, cli, tmp_path):
    result.save(model := tmp_path / "model.json")
    path = write([list(TYPES), [100, "", "rent", False, 40], [0, 119_000, "own", True, 40]])
    worst, best = csv.DictReader(io.StringIO(cli("predict", model, path, "--risk", "--explain").out))
    assert [float(row["risk"]) for row in (worst, best)] == pytest.approx(result.predict_proba(path)[:, 1])
    by_total = {each.total: each.risk for each in result.risk_model.totals}
    assert by_total[int(worst["score"])] == pytest.approx(float(worst["risk"])) and float(worst["risk"]) > 0.3
    assert "income is missing (+" in worst["reasons"] and "used > " in worst["reasons"] and "(-" not in worst["reasons"]
    assert best["reasons"].count("(-") == 3
    assert cli("predict", model, path).out.splitlines()[0] == "prediction"


def test_the_label_needs_only_the_rules_columns_and_the_risk_its_own(result):
    lacking = borrowers(1, 5)[0].drop(columns="used")
    assert len(result.predict(lacking)) == 5
    with pytest.raises(ruleproof.DataError, match="used"):
        result.predict_proba(lacking)
    judged = ruleproof.evaluate(result, lacking.assign(bad=[True, False, False, False, False]))
    assert judged.auc is None and judged.errors == 1 and "risk model is not judged" in " ".join(judged.notes)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_evaluate_agrees_with_scikit_learn(is_weighted, result):
    frame, labels, _ = borrowers(2, 3000)
    weights = np.random.default_rng(0).integers(1, 5, 3000) if is_weighted else np.ones(3000, int)
    judged = ruleproof.evaluate(result, frame.assign(bad=labels), sample_weight=weights if is_weighted else None)
    risks, labels = np.repeat(result.predict_proba(frame)[:, 1], weights), np.repeat(labels, weights)
    assert judged.auc == pytest.approx(roc_auc_score(labels, risks))
    assert judged.log_loss == pytest.approx(log_loss(labels, risks))
    assert judged.ks == pytest.approx(ks_2samp(risks[labels], risks[~labels]).statistic)
    assert len(judged.cutoffs) == len(set(risks))
    for cutoff in judged.cutoffs:
        flagged = risks >= cutoff.risk - 1e-9
        expected = flagged.mean(), labels[flagged].mean(), flagged[labels].mean()
        assert (cutoff.share, cutoff.precision, cutoff.recall) == pytest.approx(expected)
    in_order, ends = np.argsort(risks), np.cumsum([group.rows for group in judged.calibration])
    assert ends[-1] == len(risks)
    for group, rows in zip(judged.calibration, np.split(in_order, ends[:-1]), strict=True):
        assert (group.risk, group.rate) == pytest.approx((risks[rows].mean(), labels[rows].mean()))


def test_evaluate_takes_the_mean_over_several_labels(several):
    frame, labels = diagnosed(1, 2000)
    judged = ruleproof.evaluate(several, frame.assign(illness=labels))
    chances = several.predict_proba(frame)[:, np.argsort([finding.positive for finding in several.labels])]
    assert judged.auc == pytest.approx(roc_auc_score(labels, chances, multi_class="ovr"), abs=1e-4)
    assert judged.log_loss == pytest.approx(log_loss(labels, chances)) and judged.cutoffs is None


def test_rows_of_one_label_have_no_auc(result, cli, tmp_path):
    result.save(model := tmp_path / "model.json")
    borrowers(1, 50)[0].assign(bad=False).to_csv(path := tmp_path / "good.csv", index=False)
    judged = json.loads(cli("evaluate", model, path, "--json").out)
    assert (judged["auc"], judged["ks"]) == (None, None) and judged["log_loss"] > 0
    assert cli("evaluate", model, path, "--report", tmp_path / "page.html").status == 0


def test_both_pages_show_the_risk(result, tmp_path):
    frame, labels, _ = borrowers(2, 1000)
    result.report(learned := tmp_path / "learned.html")
    ruleproof.evaluate(result, frame.assign(bad=labels)).report(judged := tmp_path / "judged.html")
    assert "The risk of bad" in learned.read_text()
    assert "flag from a risk of" in judged.read_text() and judged.read_text().count("<img") >= 2


def test_the_estimator_moves_only_rows_whose_predicted_class_is_not_the_likeliest():
    frame, _, risk = borrowers(0, 1500)
    model = RuleClassifier(time_limit=AMPLE).fit(frame, np.random.default_rng(0).random(1500) < 4 * risk)
    own, given, predicted = model.result_.predict_proba(frame), model.predict_proba(frame), model.predict(frame)
    agrees = own.argmax(axis=1) == predicted
    assert (given.argmax(axis=1) == predicted).all() and 0 < (~agrees).sum() < 400
    assert np.allclose(given[agrees], own[agrees]) and np.allclose(given[~agrees], 0.5, atol=1e-3)
