"""A ZIP archive of one table."""

import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from ruleproof import limits
from ruleproof.errors import DataError, first_line, listing

_PARTS_OF_WORKBOOKS = ("[Content_Types].xml", "mimetype", "xl/workbook.xml", "content.xml")
_TABLES = {
    ".csv", ".tsv", ".data", ".parquet", ".json", ".jsonl", ".ndjson", ".arff", ".pla", ".xlsx", ".xls", ".ods", ".sav",
    ".zsav", ".por", ".dta", ".sas7bdat", ".xpt", ".svm", ".libsvm",
}  # fmt: skip
_NOTES = ("readme", "license", "licence")


def is_archive(data: bytes) -> bool:
    """A workbook is a ZIP file too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return set(_PARTS_OF_WORKBOOKS).isdisjoint(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _is_aside(name: PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts) or name.name.lower().startswith(_NOTES)


def _table_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [each for each in archive.infolist() if not each.is_dir() and not _is_aside(PurePosixPath(each.filename))]
    tables = [each for each in files if PurePosixPath(each.filename).suffix.lower() in _TABLES] or files
    if len(tables) != 1:
        held = listing([each.filename for each in tables], 5) if tables else "no table"
        raise DataError(f"this ZIP archive holds {held}; it must hold just one table")
    if tables[0].file_size > limits.FILE_BYTES:  # zipfile unpacks no more than is stated
        raise DataError(
            f"{tables[0].filename} unpacks to over the limit of {limits.FILE_BYTES >> 30} GB; unpack it first"
        )
    if tables[0].flag_bits & 1:
        raise DataError("this ZIP archive needs a password; unpack it first")
    return tables[0]


@contextmanager
def unpacked(data: bytes) -> Iterator[tuple[str, IO[bytes]]]:
    """The table's name and its bytes. Nothing is written to disk."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(table := _table_in(archive)) as file:
            yield table.filename, file
    except (zipfile.BadZipFile, NotImplementedError, lzma.LZMAError) as error:
        raise DataError(f"not a readable ZIP archive: {first_line(error)}") from None
