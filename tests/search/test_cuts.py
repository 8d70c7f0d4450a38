"""The search for cuts gives the same answer with any criterion on any storage, including ones made up here."""

import numpy as np
import pytest

from ruleproof.features import criteria
from ruleproof.features.cuts import EVERY_ROW, CutSums
from ruleproof.features.space import FeatureSpace
from ruleproof.features.splits import Axes
from ruleproof.features.storage.histograms import BinnedSplits, Histograms
from ruleproof.features.storage.sorted_ranks import SortedRanks
from ruleproof.model.classes import class_named
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles


class EachCutInTurn:
    """The naive twin of every storage."""

    def __init__(self, features):
        self.features = features

    def ranks(self, feature, rows=EVERY_ROW):
        return self.features.ranks(feature, self.features.variables.codes()[rows, self.features.code_column[feature]])

    def sums(self, rows, statistics, features=None):
        features = range(len(self.features)) if features is None else features
        cuts = [(feature, cut) for feature in features for cut in range(self.features.top[feature])]
        inside = [statistics[:, rows[self.ranks(feature, rows) <= cut]].sum(axis=1) for feature, cut in cuts]
        return CutSums(*np.array(cuts).T, np.array(inside).T, statistics[:, rows].sum(axis=1))


def balance(inside, whole):
    """A made-up criterion: the cut nearest to halving the weight."""
    return -np.abs(2 * inside.sum(axis=0) - whole.sum())


CRITERIA = [criteria.gini, criteria.information, criteria.likelihood_ratio(np.array([200.0, 150.0])), balance]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("storage", [Histograms, SortedRanks])
@pytest.mark.parametrize("seed", range(3))
def test_every_storage_finds_the_best_cut_by_every_criterion(seed, storage, criterion):
    random = np.random.default_rng(seed)
    table = {
        "amount": random.choice([*range(30), np.nan], 120),
        "kind": random.choice(list("abcd"), 120),
        "flag": random.random(120) < 0.5,
    }
    source = open_source(table, Roles(random.random(120) < 0.4), ReadOptions(), Resources())
    encoding = Axes(source.task(True).examples(source.batch), class_named("tree")).encoding
    statistics = criteria.label_statistics(encoding.examples.labels, random.integers(1, 4, 120))
    rows, space = np.flatnonzero(random.random(120) < 0.6), FeatureSpace(encoding, storage)
    for features in (None, np.array([3, 0])):
        best = space.best_cut(rows, statistics, criterion, features)
        expected = FeatureSpace(encoding, EachCutInTurn).best_cut(rows, statistics, criterion, features)
        passing = rows[space.condition(best.literal, rows).evaluate(encoding.examples.table)[rows]]
        inside, whole = (statistics[:, among].sum(axis=1, keepdims=True) for among in (passing, rows))
        assert best.score == pytest.approx(expected.score) == criterion(inside, whole)[0]


def axes_of_many_values(seed):
    random = np.random.default_rng(seed)
    table = {
        "gaps": np.where(random.random(900) < 0.1, np.nan, random.integers(0, 700, 900)),
        "fine": random.normal(size=900),
        "few": random.integers(0, 5, 900),
        "kind": random.choice(list("abcd"), 900),
    }
    source = open_source(table, Roles(random.random(900) < 0.4), ReadOptions(), Resources())
    return Axes(source.task(True).examples(source.batch), class_named("tree")), random


@pytest.mark.parametrize("seed", range(3))
def test_binned_splits_are_real_splits_with_their_true_sums(seed):
    axes, random = axes_of_many_values(seed)
    splits, statistics = BinnedSplits(axes.histograms), random.integers(-1, 2, (2, 900)).astype(float)
    holding = np.array([axes.holds(splits[at]) for at in range(len(splits))])
    assert holding.any(axis=1).all() and not holding.all(axis=1).any() and len(splits) < 300
    assert (splits.cut_sums(statistics).inside == statistics @ holding.T).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_binned_search_finds_the_very_threshold_that_parts_the_labels(seed):
    axes, random = axes_of_many_values(seed)
    feature = seed % axes.ordered
    labels = axes.ranks[feature] <= random.integers(1, axes.features.values[feature])
    statistics = criteria.label_statistics(labels, np.ones(900))
    best = axes.histograms.best(np.arange(900), statistics, criteria.information)
    assert (axes.holds(best.literal) == labels).all() or (axes.holds(best.literal) != labels).all()
