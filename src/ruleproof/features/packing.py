"""Sets of rows as bits."""

import numpy as np
from numpy.typing import NDArray

from ruleproof.table.numbers import Array, Mask

Bits = NDArray[np.uint64]  # row r is bit r % 64 of word r // 64
RowSet = int  # row r is bit r; unlike an array, it can be the key of a cache
_FEW_CODES = 32  # up to here, a comparison for each is quicker than setting bits one by one


def pack(mask: Mask) -> Bits:
    """Along the last axis, in at least one word."""
    packed = np.zeros((*mask.shape[:-1], 8 * (mask.shape[-1] // 64 + 1)), np.uint8)
    packed[..., : (mask.shape[-1] + 7) // 8] = np.packbits(mask, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Bits, count: int) -> Mask:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def pack_columns(matrix: Mask, rows: Array) -> Bits:
    """Each column's bits on `rows`. Shifting whole rows together is far faster than `packbits` down a column."""
    packed = np.zeros((8 * (len(rows) // 64 + 1), matrix.shape[1]), np.uint8)
    for bit in range(8):
        part = matrix[rows[bit::8]].view(np.uint8)
        packed[: len(part)] |= part * np.uint8(1 << bit)
    return np.ascontiguousarray(packed.T).view(np.uint64)


def pack_codes(codes: Array, count: int) -> Bits:
    """For each code below `count`, the rows that have it."""
    if count <= _FEW_CODES:
        return pack(codes == np.arange(count)[:, None])
    rows = np.flatnonzero(codes < count)
    packed = np.zeros((count, len(codes) // 64 + 1), np.uint64)
    np.bitwise_or.at(packed, (codes[rows], rows >> 6), np.uint64(1) << (rows & 63).astype(np.uint64))
    return packed


def bits_at(sets: Bits, rows: Array) -> Mask:
    """For each set, whether it holds each of `rows`."""
    held: Mask = (sets.view(np.uint8)[:, rows >> 3] >> (rows & 7).astype(np.uint8) & 1).view(bool)
    return held


def holds_row(rows: Bits, row: int) -> bool:
    return bool(int(rows[row >> 6]) >> (row & 63) & 1)


def row_set(rows: Mask) -> RowSet:
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def as_bits(rows: RowSet, count: int) -> Bits:
    """In as many words as `pack` takes for so many rows."""
    return np.frombuffer(rows.to_bytes(8 * (count // 64 + 1), "little"), np.uint64)


def distinct_lines(matrix: Mask) -> Array:
    """The first of each set of equal lines, in the order of their bytes."""
    keys = np.ascontiguousarray(np.packbits(matrix, axis=1))
    return np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)[1]
