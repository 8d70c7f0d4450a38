"""From a file to a raw table. Its format is told from its content."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, Any

from ruleproof import limits
from ruleproof.errors import DataError, EmptyTable, is_out_of_memory
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.raw import RawTable
from ruleproof.table.readers import decoding, parquet
from ruleproof.table.readers.archive import is_archive, unpacked
from ruleproof.table.readers.arff import read_arff
from ruleproof.table.readers.delimited import DelimitedFile
from ruleproof.table.readers.json_records import read_json, within_cell_limit
from ruleproof.table.readers.parquet import ParquetReader
from ruleproof.table.readers.pla import read_pla
from ruleproof.table.readers.sparse import SparseTable, is_libsvm, read_libsvm
from ruleproof.table.readers.statistical import read_statistical, statistical_format
from ruleproof.table.readers.workbook import read_workbook

STANDARD_INPUT = "-"
_GZIP = b"\x1f\x8b"
_GZIP_SIZE_BYTES = 4
_MOST_COMPRESSION = 1032  # that deflate can reach
_WITHIN = "//within//"  # joins the path of an archive and the name of its table
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document, not a table",
    rb"\s*(?i:<!doctype html|<html|<\?xml)": "HTML or XML, which ruleproof does not read; save the table as CSV",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, and not by gzip or ZIP; unpack it first",
    rb"SQLite format 3\0|.{8}DUCK.\0": "a database; export the table as CSV or Parquet",
    rb"(?:ARROW1|FEA1).{0,100}\0": "an Arrow file; save it as Parquet",
}
_FIRST_LINE = re.compile(rb"(?:\s*+[#%][^\r\n]*+)*+\s*+([^\r\n]{0,100})")
_FIRST_BYTES = 200_000
_PLA_WORDS = (b".i", b".o", b".type", b".model", b".mv")

OpenFile = RawTable | SparseTable | DelimitedFile | ParquetReader  # the last two are not yet read


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


@contextmanager
def about(name: str) -> Iterator[None]:
    """Errors say which file they are about."""
    try:
        yield
    except DataError as error:
        raise type(error)(f"{name}: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        if is_out_of_memory(error):
            raise MemoryError from None
        raise DataError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _within_limit(blocks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        if (size := size + len(block)) > limits.FILE_BYTES:
            raise _too_large()
        yield block


def _too_large() -> DataError:
    return DataError(f"larger than the limit of {limits.FILE_BYTES >> 30} GB; only CSV and Parquet files stream")


def _check_stored_size(path: str) -> None:
    """Before any of it is held. A gzip file ends with its size less a multiple of 4 GB, so it may need counting."""
    if (size := os.path.getsize(path)) > limits.FILE_BYTES:
        raise _too_large()
    with open(path, "rb") as file:
        if file.read(len(_GZIP)) != _GZIP or size * _MOST_COMPRESSION <= limits.FILE_BYTES:
            return
        file.seek(-_GZIP_SIZE_BYTES, os.SEEK_END)
        if int.from_bytes(file.read(), "little") > limits.FILE_BYTES:
            raise _too_large()
    with gzip.open(path) as unzipped:
        if unzipped.seek(limits.FILE_BYTES + 1) > limits.FILE_BYTES:
            raise _too_large()


def _whole(path: str, blocks: Iterable[bytes]) -> bytes:
    if path != STANDARD_INPUT and os.path.isfile(path):
        _check_stored_size(path)
    return b"".join(_within_limit(blocks))


def _text_file(path: str, file: IO[bytes], options: ReadOptions, hints: Hints) -> OpenFile:
    notes: list[str] = []
    blocks = decoding.utf8_blocks(file, options.encoding, notes)
    head = b""
    for block in blocks:
        if len(head := head + block) >= _FIRST_BYTES:
            break
    if len(head) < _FIRST_BYTES and not head.strip():
        raise EmptyTable("the file is empty")
    match = _FIRST_LINE.match(head)
    first = match[1].lower().strip() if match else b""
    text, name = chain([head], blocks), path.lower().removesuffix(".gz")
    if first.startswith(b"@relation"):
        raw = read_arff(_whole(path, text).decode(), options)
    elif (first.split() or [b""])[0] in _PLA_WORDS or name.endswith(".pla"):
        raw = read_pla(_whole(path, text).decode(), hints)
    elif first[:2] in (b'{"', b"{ ", b"[{", b"[", b"{") or name.endswith((".json", ".jsonl", ".ndjson")):
        raw = read_json(_whole(path, within_cell_limit(text)).decode(), options, hints)
    elif is_libsvm(head, name):
        return read_libsvm(_whole(path, text), options, hints.names)
    else:
        return DelimitedFile(text, options, hints, notes)
    if not raw.rows:
        raise EmptyTable("there are no rows of data")
    raw.notes[:0] = notes
    return raw


@contextmanager
def _opened(path: str, file: Any, options: ReadOptions, hints: Hints, *, is_stored: bool) -> Iterator[OpenFile]:
    """`is_stored` says that the path leads to these very bytes."""
    start = file.peek(_FIRST_BYTES)
    rest = iter(lambda: file.read(decoding.BLOCK_BYTES), b"")
    if parquet.is_parquet(path, start):
        yield ParquetReader(path, options) if is_stored else ParquetReader(_whole(path, rest), options).whole()
    elif start.startswith(_WORKBOOKS):
        if not is_archive(data := _whole(path, rest)):
            yield read_workbook(data, options, hints)
            return
        if _WITHIN in path:
            raise DataError("it holds another archive; unpack it first")
        with unpacked(data) as (name, inner):
            buffered = io.BufferedReader(inner)  # type: ignore[type-var]
            with _opened(path + _WITHIN + name, buffered, options, hints, is_stored=False) as table:
                yield table
    elif (kind := statistical_format(start)) is not None:
        yield read_statistical(kind, _whole(path, rest), path, options)
    elif other := next((what for magic, what in _OTHER_FORMATS.items() if re.match(magic, start, re.DOTALL)), None):
        raise DataError(f"this is {other}")
    else:
        yield _text_file(path, file, options, hints)


@contextmanager
def open_file(path: str, options: ReadOptions, hints: Hints) -> Iterator[OpenFile]:
    with ExitStack() as stack:
        if path == STANDARD_INPUT and sys.stdin is None:
            raise DataError("it is closed")
        file: Any = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open(path, "rb"))
        file = file if hasattr(file, "peek") else io.BufferedReader(file)
        is_stored = path != STANDARD_INPUT and os.path.isfile(path)
        if file.peek(len(_GZIP)).startswith(_GZIP):
            file, is_stored = stack.enter_context(gzip.GzipFile(fileobj=file)), False
        yield stack.enter_context(_opened(path, file, options, hints, is_stored=is_stored))
