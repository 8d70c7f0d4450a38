"""From a path, a data frame or an array to a raw table."""

import gzip
import os
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruleproof.errors import DataError
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawTable
from ruleproof.table.readers.arff import read_arff
from ruleproof.table.readers.delimited import decode, read_delimited
from ruleproof.table.readers.frames import read_frame
from ruleproof.table.readers.pla import read_pla
from ruleproof.table.readers.records import read_json, read_parquet
from ruleproof.table.readers.workbook import read_workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def read_head(path: str, size: int) -> bytes:
    try:
        with gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb") as file:
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _contents(path: str) -> bytes:
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        return gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _read_file(path: str, options: ReadOptions, expected: Sequence[str], target: str | None) -> RawTable:
    data = _contents(path)
    if data[:4] == b"PAR1":
        return read_parquet(data)
    if data[:4] in _WORKBOOK_STARTS:
        return read_workbook(data, options, expected)
    text, notes = decode(data, options.encoding)
    lines = (line.strip().lower() for line in text[:200_000].splitlines())
    first = next((line for line in lines if line and line[0] not in "#%"), "")
    if not text.strip():
        raise DataError("the file is empty")
    if first.startswith("@relation"):
        raw = read_arff(text)
    elif first.split()[:1] in ([".i"], [".o"], [".type"], [".model"], [".mv"]) or path.lower().endswith(".pla"):
        raw = read_pla(text, target)
    elif first[:2] in ('{"', "{ ", "[{", "[", "{") or path.lower().endswith((".json", ".jsonl", ".ndjson")):
        raw = read_json(text)
    else:
        raw = read_delimited(text, options, expected)
    raw.notes[:0] = notes
    return raw


def read_raw(data: Any, options: ReadOptions, expected: Sequence[str] = (), target: str | None = None) -> RawTable:
    """`expected` holds a model's column names, which tell a header from a first row."""
    if not is_path(data):
        raw = read_frame(data)
        if not raw.rows or not raw.names:
            raise DataError(f"the table has no {'columns' if raw.rows else 'rows'}")
        return raw
    path = os.fspath(data)
    try:
        raw = _read_file(path, options, expected, target)
        if not raw.rows:
            raise DataError("there are no rows of data")
    except DataError as error:
        raise DataError(f"{'standard input' if path == '-' else path}: {error}") from None
    return raw
