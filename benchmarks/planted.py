"""Seeded tables with a planted rule."""

from typing import Any

import numpy as np

Data = tuple[Any, Any]


def _bits(rows: int, columns: int) -> Any:
    return np.random.default_rng(0).integers(0, 2, (rows, columns), dtype=bool)


def halfspace(rows: int, columns: int) -> Data:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    return x, x @ random.normal(size=columns) > 0.3


def conjunction(rows: int, columns: int) -> Data:
    x = _bits(rows, columns)
    return x, x[:, 1] & x[:, columns // 2] & x[:, -2]


def box(rows: int, columns: int) -> Data:
    x = np.random.default_rng(0).random((rows, columns))
    return x, np.logical_and.reduce([(cells > 0.05) & (cells < 0.95) for cells in x.T[:10]])


def cnf(rows: int, columns: int) -> Data:
    x = _bits(rows, columns)
    picks = np.random.default_rng(1).permutation(columns)[:15].reshape(5, 3)
    return x, np.logical_and.reduce([x[:, a] | ~x[:, b] | x[:, c] for a, b, c in picks])


def dnf(rows: int, columns: int) -> Data:
    x = _bits(rows, columns)
    picks = np.random.default_rng(1).permutation(columns)[:20].reshape(5, 4)
    return x, np.logical_or.reduce([x[:, a] & ~x[:, b] & x[:, c] & x[:, d] for a, b, c, d in picks])


def flipped(data: Data, count: int = 5) -> Data:
    x, labels = data
    labels = labels.copy()
    labels[np.random.default_rng(2).choice(len(labels), count, replace=False)] ^= True
    return x, labels


def many_labels(rows: int) -> Data:
    """Ten bands of one column times five of another, with a tenth of the labels drawn at random."""
    random = np.random.default_rng(0)
    x = np.column_stack([random.integers(0, 100, (rows, 16)), random.normal(size=(rows, 14)).round(3)])
    labels = np.where(random.random(rows) < 0.1, random.integers(0, 50, rows), x[:, 0] // 10 * 5 + x[:, 1] // 20)
    return x, np.char.add("L", labels.astype(int).astype(str))


def few_telling_numbers(rows: int, columns: int) -> Data:
    """Three terms, one with a ratio, and a tenth of the labels flipped."""
    random = np.random.default_rng(0)
    x = random.lognormal(size=(rows, columns)).round(3)
    labels = (
        (x[:, 0] / x[:, 1] > 1.5) & (x[:, 2] < 1.3) | (x[:, 3] > 2.5) & (x[:, 4] < 1) | (x[:, 5:8] < 0.7).all(axis=1)
    )
    return x, labels ^ (random.random(rows) < 0.1)


def sparse_or(rows: int, columns: int) -> Data:
    random, causes = np.random.default_rng(0), [1, columns // 2, -2]
    x = random.integers(0, 50, (rows, columns), np.uint8) == 0
    x[:, causes] = random.random((rows, len(causes))) < 0.15
    return x, x[:, causes].any(axis=1)
