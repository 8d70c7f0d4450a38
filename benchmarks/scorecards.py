"""Scorecards and risk models on the noisy tables, beside FastRiskScore, optbinning and logistic regression."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ruleproof
from benchmarks import peers
from benchmarks.accuracy import NAMES
from benchmarks.common import fresh, header, public, row, timed

_CONDITIONS = 10
_PEER = """
import time, numpy as np, pandas as pd
from sklearn.linear_model import LogisticRegression
frame = pd.read_csv({folder!r} + "/table.csv")
labels, test = frame.pop("the label").to_numpy(int), frame.pop("is a test row").to_numpy()
words = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
frame = frame.astype(dict.fromkeys(words, object))
{definition}
fitted()  # compiles and imports
started = time.perf_counter()
model = fitted()
seconds = time.perf_counter() - started
np.save({folder!r} + "/risks.npy", model.predict_proba(frame[test])[:, 1])
print(size(model), seconds)
"""
_FAST_RISK_SCORE = f"""
from imodels import FastRiskScoreClassifier
fitted = lambda: FastRiskScoreClassifier(k={_CONDITIONS}).fit(frame[~test], labels[~test])
size = lambda model: len(model.points_)
"""
_OPTBINNING = """
from optbinning import BinningProcess, Scorecard
def fitted():
    binning = BinningProcess(list(frame), categorical_variables=words)
    return Scorecard(binning, LogisticRegression()).fit(frame[~test], labels[~test], metric_missing="empirical")
size = lambda model: int((model.table("detailed").query("Count > 0").groupby("Variable").size() - 1).sum())
"""
Fit = tuple[Any, int, float]  # the test rows' risks, the conditions, and the seconds


def _peer(definition: str, frame: pd.DataFrame, labels: Any, test: Any) -> Fit:
    with tempfile.TemporaryDirectory() as folder:
        frame.assign(**{"the label": labels, "is a test row": test}).to_csv(Path(folder, "table.csv"), index=False)
        python = str(Path(sys.prefix, "scorecards", "bin", "python"))
        size, seconds = fresh(_PEER.format(folder=folder, definition=definition), python)[-2:]
        return np.load(Path(folder, "risks.npy")), int(size), float(seconds)


def _ours(frame: pd.DataFrame, labels: Any, test: Any, **options: Any) -> Fit:
    seconds, result = timed(lambda: ruleproof.learn(frame[~test], labels[~test], positive=True, **options))
    size = result.risk_model.literals if result.risk_model else result.literals
    return result.predict_proba(frame[test])[:, 1], size, seconds


def _logistic(frame: pd.DataFrame, labels: Any, test: Any) -> Fit:
    model, matrix = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()), peers.dummies(frame)
    seconds, _ = timed(lambda: model.fit(matrix[~test], labels[~test]))
    return model.predict_proba(matrix[test])[:, 1], matrix.shape[1], seconds


def run() -> Iterator[str]:
    frame, labels = public("pima")
    ruleproof.learn(frame, labels)  # loads the kernels
    aucs, every = [], []
    for name in NAMES:
        frame, labels = public(name)
        split = frame, labels, (test := np.arange(len(labels)) % 3 == 2)
        fits = {
            f"scorecard of {_CONDITIONS}": _ours(*split, rule_class="scorecard", max_conditions=_CONDITIONS),
            f"FastRiskScore of {_CONDITIONS}": _peer(_FAST_RISK_SCORE, *split),
            "default risk model": _ours(*split),
            "optbinning": _peer(_OPTBINNING, *split),
            "logistic regression": _logistic(*split),
        }
        truth = labels[test]
        every.append([(roc_auc_score(truth, risks), log_loss(truth, risks), *rest) for risks, *rest in fits.values()])
        aucs.append(row(name, *(float(figures[0]) for figures in every[-1])))
    yield from (*header("AUC", *fits), *aucs)
    for figure, means in zip(("AUC", "log loss", "conditions", "seconds"), np.mean(every, axis=0).T, strict=True):
        yield row(f"**mean {figure}**", *means.tolist())
