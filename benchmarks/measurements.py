"""Segments of a measurement with a long tail, beside pysubgroup's numeric target."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ruleproof
from benchmarks.common import fresh, header, row, timed

_ROWS = 5000
_TRIALS = 20
_SAME_ROWS = 0.8  # of the rows in either segment, that are in both
_FACTORS = (1, 2, 4)
_TAILS = {
    "lognormal, σ = 1": lambda random: random.lognormal(0, 1, _ROWS),
    "lognormal, σ = 2": lambda random: random.lognormal(0, 2, _ROWS),
    "Pareto, α = 1": lambda random: random.pareto(1, _ROWS),
}
_PYSUBGROUP = """
import time, numpy as np, pandas as pd, pysubgroup as ps
for trial in range({trials}):
    frame = pd.read_csv(f"{folder}/{{trial}}.csv")
    started = time.perf_counter()
    selectors = ps.create_selectors(frame, nbins=10, intervals_only=False, ignore=["cost"])
    task = ps.SubgroupDiscoveryTask(
        frame, ps.NumericTarget("cost"), selectors, result_set_size=1, depth=3, qf=ps.StandardQFNumeric(0.5)
    )
    best = ps.BeamSearch().execute(task).results[0][1]
    print(time.perf_counter() - started)
    np.save(f"{folder}/{{trial}}.npy", best.covers(frame))
"""


def _table(tail: str, factor: int, seed: int) -> tuple[pd.DataFrame, Any]:
    """With the rows of the planted segment."""
    random = np.random.default_rng([seed, factor])
    frame = pd.DataFrame({f"kind{at}": random.choice(list("abcde"), _ROWS) for at in range(5)})
    frame = frame.assign(**{f"size{at}": random.lognormal(size=_ROWS).round(3) for at in range(5)})
    planted = ((frame.kind0 == "a") & (frame.size0 > frame.size0.median())).to_numpy()
    return frame.assign(cost=(_TAILS[tail](random) * np.where(planted, factor, 1)).round(4)), planted


def _are_alike(one: Any, other: Any) -> bool:
    return bool((one & other).sum() >= _SAME_ROWS * (one | other).sum())


def _figures(tail: str, factor: int, folder: str) -> tuple[object, ...]:
    tables, listed, found, times = [_table(tail, factor, seed) for seed in range(_TRIALS)], 0, 0, []
    for trial, (frame, planted) in enumerate(tables):
        frame.to_csv(Path(folder, f"{trial}.csv"), index=False)
        seconds, answer = timed(lambda frame=frame: ruleproof.segments(frame, max_conditions=3, limit=1))
        times.append(seconds)
        for segment in answer.segments:
            listed += 1
            found += _are_alike(ruleproof.check(segment.text, frame, planted).predict(frame), planted)
    python = str(Path(sys.prefix, "pysubgroup", "bin", "python"))
    its_times = list(map(float, fresh(_PYSUBGROUP.format(trials=_TRIALS, folder=folder), python)))
    its_found = sum(_are_alike(np.load(Path(folder, f"{at}.npy")), planted) for at, (_, planted) in enumerate(tables))
    return listed, found, float(np.median(times)), its_found, float(np.median(its_times))


def run() -> Iterator[str]:
    yield from header("tail", "factor", "listed", "the planted rows", "seconds", "pysubgroup's", "its seconds")
    for tail in _TAILS:
        for factor in _FACTORS:
            with tempfile.TemporaryDirectory() as folder:
                yield row(tail, factor, *_figures(tail, factor, folder))
