"""The search for cuts gives the same answer with any criterion on any storage, including ones made up here."""

import numpy as np
import pytest

from ruleproof.features import criteria
from ruleproof.features.cuts import EVERY_ROW, CutSums
from ruleproof.features.space import FeatureSpace
from ruleproof.features.splits import Axes
from ruleproof.features.storage.histograms import Histograms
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
