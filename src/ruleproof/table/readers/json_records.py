"""JSON Lines, or one array of objects, which may be nested."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import FieldPath, RawColumn, RawTable, check_size
from ruleproof.table.readers.values import nested_columns, table_of


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise DataError(f"line {line} is nested more than {limits.NESTING} deep, which is the limit") from None
    except ValueError as error:
        raise DataError(f"line {line + getattr(error, 'lineno', 1) - 1} is not valid JSON") from None


def _lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n" if "\n" in text.strip() else "\r"), 1):
        if line.strip():
            yield number, _parsed(line, number)


def within_cell_limit(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """JSON Lines has at least the columns of its first record, and a record for each line that starts with {."""
    first, columns = next(blocks), 0
    with suppress(ValueError, RecursionError):
        columns = len(json.loads(first.partition(b"\n")[0])) if first.startswith(b"{") else 0
    records = 1
    for block in chain([first], blocks):
        records += block.count(b"\n{")
        check_size(records, columns)
        yield block


def _wrapped(record: dict[str, Any], hints: Hints) -> list[Any] | None:
    """The records of a file that is one object, as in `{"count": 2, "data": [...]}`. A model may be given one row."""
    if any(name == key or name.startswith(f"{key}.") for name in hints.names for key in record):
        return None
    lists = [value for value in record.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) != 1 and not {list, dict}.isdisjoint(map(type, record.values())):
        raise DataError("it is one JSON object; a table is an array of objects, or one object a line")
    return lists[0] if lists else None


def _records(text: str, hints: Hints) -> tuple[str, dict[int, Any]]:
    """What their numbers count, and each by its number."""
    start = text.lstrip()
    if start.startswith("["):
        return "record", dict(enumerate(_parsed(text, 1), 1))
    is_spread_out = not start.partition("\n")[0].partition("\r")[0].rstrip().endswith("}")
    records = {1: _parsed(text, 1)} if is_spread_out else dict(_lines(text))
    if (
        len(records) == 1
        and isinstance(only := next(iter(records.values())), dict)
        and (inner := _wrapped(only, hints))
    ):
        return "record", dict(enumerate(inner, 1))
    return "line", records


def read_json(text: str, options: ReadOptions, hints: Hints) -> RawTable:
    unit, records = _records(text, hints)
    names: dict[str, Any] = {}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise DataError(f"{unit} {number} is not a JSON object")
        names.update(record)
        check_size(len(records), len(names))
    columns: dict[FieldPath, RawColumn] = {}
    for name in names:
        columns |= nested_columns(name, [record.get(name) for record in records.values()], options)
        check_size(len(records), len(columns))
    return replace(table_of(columns.items(), len(records) if columns else 0), places=Places.of(unit, list(records)))
