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
