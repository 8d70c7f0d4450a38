"""JSON Lines, or one array of objects."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from ruleproof.errors import DataError
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable, check_size
from ruleproof.table.readers.values import python_column


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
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


def read_json(text: str, options: ReadOptions) -> RawTable:
    is_array = text.lstrip().startswith("[")
    unit = "record" if is_array else "line"
    records: dict[int, dict[str, Any]] = {}
    names: dict[str, Any] = {}
    for number, record in enumerate(_parsed(text, 1), 1) if is_array else _lines(text):
        if not isinstance(record, dict) or not {list, dict}.isdisjoint(map(type, record.values())):
            raise DataError(f"{unit} {number} is not a flat JSON object of one value a column")
        records[number] = record
        names.update(record)
        check_size(len(records), len(names))
    columns = [python_column([record.get(name) for record in records.values()], options) for name in names]
    places = Places.of(unit, list(records))
    return RawTable(list(names), columns, len(records) if names else 0, places)
