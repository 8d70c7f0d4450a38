"""Proving the fewest errors of a tree, beside STreeD and ConTree."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

import ruleproof
from benchmarks.common import capped, geometric_mean, header, public, row, timed
from ruleproof.model.classes import class_named
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.search.bounds import Measure
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.options import ReadOptions
from ruleproof.table.roles import Roles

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
}


def proved(frame: pd.DataFrame, labels: Any, depth: int) -> tuple[float, int | None]:
    """The least time of two searches on the typed table, and the errors if they were proved the fewest."""
    times = []
    for _ in range(2):
        source, budget = open_source(frame, Roles(labels), ReadOptions(), Resources()), Budget(_CAP, jobs=2)
        problem = Problem(
            source=source,
            task=source.task(True),
            rule_class=class_named(f"depth-{depth}-tree"),
            prefer="any",
            best_fit=True,
        )
        seconds, answer = timed(partial(runner.run, partial(Solver(problem).find_rule, budget), budget))
        times.append(seconds)
    return min(times), answer.best.cost if answer.best.cost == answer.at_least(Measure.ERRORS) else None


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
            frame, labels = public(name, positive)
            matrix, (seconds, errors) = _matrix(frame), proved(frame, labels, depth)
            peers = [_peer(ConTree(max_depth=depth), matrix, labels)]
            if kind == "categories":
                peers.append(_peer(STreeDClassifier(max_depth=depth), matrix.astype(int), labels))
            if any(own not in (errors, None) for _, own in peers):
                raise AssertionError(f"on {name} we prove {errors} errors, and the peers {peers}")
            ratios.append(min(own for own, _ in peers) / seconds)
            streed = _shown(*peers[1]) if kind == "categories" else ""
            yield row(name, depth, errors, seconds, streed, _shown(*peers[0]), ratios[-1])
        yield row(f"**{kind}**, geometric mean", "", "", "", "", "", geometric_mean(ratios))
