"""How well a risk ranks rows. Each function takes the weights of negatives and positives at each risk, lowest first."""

from collections.abc import Sequence

import numpy as np

from ruleproof.guarantees.logistic import scored
from ruleproof.table.numbers import Array

_PLACES = 12  # of a risk; beyond them, risks differ only by the rounding of floats


def by_risk(risks: Array, negatives: Array, positives: Array) -> tuple[Array, Array, Array]:
    """The distinct risks of some rows, with the weight of each kind of row at each."""
    distinct, places = np.unique(risks.round(_PLACES), return_inverse=True)
    return distinct, np.bincount(places, negatives, len(distinct)), np.bincount(places, positives, len(distinct))


def auc(negatives: Array, positives: Array) -> float | None:
    """The chance that a positive row has a higher risk than a negative one, with a tie as a half."""
    if not (pairs := negatives.sum() * positives.sum()):
        return None
    return float(positives @ (negatives.cumsum() - negatives / 2) / pairs)


def ks(negatives: Array, positives: Array) -> float | None:
    """Kolmogorov and Smirnov's statistic: the widest gap between the shares of each label up to some risk."""
    if not negatives.any() or not positives.any():
        return None
    return float(np.abs(negatives.cumsum() / negatives.sum() - positives.cumsum() / positives.sum()).max())


def mean_of(figures: Sequence[float | None]) -> float | None:
    """Over the labels that have one."""
    known = [figure for figure in figures if figure is not None]
    return float(np.mean(known)) if known else None


def mean_auc(chances: Array, counts: Array) -> float | None:
    """Of each label against the rest. Both arrays have a line for each label, and an entry for each row."""
    rows, pairs = counts.sum(axis=0), zip(scored(chances), scored(counts), strict=True)
    return mean_of([auc(*by_risk(risks, rows - hits, hits)[1:]) for risks, hits in pairs])
