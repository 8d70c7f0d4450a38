import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from ruleproof.runtime.clock import CLOCK
from ruleproof.sklearn import RuleClassifier


def excused(estimator):
    return (
        {"check_sample_weight_equivalence_on_dense_data": "auto splits the rows"}
        if estimator.rule_class == "auto"
        else {}
    )


@parametrize_with_checks(
    [RuleClassifier(time_limit=1), RuleClassifier("dnf", prefer="any"), RuleClassifier("depth-2-tree")],
    expected_failed_checks=excused,
)
@pytest.mark.slow_beyond(40)
def test_estimator_checks(estimator, check, monkeypatch):
    """They compare one fit with another, so a search must end by its work, and not by a busy machine's clock."""
    now = CLOCK.now
    monkeypatch.setattr(CLOCK, "now", lambda: now() / 100)
    check(estimator)


def test_raw_frames_in_a_grid_search():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": random.choice(["a", "b", None], 90), "size": random.choice([1.5, 2, 3, np.nan], 90)})
    labels = np.where((frame.kind == "a") != (frame["size"] > 1.7), "odd", "even")
    search = GridSearchCV(
        make_pipeline(RuleClassifier()), {"ruleclassifier__rule_class": ["conjunction", "dnf"]}, cv=3
    ).fit(frame, labels)
    model = pickle.loads(pickle.dumps(search.best_estimator_[-1]))
    assert model.result_.verdict == "found" and (model.predict(frame) == labels).all()
    fired = (labels == "odd").sum()
    assert model.predict_proba(frame)[labels == "odd", 1] == pytest.approx((fired + 1) / (fired + 2))
    assert RuleClassifier("conjunction").fit(frame, labels).result_.verdict == "none"
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["size", "kind"]])


def test_inputs_that_other_classifiers_take():
    X, y = [[1], [2], [8], [9]], ["EU", "EU", "NA", "NA"]
    model = RuleClassifier("conjunction", n_jobs=-2).fit(X, y, sample_weight=2.0)
    assert model.predict(X).tolist() == y and model.result_.rows == 4
    for unlabelled in (["a", None, "b", "b"], [0, np.nan, 1, 1]):
        with pytest.raises(ValueError, match="contains N"):
            RuleClassifier().fit(X, unlabelled)


@pytest.mark.parametrize("dtype", ["M8[D]", "M8[ns]", "m8[s]", "f4", "S"])
@pytest.mark.parametrize("classes", [2, 3])
def test_classes_of_any_type_come_back(classes, dtype):
    X, y = np.arange(30.0)[:, None], (np.arange(30) * classes // 30).astype(dtype)
    if dtype == "S":
        y = np.array(["AA", "Aa", "aa"])[y.astype(int)]
    assert (RuleClassifier("box").fit(X, y).predict(X) == y).all()


def test_boosting():
    X = np.arange(60.0)[:, None]
    y = np.arange(60) // 15 % 2
    weights = np.append(np.finfo(float).eps, np.full(59, 1 / 59))
    assert (RuleClassifier("dnf").fit(X, y, sample_weight=weights).predict(X) == y).all()
    assert AdaBoostClassifier(RuleClassifier("depth-1-tree"), n_estimators=20).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("rule_class", ["auto", "box", "halfspace"])
def test_the_scale_of_the_weights_changes_no_probability(rule_class):
    X, y = np.arange(200.0)[:, None], np.arange(200) // 100
    plain, scaled = (RuleClassifier(rule_class).fit(X, y, sample_weight=own) for own in (None, np.full(200, 1 / 200)))
    assert scaled.predict_proba(X) == pytest.approx(plain.predict_proba(X))
