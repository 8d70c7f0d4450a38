"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ruleproof.errors import DataError, EmptyTable, listing, unknown
from ruleproof.table.numbers import plain
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable
from ruleproof.table.readers import ods
from ruleproof.table.readers.layout import TITLE_ROWS, GridRow, find_layout, is_blank
from ruleproof.table.readers.values import python_column
from ruleproof.table.readers.xlsx import SheetFiles
from ruleproof.table.text import folded, word_of


def _as_typed(cell: object) -> object:
    """A workbook stores the 1 that was typed as 1.0, and Python would take its TRUE for 1."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return plain(cell) if isinstance(cell, float) else None if cell == "" else cell


def _named_sheet(names: Sequence[str], wanted: str) -> str:
    found = [name for name in names if name.casefold() == wanted.casefold()]
    if not found and wanted.isdecimal():
        found = list(names[int(wanted) - 1 : int(wanted)])
    if not found:
        raise unknown("sheet", wanted, names)
    return found[0]


def _has_heading(sheet: Any, name: str) -> bool:
    """In the row that would be taken for the header. A sheet that describes the columns has their names lower down."""
    rows = _grid_rows(islice(sheet.iter_rows(), 2 * TITLE_ROWS))
    names = find_layout(rows, ReadOptions(header=True), Hints(), "row").names if rows else []
    return folded(name) in map(folded, names)


def _chosen_sheet(sheets: dict[str, Any], target: str | None) -> str:
    tables = [name for name, sheet in sheets.items() if sheet.width > 1 and sheet.height > 1]
    with_target = (name for name in tables if target is not None and _has_heading(sheets[name], target))
    return next(with_target, (tables or list(sheets))[0])


def _grid_rows(cells: Iterable[Sequence[Any]]) -> list[GridRow]:
    """Less any empty margin on the left."""
    rows = [(at, list(map(_as_typed, row))) for at, row in enumerate(cells) if not is_blank(row)]
    margin = min((next(at for at, cell in enumerate(row) if not is_blank([cell])) for _, row in rows), default=0)
    return [GridRow(row[margin:], at + 1, at) for at, row in rows]


def _table(rows: list[GridRow], options: ReadOptions, hints: Hints) -> RawTable:
    layout = find_layout(rows, options, hints, "row")
    body, notes = [row for row in rows if row.number >= layout.first_number], list(layout.notes)
    if hints.keeps_blank_records and body:
        filled, blank = {row.number: row for row in body}, [None] * len(body[0].cells)
        numbers = range(layout.first_number, body[-1].number + 1)
        body = [filled.get(number) or GridRow(blank, number, number - 1) for number in numbers]
    if layout.named:
        heading = layout.names[0]
        candidates = (row for row in body if (word_of(row.cells[0]) or "") == heading)
        if repeats := {row.number for row in candidates if [word_of(cell) or "" for cell in row.cells] == layout.names}:
            notes.append(f"skipped the header repeated at row {min(repeats)}")
            body = [row for row in body if row.number not in repeats]
    if not body:
        raise EmptyTable("there are no rows of data")
    cells = list(zip(*(row.cells for row in body), strict=True))
    names, kept = layout.kept_columns(np.array([not is_blank(column) for column in cells]))
    columns = [python_column(cells[at], options) for at in kept]
    places = Places.of("row", [row.number for row in body])
    return RawTable(names, columns, len(body), places, layout.named, notes=notes, header=layout.header)


def read_workbook(data: bytes, options: ReadOptions, hints: Hints) -> RawTable:
    from python_calamine import CalamineError, CalamineWorkbook

    files = SheetFiles(data)
    ods.check_sizes(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {}
        for name in book.sheet_names if options.sheet is None else [_named_sheet(book.sheet_names, options.sheet)]:
            files.check_size(name)
            if (sheet := book.get_sheet_by_name(name)).height:
                sheets[name] = sheet
        if not sheets:
            raise EmptyTable("there are no rows of data")
        name = _chosen_sheet(sheets, hints.target)
        cells = sheets[name].to_python(skip_empty_area=False)
    except CalamineError as error:
        raise DataError(f"not a readable workbook or ZIP archive: {error}") from None
    raw = _table(_grid_rows(cells), options, hints)
    raw.notes += files.notes(name)
    if len(sheets) > 1:
        raw.notes.append(f"read sheet {name!r} of {listing(sheets)}; --sheet picks another")
    return raw
