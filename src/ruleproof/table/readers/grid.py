"""Finding the table in a grid of cells: past titles and blank rows, with or without a header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawTable, Text, default_names, word_of
from ruleproof.table.spellings import SPELLINGS

Row = Sequence[Any]
_HEAD = 200


@dataclass(frozen=True)
class Layout:
    first: int  # the index of the first row of data
    names: list[str]
    named: bool
    notes: list[str]


def _words(row: Row) -> list[str]:
    return [word_of(cell) or "" for cell in row]


def is_blank(row: Row) -> bool:
    return not any(cell.strip() if isinstance(cell, str) else cell is not None for cell in row)


def _is_value(word: str) -> bool:
    return any(parse(word) is not None for parse in SPELLINGS.values())


def _looks_like_header(first: list[str], body: list[list[str]], missing: Sequence[str]) -> bool:
    if not body:
        return not any(map(_is_value, first))
    if first == [str(number) for number in range(len(first))] and len(first) > 2:  # as pandas numbers columns
        return True
    like_data = unseen = False
    for at, word in enumerate(first[:2000]):
        below = [row[at] for row in body if at < len(row) and row[at] and row[at] not in missing]
        if not word or word in missing or not below:
            continue
        if sum(map(_is_value, below[:20])) * 2 > len(below[:20]):
            if not _is_value(word):
                return True
            like_data = True
        elif word in below:
            like_data = True
        elif len(set(below)) * 4 <= len(below):
            unseen = True
    return not like_data or (unseen and first[-1] not in {row[-1] for row in body})


def _title_rows(head: list[list[str]]) -> int:
    filled = [sum(map(bool, row)) for row in head]
    usual = Counter(filled[len(filled) // 2 :]).most_common(1)[0][0]
    width = Counter(map(len, head[len(head) // 2 :])).most_common(1)[0][0]
    for at, row in enumerate(head[:-1]):
        words = [word for word in row if word]
        sparse = filled[at] == 1 < usual and (len(row) < width or row[0] or usual > 2)
        if len(row) == width and filled[at] == 1 and _is_value(words[0]):
            return at
        if not (sparse or len(row) < width - 1 or (2 * filled[at] < usual and row[0] and not any(map(_is_value, row)))):
            return at
    return 0


def find_layout(rows: Sequence[Row], options: ReadOptions, expected: Sequence[str], places: Places) -> Layout:
    head = [_words(row) for row in rows[:_HEAD]]
    wanted = {name.casefold() for name in expected}
    matches = [at for at, row in enumerate(head[:30]) if 2 * len(wanted & {w.casefold() for w in row}) > len(wanted)]
    start = matches[0] if matches else _title_rows(head)
    notes = [f"skipped the title above {places.name(start)}"] if start else []
    first, body = head[start], head[start + 1 :]
    if matches:
        header = True
    elif options.header is not None:
        header = options.header
    elif not (header := _looks_like_header(first, body, options.missing)):
        notes.append(f"{places.name(start)} reads as data, so columns are named column1, ...; --header overrides")
    if not header:
        return Layout(start, default_names(len(first)), False, notes)
    one_longer = body and all(len(row) == len(first) + 1 and row[-1] for row in body)
    if one_longer and len({row[0] for row in body}) == len(body) > 1:  # R writes row names with no heading above them
        first = ["", *first]
    return Layout(start + 1, first, True, notes)


def _even_out(rows: list[Row], width: int, places: Places) -> None:
    for at, row in enumerate(rows):
        if len(row) != width:
            if len(row) < width or not is_blank(row[width:]):
                cells = f"{len(row)} cell{'s' * (len(row) != 1)}"
                raise DataError(f"{places.name(at)} has {cells} where the table has {width} columns")
            rows[at] = row[:width]


def grid_table(
    rows: list[Row], numbers: list[int], unit: str, options: ReadOptions, expected: Sequence[str]
) -> RawTable:
    """The table in the non-blank `rows`, each of which has its number in the file."""
    if not rows:
        raise DataError("there are no rows of data")
    layout = find_layout(rows, options, expected, Places(unit, numbers=np.array(numbers[:_HEAD])))
    names, body, numbers = list(layout.names), rows[layout.first :], numbers[layout.first :]
    if layout.named and (repeats := {at for at, row in enumerate(body) if row == rows[layout.first - 1]}):
        layout.notes.append(f"skipped the header repeated at {unit} {numbers[min(repeats)]}")
        numbers = [number for at, number in enumerate(numbers) if at not in repeats]
        body = [row for at, row in enumerate(body) if at not in repeats]
    places = Places(unit, numbers=np.array(numbers, np.int64))
    while len(names) > 1 and not names[-1] and all(is_blank(row[len(names) - 1 :]) for row in body):
        names.pop()
    if len(names) * len(body) > limits.MEMORY_CELLS:
        raise DataError(f"more than {limits.MEMORY_CELLS:,} cells do not fit in memory; save it as CSV or Parquet")
    _even_out(body, len(names), places)
    cells = zip(*body, strict=True) if body else [()] * len(names)
    columns = [(name, Text.of(column)) for name, column in zip(names, cells, strict=True)]
    kept = [(name, text) for name, text in columns if any(text.words) or (name and layout.named)]
    names = [name or (f"column{at + 1}" if at else "") for at, (name, _) in enumerate(kept)]
    names = names if layout.named else default_names(len(kept))
    return RawTable(names, [text for _, text in kept], len(body), places, layout.named, notes=layout.notes)
