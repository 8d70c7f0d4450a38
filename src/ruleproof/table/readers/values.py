"""Columns from NumPy's arrays and Python's values."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.dates import Moments
from ruleproof.table.numbers import EXACT_FLOAT, Array, is_narrow_float
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import FieldPath, RawColumn, RawTable
from ruleproof.table.readers.nested import LISTS, as_json, fields_of, name_of, nested_among
from ruleproof.table.text import Text

_NONE = type(None)


def _numbers(cells: Sequence[Any]) -> Array | None:
    """If they are all numbers or None, and one array holds them unrounded."""
    types = set(map(type, cells)) - {_NONE}
    with suppress(OverflowError):
        if types == {int}:
            whole = np.array([cell or 0 for cell in cells], np.int64)
            return np.ma.masked_array(whole, [cell is None for cell in cells]) if None in cells else whole
        if float in types and types <= {int, float}:
            floats = np.array(cells, np.float64)
            return None if int in types and (np.abs(floats) >= EXACT_FLOAT).any() else floats
    return None


def python_column(cells: Sequence[Any], options: ReadOptions) -> RawColumn:
    if not options.reads.as_written:
        cells = [float(cell) if isinstance(cell, np.floating) else cell for cell in cells]
    if options.reads.unpacks and any(issubclass(kind, (*LISTS, dict)) for kind in set(map(type, cells))):
        cells = list(map(as_json, cells))
    numbers = _numbers(cells) if options.reads.keep_types else None
    return Text.of(cells, keep_types=options.reads.keep_types) if numbers is None else numbers


def float_column(cells: Array, options: ReadOptions) -> Array:
    """A narrow float stays narrow for now, as that tells which decimal it stands for."""
    return cells if is_narrow_float(cells) and options.reads.as_written else cells.astype(np.float64, copy=False)


def array_column(cells: Array, options: ReadOptions) -> RawColumn:
    kind = cells.dtype.kind
    if kind == "c":
        raise DataError("complex numbers have no order, so no rule can test them")
    if kind not in "biufmM":
        return python_column(cells.tolist(), options)
    if not np.ma.is_masked(cells):
        cells = np.asarray(cells)
    elif kind not in "biu":
        cells = np.ma.filled(cells, np.nan if kind == "f" else np.array(["NaT"], cells.dtype)[0])
    if kind == "M":
        return Moments.of(cells)
    return float_column(cells, options) if kind == "f" else cells


def nested_columns(name: str, cells: Sequence[Any], options: ReadOptions) -> dict[FieldPath, RawColumn]:
    """One for each field, if the cells are records."""
    fields = fields_of(name, cells) if options.reads.unpacks else {(name,): cells}
    return {path: python_column(values, options) for path, values in fields.items()}


def table_of(columns: Iterable[tuple[FieldPath, RawColumn]], rows: int) -> RawTable:
    pairs = list(columns)
    paths = [path for path, _ in pairs]
    return RawTable(list(map(name_of, paths)), [cells for _, cells in pairs], rows, paths=nested_among(paths))
