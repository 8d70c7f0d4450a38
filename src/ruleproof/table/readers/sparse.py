"""Sparse tables: SciPy's matrices, pandas' sparse frames and LIBSVM files. A column is made dense only when read."""

import io
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, first_line, missing_extra
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.ragged import Ragged
from ruleproof.table.raw import RawColumn, RawTable, distinct_names
from ruleproof.table.readers.frames import read_frame
from ruleproof.table.readers.values import array_column
from ruleproof.table.text import folded

_DENSE_CELLS = 10_000_000  # a table is read whole if it has no more,
_CELLS_A_SET_CELL = 5  # or no more than so many for each one that is set
_MOST_DENSE_COLUMNS = 50_000
_FEW_COLUMNS = 150  # as about so many would be picked in any case
_NUMBERED = re.compile(r"column(0|[1-9][0-9]{0,17})")
_NUMBER = rb"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"
_LIBSVM_LINE = re.compile(rb"%s(?:[ \t]+qid:[0-9]+)?((?:[ \t]+[0-9]+:%s)*)[ \t]*(?:#.*)?" % (_NUMBER, _NUMBER))
_LINES_JUDGED = 20
_LABEL = "label"


class SparseTable(ABC):
    rows: int
    width: int
    set_cells: int

    @abstractmethod
    def place_of(self, name: str) -> int | None: ...

    @abstractmethod
    def by_row(self) -> Ragged:
        """The places of each row's cells that are set."""

    @abstractmethod
    def read(self, places: Sequence[int]) -> RawTable:
        """Just these columns."""

    @property
    def dense_places(self) -> list[int]:
        """Of the columns that are always read. The last may be the label."""
        return [self.width - 1]

    @property
    def is_small(self) -> bool:
        most = max(_DENSE_CELLS, _CELLS_A_SET_CELL * self.set_cells)
        return self.width <= _FEW_COLUMNS or (self.rows * self.width <= most and self.width <= _MOST_DENSE_COLUMNS)

    def places_of(self, names: Iterable[str]) -> set[int]:
        return {place for name in names if (place := self.place_of(name)) is not None}

    def narrowed(self, places: Iterable[int]) -> RawTable:
        """With these columns too, and a count of the others."""
        every = sorted({*places, *self.dense_places})
        return replace(self.read(every), sparse_columns=max(0, self.width - len(every)))

    def whole(self) -> RawTable:
        return self.narrowed(range(self.width))


class _DenseWhenRead(Sequence[RawColumn]):
    def __init__(self, by_column: Any, options: ReadOptions) -> None:
        self._by_column, self._options = by_column, options

    def __len__(self) -> int:
        return int(self._by_column.shape[1])

    def __getitem__(self, at: Any) -> Any:
        matrix = self._by_column
        start, stop = matrix.indptr[range(len(self))[at] :][:2]
        cells = np.zeros(matrix.shape[0], matrix.dtype)
        cells[matrix.indices[start:stop]] = matrix.data[start:stop]
        return array_column(cells, self._options)


class _Matrix(SparseTable):
    def __init__(self, matrix: Any, options: ReadOptions, first_number: int = 1) -> None:
        if matrix.ndim != 2:
            raise DataError(f"a sparse table has two dimensions, not the shape {matrix.shape}")
        _check_width(matrix.shape[1])
        self.matrix, self.options, self.first_number = matrix.tocsr(), options, first_number
        (self.rows, self.width), self.set_cells = matrix.shape, matrix.nnz

    def place_of(self, name: str) -> int | None:
        match = _NUMBERED.fullmatch(folded(name))
        return place if match and 0 <= (place := int(match[1]) - self.first_number) < self.matrix.shape[1] else None

    def by_row(self) -> Ragged:
        matrix = self.matrix
        if not matrix.has_canonical_format or not matrix.data.all():
            matrix = matrix.copy()
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        return Ragged(matrix.indptr.astype(np.int64), matrix.indices)

    def read(self, places: Sequence[int]) -> RawTable:
        some, names = self.matrix[:, list(places)], [f"column{place + self.first_number}" for place in places]
        if self.rows * len(places) <= _DENSE_CELLS:
            return replace(read_frame(some.toarray(), self.options), names=names)
        by_column = some.tocsc()
        by_column.sum_duplicates()
        return RawTable(names, _DenseWhenRead(by_column, self.options), self.rows, named=False)


