"""The size of each sheet of an .ods file, before calamine builds it. A few bytes can stand for millions of cells."""

import io
import zipfile
import zlib
from contextlib import suppress
from xml.parsers import expat

from ruleproof.table.raw import check_sheet_size

_CELLS = ("table:table-cell", "table:covered-table-cell")
_MOST_DIGITS = 18
_CONTENTS = ("office:value-type", "office:value", "table:formula")


def _repeats(digits: str) -> int:
    return int(digits[:_MOST_DIGITS]) if digits.isdecimal() else 1


class _Extent:
    """Follows the elements of a sheet, and checks its size at each cell that holds something."""

    def __init__(self) -> None:
        self.sheet = ""
        self.row = self.column = self.widest = 0

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if element in _CELLS:
            self.column += _repeats(attributes.get("table:number-columns-repeated", ""))
            if not attributes.keys().isdisjoint(_CONTENTS):
                self.widest = max(self.widest, self.column)
                check_sheet_size(self.sheet, self.row, self.widest)
        elif element == "table:table-row":
            self.row += _repeats(attributes.get("table:number-rows-repeated", ""))
            self.column = 0
        elif element == "table:table":
            self.sheet, self.row, self.widest = attributes.get("table:name", ""), 0, 0


def check_sizes(data: bytes) -> None:
    """A workbook of another format passes, and so does a damaged one, which calamine then refuses."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = _Extent().start
    faults = (zipfile.BadZipFile, zlib.error, KeyError, expat.ExpatError)
    with suppress(*faults), zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as content:
        parser.ParseFile(content)
