"""Default options on noisy tables, tested on the rows whose position is 2 modulo 3."""

from collections.abc import Iterator

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks import peers
from benchmarks.common import header, public, row

NAMES = ("adult", "compas-propublica", "titanic", "pima", "heart-cleveland", "spambase", "magic04", "wdbc")
_RIPPER_ROWS = 6000


def run() -> Iterator[str]:
    yield from header("table", "class chosen", "accuracy", "conditions", "8-leaf tree", "its conditions", "RIPPER")
    figures = []
    for name in NAMES:
        frame, labels = public(name)
        test, matrix = np.arange(len(labels)) % 3 == 2, peers.dummies(frame)
        result = ruleproof.learn(frame[~test], labels[~test])
        tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(matrix[~test], labels[~test])
        some = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(~test))[:_RIPPER_ROWS])
        rules = peers.ripper(frame.iloc[some], labels[some])
        figures.append(
            (
                float(np.mean(result.predict(frame[test]) == labels[test])),
                result.literals,
                float(tree.score(matrix[test], labels[test])),
                peers.tree_size(tree)[1],
                float(np.mean(rules.predict(peers.for_ripper(frame)[test]) == labels[test])),
            )
        )
        yield row(name, result.rule_class, *figures[-1])
    yield row("**mean**", "", *np.mean(figures, axis=0).tolist())