class _Labelled(_Matrix):
    """With the labels as one more column."""

    def __init__(self, matrix: Any, labels: Array, lines: Places, options: ReadOptions, first_number: int) -> None:
        super().__init__(matrix, options, first_number)
        self.labels, self.lines, self.width = labels, lines, self.width + 1

    def read(self, places: Sequence[int]) -> RawTable:
        raw = super().read([place for place in places if place < self.width - 1])
        labels = [self.labels] if self.width - 1 in places else []
        return RawTable(raw.names + [_LABEL] * len(labels), [*raw.columns, *labels], self.rows, self.lines)


class _Frame(SparseTable):
    def __init__(self, frame: Any, options: ReadOptions) -> None:
        _check_width(frame.shape[1])
        self.frame, self.options, (self.rows, self.width) = frame, options, frame.shape
        self.names = distinct_names(list(map(str, frame.columns)))
        stored = (getattr(cells.array, "sp_index", None) for _, cells in frame.items())
        self._set_rows = [None if index is None else index.to_int_index().indices for index in stored]
        self.set_cells = sum(self.rows if rows is None else len(rows) for rows in self._set_rows)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {spell(name): place for spell in (folded, str) for place, name in enumerate(self.names)}

    def place_of(self, name: str) -> int | None:
        return self._places.get(name, self._places.get(folded(name)))

    @property
    def dense_places(self) -> list[int]:
        return [*(place for place, rows in enumerate(self._set_rows) if rows is None), self.width - 1]

    def by_row(self) -> Ragged:
        by_column = [np.zeros(0, np.int32) if rows is None else rows for rows in self._set_rows]
        rows, places = (
            np.concatenate(by_column),
            np.arange(self.width, dtype=np.int32).repeat(list(map(len, by_column))),
        )
        return Ragged.of(np.bincount(rows, minlength=self.rows), places[np.argsort(rows, kind="stable")])

    def read(self, places: Sequence[int]) -> RawTable:
        some = self.frame.iloc[:, list(places)].set_axis([self.names[place] for place in places], axis="columns")
        return read_frame(some, self.options)


def _check_width(columns: int) -> None:
    if columns > limits.SPARSE_COLUMNS:
        raise DataError(f"the table has {columns:,} columns; the limit for a sparse one is {limits.SPARSE_COLUMNS:,}")


def sparse_table(data: Any, options: ReadOptions) -> SparseTable | None:
    """None if it is neither a sparse matrix nor a frame with sparse columns. Neither library is imported to tell."""
    scipy, pandas = sys.modules.get("scipy.sparse"), sys.modules.get("pandas")
    if scipy is not None and scipy.issparse(data):
        return _Matrix(data, options)
    is_frame = pandas is not None and isinstance(data, pandas.DataFrame)
    return _Frame(data, options) if is_frame and any(hasattr(kind, "fill_value") for kind in data.dtypes) else None


def _lines_of_data(text: bytes) -> Iterable[tuple[int, bytes]]:
    lines = enumerate(map(bytes.strip, text.splitlines()), 1)
    return ((number, line) for number, line in lines if line and not line.startswith(b"#"))


def is_libsvm(head: bytes, name: str) -> bool:
    """A number and one time of day would read the same, so without the file's ending some line needs two cells."""
    if name.endswith((".svm", ".libsvm", ".svmlight")):
        return True
    cells = 0
    for _, line in islice(_lines_of_data(head.rpartition(b"\n")[0] or head), _LINES_JUDGED):
        if (match := _LIBSVM_LINE.fullmatch(line)) is None:
            return False
        cells = max(cells, match[1].count(b":"))
    return cells > 1


def read_libsvm(text: bytes, options: ReadOptions, names: Sequence[str]) -> SparseTable:
    """Columns keep the file's numbers. Those of a model's `names` that no line has are zero."""
    try:
        from sklearn.datasets import load_svmlight_file
    except ImportError:
        raise missing_extra("a LIBSVM file", "sklearn") from None
    try:
        matrix, labels = load_svmlight_file(io.BytesIO(text.replace(b"\r", b"\n")), zero_based=True)
    except (ValueError, OverflowError) as error:
        odd = (number for number, line in _lines_of_data(text) if not _LIBSVM_LINE.fullmatch(line))
        where = "" if (number := next(odd, None)) is None else f" at line {number}"
        raise DataError(f"not a readable LIBSVM file{where}: {first_line(error)}") from None
    numbers = [int(match[1]) for name in names if (match := _NUMBERED.fullmatch(name))]
    _check_width(width := max(2, matrix.shape[1], max(numbers, default=0) + 1))
    matrix.resize((len(labels), width))
    first = 0 if 0 in numbers or 0 in matrix.indices else 1
    lines = Places.of("line", [number for number, _ in _lines_of_data(text)])
    return _Labelled(matrix[:, first:], labels, lines, options, first)
