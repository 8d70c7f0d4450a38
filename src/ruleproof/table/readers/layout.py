"""Finding the table in a grid of cells: past titles and blank rows, with or without a header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

from ruleproof.errors import DataError, EmptyTable
from ruleproof.table.numbers import Mask
from ruleproof.table.options import MISSING_WORDS, Hints, ReadOptions
from ruleproof.table.raw import Header, default_names
from ruleproof.table.spellings import SPELLINGS
from ruleproof.table.text import folded, word_of
from ruleproof.wording import counted

TextRow = Sequence[Any]
HEAD_ROWS = 200
TITLE_ROWS = 30  # the most that are passed over in looking for known names


class GridRow(NamedTuple):
    """One that is not blank."""

    cells: TextRow
    number: int  # as an editor shows it
    record: int  # its place among all rows, of which one may take several lines


@dataclass(frozen=True)
class Layout:
    first_number: int  # rows of a lower number are not data
    names: list[str]
    header: Header | None
    least_width: int  # any columns past it have no name, and are blank in the first rows
    notes: list[str]
    untrimmed: Sequence[str] = ()  # the names, if there is a header

    @property
    def named(self) -> bool:
        return self.header is not None

    def droppable(self, filled: Mask) -> list[int]:
        """The columns that have no name, and no cell so far."""
        return [at for at, name in enumerate(self.names) if not (self.named and name) and not filled[at]]

    def kept_columns(self, filled: Mask) -> tuple[list[str], list[int]]:
        """Their names, and their places."""
        dropped = set(self.droppable(filled))
        kept = [at for at in range(len(self.names)) if at not in dropped]
        if not self.named:
            return default_names(len(kept)), kept
        stand_ins = zip(kept, ["", *default_names(len(kept))[1:]], strict=False)
        return [self.untrimmed[at] if self.names[at] else stand_in for at, stand_in in stand_ins], kept


def wrong_width(place: str, cells: int, columns: int) -> DataError:
    return DataError(f"{place} has {counted(cells, 'cell')} where the table has {counted(columns, 'column')}")


def _words(row: TextRow) -> list[str]:
    return [cell.strip() if type(cell) is str else word_of(cell) or "" for cell in row]


def is_blank(row: TextRow) -> bool:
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


def _reads_as_data(row: list[str], body: list[list[str]]) -> bool:
    """Whether most of its cells are like those below them, and none is a word above numbers or dates."""
    alike = []
    for word, below in zip(row, zip_longest(*body, fillvalue=""), strict=False):
        filled = [cell for cell in below if cell not in MISSING_WORDS]
        holds_values = 2 * sum(map(_is_value, filled)) > len(filled)
        if word in MISSING_WORDS:
            continue
        if holds_values and not _is_value(word):
            return False
        if holds_values or len(set(filled)) < len(filled):
            alike.append(holds_values or word in filled)
    return 2 * sum(alike) > len(alike)


def _recurs(row: list[str], later: list[list[str]]) -> bool:
    """Whether one of its cells comes again in the same column, as a category does and a title does not."""
    return any(word and word == other for later_row in later for word, other in zip(row, later_row, strict=False))


def without_comments(hashed: list[GridRow], rows: list[GridRow]) -> list[GridRow]:
    """Of the first rows that start with #, the last may be rows of data, such as #N/A or #1, under a header."""
    if not hashed:
        return rows
    width = len((rows[0] if rows else hashed[-1]).cells)
    later = [_words(row.cells) for row in (rows or hashed[-HEAD_ROWS:])]
    start = len(hashed)
    while start > 0 and len(hashed[start - 1].cells) == width:
        start -= 1
        first, *others = words = _words(hashed[start].cells)
        is_data = " " not in first and (first in MISSING_WORDS or any(map(_is_value, [first[1:], *others])))
        if not is_data and (" " in first or not _recurs(["", *others], [row for row in later if row != words])):
            break
    return hashed[start:] + rows


