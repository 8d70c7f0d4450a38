"""Named parts, edits under an aim, a kept rule and the textbook's steps."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from naive import SEEDS

import ruleproof
from ruleproof import OptionError

PARTS = "big: amount > 800\nfar: abroad and age < 40\nboth: amount > 900 and abroad\nnever: age > 50 and age < 30\n"


@pytest.fixture(scope="module")
def table():
    chance, rows = np.random.default_rng(0), 4000
    amount, age, abroad = chance.integers(1, 1000, rows), chance.integers(18, 80, rows), chance.random(rows) < 0.2
    fraud = chance.random(rows) < np.where((amount > 800) & abroad, 0.4, np.where(age < 21, 0.9, 0.002))
    return {"amount": amount, "age": age, "abroad": abroad, "fraud": fraud}


def test_parts_are_counted_and_proved_idle(table, tmp_path):
    amount, age, abroad, fraud = table.values()
    fires = np.array([amount > 800, abroad & (age < 40), (amount > 900) & abroad, age < 0])
    result = ruleproof.check(PARTS, table)
    for part, rows in zip(result.parts, fires, strict=True):
        alone = rows & (fires.sum(axis=0) == 1)
        counts = rows.sum(), (rows & fraud).sum(), alone.sum(), (alone & fraud).sum()
        assert (part.rows, part.positives, part.only_rows, part.only_positives) == counts
    assert [(part.implies, part.never_fires) for part in result.parts] == [
        (None, False),
        (None, False),
        ("big", False),
        (None, True),
    ]
    result.save(tmp_path / "model.json")
    model = ruleproof.load(tmp_path / "model.json")
    assert model.parts == result.parts and ruleproof.verify(model, table).confirmed
    forged = replace(model, parts=(replace(model.parts[0], only_rows=1), *model.parts[1:]))
    assert ruleproof.verify(forged, table).refuted


def test_a_part_that_only_these_rows_make_idle_is_not_proved_so():
    table = {"x": [1, 2, 8, 9], "y": [0, 0, 1, 1]}
    parts = ruleproof.check("high: x > 5\nmid: x > 3 and x < 9\nhuge: x < -1", table).parts
    assert [(part.only_rows, part.implies, part.never_fires) for part in parts[1:]] == [(0, None, False)] * 2


@pytest.mark.parametrize("aim", [{}, {"miss_cost": 20}, {"min_precision": 0.5}, {"max_share": 0.06}])
def test_an_edit_follows_the_aim_and_states_its_effect(table, aim):
    result = ruleproof.check("amount > 800 and abroad", table, **aim)
    edit, flagged = result.review.edit, ruleproof.check(result.review.edit.text, table)
    assert (edit.precision, edit.recall) == (flagged.precision, flagged.recall) and "recall from" in str(result)
    assert flagged.precision >= aim.get("min_precision", 0) and edit.recall > result.recall
    assert flagged.confusion.flagged_share <= aim.get("max_share", 1) and ruleproof.verify(result, table).confirmed


@pytest.mark.parametrize(
    "aim", [{}, {"balanced": True}, {"min_precision": 0.7}, {"max_share": 0.09}, {"rule_class": "box"}]
)
def test_a_kept_rule_stays_and_the_rest_is_added(table, aim):
    result = ruleproof.learn(table, keep="amount > 800 and abroad", **aim)
    kept = (table["amount"] > 800) & table["abroad"]
    added = ruleproof.check(result.added.text, table).predict(table)
    assert (result.predict(table) == (kept | added)).all() and "age <=" in result.added.text
    assert (result.added.rows, result.added.positives) == (
        (added & ~kept).sum(),
        (added & ~kept & table["fraud"]).sum(),
    )
    unseen = result.added.unseen
    assert 0.2 < unseen.rows / (~kept).sum() < 0.3 and unseen.caught > 0.7 * unseen.positives
    assert result.confusion.flagged_share <= aim.get("max_share", 1) and result.guarantee is None
    assert ruleproof.verify(result, table).confirmed


def test_what_is_added_is_never_a_sum():
    chance = np.random.default_rng(0)
    flags = chance.random((2000, 7)) < 0.5
    result = ruleproof.learn(
        flags, flags.sum(axis=1) >= 5, keep="column1 and column2 and column3 and column4 and column5"
    )
    assert result.errors == 0 and result.rule.form in ("dnf", "nested")


def test_a_kept_scorecard_is_written_out(table):
    card = "points {2 if amount > 800, 1 if abroad, 1 if age > 78} >= 3"
    result = ruleproof.learn(table, keep=card)
    assert ruleproof.compare(card, result.parts[0].text).relation == "equivalent" and result.added.rows
    with pytest.raises(OptionError, match="is a sum"):
        ruleproof.learn(table, keep="amount + 2*age >= 900")


def test_segments_are_saved_as_named_parts(table, tmp_path):
    found = ruleproof.segments(table)
    found.save(path := tmp_path / "rules.txt")
    parts = ruleproof.check(path, table).parts
    assert [part.text for part in parts] == [segment.text for segment in found.segments] and len(parts) > 1


@pytest.mark.parametrize(
    "name",
    [
        "conjunction",
        "disjunction",
        "monotone-conjunction",
        "monotone-disjunction",
        "box",
        "2-cnf",
        "2-dnf",
        "dnf",
        "cnf",
        "1-decision-list",
        "2-decision-list",
    ],
)
def test_steps_end_as_the_specific_rule_does(name):
    for seed in SEEDS:
        chance = random.Random(seed)
        values = {"x": [2, 3, 5, None]} | (
            {"y": [2, 4]} if name == "box" else {"a": [True, False], "c": [*"pqr", None]}
        )
        rows = [{key: chance.choice(each) for key, each in values.items()} for _ in range(chance.randint(3, 7))]
        rows[0] = {key: each[0] for key, each in values.items()}
        labels = [True, False, *(chance.random() < 0.5 for _ in rows[2:])]
        result = ruleproof.learn(rows, labels, rule_class=name, steps=True, categorical=[] if name == "box" else ["c"])
        assert result.steps[-1].fails == (result.verdict == "none"), (seed, str(result))
        if result.verdict == "found":
            last = [step.text for step in result.steps if step.text][-1]
            assert last == result.text, (seed, str(result))
            assert sorted(row for step in result.steps for row in step.rows) == list(range(len(rows)))


def test_steps_say_what_each_row_rules_out_and_are_not_saved(tmp_path):
    table = {"a": [1, 1, 0], "b": [1, 0, 1], "y": [1, 1, 0]}
    result = ruleproof.learn(table, rule_class="conjunction", steps=True)
    assert [step.text for step in result.steps] == ["a and b", "a", None] and result.steps[1].says.endswith("out b")
    result.save(tmp_path / "model.json")
    assert ruleproof.load(tmp_path / "model.json").steps == ()
    for options in (
        {"rule_class": "halfspace"},
        {"rule_class": "2-term-dnf"},
        {},
        {"rule_class": "dnf", "best_fit": True},
    ):
        with pytest.raises(OptionError, match="--steps"):
            ruleproof.learn(table, steps=True, **options)


def test_a_rule_on_words_is_kept_where_its_column_decides_the_rest_too():
    messages = Path(__file__).parents[2] / "docs" / "guide" / "tables" / "messages.csv"
    result = ruleproof.learn(messages, keep='message contains "refund" and "customer for" >= "3-5 years"')
    assert (result.added.text, result.errors) == ('message contains "timeout"', 0)


@pytest.mark.parametrize("text", ["file = a.json", "file=a.json"])
def test_a_rule_that_ends_like_a_model_file_is_a_rule(text):
    assert ruleproof.check(text, {"file": ["a.json", "b.csv"] * 2}, [1, 0, 1, 0]).errors == 0


@pytest.mark.filterwarnings("ignore")
def test_parts_and_what_is_added_match_a_count_by_hand_with_gaps_and_unseen_categories():
    tests = {
        "x > 2": lambda row: row["x"] is not None and row["x"] > 2,
        "(x <= 3 or missing)": lambda row: row["x"] is None or row["x"] <= 3,
        "x is missing": lambda row: row["x"] is None,
        "c = p": lambda row: row["c"] == "p",
        "c != q": lambda row: row["c"] != "q",
        "c = unseen": lambda row: row["c"] == "unseen",
    }
    every = [{"x": x, "c": c} for x in (2, 3, 5, None) for c in ("p", "q", "new", "unseen", None)]
    rows = [row for row in every if row["c"] != "unseen"]
    for seed in SEEDS[:10]:
        chance = random.Random(seed)
        terms = {name: chance.sample(list(tests), 2) for name in ("one", "two", "three")}
        text = "\n".join(f"{name}: {' and '.join(term)}" for name, term in terms.items())
        fires = {
            name: {at for at, row in enumerate(every) if all(tests[test](row) for test in term)}
            for name, term in terms.items()
        }
        labels = [True, False, *(chance.random() < 0.5 for _ in rows[2:])]
        present = set(map(every.index, rows))
        positives = {every.index(row) for row, label in zip(rows, labels, strict=True) if label}
        for part in ruleproof.check(text, rows, labels).parts:
            own = fires[part.name] & present
            alone = own.difference(*(other for name, other in fires.items() if name != part.name))
            counts = len(own), len(own & positives), len(alone), len(alone & positives)
            assert (part.rows, part.positives, part.only_rows, part.only_positives) == counts, text
            assert part.never_fires == (not fires[part.name]), text
            assert part.implies is None or fires[part.name] <= fires[part.implies], text
        kept = set().union(*fires.values())
        result = ruleproof.learn(rows, labels, keep=text, rule_class="dnf")
        assert result.errors == len((kept & present) - positives), text
        assert result.added.positives == len(positives - kept), text
        assert all(result.predict(every)[at] for at in kept), text
