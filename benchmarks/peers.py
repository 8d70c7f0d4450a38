"""The heuristic peers, and plain exact models over all rows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier


def dummies(frame: pd.DataFrame) -> Any:
    return pd.get_dummies(frame).astype(float).to_numpy()


def tree_size(tree: DecisionTreeClassifier) -> tuple[int, int]:
    """The positive leaves, and the conditions on their paths."""
    nodes = tree.tree_
    leaves = (nodes.children_left < 0) & (nodes.value[:, 0].argmax(axis=1) == 1)
    return int(leaves.sum()), int((nodes.compute_node_depths()[leaves] - 1).sum())


def ripper(frame: pd.DataFrame, labels: Any) -> Any:
    from wittgenstein import RIPPER

    model = RIPPER(random_state=0)
    model.fit(for_ripper(frame), labels.astype(int), pos_class=1)
    return model


def for_ripper(frame: pd.DataFrame) -> pd.DataFrame:
    numeric = frame.select_dtypes("number").columns
    return (
        frame.fillna(frame[numeric].median())
        .astype({name: object for name in frame if name not in numeric})
        .fillna("?")
    )


def conditions(frame: pd.DataFrame) -> Any:
    """The rows x conditions matrix, with every threshold."""
    found = []
    for _, cells in frame.items():
        missing = cells.isna().to_numpy()
        if pd.api.types.is_numeric_dtype(cells):
            tests = [(cells <= value).to_numpy() for value in cells.dropna().unique()]
            tests += [test | missing for test in tests] + [missing] if missing.any() else []
        else:
            tests = [cells.fillna("?").to_numpy() == value for value in cells.fillna("?").unique()]
        found += tests + [~test for test in tests]
    return np.array(found).T


def plain_fewest_terms(frame: pd.DataFrame, labels: Any) -> int:
    """One variable for each term and condition, all rows, and K = 1, 2, ... on CaDiCaL."""
    from pysat.solvers import Cadical195

    holds = conditions(frame)
    fails = [(np.flatnonzero(~line) + 1) for line in holds]
    for terms in range(1, len(labels)):
        with Cadical195() as solver:
            top = terms * holds.shape[1]
            for line, positive in zip(fails, labels, strict=True):
                for term in range(terms):
                    literals = (line + term * holds.shape[1]).tolist()
                    for clause in ([-top - term - 1, -literal] for literal in literals) if positive else [literals]:
                        solver.add_clause(clause)
                if positive:
                    solver.add_clause(list(range(top + 1, (top := top + terms) + 1)))
            if solver.solve():
                return terms
    raise ValueError("the rows contradict each other")


def plain_best_conjunction(frame: pd.DataFrame, labels: Any) -> int:
    """One variable for each condition and each row, on CP-SAT with both cores."""
    from ortools.sat.python import cp_model

    holds, model = conditions(frame), cp_model.CpModel()
    used, wrong = ([model.new_bool_var("") for _ in range(count)] for count in holds.shape[::-1])
    for line, positive, excused in zip(holds, labels, wrong, strict=True):
        failing = [used[at] for at in np.flatnonzero(~line)]
        if positive:
            model.add_bool_and([~literal for literal in failing]).only_enforce_if(~excused)
        else:
            model.add_bool_or([excused, *failing])
    model.minimize(sum(wrong))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 2
    solver.solve(model)
    return round(solver.objective_value)
