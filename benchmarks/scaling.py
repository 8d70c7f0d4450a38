"""Time and memory as rows and columns grow, and how well the time limit holds."""

from collections.abc import Iterator
from functools import partial

import ruleproof
from benchmarks import planted
from benchmarks.common import PEAK, fresh, header, row, timed

SHAPES = ((10_000, 20), (100_000, 20), (1_000_000, 20), (10_000, 100), (10_000, 1000))
PROBE = """
import time, ruleproof
from benchmarks import planted
ruleproof.learn(*planted.{plant}(500, 20), rule_class={name!r}, prefer="any")
for shape in {shapes}:
    x, y = planted.{plant}(*shape)
    open("/proc/self/clear_refs", "w").write("5")
    before, started = {peak}, time.perf_counter()
    assert ruleproof.learn(x, y, rule_class={name!r}, prefer="any").verdict == "found"
    print(time.perf_counter() - started, {peak} - before, x.nbytes / 2**20)
"""
CLASSES = ("conjunction", "halfspace", "3-cnf", "5-term-dnf", "dnf", "2-decision-list", "auto")


def run() -> Iterator[str]:
    yield from header("class", *(f"{rows:,} x {columns:,}" for rows, columns in SHAPES))
    for name, plant in (
        ("conjunction", "conjunction"),
        ("box", "box"),
        ("3-cnf", "cnf"),
        ("dnf", "dnf"),
        ("halfspace", "halfspace"),
    ):
        words = list(
            map(
                float,
                fresh(
                    PROBE.format(name=name, plant=plant, shapes=SHAPES[: 4 if name == "halfspace" else 5], peak=PEAK)
                ),
            )
        )
        yield row(
            name,
            *(f"{words[at]:.2g} s, +{words[at + 1]:.0f} MB on {words[at + 2]:.0f}" for at in range(0, len(words), 3)),
        )
    yield ""
    yield from header("seconds under a limit of 2", *CLASSES)
    for label, data in (
        ("1,000,000 x 100 Boolean", planted.dnf(1_000_000, 100)),
        ("1,000,000 x 50 numbers", planted.halfspace(1_000_000, 50)),
    ):
        noisy = planted.flipped(data, 1000)
        yield row(
            label,
            *(
                timed(partial(ruleproof.learn, *noisy, rule_class=name, best_fit=True, time_limit=2))[0]
                for name in CLASSES
            ),
        )
