"""The checker's kernels against trying everything. Each must find what there is, and nothing better."""

import itertools

import numpy as np
import pytest
from naive import SEEDS
from test_trees import fewest_errors

from ruleproof.checkers import dual_weights
from ruleproof.checkers.families import trees
from ruleproof.checkers.families.one_term import term_errs_at_most
from ruleproof.checkers.sample import Limits, Sample
from ruleproof.model.classes import class_named
from ruleproof.runtime.budget import Budget
from ruleproof.table.examples import Examples
from ruleproof.table.table import Column, Kind, Table


def sample_of(seed, rule_class, rows, values, columns=3):
    random = np.random.default_rng(seed)
    cells = random.integers(0, values, (columns, rows))
    labels = (np.abs(cells - values / 2).max(axis=0) < 0.4 * values) ^ (random.random(rows) < 0.1 * (1 + seed % 3))
    table = Table(tuple(Column(f"x{at}", Kind.NUMBER) for at in range(columns)), list(cells), rows)
    return Sample.of(Examples(table, labels, random.integers(1, 1 + 4 ** (seed % 3), rows)), class_named(rule_class))


def every_term(sample):
    """The literals of each, and the rows that it covers."""
    cuts = np.array(list(itertools.product(*(range(top + 1) for top in sample.top))))
    return (cuts < sample.top).sum(axis=1), (sample.ranks[None] <= cuts[:, None]).all(axis=2)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_fewest_errors_of_one_term(seed):
    sample = sample_of(seed, "conjunction", rows=150, values=4)
    literals, covered = every_term(sample)
    errors = (covered != sample.positive) @ sample.examples.weights
    never = sample.examples.weights[sample.positive].sum()
    for most in (None, 0, 1, 2, 3):
        fewest = int(min(never, errors[literals <= (6 if most is None else most)].min()))
        assert term_errs_at_most(sample, most, fewest, Budget())
        assert not term_errs_at_most(sample, most, fewest - 1, Budget())


@pytest.mark.parametrize("seed", SEEDS)
def test_each_valuable_pure_term_is_listed_or_bettered(seed):
    sample, price = sample_of(seed, "dnf", rows=14, values=4), seed % 3
    weights = sample.examples.weights * sample.positive
    literals, covered = every_term(sample)
    values, is_pure = covered @ weights - price * literals, ~(covered & ~sample.positive).any(axis=1)
    terms, best = dual_weights._PureTerms(sample, weights, price, Budget()), values[is_pure].max()
    assert terms.worth(-100, rising=True)[1].max() == best
    cuts, worths = terms.worth(best - 3)
    own_literals, own = (cuts < sample.top).sum(axis=1), (sample.ranks[None] <= cuts[:, None]).all(axis=2)
    assert np.array_equal(worths, own @ weights - price * own_literals) and not (own & ~sample.positive).any()
    for at in np.flatnonzero(is_pure & (values >= best - 3)):
        assert ((own >= covered[at]).all(axis=1) & (own_literals <= literals[at])).any()


@pytest.mark.parametrize("most_paired", [0, 400], ids=["kernel", "pairs"])
@pytest.mark.parametrize("seed", SEEDS[::3])
def test_the_fewest_errors_of_a_tree(seed, most_paired, monkeypatch):
    monkeypatch.setattr(trees, "_MOST_PAIRED", most_paired)
    for depth, values, splits in [(2, 40, (3, 2)), (3, 6, (7, 3 + seed % 4))]:
        sample = sample_of(seed, f"depth-{depth}-tree", rows=80, values=values, columns=2)
        gains = np.where(sample.positive, sample.examples.weights, -sample.examples.weights)
        for most in splits:
            fewest = int(fewest_errors(sample.conditions[~sample.conditions[:, 0]], gains, depth, most))
            assert not trees.TreeChecker().has_small_rule(sample, Limits(fewest - 1, literals=most), Budget())
            assert trees.TreeChecker().has_small_rule(sample, Limits(fewest, literals=most), Budget())
