"""Whole processes on small tables, beside pandas with a scikit-learn tree."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.common import TABLES, fresh, header, row, timed

_TINY = Path(__file__).parents[1] / "tests" / "samples" / "loans.csv"
_RUNS = 5
_PEER = """
import pandas
from sklearn.tree import DecisionTreeClassifier
table = pandas.read_csv({path!r})
labels = table.pop(table.columns[-1])
DecisionTreeClassifier().fit(pandas.get_dummies(table), labels)
"""


def _command(*arguments: object, **environment: str) -> None:
    words = [sys.executable, "-m", "ruleproof", *map(str, arguments)]
    subprocess.run(words, capture_output=True, check=True, env=os.environ | environment)


def _first_run(*arguments: object) -> None:
    with tempfile.TemporaryDirectory() as no_kernels:
        _command(*arguments, NUMBA_CACHE_DIR=no_kernels)


def run() -> Iterator[str]:
    _command("learn", TABLES / "pima.csv")  # compiles the kernels
    yield from header("table", "pandas and a tree (s)", "seconds", "ratio", "on a first run", "ratio")
    for name, path, options, first_runs in (
        ("48 rows", _TINY, (), _RUNS),
        ("titanic", TABLES / "titanic.csv", (), 1),
        ("mushroom, `--class conjunction`", TABLES / "mushroom.csv", ("--class", "conjunction"), 1),
    ):
        peer, _ = timed(partial(fresh, _PEER.format(path=str(path))), _RUNS)
        later, _ = timed(partial(_command, "learn", path, *options), _RUNS)
        first, _ = timed(partial(_first_run, "learn", path, *options), first_runs)
        yield row(name, peer, later, later / peer, first, first / peer)
    yield f"\n`--help` takes {timed(partial(_command, '--help'), _RUNS)[0]:.2f} s."
