"""What `auto` recommends for two labels: a short rule and its exceptions, and honest words about it."""

import csv
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from tampering import edited, statuses

import ruleproof
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.clock import CLOCK
from ruleproof.selection import candidates, sampling, screening
from ruleproof.sources import parts

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock


def orders(seed, rows):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "amount": random.uniform(0, 500, rows).round(2),
            "items": random.integers(1, 10, rows),
            "zone": random.choice(["north", "east", "south", "west"], rows),
            "rush": random.random(rows) < 0.3,
            "weight": random.normal(20, 5, rows).round(1),
        }
    )


def is_held(frame):
    return ((frame.amount > 300) & (frame.zone != "west") | (frame["items"] > 6) & frame.rush).to_numpy()


def flipped(labels, count, seed=0):
    rows = np.sort(np.random.default_rng(seed).choice(len(labels), count, replace=False))
    labels = labels.copy()
    labels[rows] = ~labels[rows]
    return labels, tuple(rows.tolist())


@pytest.fixture(scope="module")
def planted():
    frame = orders(0, 1500)
    labels, rows = flipped(is_held(frame), 12)
    return frame, labels, rows, ruleproof.learn(frame, labels, time_limit=AMPLE)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow_beyond(1)
def test_a_planted_rule_and_its_flipped_rows_come_back(seed):
    frame, fresh = orders(seed, 2000), orders(100 + seed, 5000)
    frame = frame[abs(frame.amount - 300) > 1].reset_index(drop=True)  # a slip at the threshold would only move it
    labels, rows = flipped(is_held(frame), 10, seed)
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert (result.terms, result.literals, result.exceptions.rows) == (2, 4, rows)
    assert set(result.rule.columns) == {"amount", "zone", "items", "rush"} and "items > 6" in result.text
    assert np.mean(result.predict(fresh) != is_held(fresh)) < 0.003
    assert set(statuses(result, frame, labels).values()) <= {"confirmed", "not checked"}


def test_the_answer_comes_before_the_evidence(planted):
    text = str(planted[-1])
    marks = ["amount >", "Right on 99.2%", "always saying False", "With 95% confidence", "What to try next"]
    places = [text.index(mark) for mark in marks]
    assert places == sorted(places) and "NONE" not in text and "check their labels" in text


@pytest.mark.slow
def test_each_row_of_the_table_can_be_had_with_a_limit_on_conditions(planted):
    frame, labels, _, result = planted
    assert [point.literals for point in result.tradeoff] == [0, 1, 2, 4]
    for point in result.tradeoff:
        limited = ruleproof.learn(frame, labels, max_conditions=point.literals, time_limit=AMPLE)
        assert (limited.text, limited.errors) == (str(point.rule), point.errors)


def test_the_report_has_a_summary_the_confusion_counts_and_plots(planted, tmp_path):
    result = planted[-1]
    result.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.index("A rule of 4 conditions") < page.index("rule says True") < page.index("<img")
    assert f">{result.confusion.true_positives}<" in page and f">{result.coverage[0].rows}<" in page


