"""Several labels with default options, beside a tree with as many splits as the answer has conditions."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks import peers
from benchmarks.common import TABLES, header, row, timed

NAMES = ("soybean", "penguins", "wine", "car", "nursery")
_FOLDS = 3
_SHUFFLES = 2


def _table(name: str) -> pd.DataFrame:
    if name != "soybean":
        return pd.read_csv(TABLES / f"{name}.csv")
    text = (TABLES.parent / "published" / "soybean.arff").read_text()
    records, _ = arff.loadarff(io.StringIO(text.replace(", ", ",")))  # SciPy keeps the spaces in a category
    return pd.DataFrame(records).map(bytes.decode)


def _figures(frame: pd.DataFrame, labels: Any, test: Any) -> tuple[float, ...]:
    matrix = peers.dummies(frame)
    seconds, result = timed(lambda: ruleproof.learn(frame[~test], labels[~test]))
    tree = DecisionTreeClassifier(max_leaf_nodes=result.literals + 1, random_state=0).fit(matrix[~test], labels[~test])
    accuracy = np.mean(result.predict(frame[test]).astype(str) == labels[test])
    return accuracy, result.literals, seconds, tree.score(matrix[test], labels[test]), tree.get_n_leaves() - 1


def run() -> Iterator[str]:
    """The rows are shuffled, since car and nursery are sorted by columns that repeat every third row."""
    yield from header("table", "labels", "accuracy", "conditions", "seconds", "tree", "its splits")
    every = []
    for name in NAMES:
        frame = _table(name)
        labels = frame.pop(frame.columns[-1]).astype(str).to_numpy()
        shuffles = [np.random.default_rng(seed).permutation(len(labels)) for seed in range(_SHUFFLES)]
        folds = [_figures(frame, labels, order % _FOLDS == fold) for order in shuffles for fold in range(_FOLDS)]
        every.append(np.mean(folds, axis=0).tolist())
        yield row(name, len(set(labels)), *every[-1])
    yield row("**mean**", "", *np.mean(every, axis=0).tolist())
