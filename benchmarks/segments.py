"""Segments: a million requests beside a tree, the proved best beside pysubgroup, and false alarms and power."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import ruleproof
from benchmarks.common import MAKER, PEAK, TABLES, fresh, geometric_mean, header, public, row, timed
from ruleproof.api import options as entry

_CATEGORICAL = {
    "kr-vs-kp": "won",
    "mushroom": "edible",
    "nursery": "priority",
    "tic-tac-toe": "negative",
    "car": "acc",
    "house-votes-84": "democrat",
}
_TRIALS = 200
_ROWS = 5000
_BASE_RATE = 0.05
_REQUESTS = """
import pandas as pd, ruleproof
from benchmarks.segments import after_reading
ruleproof.segments(pd.read_csv({path!r}, nrows=3000))  # loads the kernels
seconds, found = after_reading(lambda: ruleproof.segments({path!r}))
print(len(found.segments), seconds, {peak})
"""
_TREE = """
import time, pandas as pd
from sklearn.tree import DecisionTreeClassifier
frame = pd.read_csv({path!r}, parse_dates=["time"]).drop(columns=["user", "url"])
labels, frame["time"] = frame.pop("failed"), frame["time"].astype("int64")
matrix = pd.get_dummies(frame).to_numpy("float32")
started = time.perf_counter()
DecisionTreeClassifier(max_leaf_nodes=6).fit(matrix, labels)
print(time.perf_counter() - started, {peak})
"""
_APRIORI = """
import time, pandas as pd, pysubgroup as ps
frame = pd.read_csv({path!r}, dtype=object).fillna("?")
label = frame.columns[-1]
selectors = ps.create_selectors(frame, ignore=[label])
if {negations}:
    selectors += [ps.NegatedSelector(own) for own in selectors if frame[own.attribute_name].nunique() > 2]
task = ps.SubgroupDiscoveryTask(
    frame, ps.BinaryTarget(label, {positive!r}), selectors, result_set_size=1, depth=3, qf=ps.StandardQF(0.5)
)
started = time.perf_counter()
ps.Apriori().execute(task)
print(time.perf_counter() - started)
"""


def after_reading(search: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds from the moment that the table is read and typed, and the answer."""
    read_at, open_source = [], entry.open_source

    def opened(*given: Any, **named: Any) -> Any:
        source = open_source(*given, **named)
        read_at.append(time.perf_counter())
        return source

    with patch.object(entry, "open_source", opened):
        answer = search()
    return time.perf_counter() - read_at[0], answer


def _requests() -> Iterator[str]:
    yield from header("requests, 1,000,000 rows", "segments", "seconds after reading", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, MAKER, "requests", path := str(Path(folder, "requests.csv"))], check=True)
        count, seconds, peak = fresh(_REQUESTS.format(path=path, peak=PEAK))
        yield row("ruleproof", count, float(seconds), float(peak))
        yield row("a 6-leaf tree", "", *map(float, fresh(_TREE.format(path=path, peak=PEAK))))


def _beside_apriori() -> Iterator[str]:
    python, ratios = str(Path(sys.prefix, "pysubgroup", "bin", "python")), []
    yield from header("table", "proved", "ms", "with reading", "Apriori, ms", "times", "with `=` alone, ms", "times")
    for name, positive in _CATEGORICAL.items():
        frame, labels = public(name, positive)
        search = partial(ruleproof.segments, frame, labels, conditions="basic", max_conditions=3, limit=1)
        whole, found = timed(search, repeats=3)
        seconds = min(after_reading(search)[0] for _ in range(3))
        code = partial(_APRIORI.format, path=str(TABLES / f"{name}.csv"), positive=positive)
        both, equal = (float(fresh(code(negations=negations), python)[-1]) for negations in (True, False))
        proved = "yes" if np.isclose(found.segments[0].score, found.segments[0].score_at_most) else "no"
        ratios.append((both / seconds, equal / seconds))
        yield row(name, proved, 1e3 * seconds, 1e3 * whole, 1e3 * both, both / seconds, 1e3 * equal, equal / seconds)
    with_both, with_equal = (geometric_mean(list(own)) for own in zip(*ratios, strict=True))
    yield row("geometric mean", "", "", "", "", with_both, "", with_equal)


def _outcome(share: float, rate: float, seed: int) -> tuple[bool, bool]:
    """Whether anything is listed, and whether a segment on the planted columns is."""
    random = np.random.default_rng([seed, int(100 * share), int(100 * rate)])
    frame = pd.DataFrame({f"kind{at}": random.choice(list("abcde"), _ROWS) for at in range(5)})
    frame = frame.assign(**{f"size{at}": random.lognormal(size=_ROWS).round(3) for at in range(5)})
    planted = (frame.kind0 == "a") & (frame.size0 > frame.size0.quantile(1 - 5 * share))
    found = ruleproof.segments(frame, random.random(_ROWS) < np.where(planted, rate, _BASE_RATE), time_limit=2)
    return bool(found.segments), any(set(own.rule.columns) == {"kind0", "size0"} for own in found.segments)


def _simulation() -> Iterator[str]:
    yield from header("planted share of the rows", "its rate", "something listed", "with just its columns")
    for share, rate in ((0, _BASE_RATE), (0.01, 0.3), (0.01, 0.5), (0.01, 0.7), (0.05, 0.15), (0.05, 0.2), (0.05, 0.3)):
        outcomes = [_outcome(share, rate, seed) for seed in range(_TRIALS // 4 if share else _TRIALS)]
        listed, exact = (f"{count} of {len(outcomes)}" for count in np.sum(outcomes, axis=0))
        yield row(f"{share:.0%}", f"{rate:.0%}", listed, exact) if share else row("none", "", listed, "")


def run() -> Iterator[str]:
    yield from (*_requests(), "")
    yield from (*_beside_apriori(), "")
    yield from _simulation()
