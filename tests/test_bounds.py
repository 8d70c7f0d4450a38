"""Bounds stay true, and the verdict agrees with them."""

import numpy as np
import pytest

import ruleproof
from ruleproof.learners import driver
from ruleproof.learners.base import Learner


@pytest.mark.parametrize("seed", range(5))
def test_a_literal_bound_does_not_outlive_its_number_of_terms(seed, monkeypatch):
    """The label is the OR of two columns. On all rows but one, the AND of the other six says the same."""
    monkeypatch.setattr(driver, "FIRST_CORE", 60)
    monkeypatch.setattr(Learner, "whole_cells", 0)
    common = [[1, 0] + [1] * 6, [0, 1] + [1] * 6] + [[0, 0] + [int(i != j) for i in range(6)] for j in range(6)]
    x = np.array(common * 200 + [[1] + [0] * 7], bool)
    result = ruleproof.learn(x, x[:, 0] | x[:, 1], rule_class="dnf", seed=seed)
    assert (result.terms, result.literals) == (result.lower_bounds.terms, result.lower_bounds.literals) == (2, 2)
