"""Guarantees from rows that tested an exact rule, and the bounds on precision and recall."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from tampering import edited, statuses

import ruleproof
import ruleproof.checkers.blocks
from ruleproof.guarantees import blocks as dealing
from ruleproof.guarantees.blocks import block_of_each_row
from ruleproof.selection import retesting
from ruleproof.selection.hold_out import HoldOut

AMPLE = 60


def upper_limit(errors, rows, doubt):
    return beta.isf(doubt, errors + 1, rows - errors)


def left_out(result):
    blocks = result.guarantee.blocks
    return ~np.isin(block_of_each_row(result.rows, blocks.count, blocks.seed), blocks.learned_from)


def parcels(rows=800):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.choice(list("abcd"), rows) for name in ("zone", "kind", "depot", "day", "van")})
    labels = ((frame.zone == "a") & (frame.kind == "b")) | ((frame.depot == "c") & (frame.day != "d"))
    return frame, labels.to_numpy()


def points(seed=0):
    return np.random.default_rng(seed).random((1000, 3)).round(4)


@pytest.mark.parametrize(("rule_class", "choices"), [("dnf", 2 * 6), ("cnf", 2 * 6), ("auto", 8 * 6 * 16)])
def test_a_rule_that_half_the_rows_give_is_tested_by_the_rest(rule_class, choices, monkeypatch):
    monkeypatch.setattr(HoldOut, "bound", lambda *arguments: None)  # which would be tighter still
    frame, labels = parcels()
    result = ruleproof.learn(frame, labels, rule_class=rule_class, time_limit=AMPLE)
    guarantee, tested = result.guarantee, labels[left_out(result)]
    assert (guarantee.method, guarantee.rows, result.errors) == ("test-set", len(tested), 0)
    assert guarantee.error_at_most == pytest.approx(upper_limit(0, len(tested), 0.05 / choices), rel=1e-3)
    assert guarantee.recall_at_least == pytest.approx(1 - upper_limit(0, tested.sum(), 0.05 / choices), rel=1e-3)
    assert set(statuses(result, frame, labels).values()) == {"confirmed"}


def test_the_second_search_sees_nothing_of_the_test_set(monkeypatch):
    frame, labels = parcels()
    tested = left_out(ruleproof.learn(frame, labels, rule_class="dnf"))
    frame.loc[np.flatnonzero(tested)[:2], "van"] = ["new", None]
    seen, solver = [], retesting.Solver
    monkeypatch.setattr(retesting, "Solver", lambda problem: seen.append(problem.source) or solver(problem))
    assert ruleproof.learn(frame, labels, rule_class="dnf").guarantee.method == "test-set"
    assert (seen[0].rows, seen[0].schema.columns[-1].categories) == ((~tested).sum(), tuple("abcd"))
    assert not seen[0].schema.columns[-1].has_missing


def test_a_term_that_only_the_test_set_shows_leaves_the_occam_bound():
    frame, labels = parcels()
    row = np.flatnonzero((block_of_each_row(len(frame), 8, seed=0) == 7) & ~labels)[0]
    frame.loc[row, "van"], labels = "rare", labels | (np.arange(len(labels)) == row)
    result = ruleproof.learn(frame, labels, rule_class="dnf", time_limit=AMPLE)
    assert (result.terms, result.guarantee.method) == (3, "occam")


def test_thresholds_stay_in_the_middle_of_their_gaps():
    x = np.random.default_rng(0).choice([0, 1, 99, 100], 400)
    x[np.flatnonzero(block_of_each_row(400, 8, seed=0) == 7)[0]] = 40
    result = ruleproof.learn({"x": x, "y": np.arange(400) % 7}, x > 50, rule_class="conjunction", positive=True)
    assert (result.text, result.guarantee.method) == ("x > 70", "occam")


@pytest.mark.parametrize("rule_class", ["box", "halfspace"])
def test_the_specific_rule_is_that_of_the_blocks_that_hold_its_support(rule_class):
    x = points()
    labels = (np.abs(x - 0.5) < 0.4).all(axis=1) if rule_class == "box" else x @ [1, 2, -1] > 1
    options = {"rule_class": rule_class, "prefer": "specific", "positive": True}
    result = ruleproof.learn(x, labels, **options)
    guarantee, tested = result.guarantee, left_out(result)
    count, used = guarantee.blocks.count, len(guarantee.blocks.learned_from)
    doubt = 0.05 / 2 / (20 * (count + 1) * math.comb(count, used))
    assert guarantee.method == "compression" and guarantee.error_at_most < 0.04
    assert guarantee.error_at_most == pytest.approx(upper_limit(0, tested.sum(), doubt), rel=1e-3)
    assert ruleproof.learn(x[~tested], labels[~tested], **options).rule == result.rule
    assert set(statuses(result, x, labels).values()) == {"confirmed"}


def test_a_tightest_term_with_categories_and_gaps_is_compressed_too():
    weight = np.where(np.arange(3000) % 9, np.arange(3000) % 97, np.nan)
    frame = parcels(3000)[0][["zone"]].assign(weight=weight, other=points(1).ravel())
    labels = (frame.zone != "b") & ~(frame.weight > 60)
    result = ruleproof.learn(frame, labels, rule_class="conjunction", prefer="specific", positive=True)
    assert result.guarantee.method == "compression" and statuses(result, frame, labels)["guarantee"] == "confirmed"


def test_a_rule_that_its_blocks_do_not_give_is_refuted():
    x = points()
    labels = (np.abs(x - 0.5) < 0.4).all(axis=1)
    result = ruleproof.learn(x, labels, rule_class="box", prefer="specific", positive=True)
    wider = edited(result, {"rule.terms.0.0.value": result.rule.terms[0][0].value - 1e-6})
    assert statuses(wider, x, labels)["guarantee"] == "refuted"


def test_a_plane_with_a_nearer_row_is_refuted():
    """One far row is moved into the margin, on its own side."""
    x = points()
    x = x[np.abs(x @ [1, 2, -1] - 1) > 0.05]
    labels = x @ [1, 2, -1] > 1
    result = ruleproof.learn(x, labels, rule_class="halfspace", prefer="specific", positive=True)
    x[np.flatnonzero(labels & left_out(result))[0]] = [0.52, 0.5, 0.5]
    other = ruleproof.learn(x, labels, rule_class="halfspace", prefer="specific", positive=True)
    forged = edited(other, {key: result.to_dict()[key] for key in ("rule", "text", "guarantee")})
    claims = {claim.name: claim for claim in ruleproof.verify(forged, x, labels).claims}
    assert claims["verdict"].status == "confirmed" and "nearer" in claims["guarantee"].reason


def test_an_occam_bound_counts_the_rows_that_it_points_at_against_the_rule():
    x = points()
    labels = (x[:, 0] > 0.6) ^ (np.arange(1000) % 20 == 0)
    result = ruleproof.learn(x, labels, rule_class="box", best_fit=True, max_conditions=1)
    guarantee, counts = result.guarantee, result.confusion
    hits, doubt = counts.true_positives - (1000 - guarantee.rows), 0.05 * math.exp(-guarantee.nats)
    alarms, misses = counts.false_positives, counts.false_negatives
    assert guarantee.precision_at_least == pytest.approx(1 - upper_limit(alarms, hits + alarms, doubt), abs=1e-4)
    assert guarantee.recall_at_least == pytest.approx(1 - upper_limit(misses, hits + misses, doubt), abs=1e-4)


def test_a_typed_or_evaluated_rule_gets_the_plain_limits():
    table = {"x": list(range(200)), "y": [at >= 90 for at in range(200)]}
    typed = ruleproof.check("x >= 100", table, positive=True)
    evaluated = ruleproof.evaluate(ruleproof.check("x >= 100", {"x": [0, 100], "y": [False, True]}), table)
    for guarantee in (typed.guarantee, evaluated.guarantee):
        assert guarantee.precision_at_least == pytest.approx(1 - upper_limit(0, 100, 0.05), abs=1e-4)
        assert guarantee.recall_at_least == pytest.approx(1 - upper_limit(10, 110, 0.05), abs=1e-4)
    assert "recall is at least 85.0%" in str(typed)


def test_blocks_are_even_and_the_same_in_every_release():
    assert block_of_each_row(12, 8, seed=0).tolist() == [0, 2, 0, 1, 2, 4, 6, 3, 0, 5, 5, 1]
    pairs = list(itertools.pairwise(block_of_each_row(64_000, 8, seed=3).tolist()))
    assert all(abs(pairs.count(pair) - 1000) < 150 for pair in itertools.product(range(8), repeat=2))


def test_blocks_that_were_dealt_to_suit_the_support_are_refuted(monkeypatch):
    x = points()
    labels = (np.abs(x - 0.5) < 0.4).all(axis=1)
    with monkeypatch.context() as patched:
        patched.setattr(dealing, "COMPRESSION_SEED", 171)
        result = ruleproof.learn(x, labels, rule_class="box", prefer="specific", positive=True)
    assert result.guarantee.blocks.seed == 171 and statuses(result, x, labels)["guarantee"] == "refuted"
