"""How long the page of `ruleproof open` takes to answer an edit."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd

import ruleproof
from benchmarks.common import header, row, timed
from ruleproof.web.files import File
from ruleproof.web.serving import serving
from ruleproof.web.workspace import Answer, Workspace

_ROWS = 100_000
_EDITS = 20
_RULE = 'debt / income > 0.{}5 or (country in {{CH, NO}} and amount > 200) or sku starts with "HAZ-"'
_LIST = "y = reject if debt / income > 0.{}5 else y = review if country in {{CH, NO}} and amount > 200 else y = fine"
_OF_WORDS = 'note contains "refund" and amount > {}'


def _orders() -> pd.DataFrame:
    """With customers, dates and noise."""
    draw = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "customer": np.char.add("C", draw.integers(0, _ROWS // 8, _ROWS).astype(str)),
            "created": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(draw.integers(0, 3e7, _ROWS)), "s"),
            "country": draw.choice(["CH", "DE", "FR", "GB", "NO", "US"], _ROWS),
            "sku": np.char.add(draw.choice(["HAZ-", "TOY-", "BOO-"], _ROWS), draw.integers(0, 50, _ROWS).astype(str)),
            "income": draw.integers(200, 1200, _ROWS) * 100,
            "debt": draw.integers(0, 30_000, _ROWS),
            "amount": draw.integers(100, 40_000, _ROWS) / 100,
        }
    )
    causes = [table.debt / table.income > 0.4, table.country.isin(["CH", "NO"]) & (table.amount > 200)]
    labels = np.select(causes, ["reject", "review"], "fine")
    return table.assign(y=np.where(draw.random(_ROWS) < 0.05, "fine", labels))


def _tables() -> Iterator[tuple[str, pd.DataFrame, str]]:
    orders, draw = _orders(), np.random.default_rng(1)
    two_labels = orders.assign(y=orders.y != "fine")
    more = pd.DataFrame(draw.normal(size=(_ROWS, 100)).round(2)).add_prefix("x")
    words = ["refund", "thanks", *(f"word{at}" for at in range(2000))]
    notes = [" ".join(each) for each in draw.choice(words, (_ROWS, 12)).tolist()]
    yield "orders, two labels", two_labels, _RULE
    yield "orders, three labels", orders, _LIST
    yield "with 100 more columns", pd.concat([more, two_labels], axis=1), _RULE
    yield "with free text", pd.concat([pd.DataFrame({"note": notes}), two_labels], axis=1), _OF_WORDS


def _edit(address: str, text: str) -> None:
    with build_opener(ProxyHandler({})).open(f"{address}edit", urlencode({"rule": text}).encode()) as page:
        assert b"changed while looking" in page.read()


def run() -> Iterator[str]:
    yield from header("100,000 rows", "median (s)", "slowest (s)")
    for name, table, rule in _tables():
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := str(Path(folder, "orders.csv")), index=False)
            space = Workspace(File(path, path))
            space.answer = Answer(space.question, ruleproof.learn(path))
            with serving(space, 0) as guard:
                edits = (partial(_edit, guard.address(guard.token), rule.format(30 + at)) for at in range(_EDITS))
                seconds = [timed(edit)[0] for edit in edits]
        yield row(name, statistics.median(seconds), max(seconds))
