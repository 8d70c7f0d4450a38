"""From typed cells back to the values that the user gave, for rows that are handed back to be labelled."""

from typing import Any

from ruleproof.table.codes import ZERO_LED, are_small_versions
from ruleproof.table.dates import Moments
from ruleproof.table.raw import RawColumn, RawTable, as_text
from ruleproof.table.table import Cell, Column, Kind, Table
from ruleproof.table.text import Text

OriginalValues = dict[str, dict[Cell, Any]]  # by column
_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true", "1": "0", "0": "1"}


def _values(cells: RawColumn) -> list[Any]:
    if isinstance(cells, Text) and cells.codes is None and cells.stored is None:
        return list(cells.words.to_pylist())
    text = as_text(cells)
    distinct = text.words.to_pylist() if text.values is None else text.values
    return [distinct[at] for at in text.row_words.tolist()]


def _would_lose_spelling(column: Column, originals: dict[Cell, Any]) -> bool:
    """Of a text file, whose numbers and flags are otherwise handed over as such."""
    words = [word for cell, word in originals.items() if cell is not None and word]
    ends_in_zero = any(word.endswith("0") and len(word.partition(".")[2]) > 1 for word in words)
    may_be_codes = any(map(ZERO_LED.match, words)) or (ends_in_zero and are_small_versions(words))
    return column.kind is Kind.NUMBER and may_be_codes


def _opposite(flag: Any) -> Any:
    if not isinstance(flag, str):
        return type(flag)(not flag)
    other = _OPPOSITES.get(flag.lower(), "0" if flag.strip("0.") else "1")
    return other.upper() if flag.isupper() else other.title() if flag.istitle() else other


def original_values(raw: RawTable, table: Table) -> OriginalValues:
    """`table` has the same rows, typed. Stored dates stay ISO text."""
    found: OriginalValues = {}
    for column in table.columns:
        cells = raw.columns[raw.require(column.name)]
        if isinstance(cells, Moments):
            continue
        originals = dict(zip(table.cell_list(column.name), _values(cells), strict=True))
        if not raw.typed and not _would_lose_spelling(column, originals):
            continue
        flags = [cell for cell in (0, 1) if cell in originals] if column.kind is Kind.BOOLEAN else []
        if len(flags) == 1:
            originals[1 - flags[0]] = _opposite(originals[flags[0]])
        found[column.name] = originals
    return found
