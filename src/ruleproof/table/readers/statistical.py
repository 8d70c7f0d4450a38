"""The files of SPSS, Stata and SAS, with their value labels and declared missing values."""

import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ruleproof.errors import DataError, first_line, missing_extra
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawColumn, RawTable, check_size
from ruleproof.table.readers.arrow import declared
from ruleproof.table.readers.values import python_column
from ruleproof.table.text import word_of

_TRANSPORT_RECORD = 80  # bytes
# How each kind of file starts, by the name that pyreadstat has for it
_STARTS = {
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb".{0,60}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\x00-\x08]",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}


def statistical_format(start: bytes) -> str | None:
    return next((kind for kind, magic in _STARTS.items() if re.match(magic, start, re.DOTALL)), None)


def _catalog_beside(path: str) -> str | None:
    """SAS keeps its value labels in a file of their own."""
    candidates = Path(path).with_name(f"{Path(path).stem}.sas7bcat"), Path(path).with_name("formats.sas7bcat")
    return next((str(file) for file in candidates if file.is_file()), None)


def _shortest(cell: Any) -> Any:
    """Stata's usual float has 32 bits, and stands for its shortest decimal."""
    return float(str(np.float32(cell))) if isinstance(cell, float) else cell


def _labelled(cells: Sequence[Any], labels: Mapping[Any, str], options: ReadOptions) -> RawColumn:
    """Categories in the order of their codes. A scale or measure with labels on only a few values stays numbers."""
    present = {cell for cell in cells if cell is not None and cell == cell and cell != ""}
    if 2 * len(present & labels.keys()) <= len(present):
        return python_column(cells, options)
    words = {code: labels.get(code) or word_of(code) or "" for code in sorted(present)}
    order = tuple(dict.fromkeys(word.strip() for word in words.values()))
    return declared(python_column([words.get(cell) for cell in cells], options), order)


def read_statistical(kind: str, data: bytes, path: str, options: ReadOptions) -> RawTable:
    try:
        import pyreadstat
    except ImportError:
        raise missing_extra("a file of SPSS, Stata or SAS", "stats") from None
    if kind == "xport" and len(data) % _TRANSPORT_RECORD:  # it does not state its rows
        raise DataError("not a readable file of SPSS, Stata or SAS: it is cut short")
    read = getattr(pyreadstat, f"read_{kind}")
    try:
        _, facts = read(io.BytesIO(data), metadataonly=True, output_format="dict")
        check_size(facts.number_rows or 0, facts.number_columns)
        cells, facts = read(io.BytesIO(data), output_format="dict")
        labels = facts.variable_value_labels
        if kind == "sas7bdat" and (catalog := _catalog_beside(path)):
            formats = pyreadstat.read_sas7bcat(catalog, output_format="dict")[1].value_labels
            labels = {name: formats.get(used, {}) for name, used in facts.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise DataError(f"not a readable file of SPSS, Stata or SAS: {first_line(error)}") from None
    narrow = {name for name, stored in facts.readstat_variable_types.items() if stored == "float"}
    cells |= {name: list(map(_shortest, cells[name])) for name in narrow}
    columns = [_labelled(list(values), labels.get(name, {}), options) for name, values in cells.items()]
    return RawTable(list(cells), columns, len(columns[0]) if columns else 0, Places.of("row", [1]))
