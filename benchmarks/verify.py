"""How long `verify` takes to confirm all that a search proved, beside the search."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import ruleproof
from benchmarks.common import header, public, row, timed
from benchmarks.simplest import CASES

_LEAST_ALLOWED = 3  # seconds; otherwise twice the search's
_BEST_FITS = {
    "conjunction": [("mushroom", "edible"), ("banknote", "1"), ("wdbc", "benign"), ("tic-tac-toe", "positive"),
                    ("kr-vs-kp", "won"), ("pima", "tested_positive")],
    "dnf": [("titanic", "survived")],
    "2-term-dnf": [("monks-3-train", "1"), ("house-votes-84", "democrat")],
    "halfspace": [("iris", "versicolor"), ("banknote", "1"), ("wdbc", "benign")],
    "1-decision-list": [("house-votes-84", "democrat")],
    "scorecard": [("house-votes-84", "democrat")],
    "depth-3-tree": [("mushroom", "poisonous"), ("pima", "tested_positive"), ("wdbc", "malignant")],
    "depth-4-tree": [("kr-vs-kp", "won"), ("nursery", "priority"), ("banknote", "1")],
    "auto": [("mushroom", "poisonous"), ("titanic", "survived"), ("tic-tac-toe", "positive")],
}  # fmt: skip


def _measured(name: str, label: str, rule_class: str) -> tuple[float, float, bool]:
    table = public(name, label)
    options: dict[str, Any] = {"rule_class": rule_class, "best_fit": rule_class != "auto"}
    searching, result = timed(partial(ruleproof.learn, *table, **options))
    checking, verification = timed(partial(ruleproof.verify, result, *table))
    bounds = [claim for claim in verification.claims if claim.name.endswith(("errors", "terms", "literals"))]
    return searching, checking, all(claim.status == "confirmed" for claim in bounds)


def run() -> Iterator[str]:
    for warming in (("tic-tac-toe", "positive", "dnf"), ("banknote", "1", "conjunction"), ("pima", "", "depth-2-tree")):
        _measured(*warming)
    yield from header("class", "tables", "confirmed in time", "the slowest to verify", "its search (s)", "`verify` (s)")
    for rule_class, tables in [("dnf", CASES), *_BEST_FITS.items()]:
        runs = {name + " " + label: _measured(name, label, rule_class) for name, label in tables}
        in_time = [own for own in runs.values() if own[2] and own[1] <= max(_LEAST_ALLOWED, 2 * own[0])]
        slowest = max(runs, key=lambda name: runs[name][1])
        title = f"`{rule_class}`" + ("" if tables is CASES or rule_class == "auto" else ", best fit")
        yield row(title, len(runs), len(in_time), slowest, *runs[slowest][:2])
