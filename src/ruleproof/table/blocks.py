"""One pass over a large 2-D array, in the order of its memory."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from ruleproof.table.numbers import Array

T = TypeVar("T")
CELLS_WORTH_A_THREAD = 1 << 21
_CHUNK_CELLS = 1 << 16


def in_parts(function: Callable[[slice], T], rows: int, columns: int, jobs: int) -> list[T]:
    """Apply `function` to consecutive runs of rows, on several threads if there are enough cells."""
    parts = max(1, min(jobs, rows, rows * columns // CELLS_WORTH_A_THREAD))
    if parts == 1:
        return [function(slice(0, rows))]
    with ThreadPoolExecutor(parts) as pool:
        return list(pool.map(function, [slice(rows * at // parts, rows * (at + 1) // parts) for at in range(parts)]))


def column_facts(block: Array, jobs: int) -> tuple[Array, Array, Array]:
    """For each column: whether a cell is missing, all others are 0 or 1, and one is infinite."""
    step = max(1, _CHUNK_CELLS // block.shape[1])

    def facts(rows: slice) -> Array:
        missing, other, infinite = found = np.zeros((3, block.shape[1]), bool)
        for start in range(rows.start, rows.stop, step):
            chunk = block[start : min(start + step, rows.stop)]
            if block.dtype.kind == "f" and not np.isfinite(chunk).all():
                missing |= np.isnan(chunk).any(axis=0)
                infinite |= np.isinf(chunk).any(axis=0)
            if other.all() or (block.dtype.kind in "iu" and chunk.min() >= 0 and chunk.max() <= 1):
                continue
            undecided = chunk[:, ~other] if other.any() else chunk
            if (unusual := (undecided != 0) & (undecided != 1) & (undecided == undecided)).any():
                other[~other] = unusual.any(axis=0)
        return found

    missing, other, infinite = np.any(in_parts(facts, len(block), block.shape[1], jobs), axis=0)
    return missing, ~other, infinite