def _title_rows(head: list[list[str]]) -> int:
    filled = [sum(map(bool, row)) for row in head]
    usual = Counter(filled[len(filled) // 2 :]).most_common(1)[0][0]
    width = Counter(map(len, head[len(head) // 2 :])).most_common(1)[0][0]
    for at, row in enumerate(head[:-1]):
        words = [word for word in row if word]
        sparse = filled[at] == 1 < usual and (len(row) < width or row[0] or usual > 2)
        if len(row) == width and filled[at] == 1 and (_is_value(words[0]) or _recurs(row, head[at + 2 :])):
            return at
        if not (sparse or len(row) < width - 1 or (2 * filled[at] < usual and row[0] and not any(map(_is_value, row)))):
            return at
    return 0


def _header_with_names(head: list[list[str]], names: Sequence[str]) -> int | None:
    """The first row that has most of the names."""
    wanted = set(map(folded, names))
    for at, row in enumerate(head[:TITLE_ROWS] if wanted else ()):
        if 2 * len(wanted & set(map(folded, row))) > len(wanted):
            return at
    return None


def _least_width(names: list[str], body: list[list[str]]) -> int:
    width = len(names)
    while width > 1 and not names[width - 1] and all(is_blank(row[width - 1 :]) for row in body):
        width -= 1
    return width


def find_layout(rows: Sequence[GridRow], options: ReadOptions, hints: Hints, unit: str) -> Layout:
    if not rows:
        raise EmptyTable("there are no rows of data")
    head = [_words(row.cells) for row in rows[:HEAD_ROWS]]
    known = _header_with_names(head, hints.names)
    start = _title_rows(head) if known is None else known
    header_rows = options.header_rows or 1
    if header_rows > 1 and known is None:  # names may be sparse above their options, so a title has just one cell
        start = next((at for at, row in enumerate(head[:start]) if sum(map(bool, row)) > 1), start)
    place = f"{unit} {rows[start].number}"
    notes = [f"skipped the title above {place}"] if start else []
    first, body = head[start], head[start + 1 :]
    if known is not None or (options.header_rows and options.header is None):
        header = True
    elif options.header is not None:
        header = options.header
    elif not (header := _looks_like_header(first, body, options.missing)):
        notes.append(f"{place} reads as data, so columns are named column1, ...; --header overrides")
    if not header:
        return Layout(rows[start].number, default_names(len(first)), None, len(first), notes)
    below, top = rows[start + 1 :], rows[start].record
    skipped = [row for row in below if row.record < top + header_rows]
    may_count_title = start > 0 and options.header_words is None
    if may_count_title and skipped and _reads_as_data(body[len(skipped) - 1], body[len(skipped) :]):
        skipped = [row for row in below if row.record < rows[0].record + header_rows]  # the title was counted too
    if options.header_words is not None:  # new rows often come under the names alone
        known_words = {"", *options.header_words}
        skipped = list(takewhile(lambda row: known_words.issuperset(_words(row.cells)), skipped))
    if skipped:
        notes.append(
            f"skipped {counted(len(skipped), unit)} after {place} as more of the header; --header-rows overrides"
        )
    body = body[len(skipped) :]
    untrimmed = [cell if isinstance(cell, str) else word for cell, word in zip(rows[start].cells, first, strict=True)]
    one_longer = body and all(len(row) == len(first) + 1 and row[-1] for row in body)
    if one_longer and len({row[0] for row in body}) == len(body) > 1:  # R writes row names with no heading above them
        first, untrimmed = ["", *first], ["", *untrimmed]
    more_words = tuple(dict.fromkeys(word for row in skipped for word in _words(row.cells) if word))
    depths = tuple(row.record - top + 1 for row in below[len(skipped) :])
    first_number = rows[start + len(skipped)].number + 1
    return Layout(first_number, first, Header(more_words, depths), _least_width(first, body), notes, untrimmed)
