"""Nested records as columns such as `user.plan`. The fields of a list of records are lists."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc
from pyarrow import types

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table.arrays import Cells
from ruleproof.table.numbers import widened
from ruleproof.table.raw import FieldPath, check_size
from ruleproof.table.text import python_value

LISTS = (list, set, frozenset, np.ndarray)
_EACH = None  # the step of a path that goes into every record of a list


def _check_depth(path: FieldPath) -> None:
    if len(path) > limits.NESTING:
        raise DataError(f"column {path[0]!r} is nested more than {limits.NESTING} deep, which is the limit")


def name_of(path: FieldPath) -> str:
    return ".".join(step for step in path if step is not _EACH)


def nested_among(paths: Sequence[FieldPath]) -> dict[str, FieldPath]:
    """By name, which no other column may have."""
    nested = {name_of(path): path for path in paths if len(path) > 1}
    for path in paths if nested else ():
        if nested.get(name_of(path), path) != path:
            raise DataError(f"two fields would both be the column {name_of(path)!r}; rename one")
    return nested


def _plain(value: Any) -> Any:
    """Of a value that JSON lacks. A set has no order of its own."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, np.ndarray | np.generic):
        return (widened(np.asarray(value)) if value.dtype.kind == "f" else value).tolist()
    return None if python_value(value) is None else str(value)


def as_json(cell: Any) -> Any:
    """If it is a list or a record."""
    if not isinstance(cell, (*LISTS, dict)):
        return cell
    try:
        return json.dumps(cell, ensure_ascii=False, default=_plain)
    except (RecursionError, ValueError, TypeError):
        raise DataError("a cell holds a list that is nested too deeply, or has keys that are not text") from None


def _has_records(cell: Any) -> bool:
    return isinstance(cell, LISTS) and any(isinstance(item, Mapping) for item in cell)


def _cells_in(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    _check_depth(path)
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _cells_in(inner, (*path, str(key)))
    elif _has_records(value):
        gathered: dict[FieldPath, list[Any]] = {}
        for item in value:
            for inner_path, cell in _cells_in(item, (*path, _EACH) if isinstance(item, Mapping) else path):
                gathered.setdefault(inner_path, []).extend(cell if isinstance(cell, LISTS) else [cell])
        yield from gathered.items()
    else:
        yield path, value


def _is_void(cell: Any) -> bool:
    return len(cell) == 0 if isinstance(cell, LISTS) else python_value(cell) is None


def fields_of(name: str, cells: Sequence[Any]) -> dict[FieldPath, Sequence[Any]]:
    """Of one column of Python's values. It stays itself only if some cell is no record, and is not empty."""
    kinds = set(map(type, cells))
    has_lists = any(issubclass(kind, LISTS) for kind in kinds)
    if not any(issubclass(kind, Mapping) for kind in kinds) and not (has_lists and any(map(_has_records, cells))):
        return {(name,): cells}
    fields: dict[FieldPath, list[Any]] = {}
    for row, cell in enumerate(cells):
        for path, value in _cells_in(cell, (name,)):
            if path not in fields:
                check_size(len(cells), len(fields) + 1)
                fields[path] = [None] * len(cells)
            fields[path][row] = value
    outer = {path[:depth] for path in fields for depth in range(1, len(path))}
    for path, values in fields.items():
        lists = fields.get(path[: path.index(_EACH)], ()) if _EACH in path else ()
        for row in (row for row, cell in enumerate(lists) if isinstance(cell, LISTS) and values[row] is None):
            values[row] = []  # an empty list of records is not a missing one
    return {path: values for path, values in fields.items() if path not in outer or not all(map(_is_void, values))}


def is_list_type(kind: Any) -> bool:
    return any(
        test(kind) for test in (types.is_list, types.is_large_list, types.is_fixed_size_list, types.is_list_view)
    )


def _paths_in(kind: Any, path: FieldPath) -> Iterator[FieldPath]:
    _check_depth(path)
    if types.is_struct(kind):
        for field in kind:
            yield from _paths_in(field.type, (*path, field.name))
    elif is_list_type(kind) and types.is_struct(kind.value_type):
        yield from _paths_in(kind.value_type, (*path, _EACH))
    else:
        yield path


def stored_paths(fields: Iterable[Any]) -> list[tuple[int, FieldPath]]:
    """Of Arrow's fields, each with the place of its outermost one."""
    return [(at, path) for at, field in enumerate(fields) for path in _paths_in(field.type, (field.name,))]


def stored_field(cells: Cells, path: FieldPath) -> Cells | list[Any]:
    """Of the outermost column's cells. One that lies in a list comes as Python's values."""
    for depth, step in enumerate(path[1:], 1):
        if step is _EACH:
            lists = cells.to_pylist()
            return [
                None if records is None else dict(_cells_in(records, path[:depth])).get(path, []) for records in lists
            ]
        cells = pc.struct_field(cells, [cells.type.get_field_index(step)])
    return cells
