"""The best tree of some depth, in the whole call, beside STreeD and ConTree."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import ruleproof
from benchmarks.common import capped, geometric_mean, header, public, row, timed

_CAP = 15  # seconds
_TABLES = {
    "categories": (
        ("tic-tac-toe", "positive", 4),
        ("house-votes-84", "democrat", 4),
        ("kr-vs-kp", "won", 3),
        ("kr-vs-kp", "won", 4),
        ("mushroom", "poisonous", 3),
        ("car", "acc", 4),
        ("nursery", "priority", 4),
        ("connect-4", "win", 3),
    ),
    "numbers": (
        ("pima", None, 3),
        ("banknote", None, 3),
        ("banknote", None, 4),
        ("wdbc", None, 3),
        ("compas-propublica", None, 3),
    ),
    "rare labels": (
        ("car", "good", 4),
        ("nursery", "very_recom", 4),
        ("connect-4", "draw", 3),
        ("made", None, 3),
    ),
}


def proved(frame: pd.DataFrame, labels: Any, depth: int) -> tuple[float, int | None]:
    """The least time of two whole calls, and the errors if they were proved the fewest."""
    options = {"rule_class": f"depth-{depth}-tree", "best_fit": True, "time_limit": _CAP}
    seconds, result = timed(partial(ruleproof.learn, frame, labels, **options), 2)
    return seconds, result.errors if result.errors == result.lower_bounds.errors else None


def _made() -> tuple[pd.DataFrame, Any]:
    """About one row in twenty is positive, at a risk that rises with three of eight numbers."""
    random = np.random.default_rng(0)
    cells = random.normal(size=(3000, 8)).round(1)
    return pd.DataFrame(cells).add_prefix("x"), random.logistic(size=len(cells)) < cells[:, :3].sum(axis=1) - 4


def _matrix(frame: pd.DataFrame) -> Any:
    """A column of two categories gives one feature."""
    columns = [
        cells
        if pd.api.types.is_numeric_dtype(cells)
        else pd.get_dummies(cells.fillna("?"), drop_first=cells.nunique(dropna=False) == 2)
        for _, cells in frame.items()
    ]
    return pd.concat(columns, axis=1).to_numpy(float)


def _peer(model: Any, matrix: Any, labels: Any) -> tuple[float, int | None]:
    def fit() -> tuple[float, int]:
        seconds, _ = timed(lambda: model.fit(matrix, labels.astype(int)))
        return seconds, int((model.predict(matrix) != labels).sum())

    return capped(fit, _CAP)[1] or (_CAP, None)


def _shown(seconds: float, errors: int | None) -> object:
    return f"> {_CAP}" if errors is None else seconds


def run() -> Iterator[str]:
    from pycontree import ConTree
    from pystreed import STreeDClassifier

    ruleproof.learn(*public("iris"), rule_class="depth-3-tree", best_fit=True)  # loads the kernels
    yield from header("table", "depth", "errors", "seconds", "STreeD", "ConTree", "the faster over ours")
    for kind, tables in _TABLES.items():
        ratios = []
        for name, positive, depth in tables:
            frame, labels = _made() if name == "made" else public(name, positive)
            matrix, (seconds, errors) = _matrix(frame), proved(frame, labels, depth)
            peers = [_peer(ConTree(max_depth=depth), matrix, labels)]
            if np.isin(matrix, (0, 1)).all():
                peers.append(_peer(STreeDClassifier(max_depth=depth), matrix.astype(int), labels))
            if any(own not in (errors, None) for _, own in peers):
                raise AssertionError(f"on {name} we prove {errors} errors, and the peers {peers}")
            ratios.append(min(own for own, _ in peers) / seconds)
            streed = _shown(*peers[1]) if len(peers) > 1 else ""
            yield row(name, depth, errors, seconds, streed, _shown(*peers[0]), ratios[-1])
        yield row(f"**{kind}**, geometric mean", "", "", "", "", "", geometric_mean(ratios))
