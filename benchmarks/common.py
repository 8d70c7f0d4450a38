"""Timing, tables and data that the benchmarks share."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

TABLES = Path(os.environ.get("RULEPROOF_DATA", Path(__file__).parents[2] / "shared" / "data")) / "tables"
MAKER = TABLES.parents[1] / "cases" / "made.py"
PEAK = "int(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1]) / 1024"


def row(*cells: object) -> str:
    return (
        "| "
        + " | ".join(
            f"{cell:.3g}"
            if isinstance(cell, float) and cell < 999
            else f"{cell:.0f}"
            if isinstance(cell, float)
            else str(cell)
            for cell in cells
        )
        + " |"
    )


def header(*cells: str) -> Iterator[str]:
    yield row(*cells)
    yield row(*["---"] * len(cells))


def geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def timed(task: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least time of several runs, and the answer."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        answer = task()
        times.append(time.perf_counter() - started)
    return min(times), answer


def capped(task: Callable[[], Any], seconds: float) -> tuple[float, Any]:
    """Like `timed`, in a process that is killed at the cap; the answer is then None."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=lambda: theirs.send(timed(task)))
    process.start()
    answer = ours.recv() if ours.poll(seconds) else (seconds, None)
    process.kill()
    process.join()
    return answer


def fresh(code: str, python: str = sys.executable) -> list[str]:
    """The words that a new Python process prints."""
    return subprocess.run(
        [python, "-c", code], capture_output=True, text=True, check=True, cwd=Path(__file__).parents[1]
    ).stdout.split()


def public(name: str, positive: str | None = None) -> tuple[pd.DataFrame, Any]:
    """Features, and whether each row has the positive label (by default the rarer)."""
    frame = pd.read_csv(next(TABLES.glob(f"{name}.csv*"))).drop(columns=["animal", "country"], errors="ignore")
    labels = frame.pop(frame.columns[-1]).astype(str)
    return frame, (labels == (positive or labels.value_counts().idxmin())).to_numpy()
