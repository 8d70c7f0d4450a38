"""`separation` beside one linear program, and `suggest` beside labelling in random order."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linprog

import ruleproof
from benchmarks.common import header, row, timed

OPTIONS = 40


def _separable(outcome: str) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    x = random.normal(size=(100_000, 20))
    scores = x @ random.normal(size=20)
    labels = scores + random.logistic(size=len(x)) * (outcome != "complete") > 0
    if outcome == "quasi-complete":
        x[:, 0] = labels & (random.random(len(x)) < 0.1)
    return x, labels


def _one_program(x: Any, labels: Any) -> Any:
    """Konis's program, which detectseparation solves. It says only whether there is separation."""
    rows = np.column_stack([x, np.ones(len(x))]) * np.where(labels, 1, -1)[:, None]
    return linprog(-rows.sum(axis=0), A_ub=-rows, b_ub=np.zeros(len(x)), bounds=(-1, 1))


def _labels_needed(seed: int) -> tuple[int, int, int]:
    random = np.random.default_rng(seed)
    columns, signs = random.choice(OPTIONS, 3, replace=False), random.random(3) < 0.5
    rows = random.random((5000, OPTIONS)) < 0.5
    wrong = rows[:, columns] != signs
    labels = ~wrong.any(axis=1)

    def label(row: dict[str, bool]) -> bool:
        return bool((np.array(list(row.values()))[columns] == signs).all())

    options: dict[str, Any] = {"rule_class": "conjunction", "positive": True, "seed": seed}
    found = ruleproof.identify(rows[:1], labels[:1], label=label, **options)
    assert found.determined and (found.result.predict(rows) == labels).all()
    known = [rows[0]], [labels[0]]
    while (asked := ruleproof.suggest(np.array(known[0]), np.array(known[1]), **options).row) is not None:
        known[0].append(list(asked.values()))
        known[1].append(label(asked))
    # The rule is determined once positives vary in every other option and a negative fails each literal alone.
    varied = max(
        np.argmax(np.logical_or.accumulate((rows != rows[labels][0]) & labels[:, None]).sum(axis=1) == OPTIONS - 3), 0
    )
    pinned = (wrong & (wrong.sum(axis=1) == 1)[:, None]).argmax(axis=0).max()
    return len(known[1]), 1 + int(max(varied, pinned)), 1 + len(found.asked)


def run() -> Iterator[str]:
    yield from header("separation, 100,000 x 20", "seconds", "SciPy (s)", "ratio")
    for outcome in ("none", "quasi-complete", "complete"):
        data = _separable(outcome)
        seconds, answer = timed(partial(ruleproof.separation, *data), 2)
        assert answer.separation == outcome
        plain, _ = timed(partial(_one_program, *data))
        yield row(outcome, seconds, plain, plain / seconds)
    ours, random_order, confirmed = np.median([_labels_needed(seed) for seed in range(15)], axis=0)
    yield (
        f"\nLabels to determine a 3-literal conjunction over {OPTIONS} options, median of 15 seeds: {ours:g} with "
        f"`suggest`, {random_order:g} in random order. `identify`, which also tries to refute it, takes {confirmed:g}."
    )
