"""Whole processes and hard minima, beside the first release."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.common import TABLES, fresh, header, row, timed

_FOLDERS = (Path(sys.prefix) / "released" / "bin", Path(sys.executable).parent)
_TINY = Path(__file__).parents[1] / "tests" / "samples" / "loans.csv"
_TINY_ROWS = 12
_RUNS = 7
_PLANTED = """
import ruleproof
from benchmarks import planted
result = ruleproof.learn(*planted.dnf(1_000_000, 100), rule_class="dnf")
print(result.terms, result.lower_bounds.terms, result.literals, result.lower_bounds.literals)
"""


def _run(folder: Path, *arguments: object, **variables: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    command = [str(part) for part in (folder / "ruleproof", *arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, env=environment).stdout


def _seconds(work: str, *arguments: object) -> str:
    """The two take turns, as a machine's speed drifts. The first turn may compile."""
    turns = [[timed(partial(_run, folder, *arguments))[0] for folder in _FOLDERS] for _ in range(_RUNS + 1)]
    before, now = map(median, zip(*turns[1:], strict=True))
    return row(work, f"{before:.2f} s", f"{now:.2f} s", now / before)


def _first_run(work: str, *arguments: object) -> str:
    extra = []
    for folder in _FOLDERS:
        with tempfile.TemporaryDirectory() as cache:
            first, second = (timed(partial(_run, folder, *arguments, NUMBA_CACHE_DIR=cache))[0] for _ in range(2))
        extra.append(first - second)
    return row(f"compiling: {work}", *(f"{own:.1f} s" for own in extra), extra[1] / extra[0])


def _proved(measure: str, *arguments: object) -> Iterator[str]:
    for folder in _FOLDERS:
        answer: dict[str, Any] = json.loads(_run(folder, *arguments, "--json"))
        yield f"{answer['lower_bounds'][measure]} of {answer[measure]}"


def _dnf(name: str, label: str) -> tuple[object, ...]:
    return "learn", TABLES / f"{name}.csv", "--class", "dnf", "--positive", label


def run() -> Iterator[str]:
    yield from header("work", "first release", "now", "ratio")
    yield _seconds("car `acc` as a DNF", *_dnf("car", "acc"))
    yield _seconds("nursery `very_recom` as a DNF", *_dnf("nursery", "very_recom"))
    with tempfile.TemporaryDirectory() as folder:
        (tiny := Path(folder, "tiny.csv")).write_text(
            "".join(_TINY.read_text().splitlines(keepends=True)[: _TINY_ROWS + 1])
        )
        yield _seconds(f"{_TINY_ROWS} rows as a DNF", "learn", tiny, "--class", "dnf")
        yield _seconds(f"{_TINY_ROWS} rows, default options", "learn", tiny)
    yield row("wdbc, terms proved", *_proved("terms", *_dnf("wdbc", "malignant")), "")
    yield row("hepatitis, literals proved", *_proved("literals", *_dnf("hepatitis", "DIE")), "")
    planted = [fresh(_PLANTED, str(folder / "python")) for folder in _FOLDERS]
    yield row(
        "planted DNF, 1,000,000 x 100, terms and literals proved",
        *("{1} of {0}, {3} of {2}".format(*own) for own in planted),
        "",
    )
    yield _first_run("titanic, default options", "learn", TABLES / "titanic.csv")
    yield _first_run("mushroom, default options", "learn", TABLES / "mushroom.csv")
