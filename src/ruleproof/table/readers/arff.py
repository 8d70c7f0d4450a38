"""Weka's ARFF. SciPy's reader and liac-arff both stop at the stray tabs and commas of published files."""

import re

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable, Text

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*,")


def _unquoted(word: str) -> str:
    word = word.strip()
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if re.fullmatch(_QUOTED, word) else word


def _cells(line: str) -> list[str]:
    return [_unquoted(cell) for cell in _CELL.findall(line + ",")]


def _sparse_row(line: str, defaults: list[str], number: int) -> list[str]:
    row = list(defaults)
    for at, value in re.findall(rf"(\d+)\s+({_QUOTED}|[^,}}]+)", line):
        if int(at) >= len(row):
            raise DataError(f"line {number} names attribute {at}, past the last one")
        row[int(at)] = _unquoted(value)
    return row


def read_arff(text: str) -> RawTable:
    names: list[str] = []
    nominal: list[list[str]] = []
    rows, numbers, in_data = [], [], False
    for number, line in enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), 1):
        if not line or line.startswith("%"):
            continue
        if in_data:
            sparse = line.startswith("{")
            row = _sparse_row(line, [(values or ["0"])[0] for values in nominal], number) if sparse else _cells(line)
            if len(row) < len(names) or any(row[len(names) :]):
                raise DataError(f"line {number} has {len(row)} cells where the table has {len(names)} columns")
            rows.append([None if cell == "?" else cell for cell in row[: len(names)]])
            numbers.append(number)
        elif attribute := _ATTRIBUTE.match(line):
            if attribute[2].lower().startswith("relational"):
                raise DataError(f"line {number} declares a relational attribute, which is not a column")
            names.append(_unquoted(attribute[1]))
            nominal.append(_cells(attribute[2][1:].rpartition("}")[0]) if attribute[2].startswith("{") else [])
        else:
            in_data = line.lower().startswith("@data")
    columns = [Text.of(cells, bool(values)) for cells, values in zip(zip(*rows, strict=True), nominal, strict=False)]
    return RawTable(names, columns, len(rows) if names else 0, Places("line", numbers=np.array(numbers)))
