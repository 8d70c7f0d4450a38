"""Parquet and JSON Lines."""

import json
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.numbers import number_text
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable, Text
from ruleproof.table.readers.frames import nullable_column

INTEGER_TYPES = {prefix + name for prefix in ("", "U") for name in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")}
_NUMPY_TYPES = INTEGER_TYPES | {"BOOLEAN", "DATE", "TIMESTAMP", "TIMESTAMP_NS", "VARCHAR"}


@cache
def _database(process: int) -> Any:
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_external_file_cache = false")  # it would hold on to a large file's pages
    return connection


def connect() -> Any:
    """A connection of the caller's own. Opening a database costs far more, so each process has one."""
    connection = _database(os.getpid()).cursor()
    connection.execute("SET enable_progress_bar = false")
    return connection


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sql_literal(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(
        value, int | float
    ):  # with an exponent DuckDB reads a double, and would otherwise round through DECIMAL
        text = number_text(value)
        return f"{text}e0" if "." in text and "e" not in text else text
    return "'" + str(value).replace("'", "''") + "'"


def readable(name: str, sql_type: str) -> str:
    """The column as a type that reaches NumPy unrounded."""
    if sql_type in ("FLOAT", "DOUBLE"):  # to ruleproof NaN is missing, and to DuckDB the largest number
        return f"CASE WHEN isnan({quoted(name)}) THEN NULL ELSE {quoted(name)} END AS {quoted(name)}"
    if sql_type in _NUMPY_TYPES:
        return quoted(name)
    if sql_type.startswith("TIMESTAMP"):
        return f"make_timestamp(epoch_us({quoted(name)})) AS {quoted(name)}"
    return f"CAST({quoted(name)} AS VARCHAR) AS {quoted(name)}"


def first_line(error: Exception) -> str:
    return str(error).strip().splitlines()[0]


def read_parquet(data: bytes) -> RawTable:
    import duckdb

    with tempfile.TemporaryDirectory() as folder, connect() as connection:
        (path := Path(folder, "table.parquet")).write_bytes(data)
        try:
            relation = connection.read_parquet(str(path))
            columns = ", ".join(map(readable, relation.columns, map(str, relation.types)))
            arrays = relation.project(columns).fetchnumpy()
        except duckdb.Error as error:
            raise DataError(f"not a readable Parquet file: {first_line(error).replace(str(path), '')}") from None
    cells = [nullable_column(array) for array in arrays.values()]
    return RawTable([name.strip() for name in arrays], cells, len(cells[0]), Places("row", 1))


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"line {line + getattr(error, 'lineno', 1) - 1} is not valid JSON") from None


def read_json(text: str) -> RawTable:
    if text.lstrip().startswith("["):
        records, unit = dict(enumerate(_parsed(text, 1), 1)), "record"
    else:
        lines = enumerate(text.split("\n"), 1)
        records = {number: _parsed(line, number) for number, line in lines if line.strip()}
        unit = "line"
    for number, record in records.items():
        if not isinstance(record, dict) or any(isinstance(cell, list | dict) for cell in record.values()):
            raise DataError(f"{unit} {number} is not a flat JSON object of one value a column")
    names = dict.fromkeys(name for record in records.values() for name in record)
    columns = [Text.of([record.get(name) for record in records.values()]) for name in names]
    places = Places(unit, numbers=np.array(list(records)))
    return RawTable([name.strip() for name in names], columns, len(records) if names else 0, places)
