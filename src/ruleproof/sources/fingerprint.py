"""Digests of a table's typed cells, which do not depend on the file format, the parts, or how numbers are stored."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from decimal import Decimal

import numpy as np
import xxhash

from ruleproof.model.findings import Digested, Fingerprint
from ruleproof.table.keys import text_keys
from ruleproof.table.label_names import label_key
from ruleproof.table.numbers import EXACT_FLOAT, Array, plain
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Kind, Table

HEAD_CELLS = 1 << 20
_PROBES = 32
_COPIED_CELLS = 1 << 18  # so few at a time that the copy stays in cache
_FEWEST_COPIED_ROWS = 64  # each slice of a wide table costs a step for every column
_MISSING_FLAG = 2
_NEGATIVE_ZERO = np.iinfo(np.int64).min  # the bits of -0.0


def _columns_of(table: Table, *kinds: Kind) -> list[int]:
    return [at for at, column in enumerate(table.columns) if column.kind in kinds]


class _ColumnGroups:
    """Lays cells out row after row, in three matrices: Booleans, codes of categories, and numbers."""

    def __init__(self, table: Table) -> None:
        self.flags = _columns_of(table, Kind.BOOLEAN)
        self.categories = _columns_of(table, Kind.CATEGORICAL)
        self.numbers = _columns_of(table, Kind.NUMBER, Kind.DATE)
        self.has_missing = any(column.has_missing for column in table.columns)

    def in_place(self, table: Table) -> list[Array] | None:
        """The matrices with no copy, where the table is an array that is already laid out so."""
        block, nothing = table.block, np.zeros((table.rows, 0), np.uint8)
        if block is None or not block.flags.c_contiguous or self.has_missing:
            return None
        if block.dtype.itemsize == 1 and len(self.flags) == block.shape[1]:
            return [block.view(np.uint8), nothing, nothing]
        if block.dtype == "<f8" and len(self.numbers) == block.shape[1]:
            return None if block.view(np.int64).min() == _NEGATIVE_ZERO else [nothing, nothing, block]
        return None

    def copied(self, table: Table) -> list[Array]:
        flags = table.matrix(self.flags, None if table.block is not None else np.float32)
        if flags.dtype.kind == "f":
            flags = np.where(np.isnan(flags), _MISSING_FLAG, flags)
        numbers = np.add(table.matrix(self.numbers, "<f8"), 0.0, order="C")  # -0.0 becomes 0.0
        numbers[np.isnan(numbers)] = np.inf  # NaN has many spellings in bits, and no cell is infinite
        codes = np.ascontiguousarray(table.matrix(self.categories, "<i4"))
        texts = [text_keys(table, name).astype("<i8")[:, None].view("<i4") for name in table.contents]
        return [np.ascontiguousarray(flags, np.uint8), np.hstack([codes, *texts]), numbers]

    def lost_in_floats(self, table: Table, numbers: Array) -> Iterator[tuple[int, int, int]]:
        """The position, column and value of each whole number that its float does not stand for."""
        if table.block is not None and table.block.dtype.kind == "f":
            return
        large = (np.abs(numbers) >= EXACT_FLOAT) & np.isfinite(numbers)
        for at in np.flatnonzero(large.any(axis=0)).tolist():
            large[:, at] &= table.values[self.numbers[at]].dtype.kind != "f"
        for row, at in np.argwhere(large).tolist():
            value = plain(table.values[self.numbers[at]][row])
            if Decimal(repr(float(value))) != value:
                yield int(table.positions[row]), at, int(value)


def _slices(table: Table) -> Iterator[Table]:
    step = max(_FEWEST_COPIED_ROWS, _COPIED_CELLS // len(table.columns))
    return (table.take(slice(start, start + step)) for start in range(0, table.rows, step))


def _row_digests(batch: Batch) -> list[str]:
    """Of each row's cells and label, but not its weight or position."""
    matrices = [*_ColumnGroups(batch.table).copied(batch.table), batch.labels.astype("<i2")[:, None]]
    rows = np.hstack([matrix.view(np.uint8) for matrix in matrices if matrix.size])
    return [xxhash.xxh3_64_hexdigest(row) for row in rows]


