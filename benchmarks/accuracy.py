"""Default options on noisy tables, tested on the rows whose position is 2 modulo 3."""

from collections.abc import Iterator

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks import peers
from benchmarks.common import header, public, row, timed

NAMES = ("adult", "compas-propublica", "titanic", "pima", "heart-cleveland", "spambase", "magic04", "wdbc")
_RIPPER_ROWS = 6000
_HURRIED = 1  # second


def _figures(name: str) -> tuple[str, list[float]]:
    frame, labels = public(name)
    test, matrix = np.arange(len(labels)) % 3 == 2, peers.dummies(frame)
    seconds, result = timed(lambda: ruleproof.learn(frame[~test], labels[~test]))
    hurried = ruleproof.learn(frame[~test], labels[~test], time_limit=_HURRIED)
    basic = ruleproof.learn(frame[~test], labels[~test], conditions="basic")
    tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(matrix[~test], labels[~test])
    some = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(~test))[:_RIPPER_ROWS])
    rules = peers.ripper(frame.iloc[some], labels[some])
    return result.rule_class, [
        float(np.mean(result.predict(frame[test]) == labels[test])),
        result.literals,
        seconds,
        float(np.mean(hurried.predict(frame[test]) == labels[test])),
        float(np.mean(basic.predict(frame[test]) == labels[test])),
        basic.literals,
        float(tree.score(matrix[test], labels[test])),
        peers.tree_size(tree)[1],
        float(np.mean(rules.predict(peers.for_ripper(frame)[test]) == labels[test])),
    ]


def run() -> Iterator[str]:
    ruleproof.learn(*public("iris"))  # loads the kernels
    ours = (
        "class chosen",
        "accuracy",
        "conditions",
        "seconds",
        f"with a limit of {_HURRIED} s",
        "basic conditions",
        "their number",
    )
    yield from header("table", *ours, "8-leaf tree", "its conditions", "RIPPER")
    every = []
    for name in NAMES:
        rule_class, figures = _figures(name)
        every.append(figures)
        yield row(name, rule_class, *figures)
    yield row("**mean**", "", *np.mean(every, axis=0).tolist())
