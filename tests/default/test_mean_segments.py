"""Segments of a measurement: their figures, and significance that survives long tails."""

import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS

import ruleproof
from ruleproof.guarantees.significance import log_higher_scores

TAILS = {
    "lognormal": lambda random, rows: random.lognormal(0, 3, rows),
    "cauchy": lambda random, rows: random.standard_cauchy(rows),
    "mostly zero": lambda random, rows: (random.random(rows) < 0.05) * random.pareto(0.7, rows),
    "counts": lambda random, rows: random.poisson(1, rows),
}


def people(random, rows):
    kinds = {"age": random.integers(18, 80, rows), "smoker": random.random(rows) < 0.3}
    return pd.DataFrame(
        kinds | {"region": random.choice(list("abcdef"), rows), "bmi": random.normal(26, 4, rows).round(1)}
    )


@pytest.fixture(scope="module")
def costs():
    frame = people(random := np.random.default_rng(0), 4000)
    return frame.assign(cost=(random.lognormal(5, 1, 4000) * np.where(frame.smoker & (frame.age > 50), 6, 1)).round(2))


def test_a_planted_segment_comes_back_with_its_figures(costs):
    found = ruleproof.segments(costs)
    (segment,), inside = found.segments, costs.smoker & (costs.age > 50)
    assert (segment.text, segment.rows, found.positive) == ("age > 50 and smoker", inside.sum(), None)
    expected = costs.cost[inside].mean(), costs.cost[~inside].mean(), costs.cost[inside].sum() / costs.cost.sum()
    assert (segment.mean, segment.mean_elsewhere, segment.share_of_total) == pytest.approx(expected)
    assert found.mean == pytest.approx(costs.cost.mean()) and segment.p_value < 1e-50


def test_the_command_gives_json_and_a_page(costs, write, cli, tmp_path):
    done = cli("segments", write(costs.to_csv(index=False)), "--json", "--report", page := tmp_path / "page.html")
    assert {"mean", "mean_elsewhere", "share_of_total"} <= set(json.loads(done.out)["segments"][0])
    assert "Where cost is high" in page.read_text()


def test_amounts_given_apart_and_counts_of_rows_give_the_same(costs):
    rounded = costs.assign(cost=costs.cost.round(-2)).drop(columns=["bmi", "region"])
    plain = ruleproof.segments(rounded.drop(columns="cost"), rounded.cost.to_numpy(), independent=True).segments[0]
    counted = ruleproof.segments(rounded.value_counts().reset_index(), "cost", sample_weight="count").segments[0]
    assert (counted.text, counted.rows) == (plain.text, plain.rows) and counted.mean == pytest.approx(plain.mean)


def test_a_named_label_keeps_numbers_as_labels(costs):
    found = ruleproof.segments(costs.assign(cost=np.digitize(costs.cost, [100, 900])), positive=2)
    assert found.positive == 2 and found.segments[0].rate > 0.3


@pytest.mark.parametrize("tail", TAILS)
def test_long_tails_raise_no_false_alarm(tail):
    listed = 0
    for seed in SEEDS:
        frame = people(random := np.random.default_rng(seed), 500)
        listed += bool(ruleproof.segments(frame, TAILS[tail](random, 500), max_conditions=2).segments)
    assert listed <= len(SEEDS) // 20


def test_a_few_huge_values_make_no_segment():
    frame = people(random := np.random.default_rng(0), 1000)
    amounts = random.lognormal(size=1000)
    amounts[np.flatnonzero(frame.smoker & (frame.region == "a"))[:3]] = 1e9
    assert not ruleproof.segments(frame, amounts).segments


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_customers_own_level_is_no_segment(seed):
    frame = people(random := np.random.default_rng(seed), 60).assign(customer_id=[f"c{at}" for at in range(60)])
    bills = frame.assign(bill=random.lognormal(size=60)).loc[np.repeat(range(60), 25)]
    found = ruleproof.segments(bills.assign(bill=bills.bill * random.lognormal(0, 0.2, 1500)), max_conditions=2)
    assert found.group == "customer_id" and not found.segments


@pytest.mark.parametrize("seed", SEEDS)
def test_the_chance_of_higher_scores_is_never_below_that_of_counting_every_draw(seed):
    random = np.random.default_rng(seed)
    whole, scores = random.integers(1, 9, 4), np.sort(random.exponential(size=4))
    inside = random.binomial(whole, [0.1, 0.3, 0.6, 0.9])
    draws = (each for each in itertools.product(*(range(rows + 1) for rows in whole)) if sum(each) == inside.sum())
    as_high = (draw for draw in draws if draw @ scores >= inside @ scores - 1e-9)
    exact = sum(math.prod(map(math.comb, whole, draw)) for draw in as_high) / math.comb(whole.sum(), inside.sum())
    assert exact * (1 - 1e-3) <= math.exp(log_higher_scores(inside, whole, scores)) <= 100 * exact


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_group_that_is_only_more_spread_is_not_high(seed):
    frame = people(random := np.random.default_rng(seed), 2000)
    assert not ruleproof.segments(frame, 100 + random.normal(size=2000) * np.where(frame.region == "a", 5, 1)).segments


def test_a_group_of_many_zeros_that_holds_most_of_the_total_is_high():
    frame = people(random := np.random.default_rng(0), 2000)
    amounts = np.where(frame.smoker, 1000 * (random.random(2000) < 0.25), 10) * random.lognormal(0, 0.3, 2000)
    assert [segment.text for segment in ruleproof.segments(frame, amounts).segments] == ["smoker"]


@pytest.mark.parametrize("tail", ["lognormal", "mostly zero"])
def test_a_real_segment_shows_through_a_long_tail(tail):
    frame = people(random := np.random.default_rng(0), 8000)
    amounts = TAILS[tail](random, 8000) * np.where(frame.smoker, 10, 1)
    assert ruleproof.segments(frame, amounts).segments[0].text == "smoker"
