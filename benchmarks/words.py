"""Free text and sparse tables, at a usual size and at ten times that. Each run is a process of its own."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import ruleproof
from benchmarks.common import PEAK, fresh, header, row, timed

_VOCABULARY = 50_000
_WORDS_A_MESSAGE = 20
_TEST_ROWS = 20_000
_LEAVES = 16
_GENOMES = 1000
_DENSITY = 0.005
_PYSCM = """
import time, numpy as np, pyscm
cells, labels = np.load({path!r} + ".cells.npy"), np.load({path!r} + ".labels.npy")
flags = np.zeros((len(labels), {columns}), "u1")
flags[cells[0], cells[1]] = 1
started = time.perf_counter()
machine = pyscm.SetCoveringMachineClassifier(model_type="disjunction", p=1000, random_state=0).fit(flags, labels)
print(len(machine.model_), np.mean(machine.predict(flags) == labels), time.perf_counter() - started, {peak})
"""


def messages(rows: int, seed: int, *, is_diffuse: bool) -> pd.DataFrame:
    """Words follow Zipf's law. The label is a rule of six words with 3% noise, or else a noisy sum over 300."""
    random, chances = np.random.default_rng(seed), 1 / np.arange(1, _VOCABULARY + 1)
    words = random.choice(_VOCABULARY, (rows, _WORDS_A_MESSAGE), p=chances / chances.sum())
    has = {word: (words == word).any(axis=1) for word in (3, 15, 25, 40, 200, 900)}
    labels = (has[40] | has[900] | (has[200] & ~has[3]) | (has[15] & has[25])) != (random.random(rows) < 0.03)
    if is_diffuse:
        fixed, weights = np.random.default_rng(0), np.zeros(_VOCABULARY)
        weights[fixed.choice(2000, 300)] = 2 * fixed.normal(size=300)
        labels = weights[words].sum(axis=1) + random.logistic(size=rows) > 1
    spellings = np.array([f"word{number}" for number in range(_VOCABULARY)], object)
    return pd.DataFrame({"message": list(map(" ".join, spellings[words])), "label": labels.astype(int)})


def genomes(columns: int) -> tuple[Any, Any]:
    """The label is an OR of three columns."""
    random, count = np.random.default_rng(0), int(_GENOMES * columns * _DENSITY)
    causes = random.random((_GENOMES, 3)) < 0.15
    with_cause, cause = np.nonzero(causes)
    rows = np.append(random.integers(0, _GENOMES, count, np.int32), with_cause.astype(np.int32))
    places = np.append(2 * random.integers(0, columns // 2, count, np.int32), (2000 * cause + 1).astype(np.int32))
    return sparse.csr_array((np.ones(len(rows), bool), (rows, places)), (_GENOMES, columns)), causes.any(axis=1)


def by_ruleproof(path: str, test_path: str) -> tuple[Any, ...]:
    ruleproof.learn(test_path)  # loads the kernels
    seconds, result = timed(lambda: ruleproof.learn(path))
    return result.literals, np.mean(result.predict(test_path).astype(int) == pd.read_csv(test_path).label), seconds


def by_a_tree(path: str, test_path: str) -> tuple[Any, ...]:
    tree = DecisionTreeClassifier(max_leaf_nodes=_LEAVES, random_state=0)
    pipeline, test = make_pipeline(CountVectorizer(binary=True), tree), pd.read_csv(test_path)
    seconds, _ = timed(lambda: pipeline.fit((table := pd.read_csv(path)).message, table.label))
    return tree.get_n_leaves() - 1, pipeline.score(test.message, test.label), seconds


def on_genomes(columns: int) -> tuple[Any, ...]:
    ruleproof.learn(*genomes(20_000))
    matrix, labels = genomes(columns)
    seconds, result = timed(lambda: ruleproof.learn(matrix, labels))
    return result.literals, 1 - result.errors / len(labels), seconds


def _line(table: str, model: str, figures: list[str]) -> str:
    return row(table, model, figures[0], *map(float, figures[1:]))


def _measured(call: str) -> list[str]:
    return fresh(f"from benchmarks import words; print(*words.{call}, {PEAK})")


def run() -> Iterator[str]:
    yield from header("table", "model", "conditions", "accuracy", "seconds", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path, test_path = str(Path(folder, "train.csv")), str(Path(folder, "test.csv"))
        for rows, is_diffuse in ((20_000, False), (200_000, False), (200_000, True)):
            messages(rows, 1, is_diffuse=is_diffuse).to_csv(path, index=False)
            messages(_TEST_ROWS, 2, is_diffuse=is_diffuse).to_csv(test_path, index=False)
            table = f"{rows:,} messages, {'a sum' if is_diffuse else 'a rule'}"
            yield _line(table, "ruleproof", _measured(f"by_ruleproof({path!r}, {test_path!r})"))
            yield _line(table, "CountVectorizer and a tree", _measured(f"by_a_tree({path!r}, {test_path!r})"))
        for columns in (200_000, 2_000_000, 20_000_000):
            yield _line(f"1,000 x {columns:,} flags", "ruleproof", _measured(f"on_genomes({columns})"))
        matrix, labels = genomes(columns := 200_000)
        np.save(f"{path}.cells.npy", matrix.nonzero())
        np.save(f"{path}.labels.npy", labels.astype(int))
        code, python = (
            _PYSCM.format(path=path, columns=columns, peak=PEAK),
            os.path.join(sys.prefix, "pyscm/bin/python"),
        )
        yield _line(f"1,000 x {columns:,} flags", "pyscm-ml", fresh(code, python))
