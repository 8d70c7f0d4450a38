"""Counts by unit or by period, and how much more they vary than those of independent rows would.

docs/derivations/related-rows.md derives the figures.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ruleproof.table.keys import first_drawn
from ruleproof.table.numbers import Array

MOST_KEYS = 200_000  # of more, so many are drawn by lot, each with all its rows
_LEVEL = 0.01  # of the test for clustering
_FEWEST_EXTRA_PAIRS = 4  # with fewer, the test's approximation is not to be trusted
_FEWEST_SPELLS = 10
_MOST_OF_THE_EFFECT = 2 / 3


@dataclass(frozen=True)
class KeyedSums:
    """Some figures of the rows, added up for each key. Those of a table's parts add up to those of the whole."""

    keys: Array  # in rising order
    sums: Array  # a line for each figure, and a column for each key

    @classmethod
    def of(cls, keys: Array, figures: Sequence[Array] | Array) -> "KeyedSums":
        distinct, places = np.unique(keys, return_inverse=True)
        sums = np.array([np.bincount(places, figure, len(distinct)) for figure in figures])
        kept = np.sort(first_drawn(distinct, MOST_KEYS))
        return cls(distinct[kept], sums[:, kept])

    def __add__(self, other: "KeyedSums") -> "KeyedSums":
        return KeyedSums.of(np.concatenate([self.keys, other.keys]), np.hstack([self.sums, other.sums]))


class Clustering(NamedTuple):
    design_effect: float = 1.0  # so many of the rows are as much evidence as one independent row
    correlation: float = 0.0  # between two rows of one unit
    is_beyond_chance: bool = False


def _chi_square_limit(freedom: float) -> float:
    """Over its mean, by the approximation of Wilson and Hilferty."""
    variance = 2 / (9 * freedom)
    return float((1 - variance + NormalDist().inv_cdf(1 - _LEVEL) * math.sqrt(variance)) ** 3)


def clustering(hits: Array, rows: Array) -> Clustering:
    """Each unit has so many rows, of which so many are hits."""
    total, pairs = float(rows.sum()), float((rows * (rows - 1)).sum())
    if not pairs or np.count_nonzero(rows) < 2 or hits.sum() in (0, total):
        return Clustering()
    rate = float(hits.sum()) / total
    spread = float(((hits - rate * rows) ** 2).sum())
    weighed_rows = total - float((rows**2).sum()) / total
    by_chance = rate * (1 - rate) * weighed_rows
    design_effect = max(1.0, spread / by_chance)
    freedom = max(1.0, weighed_rows**2 / pairs)
    has_extra_pairs = (spread - by_chance) / 2 >= _FEWEST_EXTRA_PAIRS
    correlation = min(1.0, (design_effect - 1) * total / pairs)
    return Clustering(design_effect, correlation, has_extra_pairs and design_effect > _chi_square_limit(freedom))


def in_spells(figures: Array, periods: int) -> Array:
    """The figures of each run of so many periods."""
    return np.add.reduceat(figures, np.arange(0, figures.shape[-1], periods), axis=-1)


def spell_length(hits: Array, rows: Array) -> int:
    """The periods that go together, where hits come in spells: the fewest that show most of the clustering."""
    effects, periods = {1: clustering(hits, rows).design_effect}, 2
    while len(rows) >= _FEWEST_SPELLS * periods:
        found = clustering(in_spells(hits, periods), in_spells(rows, periods))
        if found.is_beyond_chance:
            effects[periods] = found.design_effect
        periods *= 2
    return min(length for length, effect in effects.items() if effect >= _MOST_OF_THE_EFFECT * max(effects.values()))


def clustering_in_time(hits: Array, rows: Array) -> Clustering:
    """The periods are in order."""
    periods = spell_length(hits, rows)
    return clustering(in_spells(hits, periods), in_spells(rows, periods))
