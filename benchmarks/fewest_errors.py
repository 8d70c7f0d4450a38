"""Proving the best conjunction, beside a plain CP-SAT model."""

from collections.abc import Iterator
from functools import partial

import ruleproof
from benchmarks import peers
from benchmarks.common import capped, geometric_mean, header, public, row, timed

CAP = 15
CASES = [
    ("mushroom", "edible"), ("monks-3-train", "1"), ("house-votes-84", "democrat"), ("iris", "versicolor"),
    ("iris", "virginica"), ("titanic", "survived"), ("banknote", "1"), ("wdbc", "benign"), ("tic-tac-toe", "positive"),
    ("kr-vs-kp", "won"),
]  # fmt: skip


def run() -> Iterator[str]:
    import ortools.sat.python.cp_model  # noqa: F401  (so that the peer is not charged for its import)

    yield from header("table", "label", "errors", "lower bound", "seconds", "CP-SAT (s)")
    learn = partial(ruleproof.learn, rule_class="conjunction", best_fit=True, prefer="any", time_limit=CAP)
    ratios = []
    learn(*public("iris", "virginica"))
    for name, positive in CASES:
        frame, labels = public(name, positive)
        seconds, result = timed(partial(learn, frame, labels))
        plain, errors = capped(partial(peers.plain_best_conjunction, frame, labels), CAP)
        assert errors is None or result.lower_bounds.errors <= errors <= result.errors
        ratios.append(plain / seconds)
        yield row(
            name, positive, result.errors, result.lower_bounds.errors, seconds, f"> {CAP}" if errors is None else plain
        )
    yield f"\nCP-SAT over ruleproof, geometric mean: at least {geometric_mean(ratios):.0f} times."
