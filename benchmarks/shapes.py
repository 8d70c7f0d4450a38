"""The default answer on tables of awkward shapes, each in a process of its own."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks import planted
from benchmarks.common import PEAK, fresh, header, public, row, timed

_SHAPES = (  # with the rows that are learned from
    ("50 labels, 10,000 x 30", "many_labels(20_000)", 10_000),
    ("50 labels, 100,000 x 30", "many_labels(110_000)", 100_000),
    ("1,000 x 10,000 numbers", "few_telling_numbers(2000, 10_000)", 1000),
    ("1,000 x 200,000 flags, an OR of three", "sparse_or(1200, 200_000)", 1000),
    ("1,000,000 x 50, a half-space", "halfspace(1_010_000, 50)", 1_000_000),
)
_PRESSED_AT = (0.5, 1, 2, 3, 4, 5)  # seconds


def _split(data: planted.Data, rows: int) -> tuple[planted.Data, planted.Data]:
    x, labels = data
    return (x[:rows], labels[:rows]), (x[rows:], labels[rows:])


def measure(data: planted.Data, rows: int) -> tuple[Any, ...]:
    """The first rows are learned from, and the rest are the test."""
    training, (x, labels) = _split(data, rows)
    ruleproof.learn(*public("pima"))  # loads the kernels
    seconds, result = timed(lambda: ruleproof.learn(*training))
    return result.literals, np.mean(result.predict(x) == labels), seconds, result.cut_short


def _longest_wait_after_ctrl_c() -> float:
    data, waits = planted.many_labels(100_000), []
    ruleproof.learn(*planted.many_labels(3000))
    for delay in _PRESSED_AT:
        press = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
        started = time.perf_counter()
        press.start()
        ruleproof.learn(*data)
        press.cancel()
        waits.append(time.perf_counter() - started - delay)
    return max(waits)


def run() -> Iterator[str]:
    yield from header("table", "conditions", "accuracy on new rows", "seconds", "cut short", "peak MB")
    for name, call, rows in _SHAPES:
        code = f"from benchmarks import planted, shapes; print(*shapes.measure(planted.{call}, {rows}), {PEAK})"
        conditions, accuracy, seconds, cut_short, peak = fresh(code)
        yield row(name, conditions, float(accuracy), float(seconds), cut_short, float(peak))
    training, test = _split(planted.few_telling_numbers(2000, 10_000), 1000)
    tree = DecisionTreeClassifier(max_depth=4, random_state=0).fit(*training).score(*test)
    yield f"\nOn the 10,000 numbers, scikit-learn's tree of depth 4 has an accuracy of {tree:.3f}."
    wait = _longest_wait_after_ctrl_c()
    yield f"On 50 labels and 100,000 rows, the answer comes at most {wait:.1f} s after Ctrl-C, at six moments."
