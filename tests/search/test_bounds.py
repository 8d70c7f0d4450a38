"""Bounds stay true, and the verdict agrees with them."""

import numpy as np
import pytest
from tampering import edited, statuses

import ruleproof
from ruleproof.runtime.budget import Allowance
from ruleproof.runtime.policy import POLICY
from ruleproof.search.learner import Learner
from ruleproof.solve import core, solver


@pytest.mark.parametrize("seed", range(5))
def test_a_literal_bound_does_not_outlive_its_number_of_terms(seed, monkeypatch):
    """The label is the OR of two columns. On all rows but one, the AND of the other six says the same."""
    monkeypatch.setattr(core, "FIRST_CORE", 60)
    monkeypatch.setattr(Learner, "whole_cells", 0)
    common = [[1, 0] + [1] * 6, [0, 1] + [1] * 6] + [[0, 0] + [int(i != j) for i in range(6)] for j in range(6)]
    x = np.array(common * 200 + [[1] + [0] * 7], bool)
    result = ruleproof.learn(x, x[:, 0] | x[:, 1], rule_class="dnf", seed=seed)
    assert (result.terms, result.literals) == (result.lower_bounds.terms, result.lower_bounds.literals) == (2, 2)


def test_a_bound_on_the_errors_settles_the_verdict(monkeypatch):
    """Deciding is given no time, so that only the search for the fewest errors can show that no rule fits."""
    monkeypatch.setattr(solver, "POLICY", POLICY._replace(deciding_before_best_fit=Allowance(time=0)))
    table = {"a": [0, 0, 1, 1] * 2, "b": [0, 1, 0, 1] * 2, "y": [0, 1, 1, 0] * 2}
    result = ruleproof.learn(table, rule_class="conjunction", best_fit=True)
    assert (result.verdict, result.lower_bounds.errors) == ("none", 2) and ruleproof.verify(result, table)


def test_a_search_whose_allowance_keeps_doubling_ends_well():
    table = {"x": list(range(400)), "y": [(x > 150) != (x % 19 == 0) for x in range(400)]}
    assert ruleproof.verify(ruleproof.learn(table, time_limit=5), table, time_limit=2).claims[1].status == "confirmed"


def test_balancing_a_huge_weight_keeps_the_small_ones_in_proportion():
    """Rule `a` errs on three rows of weight 1, and `b` on one of weight 4."""
    table = {"a": [1, 0, 1, 1, 1, 0], "b": [1, 0, 0, 0, 0, 1], "y": [1, 0, 0, 0, 0, 0]}
    weights = [1001, 9 * 10**11, 1, 1, 1, 4]
    result = ruleproof.learn(table, rule_class="1-dnf", sample_weight=weights, balanced=True, best_fit=True)
    assert result.text == "a" and 0 <= result.errors - 1.5 <= result.rounding < 0.02


def test_claims_that_rest_on_rounded_weights_say_so():
    table = {"b": [0, 1, 0, 1, 0, 1], "w": [1 / 3, 1 / 3, 1 / 3, 1 / 7, 2 / 3, 1 / 3], "y": [1, 0, 1, 0, 0, 1]}
    result = ruleproof.learn(table, rule_class="conjunction", sample_weight="w", best_fit=True)
    claims = {claim.name: claim for claim in ruleproof.verify(result, table).claims}
    assert result.lower_bounds.errors - result.rounding <= 1 <= result.errors
    assert str(result).count("under the rounded weights") == 2 and "rounded" in claims["errors"].text
    assert claims["rounding"].status == "confirmed"
    assert statuses(edited(result, {"rounding": result.rounding / 2}), table)["rounding"] == "refuted"
