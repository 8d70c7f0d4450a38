"""Rich conditions: a planted policy from raw columns, and a table with too many pairs to try."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import MAKER, PEAK, fresh, header, row

_RUN = """
import time, numpy as np, ruleproof
ruleproof.learn({{"x": range(50), "y": [at % 3 == 0 for at in range(50)]}})  # loads the kernels
{setup}
started = time.perf_counter()
result = ruleproof.learn(*table, {options})
print(result.literals, result.errors, time.perf_counter() - started, {peak})
"""
_WIDE = """
random = np.random.default_rng(0)
x = random.lognormal(size=(10_000, 200))
labels = (x[:, 150] / x[:, 20] > 2) | ((x[:, 3] > x[:, 77]) & (x[:, 199] > 1.5))
labels[random.choice(10_000, 100, replace=False)] ^= True
table = x, labels
"""


def _row(name: str, setup: str, options: str) -> str:
    literals, errors, seconds, peak = fresh(_RUN.format(setup=setup, options=options, peak=PEAK))
    return row(name, f"`{options}`" if options else "none", literals, errors, float(seconds), float(peak))


def run() -> Iterator[str]:
    yield from header("table", "options", "conditions", "errors", "seconds", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, MAKER, "orders", path := Path(folder, "orders.csv")], check=True)
        for options in ("", "conditions='basic'"):
            yield _row("orders, 50,000 x 11", f"table = [{str(path)!r}]", options)
    for options in ("", "conditions='basic'", "rule_class='2-term-dnf', conditions='rich', best_fit=True"):
        yield _row("numbers, 10,000 x 200", _WIDE, options)
