"""The default on tables that are wide, have many labels, or hide a long exact rule."""

import numpy as np
import pandas as pd
import pytest

import ruleproof
from ruleproof.model.rules import Size
from ruleproof.runtime import cores
from ruleproof.runtime.budget import Budget
from ruleproof.search.incumbent import Incumbent
from ruleproof.search.outlook import Headway, Outlook, TooLong
from ruleproof.selection.labelled import Labelled
from ruleproof.selection.wide_tables import most_telling_columns
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles

AMPLE = 60  # seconds, so that a search ends by its work and not by a busy machine's clock


def test_telling_columns_of_every_kind_are_kept():
    random = np.random.default_rng(0)
    table = {f"number{at}": random.normal(size=600) for at in range(40)}
    table |= {f"flag{at}": random.random(600) < 0.5 for at in range(40)}
    table |= {f"kind{at}": random.choice(list("abcdefghij"), 600) for at in range(40)}
    table["gaps"] = np.where(random.random(600) < 0.25, np.nan, random.random(600))
    inside = (table["number7"] > 0) & (table["flag3"] | np.isnan(table["gaps"]))
    labels = inside | (table["kind5"] == "c")
    batch = open_source(table, Roles(labels), ReadOptions(), Resources()).batch
    kept = most_telling_columns(Labelled(batch.table, labels.astype(int), np.ones(600)), 4, Budget())
    assert set(kept) == {"number7", "flag3", "gaps", "kind5"}


def test_an_exact_or_is_found_among_thousands_of_flags():
    random = np.random.default_rng(0)
    flags = random.random((400, 3000)) < 0.02
    flags[:, [17, 1500, 2995]] = random.random((400, 3)) < 0.15
    result = ruleproof.learn(flags, flags[:, [17, 1500, 2995]].any(axis=1), time_limit=AMPLE)
    assert result.text == "column18 or column1501 or column2996"


def test_the_best_of_many_columns_of_noise_are_no_pattern():
    random = np.random.default_rng(0)
    result = ruleproof.learn(random.normal(size=(300, 1500)).round(2), random.random(300) < 0.4, time_limit=AMPLE)
    assert result.no_pattern and result.risk_model is None


def long_cnf(bits, random):
    clauses = [random.choice(24, 4, replace=False) for _ in range(12)]
    return np.all([bits[:, clause].any(axis=1) for clause in clauses], axis=0)


def long_list(bits, random):
    labels = np.zeros(len(bits), bool)
    for entry in range(20):
        labels[bits[:, random.choice(24, 2, replace=False)].all(axis=1)] = entry % 2
    return labels


def many_weights(bits, random):
    weights = random.integers(1, 9, bits.shape[1])
    return bits @ weights > weights.sum() / 2


@pytest.mark.parametrize("plant", [long_cnf, long_list, many_weights])
@pytest.mark.slow_beyond(1)
def test_a_long_exact_rule_does_not_lose_to_a_poor_short_one(plant):
    random = np.random.default_rng(1)
    bits = random.random((8000, 32)) < 0.5
    result = ruleproof.learn(bits, plant(bits, random))
    assert result.errors == 0 and result.literals > 24


def test_terms_that_take_few_rows_are_given_up_and_those_that_take_many_are_not():
    paying, memorising = Outlook(100), Outlook(100)
    for term in range(1, 21):
        paying.add_term(4, rows_taken=50, rows_left=1000 - 50 * term)
    with pytest.raises(TooLong):
        for term in range(1, 21):
            memorising.add_term(4, rows_taken=3, rows_left=1000 - 3 * term)


def test_a_class_whose_rule_would_memorise_still_gets_its_verdict():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 6)).round(3)
    labels = (x[:, 0] > 0) ^ (random.random(400) < 0.25)
    result = ruleproof.learn(x, labels, time_limit=AMPLE)
    verdicts = {each.rule_class: each.verdict for each in result.classes}
    assert result.literals == 1 and "unknown" not in verdicts.values()
    for name in ("1-decision-list", "2-dnf"):
        assert verdicts[name] == ruleproof.learn(x, labels, rule_class=name, prefer="any").verdict
    assert not result.cut_short and ruleproof.verify(result, x, labels).confirmed


def test_simplifying_stalls_only_after_its_patience_passes_without_a_smaller_rule():
    budget, best = Budget(), Incumbent(cost=0, size=Size(30, 150))
    headway = Headway(budget, patience=2)
    stalled = []
    for size in (Size(30, 150), Size(30, 150), Size(29, 145), Size(29, 145), Size(29, 145)):
        best.size = size
        stalled.append(headway.has_stalled(best))
        budget.charge(1.5)
    assert stalled == [False, False, False, False, True]


@pytest.mark.slow
def test_fifty_labels_get_their_rule():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 100, (20_000, 12))).add_prefix("x")
    planted = (table.x0 // 10 * 5 + table.x1 // 20).map("L{}".format)
    labels = planted.where(random.random(len(table)) > 0.1, random.permutation(planted))
    result = ruleproof.learn(table, labels)
    assert np.mean(result.predict(table) == planted) > 0.99


def test_the_answer_is_the_same_on_one_core_and_on_two(monkeypatch):
    monkeypatch.setattr(cores, "_CELLS_WORTH_THREADS", 0)
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 6)).round(2)
    labels = ((x[:, 0] > 0) & (x[:, 1] < 0.5) | (x[:, 2] > 1)) ^ (random.random(1500) < 0.15)
    one, two = (ruleproof.learn(x, labels, n_jobs=jobs, time_limit=AMPLE) for jobs in (1, 2))
    assert one.literals == 3 and (one.text, one.tradeoff) == (two.text, two.tradeoff)


def test_a_date_is_kept_for_its_weekday_and_a_number_for_its_tail():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(2500, 620)).round(2)).add_prefix("x")
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, len(table)), "D")
    result = ruleproof.learn(table, (table.day.dt.day_of_week == 6) | (table.x600 > 2.4), time_limit=AMPLE)
    assert result.errors == 0 and set(result.rule.columns) == {"day", "x600"}


@pytest.mark.slow
def test_a_dnf_whose_first_greedy_terms_are_poor_is_not_given_up():
    random = np.random.default_rng(2)
    bits = random.random((5000, 40)) < 0.5
    terms = [bits[:, random.choice(40, 5, replace=False)] == (random.random(5) < 0.5) for _ in range(30)]
    assert ruleproof.learn(bits, np.any([term.all(axis=1) for term in terms], axis=0)).errors == 0


def test_a_list_is_still_found_where_its_labels_are_very_noisy():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 100, (3000, 8))).add_prefix("x")
    lines = [(table[f"x{2 * at}"] > 70) & (table[f"x{2 * at + 1}"] < 35) for at in range(3)]
    planted = np.select(lines, list("abc"), "d")
    labels = np.where(random.random(len(table)) < 0.3, random.choice(list("abcd"), len(table)), planted)
    result = ruleproof.learn(table, labels, time_limit=AMPLE)
    assert result.joint is None and np.mean(result.predict(table) == planted) > 0.97
