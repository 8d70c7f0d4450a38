"""Whole processes on CSV files, beside one that only loads the file with DuckDB."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import fresh, header, row

MEGABYTES = (10, 60, 100)
RUNS = 5
LOAD = "import sys, duckdb; duckdb.execute('CREATE TABLE t AS FROM read_csv(?)', [sys.argv[1]])"
TABLES = {
    "orders": """
        'order-' || i AS reference, TIMESTAMP '2024-01-01' + to_seconds(i * 7) AS created,
        'country' || hash(i, 1) % 40 AS country, ['web', 'app', 'phone'][1 + (hash(i, 2) % 3)::INT] AS channel,
        hash(i, 3) % 200000 AS income, (hash(i, 4) % 100000) / 100 AS amount, hash(i, 5) % 2 = 0 AS member,
        CASE WHEN hash(i, 6) % 20 > 0 THEN hash(i, 7) % 90 END AS age, (amount > 400 AND channel = 'web') AS review
    """,
    "numbers": ", ".join(f"(hash(i, {at}) % 1000000) / 1000 AS x{at}" for at in range(20))
    + ", (x3 > 400 AND x7 <= 250)::INT AS y",
}


def _write(columns: str, megabytes: int, path: Path) -> int:
    rows = 10_000
    for _ in range(2):
        written = rows
        query = f"COPY (SELECT {columns} FROM range({rows}) AS r(i)) TO '{path}'"
        fresh(f"import duckdb; duckdb.sql({query!r})")  # not here, as a child's peak memory starts from its parent's
        rows = rows * megabytes * 10**6 // path.stat().st_size
    return written


def _process(arguments: list[str], output: Path) -> tuple[float, float]:
    """Its seconds, and its peak megabytes."""
    started = time.perf_counter()
    with output.open("wb") as file:
        process = subprocess.Popen([sys.executable, *arguments], stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def run() -> Iterator[str]:
    yield from header(
        "table", "MB", "rows", "DuckDB (s)", "`learn` (s)", "ratio", "peak MB", "`predict` (s)", "ratio", "peak MB"
    )
    with tempfile.TemporaryDirectory() as folder:
        table, model, output = (Path(folder, name) for name in ("table.csv", "model.json", "output"))
        learn = ["-m", "ruleproof", "learn", str(table), "--class", "conjunction"]
        commands = (["-c", LOAD, str(table)], learn, ["-m", "ruleproof", "predict", str(model), str(table)])
        for name, columns in TABLES.items():
            for megabytes in MEGABYTES:
                rows = _write(columns, megabytes, table)
                _process([*learn, "--save", str(model)], output)
                saved = json.loads(model.read_text())
                assert (saved["verdict"], saved["literals"], saved["lower_bounds"]["literals"]) == ("found", 2, 2)
                runs = [[_process(command, output) for command in commands] for _ in range(RUNS)]
                load, *ours = (statistics.median(seconds for seconds, _ in own) for own in zip(*runs, strict=True))
                _, *peaks = (max(peak for _, peak in own) for own in zip(*runs, strict=True))
                cells = (
                    cell for seconds, peak in zip(ours, peaks, strict=True) for cell in (seconds, seconds / load, peak)
                )
                yield row(name, megabytes, f"{rows:,}", load, *cells)
