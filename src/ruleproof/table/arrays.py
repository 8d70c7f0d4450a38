"""Between Arrow's arrays and NumPy's or Python's.

pyarrow's own conversions import pandas wherever it is installed, which takes longer than reading a 10 MB file. These go
through the buffers instead.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleproof.table.numbers import Array, Mask

Cells = Any  # a pyarrow Array or ChunkedArray
_FIRST_SLICE = 128
_SHORT_COLUMN = 1000


def _bitmap(mask: Mask) -> Any:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def strings(words: Sequence[str | None]) -> Cells:
    encoded = [(word or "").encode(errors="backslashreplace") for word in words]
    offsets = np.zeros(len(words) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(words)), out=offsets[1:])
    present = _bitmap(np.array([word is not None for word in words], bool)) if None in words else None
    buffers = [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(words), buffers)


def scalar(word: str, kind: Any) -> Any:
    """Of this type of text."""
    return pc.cast(strings([word]), kind)[0]


def from_numpy(values: Array) -> Cells:
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    data = _bitmap(values) if values.dtype == bool else pa.py_buffer(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def chunks(cells: Cells) -> list[Cells]:
    return [chunk for chunk in (cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]) if len(chunk)]


def _values(chunk: Cells, dtype: np.dtype[Any]) -> Array:
    start, stop = chunk.offset, chunk.offset + len(chunk)
    if dtype.kind == "b":
        bits = np.unpackbits(np.frombuffer(chunk.buffers()[1], np.uint8), count=stop, bitorder="little")
        return bits[start:].view(bool)
    return np.frombuffer(chunk.buffers()[1], dtype, stop)[start:]


def to_numpy(cells: Cells, dtype: Any) -> Array:
    """`dtype` is how the cells are stored. A null gives any value."""
    parts = [_values(chunk, np.dtype(dtype)) for chunk in chunks(cells)]
    return parts[0] if len(parts) == 1 else np.concatenate([np.zeros(0, dtype), *parts])


def nulls(cells: Cells) -> Mask:
    return to_numpy(cells.is_null(), bool) if cells.null_count else np.zeros(len(cells), bool)


def to_floats(cells: Cells, dtype: Any = np.float64) -> Array:
    values = to_numpy(cells, dtype)
    return np.where(nulls(cells), np.nan, values) if cells.null_count else values


def holds(tests: Cells) -> Mask:
    """Where a test is true, and not false or null."""
    mask = to_numpy(tests, bool)
    return mask & ~nulls(tests) if tests.null_count else mask


def matches(words: Cells, pattern: str) -> Mask:
    return holds(pc.match_substring_regex(words, pattern))


def any_contains(words: Cells, part: str) -> bool:
    return bool(pc.any(pc.match_substring(words, part)).as_py())


def byte_lengths(words: Cells) -> Array:
    return to_numpy(pc.cast(pc.binary_length(words), pa.int32()), np.int32)


def where(cells: Cells, mask: Mask) -> Cells:
    return cells.filter(from_numpy(mask))


def take(cells: Cells, rows: Array) -> Cells:
    """Arrow joins all chunks to take from them, so it is given none past the last row wanted."""
    needed = cells.slice(0, int(rows.max(initial=-1)) + 1) if isinstance(cells, pa.ChunkedArray) else cells
    return needed.take(from_numpy(rows))


def coded(cells: Cells) -> tuple[Array, Cells]:
    """The distinct cells in the order in which they first come, a null among them, and each cell's place there."""
    encoded = chunks(pc.dictionary_encode(cells, null_encoding="encode"))
    if not encoded:
        return np.zeros(0, np.int32), pa.nulls(0, cells.type)
    return to_numpy(pa.chunked_array([chunk.indices for chunk in encoded]), np.int32), encoded[-1].dictionary


def each(cells: Cells) -> Iterator[Any]:
    """As Python values, made a few at a time for a caller that may stop early."""
    start, size = 0, _FIRST_SLICE
    while start < len(cells):
        yield from cells.slice(start, size).to_pylist()
        start, size = start + size, 2 * size


def head_then_all(cells: Cells, head: int) -> tuple[Cells, ...]:
    """For a test that the first few cells often settle. On a short column a second call would cost more."""
    return (cells.slice(0, head), cells) if len(cells) > _SHORT_COLUMN else (cells,)
