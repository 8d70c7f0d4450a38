"""Scorecards of ten conditions on the noisy tables, beside FasterRisk and logistic regression."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import peers
from benchmarks.accuracy import NAMES
from benchmarks.common import fresh, header, public, row, timed
from ruleproof.sklearn import RuleClassifier

_CONDITIONS = 10
_DECILES = np.linspace(0.1, 0.9, 9)
_FASTERRISK = """
import time, numpy as np
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer
matrix, labels, test = np.load({path!r}).values()
started = time.perf_counter()
search = RiskScoreOptimizer(X=matrix[~test], y=np.where(labels[~test], 1, -1), k={conditions})
search.optimize()
seconds = time.perf_counter() - started
model = RiskScoreClassifier(*(own[0] for own in search.get_models()))
print(np.mean((model.predict(matrix[test]) > 0) == labels[test]), seconds)
"""


def _at_deciles(frame: pd.DataFrame, test: Any) -> Any:
    lines = []
    for cells in peers.dummies(frame).T:
        lines += [cells <= cut for cut in np.unique(np.nanquantile(cells[~test], [0, *_DECILES]))] + [np.isnan(cells)]
    return np.array([line for line in lines if 0 < line[~test].mean() < 1], float).T


def _fasterrisk(frame: pd.DataFrame, labels: Any, test: Any) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := str(Path(folder, "table.npz")), _at_deciles(frame, test), labels, test)
        python = str(Path(sys.prefix, "fasterrisk", "bin", "python"))
        return list(map(float, fresh(_FASTERRISK.format(path=path, conditions=_CONDITIONS), python)[-2:]))


def ours(frame: pd.DataFrame, labels: Any, test: Any) -> list[float]:
    model = RuleClassifier("scorecard", max_conditions=_CONDITIONS)
    seconds, _ = timed(lambda: model.fit(frame[~test], labels[~test]))
    risks = model.predict_proba(frame[test])[:, 1]
    return [float(model.score(frame[test], labels[test])), seconds, float(roc_auc_score(labels[test], risks))]


def _logistic_auc(frame: pd.DataFrame, labels: Any, test: Any) -> float:
    model, matrix = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()), peers.dummies(frame)
    return float(roc_auc_score(labels[test], model.fit(matrix[~test], labels[~test]).decision_function(matrix[test])))


def run() -> Iterator[str]:
    RuleClassifier("scorecard", max_conditions=2).fit(*public("iris"))  # the first call imports
    yield from header(
        "table", "accuracy", "seconds", "AUC", "logistic regression's", "FasterRisk's accuracy", "its seconds"
    )
    every = []
    for name in NAMES:
        frame, labels = public(name)
        split = frame, labels, np.arange(len(labels)) % 3 == 2
        every.append([*ours(*split), _logistic_auc(*split), *_fasterrisk(*split)])
        yield row(name, *every[-1])
    yield row("**mean**", *np.mean(every, axis=0).tolist())
