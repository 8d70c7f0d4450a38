"""Bounds stay true, and the verdict agrees with them."""

import numpy as np
import pytest

import ruleproof
from ruleproof.search.learner import Learner
from ruleproof.solve import core, solving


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
    monkeypatch.setattr(solving, "_DECIDING_SHARE", 0)
    table = {"a": [0, 0, 1, 1] * 2, "b": [0, 1, 0, 1] * 2, "y": [0, 1, 1, 0] * 2}
    result = ruleproof.learn(table, rule_class="conjunction", best_fit=True)
    assert (result.verdict, result.lower_bounds.errors) == ("none", 2) and ruleproof.verify(result, table)


def test_a_search_whose_allowance_keeps_doubling_ends_well():
    table = {"x": list(range(400)), "y": [(x > 150) != (x % 19 == 0) for x in range(400)]}
    assert ruleproof.verify(ruleproof.learn(table, time_limit=5), table, time_limit=2).claims[1].status == "confirmed"