def probes_in(fingerprint: Fingerprint, batch: Batch) -> set[str]:
    return set(fingerprint.probes).intersection(_row_digests(batch))


def _probe_ranks(rows: int) -> Array:
    return np.unique(np.linspace(0, rows - 1, _PROBES).astype(np.int64))


def whole_fingerprint(schema: Schema, batches: Iterable[Batch], rows: int, left_out: Array) -> Fingerprint:
    """XXH3, which keeps up with memory. It guards against mistakes: a forger could rewrite any digest."""
    flags, codes, numbers, large, labels, weights = streams = [xxhash.xxh3_128() for _ in range(6)]
    probes: list[str] = []
    zones: dict[str, xxhash.xxh3_128] = {}
    rows_before = 0
    large.update(left_out.astype("<i8").data)  # rows with no label shift the positions in the evidence

    def add(matrices: list[Array]) -> None:
        for stream, matrix in zip((flags, codes, numbers), matrices, strict=True):
            stream.update(matrix.ravel().data)

    for batch in batches:
        table, layout = batch.table, _ColumnGroups(batch.table)
        if (matrices := layout.in_place(table)) is not None:
            add(matrices)
        else:
            for part in _slices(table):
                add(matrices := layout.copied(part))
                for cell in layout.lost_in_floats(part, matrices[-1]):
                    large.update(repr(cell).encode())
        for name, offsets in table.offsets.items():
            shifted = np.flatnonzero((offsets != 0) & ~table.missing(name))
            pairs = np.column_stack([table.positions_of(shifted), offsets[shifted]]).astype("<i8")
            if len(pairs):
                zones.setdefault(name, xxhash.xxh3_128()).update(pairs.data)
        labels.update(batch.labels.astype("<i2").data)
        if batch.weights is not None:
            weights.update(batch.weights.astype("<i8").data)
        ranks = _probe_ranks(rows) - rows_before
        rows_before += table.rows
        if len(ranks := ranks[(ranks >= 0) & (ranks < table.rows)]):
            probes += _row_digests(batch.take(ranks))
    names = [[column.categories for column in schema.columns if column.categories], list(map(label_key, schema.labels))]
    streams += [zones[name] for name in sorted(zones)]
    summary = json.dumps([names, [stream.hexdigest() for stream in streams]])
    return Fingerprint(rows, xxhash.xxh3_128_hexdigest(summary.encode()), Digested.ALL, tuple(probes))


def head_fingerprint(schema: Schema, head: Batch, rows: int) -> Fingerprint:
    """SHA-256 of the first rows, up to `HEAD_CELLS`. Format 1 had no other, so these bytes must never change."""
    table, digest = head.table, hashlib.sha256()
    flags = [at for at, column in enumerate(table.columns) if column.kind is Kind.BOOLEAN and not column.has_missing]
    flagged = table.matrix(flags, None if table.block is not None else np.float32)
    digest.update(np.packbits(flagged != 0).tobytes() + bytes([bool((flagged != flagged).any())]))
    for at in sorted(set(range(len(table.columns))) - set(flags)):
        column, cells = table.columns[at], table.values[at]
        if column.kind is Kind.CATEGORICAL:
            digest.update(json.dumps(column.categories).encode() + cells.astype("<i4").tobytes())
            continue
        numbers = cells.astype("<f8") + 0.0
        numbers[numbers != numbers] = np.inf
        large = [plain(value) for value in cells[(np.abs(numbers) >= EXACT_FLOAT) & (numbers != np.inf)].tolist()]
        digest.update(numbers.tobytes() + repr(large).encode())
    digest.update(json.dumps([label_key(label) for label in schema.labels]).encode())
    digest.update(head.labels.astype("<i4").tobytes())
    digest.update(b"" if head.weights is None else head.weights.astype("<i8").tobytes())
    return Fingerprint(rows, digest.hexdigest(), Digested.HEAD)
