"""`--max-share` and `--min-precision`, against trying every single condition."""

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS
from tampering import edited, statuses
from uncertain import AMPLE, borrowers

import ruleproof
from ruleproof.sklearn import RuleClassifier

CLASSES = ["auto", "conjunction", "2-term-dnf", "cnf", "1-decision-list", "depth-2-tree", "scorecard", "halfspace"]


def every_single_condition(frame):
    """As the rows that each accepts."""
    for _, cells in frame.items():
        for value in cells.unique():
            yield from (cells <= value, cells >= value)


def most_caught(frame, labels, share=1, precision=0):
    allowed = (rows for rows in every_single_condition(frame) if rows.mean() <= share)
    return max((labels[rows].sum() for rows in allowed if labels[rows].mean() >= precision), default=0)


def table(seed, rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 30, (rows, 3)), columns=list("abc"))
    return frame, random.random(rows) < 0.05 + 0.5 * (frame.a > 24) + 0.2 * (frame.b < 6)


@pytest.mark.parametrize("rule_class", CLASSES)
@pytest.mark.parametrize("seed", SEEDS[:3])
@pytest.mark.slow_beyond(8)
def test_no_class_catches_less_within_a_share_than_a_single_condition(seed, rule_class):
    frame, labels = table(seed, 300)
    share = (0.05, 0.15, 0.3)[seed]
    result = ruleproof.learn(frame, labels, rule_class=rule_class, max_share=share, time_limit=1)
    flagged = result.predict(frame) == result.positive
    assert flagged.mean() <= share and labels[flagged].sum() >= most_caught(frame, labels, share=share)
    assert statuses(result, frame, labels, time_limit=2)["share"] == "confirmed"


@pytest.mark.parametrize("rule_class", CLASSES)
def test_no_class_catches_less_at_a_precision_than_a_single_condition(rule_class):
    """The rows are so few that only the precision on the table counts."""
    frame, labels = table(3, 39)
    result = ruleproof.learn(frame, labels, rule_class=rule_class, min_precision=0.6, time_limit=1)
    assert result.precision >= 0.6
    assert result.confusion.true_positives >= most_caught(frame, labels, precision=0.6) > 0


def test_the_budget_is_spent_on_the_riskiest_new_rows():
    result = ruleproof.learn(*borrowers(0, 6000)[:2], max_share=0.1, time_limit=AMPLE)
    frame, _, risk = borrowers(1, 20_000)
    flagged = result.predict(frame) == result.positive
    assert 0.08 < flagged.mean() < 0.11 and risk[flagged].mean() > 0.9 * np.sort(risk)[-2000:].mean()


def test_the_share_is_of_the_weight():
    counts = {"kind": list("aabbcc"), "bad": [1, 0] * 3, "n": [300, 300, 20, 30, 10, 340]}
    result = ruleproof.learn(counts, "bad", sample_weight="n", max_share=0.1)
    assert result.predict({"kind": list("abc")}).tolist() == [0, 1, 0]


def test_an_exact_rule_that_flags_too_many_gives_way_and_no_class_is_spoken_for():
    frame, _ = table(0, 300)
    result = ruleproof.learn(frame, frame.a > 14, rule_class="conjunction", max_share=0.2, time_limit=2)
    assert (result.verdict, result.precision) == ("unknown", 1) and 45 <= result.confusion.true_positives <= 60
    assert "fits every row, but flags more" in str(result)
    assert "refuted" not in statuses(result, frame, frame.a > 14).values()


def test_a_share_that_the_rule_exceeds_is_refuted():
    frame, labels = table(0, 300)
    result = ruleproof.learn(frame, labels, max_share=0.2, time_limit=1)
    assert statuses(edited(result, {"max_share": 0.05}), frame, labels, time_limit=3)["share"] == "refuted"


def test_both_aims_hold_together_in_the_estimator():
    frame, labels = table(0, 2000)
    flagged = RuleClassifier(max_share=0.1, min_precision=0.4, time_limit=2).fit(frame, labels).predict(frame)
    assert 0.05 < flagged.mean() <= 0.1 and labels[flagged].mean() >= 0.4


@pytest.mark.parametrize(
    "options", [{"max_share": 0}, {"max_share": 5}, {"max_share": "some"}, {"max_share": 0.1, "max_errors": 2}], ids=str
)
def test_a_senseless_budget_is_refused(options):
    with pytest.raises(ruleproof.OptionError, match="share"):
        ruleproof.learn(*table(0, 50), **options)


def test_the_verdict_on_a_card_within_the_budget_is_confirmed():
    frame, labels = table(0, 300)
    result = ruleproof.learn(frame, labels, rule_class="scorecard", max_share=0.05)
    assert result.verdict == "none" and statuses(result, frame, labels, time_limit=5)["verdict"] == "confirmed"
