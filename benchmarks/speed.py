"""`ruleproof.learn` on arrays, beside the quickest usual way to do each job."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linprog
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks import planted
from benchmarks.common import capped, fresh, header, row, timed

CAP = 30


def _linprog(x: Any, y: Any) -> Any:
    rows = np.column_stack([x, np.ones(len(x))]) * np.where(y, -1, 1)[:, None]
    return linprog(np.zeros(rows.shape[1]), A_ub=rows, b_ub=-np.ones(len(x)), bounds=(None, None)).status


def _svc(x: Any, y: Any) -> Any:
    return LinearSVC().fit(x, y).n_iter_


def _numpy_conjunction(x: Any, y: Any) -> Any:
    return np.array_equal(x[:, x[y].all(axis=0)].all(axis=1), y)


def _numpy_box(x: Any, y: Any) -> Any:
    inside = x[y]
    return np.array_equal(((x >= inside.min(axis=0)) & (x <= inside.max(axis=0))).all(axis=1), y)


def _numpy_cnf(x: Any, y: Any) -> Any:
    """Expand every clause over the positives, a block of clauses at a time, and test the survivors on the negatives."""
    literals = np.ascontiguousarray(np.hstack([x, ~x]).T)
    positives, negatives = (np.ascontiguousarray(literals[:, side]) for side in (y, ~y))
    accepted = np.ones(negatives.shape[1], bool)
    for a in range(len(literals)):
        for b in range(a + 1, len(literals)):
            for c in b + 1 + np.flatnonzero((positives[a] | positives[b] | positives[b + 1 :]).all(axis=1)):
                accepted &= negatives[a] | negatives[b] | negatives[c]
    return not accepted.any()


def _tree(x: Any, y: Any) -> Any:
    return DecisionTreeClassifier(random_state=0).fit(x, y).get_n_leaves()


ROWS: list[tuple[str, Callable[..., Any], tuple[int, int], str, Callable[..., Any], int]] = [
    ("halfspace", planted.halfspace, (100_000, 20), "linprog", _linprog, 30),
    ("halfspace", planted.halfspace, (20_000, 200), "linprog", _linprog, 5),
    ("halfspace", planted.halfspace, (1_000_000, 50), "LinearSVC", _svc, 1),
    ("monotone-conjunction", planted.conjunction, (1_000_000, 100), "NumPy", _numpy_conjunction, 1),
    ("box", planted.box, (5_000_000, 10), "NumPy", _numpy_box, 1),
    ("3-cnf", planted.cnf, (100_000, 100), "NumPy", _numpy_cnf, 100),
    ("dnf", planted.dnf, (1_000_000, 100), "tree", _tree, 50),
]


def _learners() -> Iterator[str]:
    yield from header("work", "verdict", "seconds", "peer", "its seconds", "ratio", "target")
    for name, plant, shape, peer_name, peer, target in ROWS:
        clean = plant(*shape)
        for data in (clean, planted.flipped(clean))[: 1 if name == "dnf" else 2]:
            seconds, result = timed(
                partial(ruleproof.learn, *data, rule_class=name, prefer="any", time_limit=60),
                2 if shape[1] > 100 else 4,
            )
            quick = peer in (_numpy_conjunction, _numpy_box)
            theirs, answer = timed(partial(peer, *data), 4) if quick else capped(partial(peer, *data), CAP)
            over = "> " * (answer is None)
            verdict = f"{result.verdict}{f', {result.terms} terms' * (name == 'dnf')}"
            yield row(
                f"`{name}` {shape[0]:,} x {shape[1]}",
                verdict,
                seconds,
                peer_name,
                f"{over}{theirs:.3g}",
                f"{over}{theirs / seconds:.3g}",
                target,
            )


PYSCM = """
import time, pyscm
from benchmarks import planted
x, y = planted.conjunction(1000, 200_000)
started = time.perf_counter()
machine = pyscm.SetCoveringMachineClassifier(p=1000, random_state=0).fit(x.view("u1"), y.astype(int))
print(time.perf_counter() - started, len(machine.model_), (machine.predict(x.view("u1")) != y).sum())
"""


def _wide() -> Iterator[str]:
    seconds, result = timed(
        partial(ruleproof.learn, *planted.conjunction(1000, 200_000), rule_class="conjunction", time_limit=5)
    )
    theirs, literals, errors = fresh(PYSCM, os.path.join(sys.prefix, "pyscm", "bin", "python"))
    yield (
        f"\nConjunction, 1,000 x 200,000: {result.literals} literals and {result.errors} errors in {seconds:.1f} s; "
        f"pyscm-ml, {literals} and {errors} in {float(theirs):.1f} s."
    )


def _kernel() -> Iterator[str]:
    from ruleproof.families.dnfs.kernels.covering import shared

    words = np.random.default_rng(0).integers(0, 2**63, (2, 2, 1 << 24), np.uint64)
    read, _ = timed(partial(np.bitwise_or.reduce, words.ravel()), 5)
    one, _ = timed(lambda: [shared(*half) for half in words], 5)
    with ThreadPoolExecutor(2) as pool:
        two, _ = timed(lambda: list(pool.map(lambda half: shared(*half), words)), 5)
    yield (
        f"\nAND + popcount over 512 MB: {words.nbytes / one / 1e9:.1f} GB/s on one thread, {read / one:.0%} of a "
        f"plain read; {one / two:.2f} times that on two."
    )


def run() -> Iterator[str]:
    for part in (_learners, _wide, _kernel):
        yield from part()
