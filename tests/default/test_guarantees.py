import math

import numpy as np
import pytest
from scipy.stats import beta

import ruleproof
from benchmarks.guarantees import CLASSES, trial
from ruleproof.guarantees.binomial import error_bound
from ruleproof.selection import auto


@pytest.mark.parametrize(("errors", "rows", "nats"), [(0, 10, 0), (3, 50, 0), (40, 300, 25), (50_000, 400_000, 100)])
def test_the_binomial_bound_is_clopper_pearson(errors, rows, nats):
    assert error_bound(errors, rows, 0.95, nats) == pytest.approx(
        beta.isf(0.05 * math.exp(-nats), errors + 1, rows - errors), rel=1e-6
    )


def test_the_bound_survives_tails_below_the_smallest_float():
    assert error_bound(0, 10**6, 0.95, 5000) == pytest.approx(-math.expm1(-(5000 + math.log(20)) / 10**6), rel=1e-6)


@pytest.mark.parametrize("rule_class", [name for name in CLASSES if name != "dnf"])  # whose best fit memorises noise
def test_guarantees_hold_and_say_something(rule_class):
    for seed, noise in enumerate((0.0, 0.05, 0.15)):
        own = trial(rule_class, noise, seed, rows=1500)
        assert not any(own.failures) and own.guarantee.error_at_most < own.error + 0.25


@pytest.fixture
def noisy():
    random = np.random.default_rng(0)
    x = random.random((600, 4)).round(2)
    return x, (x[:, 0] > 0.8) != (random.random(600) < 0.1)


def test_auto_prefers_a_short_rule_to_one_that_memorises(noisy):
    result = ruleproof.learn(*noisy)
    assert result.rule.columns == ("column1",) and result.verdict == "none"
    assert [point.literals for point in result.tradeoff if point.chosen] == [result.literals]
    assert result.exceptions.rows == tuple(np.flatnonzero(result.predict(noisy[0]) != noisy[1]))


def test_auto_prefers_an_exact_rule_that_predicts(noisy):
    x = noisy[0]
    result = ruleproof.learn(x, (x[:, 0] > 0.7) & (x[:, 1] > 0.3) | (x[:, 2] < 0.3) & (x[:, 3] < 0.6))
    assert (result.verdict, result.errors, result.literals) == ("found", 0, 4)


def test_weights_void_the_guarantee_and_balance_favours_the_rare_label():
    x, labels = [0] * 90 + [1] * 10, [0] * 96 + [1] * 4
    plain, balanced, weighted = (
        ruleproof.learn({"x": x}, labels, rule_class="conjunction", best_fit=True, **o)
        for o in ({}, {"balanced": True}, {"sample_weight": [0.5] * 100})
    )
    assert (plain.recall, plain.errors, plain.forced_errors) == (0, 4, 4) and plain.guarantee is not None
    assert balanced.recall == 1 and balanced.errors == pytest.approx(6 * 50 / 96)
    assert weighted.errors == 2 and weighted.guarantee is None and "No guarantee" in str(weighted)


def test_evaluate_counts_and_bounds_only_new_rows(noisy):
    x, labels = noisy
    result = ruleproof.learn(x[:300], labels[:300], rule_class="conjunction", best_fit=True, prefer="any")
    evaluation = ruleproof.evaluate(result, x[300:], labels[300:])
    errors = (result.predict(x[300:]) != labels[300:]).sum()
    assert evaluation.errors == errors == evaluation.confusion["True"]["False"] + evaluation.confusion["False"]["True"]
    assert evaluation.guarantee.error_at_most == pytest.approx(beta.isf(0.05, errors + 1, 300 - errors))
    assert ruleproof.evaluate(result, x[:300], labels[:300]).guarantee is None


def test_sample_sizes_are_the_textbook_ones():
    assert ruleproof.sample_size("conjunction", 10, error=0.1).rows == 140
    assert ruleproof.sample_size("halfspace", 2, error=0.1).rows == math.ceil(240 * math.log2(130))
    assert ruleproof.sample_size("dnf", 50, error=0.1, literals=10).rows < 1000


@pytest.mark.parametrize("digits", [2, 17])
def test_balance_holds_whatever_the_digits_of_the_weights(digits):
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 30_000).round(digits)
    x, labels = np.arange(30_000) < 300, np.arange(30_000) < 2
    best = weights[x & ~labels].sum() / weights[~labels].sum() * weights.sum() / 2
    options = {"rule_class": "conjunction", "sample_weight": weights, "balanced": True}
    result = ruleproof.learn({"x": x}, labels, best_fit=True, **options)
    assert result.text == "x" and result.errors == pytest.approx(best, rel=1e-6)
    verdicts = [ruleproof.learn({"x": x}, labels, max_errors=best * share, **options).verdict for share in (0.99, 1.01)]
    assert verdicts == ["none", "found"]


@pytest.mark.parametrize("balanced", [False, True])
def test_the_candidates_do_not_depend_on_the_held_out_labels(balanced, monkeypatch):
    """A half-space fits the first table but not the second, which differs only in held-out rows."""
    x = np.random.default_rng(0).random((200, 3)).round(2)
    labels = x @ [3, 2, 1] > 3.5
    held_out = np.random.default_rng(0).permutation(200)[:50]
    changed = labels.copy()
    changed[held_out[:12]] = True

    def candidates(labels):
        tried.clear()
        ruleproof.learn(x, labels, positive=True, balanced=balanced, time_limit=60)
        return [str(rule) for rule in tried]

    def recording(*arguments):
        frontier = search(*arguments)
        tried.extend(frontier.unseen)
        return frontier

    tried, search = [], auto.search_frontier
    monkeypatch.setattr(auto, "search_frontier", recording)
    first = candidates(labels)
    assert first == candidates(changed) and any("*" in text for text in first)


@pytest.mark.parametrize("weights", [None, np.full(600, 2)], ids=["plain", "weighted"])
def test_evaluate_knows_the_training_table_without_its_weights_or_unused_columns(noisy, weights):
    table = dict(zip("abcd", noisy[0].T, strict=True)) | {"same": np.zeros(600)}
    result = ruleproof.learn(table, noisy[1], rule_class="dnf", prefer="any", sample_weight=weights)
    assert ruleproof.evaluate(result, table, noisy[1]).guarantee is None
    assert ruleproof.evaluate(result, {name: table[name] for name in "abcd"}, noisy[1]).guarantee is None


def test_evaluate_knows_the_training_table_once_it_is_shuffled(noisy):
    x, labels = noisy
    result = ruleproof.learn(x, labels, rule_class="dnf", prefer="any")
    order = np.random.default_rng(0).permutation(len(x))
    assert ruleproof.evaluate(result, x[order], labels[order]).guarantee is None
    assert ruleproof.evaluate(result, x[order] + 0.001, labels[order]).guarantee is not None
