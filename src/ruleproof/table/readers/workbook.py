"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Sequence

from ruleproof.errors import DataError, listing, unknown
from ruleproof.table.numbers import plain
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawTable
from ruleproof.table.readers.grid import Row, grid_table, is_blank


def _as_typed(cell: object) -> object:
    """A workbook stores the 1 that was typed as 1.0, and Python would take its TRUE for 1."""
    return str(cell).lower() if isinstance(cell, bool) else plain(cell) if isinstance(cell, float) else cell


def read_workbook(data: bytes, options: ReadOptions, expected: Sequence[str]) -> RawTable:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if options.sheet is not None:
            names = [name for name in names if name.casefold() == options.sheet.casefold()]
            if not names and options.sheet.isdigit():
                names = book.sheet_names[int(options.sheet) - 1 : int(options.sheet)]
            if not names:
                raise unknown("sheet", options.sheet, book.sheet_names)
        sheets = {name: book.get_sheet_by_name(name) for name in names}
        filled = [name for name, sheet in sheets.items() if sheet.height]
        if not filled:
            raise DataError("there are no rows of data")
        name = next((name for name in filled if sheets[name].width > 1 and sheets[name].height > 1), filled[0])
        cells = sheets[name].to_python(skip_empty_area=False)
    except CalamineError as error:
        raise DataError(f"not a readable workbook: {error}") from None
    numbers = [number for number, row in enumerate(cells, 1) if not is_blank(row)]
    rows: list[Row] = [list(map(_as_typed, cells[n - 1])) for n in numbers]
    margin = min((next(at for at, cell in enumerate(row) if not is_blank([cell])) for row in rows), default=0)
    raw = grid_table([row[margin:] for row in rows], numbers, "row", options, expected)
    if len(filled) > 1:
        raw.notes.append(f"read sheet {name!r} of {listing(filled)}; --sheet picks another")
    return raw
