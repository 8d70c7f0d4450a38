"""A planted 2-term DNF over Parquet files of up to 50 million rows, and the default where it has noise."""

import tempfile
from collections.abc import Iterator
from functools import partial

import duckdb

from benchmarks.common import PEAK, fresh, header, row, timed

RULE = "(c1 > 700 AND c4 <= 250) OR (c7 > 400 AND c9 > 900)"
SEEDS = range(5)  # the first rows drawn decide how many rounds it takes
FLIPPED = 31_415_926
PROBE = """
import time, ruleproof
ruleproof.learn({{"a": [1, 2, 3, 4], "b": [4, 1, 3, 2]}}, [0, 1, 0, 1], rule_class="2-term-dnf")
passes, started = set(), time.perf_counter()
count = lambda text: passes.add(text.split()[1] if text.startswith("pass") else 0)
result = ruleproof.learn({path!r}, rule_class="2-term-dnf", time_limit=120, seed={seed}, progress=count)
bounds, seconds = result.lower_bounds, time.perf_counter() - started
proved = result.rule is not None and (result.terms, result.literals) == (bounds.terms, bounds.literals) == (2, 4)
print(result.verdict, proved or {flipped} in result.witness.rows, seconds, len(passes - {{0}}), {peak})
"""
NOISY_ROWS = 10_000_000
NOISY_PROBE = """
import time, ruleproof
from benchmarks.common import public
ruleproof.learn(*public("pima"))
passes, started = set(), time.perf_counter()
count = lambda text: passes.add(text.split()[1] if text.startswith("pass") else 0)
result = ruleproof.learn({path!r}, progress=count)
print(result.literals, result.errors, time.perf_counter() - started, len(passes - {{0}}) - 1)
"""


def _noisy(columns: str, path: str) -> str:
    labels = f"({RULE}) <> (hash(range, 1) % 10 = 0)"
    duckdb.sql(f"COPY (SELECT {columns}, {labels} AS label FROM range({NOISY_ROWS})) TO '{path}' (USE_TMP_FILE false)")
    conditions, errors, seconds, passes = fresh(NOISY_PROBE.format(path=path))
    return (
        f"\nThe default on {NOISY_ROWS:,} such rows with a tenth of the labels flipped: {conditions} conditions and "
        f"{int(errors):,} errors in {float(seconds):.1f} s, with {passes} passes after the survey."
    )


def run() -> Iterator[str]:
    yield from header(
        "rows",
        "file MB",
        "verdict",
        "proved simplest, or flipped row in witness",
        "seconds",
        "passes",
        "peak MB",
        "one count (s)",
        "ratio",
    )
    columns = ", ".join(f"(hash(range * 12 + {at}) % 1000)::INTEGER AS c{at}" for at in range(12))
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
        for rows, flipped in ((5_000_000, -1), (15_000_000, -1), (50_000_000, -1), (50_000_000, FLIPPED)):
            duckdb.sql(
                f"COPY (SELECT {columns}, ({RULE}) <> (range = {flipped}) AS label FROM range({rows})) TO "
                f"'{file.name}' (USE_TMP_FILE false)"
            )
            count, _ = timed(
                partial(lambda query: duckdb.sql(query).fetchall(), f"SELECT count(*) FROM '{file.name}' WHERE {RULE}"),
                3,
            )
            runs = [fresh(PROBE.format(path=file.name, flipped=flipped, peak=PEAK, seed=seed)) for seed in SEEDS]
            verdict, good, seconds, passes, peak = sorted(runs, key=lambda run: float(run[2]))[len(runs) // 2]
            yield row(
                f"{rows:,}",
                file.seek(0, 2) >> 20,
                verdict,
                good,
                float(seconds),
                passes,
                float(peak),
                count,
                float(seconds) / count,
            )
        yield _noisy(columns, file.name)
