"""Rows that can be read only once, or only from the start, copied to the temporary folder a part at a time."""

import os
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from ruleproof.errors import DataError
from ruleproof.runtime.scratch import Scratch
from ruleproof.table.numbers import Array
from ruleproof.table.raw import RawColumn, RawTable, placed

_CODEC = "lz4"


class _Span(NamedTuple):
    start: int
    length: int
    unpacked: int


@dataclass(frozen=True)
class SpooledPart:
    """Its columns are pickles that this run wrote to a folder of its own."""

    path: str
    first: int
    rows: int
    spans: Sequence[_Span]
    outline: RawTable | None = None  # for its names, once they are known

    def with_columns(self, outline: RawTable, kept: Sequence[int]) -> "SpooledPart":
        return replace(self, outline=outline, spans=[self.spans[at] for at in kept])

    def load(self, names: Sequence[str], positions: Array | None) -> Iterator[RawTable]:
        assert self.outline is not None
        columns = []
        try:
            with open(self.path, "rb") as file:
                for span in (self.spans[self.outline.index[name]] for name in names):
                    file.seek(span.start)
                    columns.append(pickle.loads(pa.decompress(file.read(span.length), span.unpacked, _CODEC)))
        except OSError as error:
            raise DataError(f"the table's copy in {self.path} cannot be read: {error.strerror}") from None
        yield placed(RawTable(list(names), columns, self.rows, typed=self.outline.typed), self.first)


class Spool:
    def __init__(self) -> None:
        self._scratch: Scratch | None = None
        self._written = 0

    def write(self, columns: Sequence[RawColumn], first: int, rows: int) -> SpooledPart:
        spans = []
        try:
            self._scratch = self._scratch or Scratch()
            self._written += 1
            with open(path := os.path.join(self._scratch.path, str(self._written)), "wb") as file:
                for column in columns:
                    data = pickle.dumps(column, pickle.HIGHEST_PROTOCOL)
                    packed = pa.compress(data, _CODEC)
                    spans.append(_Span(file.tell(), packed.size, len(data)))
                    file.write(packed)
        except OSError as error:
            folder = os.environ.get("TMPDIR") or tempfile.tempdir or "the temporary folder"
            raise DataError(
                f"cannot copy the table to {folder}: {error.strerror}; set TMPDIR to a folder with room"
            ) from None
        return SpooledPart(path, first, rows, spans)
