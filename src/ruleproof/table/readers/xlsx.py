"""What calamine does not tell of an .xlsx sheet: its size before it is built, and the cells that it gives as empty."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table.raw import check_sheet_size
from ruleproof.wording import counted

_LETTERS = 26
_CELL = rb'<(?:\w+:)?c r="([A-Z]+\d+)"'
_ERROR = re.compile(_CELL + rb'[^>]*? t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>(?!#N/A<)([^<]*)<')
_UNCALCULATED = re.compile(_CELL + rb'(?![^>]*? t="str")[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * _LETTERS**at for at, letter in enumerate(reversed(letters)))


class SheetFiles:
    """Knows nothing of a workbook in another format."""

    def __init__(self, data: bytes) -> None:
        self._paths: dict[str, str] = {}
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            if sum(entry.file_size for entry in self._archive.infolist()) > limits.FILE_BYTES:
                raise DataError(f"it unzips to more than the limit of {limits.FILE_BYTES >> 30} GB; save it as CSV")
            links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
            book = ElementTree.fromstring(self._archive.read("xl/workbook.xml"))
        except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError):
            return
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in book.iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            self._paths[sheet.get("name", "")] = posixpath.join("xl", targets.get(link, "")).lstrip("/")

    def _xml(self, sheet: str) -> bytes:
        try:
            return self._archive.read(self._paths[sheet]) if sheet in self._paths else b""
        except (zipfile.BadZipFile, zlib.error, KeyError):
            return b""

    def check_size(self, sheet: str) -> None:
        """One cell in a far corner would make calamine build every cell up to it. Empty cells close at once."""
        xml = self._xml(sheet)
        filled = re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>]*+(?<!/)>', xml)
        if filled:
            columns = max(map(_column_number, {letters for letters, _ in filled}))
            check_sheet_size(sheet, int(filled[-1][1]), columns)

    def notes(self, sheet: str) -> Iterator[str]:
        xml = self._xml(sheet)
        if errors := _ERROR.findall(xml) if b't="e"' in xml else []:
            place, error = (part.decode(errors="replace") for part in errors[0])
            yield f"read {counted(len(errors), 'cell')} with an error as missing, starting with {error} at {place}"
        if formulas := _UNCALCULATED.findall(xml) if b"<f" in xml else []:
            yield (
                f"read {counted(len(formulas), 'formula')} with no stored value as missing, starting at "
                f"{formulas[0].decode()}; open the workbook in a spreadsheet program and save it again"
            )
