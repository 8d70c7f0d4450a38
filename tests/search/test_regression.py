"""The logistic search and its parts, beside naive twins."""

import itertools

import numpy as np
import pandas as pd
import pytest
from naive import SEEDS
from scipy.optimize import minimize
from scipy.special import log_softmax

import ruleproof
from ruleproof.guarantees.discrimination import auc, by_risk, ks
from ruleproof.guarantees.logistic import newton_fit


def naive_loss(weights, design, counts, penalty):
    scores = weights.reshape(-1, len(design)) @ design
    scores = np.vstack([np.zeros_like(scores), scores]) if len(scores) == 1 else scores
    return -(counts * log_softmax(scores, axis=0)).sum() + (weights.reshape(-1, len(design)) ** 2 @ penalty).sum() / 2


def least_loss(design, counts, penalty):
    start = np.zeros(len(design) * (1 if len(counts) == 2 else len(counts)))
    return minimize(naive_loss, start, (design, counts, penalty)).fun


@pytest.mark.parametrize("labels", [2, 3, 5])
def test_newtons_method_finds_the_least_loss(labels):
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        design = np.vstack([np.ones(40), random.random((3, 40)) < 0.5])
        counts, penalty = random.poisson(1 + 2 * design[1] * random.random((labels, 1))), np.array([0, 1, 1, 3])
        fit = newton_fit(design, counts.astype(float), penalty)
        assert fit.loss == pytest.approx(naive_loss(fit.weights, design, counts, penalty))
        assert fit.loss == pytest.approx(least_loss(design, counts, penalty), abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_card_of_two_flags_is_about_the_best_of_every_pair(seed):
    random = np.random.default_rng(seed)
    flags = random.random((600, 5)) < random.uniform(0.2, 0.8, 5)
    labels = random.random(600) < 1 / (1 + np.exp(-(flags - 0.5) @ random.uniform(-2, 2, 5)))
    result = ruleproof.learn(flags, labels, rule_class="scorecard", max_conditions=2, time_limit=1)

    def loss_on(columns):
        design = np.vstack([np.ones(600), flags[:, list(columns)].T])
        return least_loss(design, np.array([~labels, labels], float), np.zeros(len(design)))

    chosen = [int(name.removeprefix("column")) - 1 for name in result.risk_model.points.columns]
    assert loss_on(chosen) <= min(map(loss_on, itertools.combinations(range(5), 2))) + 1


@pytest.mark.parametrize("seed", SEEDS)
def test_the_bands_of_a_typed_card_give_each_row_its_total(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.choice([1, 2, 3, 4, 5, np.nan], 200), "kind": random.choice(list("abcd"), 200)})
    tests = {f"x {op} {at}": frame.eval(f"x {op} {at}") for op in ("<", "<=", ">", ">=") for at in (2, 3, 4)}
    tests |= {"x is missing": frame.x.isna(), "(x > 2 or missing)": ~(frame.x <= 2), "kind != c": frame.kind != "c"}
    tests |= {f"kind = {kind}": frame.kind == kind for kind in "ab"}
    awards = [(int(random.choice([-3, -1, 2, 5])), text) for text in random.choice(list(tests), 5)]
    labels = random.random(200) < 0.5
    card = "points {" + ", ".join(f"{points} if {text}" for points, text in awards) + "} >= 1"
    result = ruleproof.check(card, frame, labels, positive=True)
    totals = sum(points * tests[text] for points, text in awards)
    for label in (0, 1):
        assert sum(band.points[0] * band.counts[label] for band in result.bands) == totals[labels == label].sum()
    assert ruleproof.verify(result, frame, labels).refuted is False


@pytest.mark.parametrize("seed", SEEDS)
def test_auc_and_ks_are_those_of_every_pair_and_every_cut(seed):
    random = np.random.default_rng(seed)
    risks, labels = random.integers(0, 6, 30) / 6, np.arange(30) % 3 == 0
    _, negatives, positives = by_risk(risks, 1.0 * ~labels, 1.0 * labels)
    pairs = [1 if high > low else 0.5 if high == low else 0 for high in risks[labels] for low in risks[~labels]]
    gaps = [abs(np.mean(risks[labels] <= cut) - np.mean(risks[~labels] <= cut)) for cut in risks]
    assert (auc(negatives, positives), ks(negatives, positives)) == pytest.approx((np.mean(pairs), max(gaps)))