def test_every_exception_is_written_with_its_place(write, cli, tmp_path):
    """There are more of them than a model lists."""
    x = np.random.default_rng(0).integers(0, 2, 6000)
    labels, rows = flipped(x == 1, 1100)
    notes = ["=1+1", "plain"] * 3000
    path = write([("x", "note", "y"), *zip(x, notes, labels.astype(int), strict=True)])
    done = cli("learn", path, "--exceptions", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        written = list(csv.DictReader(file))
    assert [line["place"] for line in written] == [f"line {row + 2}" for row in rows]
    assert all(line["y"] != line["prediction"] for line in written)
    assert {line["note"] for line in written} == {"'=1+1", "plain"}
    assert "check their labels" not in done.out
    assert cli("learn", path, "--exceptions", path).status == 2


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_not_a_pattern(seed):
    frame = orders(seed, 400)
    result = ruleproof.learn(frame, np.random.default_rng(seed + 50).random(400) < 0.4, time_limit=AMPLE)
    assert (result.literals, result.no_pattern) == (0, True)
    assert "No pattern was found" in str(result) and "proved the simplest" not in str(result)


def test_a_search_with_no_time_has_a_sound_rule_and_says_that_it_was_cut_short(planted):
    frame, labels, _, _ = planted
    result = ruleproof.learn(frame, labels, time_limit=1e-9)
    assert result.cut_short and not result.no_pattern and "cut the search short" in str(result)
    assert result.literals > 0 and result.errors < 0.6 * min(labels.sum(), (~labels).sum())


def test_a_constant_that_the_clock_left_is_no_answer(write, cli, monkeypatch):
    """No single condition or pair of columns helps, and the search is stopped before it tries more."""
    monkeypatch.setattr(Budget, "over", property(lambda budget: True))
    x = np.random.default_rng(0).integers(0, 2, (400, 6))
    path = write([[*"abcdef", "y"], *([*row, sum(row[:4]) % 2] for row in x)])
    done = cli("learn", path)
    assert done.status == 3 and "No pattern" not in done.out and "There may still be one" in done.out
    assert not json.loads(cli("learn", path, "--json").out)["no_pattern"]


def test_a_table_of_every_combination_gets_an_exact_rule():
    x = np.array(list(itertools.product([0, 1], repeat=6)))
    labels = np.random.default_rng(0).random(64) < 0.5
    result = ruleproof.learn(x, labels, time_limit=3)
    assert (result.verdict, result.complete) == ("found", True)
    assert "whole function" in str(result) and "memorises" not in str(result)
    assert statuses(result, x, labels)["complete"] == "confirmed"
    partial = ruleproof.learn(x[1:], labels[1:], rule_class="dnf", prefer="any")
    assert not partial.complete
    assert statuses(edited(partial, {"complete": True}), x[1:], labels[1:])["complete"] == "refuted"


def test_a_short_exact_rule_is_not_hidden_by_a_shorter_one_that_names_rows():
    x = np.random.default_rng(1).integers(0, 2, (120, 6))
    labels = x[:, :4].all(axis=1)
    names = [f"name {row}" for row in range(120)]
    for at, row in enumerate(np.flatnonzero(labels)):
        names[row] = f"rare {at % 3}"
    table = dict(zip("abcdef", x.T, strict=True)) | {"name": names}
    assert ruleproof.learn(table, labels, time_limit=AMPLE).errors == 0


@pytest.fixture(params=["in memory", "streamed"])
def learn_from_a_sample(request, monkeypatch, tmp_path):
    monkeypatch.setattr(sampling, "_MOST_ROWS", 1000)
    monkeypatch.setattr(parts, "PART_CELLS", 20_000)

    def learn(frame, **options):
        if request.param == "streamed":
            frame.to_parquet(tmp_path / "part.parquet", index=False, row_group_size=3000)
        table = tmp_path if request.param == "streamed" else frame
        result = ruleproof.learn(table, time_limit=AMPLE, **options)
        assert not ruleproof.verify(result, table, time_limit=2).refuted
        return result

    return learn


def test_a_rare_outcome_keeps_its_rows_in_a_sample(learn_from_a_sample):
    """A uniform sample would have about three of them."""
    frame = orders(0, 30_000)
    cause = (frame.zone == "east") & frame.rush & (frame["items"] == 9)
    frame["failed"] = cause & (np.random.default_rng(1).random(30_000) < 0.8)
    result = learn_from_a_sample(frame.drop(columns=["amount", "weight"]))
    assert (result.predict(frame) == cause).all() and result.literals == 3
    assert result.sampled <= 1000 and "a sample of" in str(result)


@pytest.mark.slow
def test_thresholds_from_a_sample_are_right_on_all_rows(learn_from_a_sample):
    frame = orders(0, 8000)
    frame["held"], rows = flipped(is_held(frame), 15)
    result = learn_from_a_sample(frame)
    assert (result.literals, result.exceptions.rows) == (4, rows)


@pytest.mark.parametrize("most_rows", [1000, 60_000])
def test_formulas_that_use_up_the_time_do_not_hide_a_halfspace(monkeypatch, most_rows):
    """Its errors are counted on all rows, even if there was time to judge its rivals only on a sample."""
    search, now = candidates.best_at_each_size, CLOCK.now

    def slow_on_formulas(rows, rule_class, *others):
        found = search(rows, rule_class, *others)
        if not rule_class.family.linear:
            monkeypatch.setattr(CLOCK, "now", lambda: now() + 2 * AMPLE)
        return found

    monkeypatch.setattr(candidates, "best_at_each_size", slow_on_formulas)
    monkeypatch.setattr(sampling, "_MOST_ROWS", most_rows)
    x = np.random.default_rng(0).normal(size=(4000, 6))
    labels = x @ [3, -2, 2, 1, -1, 4] > 0.3
    labels[:10] = ~labels[:10]
    result = ruleproof.learn(x, labels, time_limit=AMPLE)
    assert result.cut_short and result.rule.form == "halfspace"
    assert result.errors == (result.predict(x) != labels).sum() < 150
    assert not ruleproof.verify(result, x, labels).refuted


def test_a_first_look_that_uses_up_its_time_keeps_what_it_found(monkeypatch):
    savings, now = screening._savings, CLOCK.now

    def slow_at_first(candidates, rows, coding, look, budget):
        found, left = savings(candidates, rows, coding, look, budget), budget.seconds_left
        if look is not screening._SECOND_LOOK:
            monkeypatch.setattr(CLOCK, "now", lambda: now() + left)
        return found

    monkeypatch.setattr(screening, "_savings", slow_at_first)
    monkeypatch.setattr(screening, "_BLOCK_CELLS", 1)
    x = np.random.default_rng(0).lognormal(size=(600, 16))
    result = ruleproof.learn(x, x[:, 15] / x[:, 14] > 2, time_limit=AMPLE)
    assert (result.literals, result.errors) == (1, 0)


def test_a_plain_or_is_shown_with_the_rows_that_it_picks():
    result = ruleproof.learn({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}, [0, 1, 1, 1], rule_class="disjunction")
    assert "ruled out" not in str(result) and ["a", "3", "100%"] in [line.split() for line in str(result).splitlines()]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("positive", [True, False])
@pytest.mark.slow_beyond(2)
def test_a_label_that_is_nowhere_the_majority_gives_no_slivers_but_a_remark(seed, positive):
    random = np.random.default_rng(seed)
    table = {"a": random.integers(0, 100, 2000), "b": random.integers(0, 100, 2000)}
    labels = random.random(2000) < np.where(table["a"] > 50, 0.4, 0.02)
    result = ruleproof.learn(table, labels, positive=positive, time_limit=AMPLE)
    assert result.risk_model.literals and not result.literals and not result.no_pattern
    assert re.match(r"True is commoner where a > (49|5[0-2]) \(", result.remarks[0])


def test_precision_that_chance_could_give_is_not_offered():
    random = np.random.default_rng(0)
    x, noise = random.integers(0, 100, (600, 4)), random.random(600) < 0.3
    on_noise, on_rule = (
        ruleproof.learn(x, labels, min_precision=0.9, time_limit=3)
        for labels in (noise, (x[:, 0] > 60) ^ (noise & (x[:, 1] < 10)))
    )
    assert not on_noise.literals and "no more than chance could give" in on_noise.remarks[0]
    assert on_rule.recall > 0.8 and not on_rule.remarks


@pytest.mark.slow
def test_a_planted_scorecard_comes_back_as_one():
    frame = orders(0, 3000)
    conditions = [frame.amount > 300, frame["items"] > 6, frame.rush, frame.zone == "west", frame.weight > 20]
    labels, rows = flipped(np.array([2, 1, 1, 1, 2]) @ np.array(conditions) >= 4, 20)
    result = ruleproof.learn(frame, labels, time_limit=AMPLE)
    assert (result.rule.form, result.literals, result.exceptions.rows) == ("scorecard", 5, rows)
    assert not ruleproof.verify(result, frame, labels, time_limit=2).refuted


def test_a_planted_tree_comes_back_as_one():
    """As a formula it would repeat its upper splits in every term."""
    x = np.random.default_rng(0).random((3000, 7)) < [0.5, 0.8, 0.9, 0.1, 0.2, 0.9, 0.1]
    a, b, c, d, e, f, g = x.T
    labels, rows = flipped(np.where(a, np.where(b, c, d), np.where(e, f, g)), 20)
    result = ruleproof.learn(x, labels, time_limit=AMPLE)
    assert (result.rule_class, result.literals, result.exceptions.rows) == ("depth-3-tree", 7, rows)


@pytest.mark.parametrize(("noise", "form"), [(0.05, "halfspace"), (0.8, "scorecard")])
@pytest.mark.slow
def test_large_weights_are_recommended_only_where_they_are_clearly_more_accurate(noise, form):
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 8))
    labels = x[:, :2].sum(axis=1) / 2 + 1.5 * (x[:, 2:] > 0).sum(axis=1) + random.normal(0, noise, 1500) > 4.5
    columns = {f"x{at}": (x[:, at] * 37**at).round(2) if at < 2 else x[:, at] > 0 for at in range(8)}
    assert ruleproof.learn(columns, labels, time_limit=AMPLE).rule.form == form


@pytest.mark.parametrize(
    "grid",
    [
        {"outlet": "ABCDEFGHIJ", "when": pd.date_range("2024-01-01", periods=60)},
        {"outlet": "ABCDEF", "item": "uvwxyz", "when": pd.date_range("2024-01-01", periods=5)},
        {"outlet": "ABCDEF", "item": "uvwxyz", "week": range(5)},
        {"outlet": "ABCDEF", "item": "xyz", "n": range(12)},
    ],
    ids=" by ".join,
)
def test_a_noisy_panel_is_a_sample_and_no_truth_table(grid):
    table = pd.DataFrame(itertools.product(*grid.values()), columns=list(grid))
    labels = np.random.default_rng(0).random(len(table)) < np.where(table.outlet < "C", 0.9, 0.1)
    result = ruleproof.learn(table, labels)
    assert (result.complete, result.literals) == (False, 2) and "whole function" not in str(result)
