"""CSV and its relatives, a block at a time. Arrow makes the cells, whatever the size of the file."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ruleproof import limits
from ruleproof.errors import DataError, EmptyTable
from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.options import Hints, ReadOptions
from ruleproof.table.places import Numbering, Places
from ruleproof.table.raw import RawTable, check_size
from ruleproof.table.readers.dialect import CsvDialect, line_ends, sniff
from ruleproof.table.readers.layout import HEAD_ROWS, GridRow, find_layout, is_blank, without_comments, wrong_width
from ruleproof.table.text import Text

HEAD_LINES = 1200  # the dialect and the layout are decided from so many,
_HEAD_BYTES = 32 << 20  # or from fewer if they are very long
_MOST_COMMENTS = 20_000
_END_OF_FILE_MARK = b"\x1a"
_FEWEST_BLOCK_LINES = 500  # each block costs a step for every column


class _Piece(NamedTuple):
    records: bytes  # whole and tidy
    first_line: int
    lines: int


@dataclass(frozen=True)
class RecordBlock:
    """Some rows of the body, with a column for each of the layout's names."""

    columns: list[Cells]
    lines: Array
    first_repeated_header: int | None

    @property
    def rows(self) -> int:
        return len(self.lines)

    @property
    def bytes(self) -> int:
        return sum(column.get_total_buffer_size() for column in self.columns)


def _gathered(blocks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    """Joined until they have so many lines, which a wide table's do not."""
    waiting: list[bytes] = []
    for block in blocks:
        waiting.append(block)
        text = b"".join(waiting)
        if len(text) >= _HEAD_BYTES or line_ends(text) >= lines:
            yield text
            waiting = []
    if waiting:
        yield b"".join(waiting)


def _too_long(line: int) -> str:
    return f"line {line} is longer than the limit of {limits.ROW_BYTES >> 20} MB"


def _check_record_sizes(records: bytes, line: int, dialect: CsvDialect) -> None:
    for record in dialect.records(records):
        if len(record) > limits.ROW_BYTES:
            raise DataError(_too_long(line))
        line += line_ends(record)


def _with_short_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A block with no line end is held back, so that a line past the limit is refused before anything parses it."""
    held: list[bytes] = []
    line, length = 1, 0
    for block in blocks:
        ends = [at for at in (block.find(b"\n"), block.find(b"\r")) if at >= 0]
        if (length := length + min(ends, default=len(block))) > limits.ROW_BYTES:
            raise DataError(_too_long(line))
        held.append(block)
        if ends:
            line, length = line + line_ends(block), len(block) - 1 - max(block.rfind(b"\n"), block.rfind(b"\r"))
            yield b"".join(held)
            held = []
    if held:
        yield b"".join(held)


def _pieces(blocks: Iterable[bytes], dialect: CsvDialect) -> Iterator[_Piece]:
    """The text, cut between records."""
    rest, line = b"", 1
    for block in chain(blocks, [None]):
        if block is None and not (rest := rest.removesuffix(_END_OF_FILE_MARK)):
            return
        text = dialect.prepared(rest + (b"\n" if block is None else block))
        end = dialect.whole_records(text)
        records, rest = dialect.tidied(text[:end]), text[end:]
        if len(records) > limits.ROW_BYTES:
            _check_record_sizes(records, line, dialect)
        if records:
            yield _Piece(records, line, lines := line_ends(records))
            line += lines
        if len(rest) > limits.ROW_BYTES:
            raise DataError(f"{_too_long(line)}, or has a quote that is not closed properly")
        if rest and block is None:
            raise DataError(f"line {line} has a quote that is not closed properly")


def _trimmed_equal(cells: Cells, word: str) -> Mask:
    return arrays.holds(pc.equal(pc.utf8_trim_whitespace(cells), arrays.scalar(word, cells.type)))


def _rows_equal_to(columns: Sequence[Cells], words: Iterable[str]) -> Array:
    rows = np.arange(len(columns[0]))
    for cells, word in zip(columns, words, strict=False):
        rows = rows[_trimmed_equal(cells if len(rows) == len(cells) else arrays.take(cells, rows), word)]
        if not len(rows):
            break
    return rows


def _is_filled(cells: Cells) -> bool:
    return any(not _trimmed_equal(some, "").all() for some in (cells.slice(0, 1), cells))


class DelimitedFile:
    """The head is read at once, and the rest by `blocks`. After that, `outline` tells what the table is."""

    def __init__(self, text: Iterator[bytes], options: ReadOptions, hints: Hints, notes: list[str]) -> None:
        text = _with_short_lines(text)
        head = next(_gathered(text, HEAD_LINES), b"")
        self.notes = notes
        self.keeps_blank_records = hints.keeps_blank_records
        self.dialect = sniff(head if len(head) >= _HEAD_BYTES else head + b"\n", options)
        self._pieces = _pieces(chain([head], _gathered(text, _FEWEST_BLOCK_LINES)), self.dialect)
        self._head: list[_Piece] = []
        self._first_filled_line: int | None = None
        rows = self._head_rows()
        self.layout = find_layout(rows, options, hints, "line")
        self.notes += self.layout.notes
        starts_with_data = not self.layout.named and self._first_filled_line == self.layout.first_number
        if self.keeps_blank_records and starts_with_data:
            self.layout = replace(self.layout, first_number=1)
        widths = Counter(len(row.cells) for row in rows if row.number >= self.layout.first_number)
        acceptable = (width for width, _ in widths.most_common() if width >= self.layout.least_width)
        self.width = next(acceptable, len(self.layout.names))  # of most records; the others are mended
        self.rows = 0
        self.filled = np.zeros(len(self.layout.names), bool)
        self._numberings: list[Numbering] = []
        self._first_repeated_header: int | None = None

    def _records(self) -> Iterator[tuple[int, bytes]]:
        """With their lines. The pieces are kept, to be read again."""
        size = 0
        for piece in self._pieces:
            self._head.append(piece)
            line = piece.first_line
            for record in self.dialect.records(piece.records):
                yield line, record
                line += line_ends(record)
                if (size := size + len(record)) > _HEAD_BYTES:
                    return

    def _head_rows(self) -> list[GridRow]:
        """Past blank rows and comments."""
        hashed: list[GridRow] = []
        rows: list[GridRow] = []
        for index, (line, record) in enumerate(self._records()):
            row = GridRow(self.dialect.cells(record), line, index)
            check_size(0, len(row.cells))
            if is_blank(row.cells):
                continue
            self._first_filled_line = self._first_filled_line or line
            if line == 1 and row.cells[0].lower().startswith("sep="):
                continue
            (hashed if not rows and row.cells[0].lstrip(" ").startswith("#") else rows).append(row)
            if len(rows) >= HEAD_ROWS or len(hashed) >= _MOST_COMMENTS:
                break
        return without_comments(hashed, rows)

    def _split(self, records: bytes) -> tuple[Any, list[int]]:
        """A row for every record, blank ones too, but for those of another width, whose places are listed."""
        odd: list[int] = []

        def set_aside(row: Any) -> str:
            odd.append(row.number - 1)
            return "skip"

        names = [str(at) for at in range(self.width)]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(records),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(records) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char=self.dialect.quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
        return table, odd

    def _lines(self, piece: _Piece, records: int) -> Array:
        if records == piece.lines:
            return np.arange(piece.first_line, piece.first_line + records)
        return np.cumsum([piece.first_line, *map(line_ends, self.dialect.records(piece.records))])[:-1]

    def _mended(self, record: bytes, line: int) -> bytes:
        """Blank cells may be too many or, where no column has a name, too few."""
        cells = self.dialect.cells(record)
        if not is_blank(cells) and (len(cells) < self.layout.least_width or not is_blank(cells[self.width :])):
            raise wrong_width(f"line {line}", len(cells), self.layout.least_width)
        return self.dialect.record_of([*cells, *[""] * self.width][: self.width])

    def _passed_over(self, piece: _Piece, blank_rows: Array) -> Array:
        """Where blank records are kept, an empty line is none, unless the table has only one column."""
        if not self.keeps_blank_records or not len(blank_rows):
            return blank_rows
        records = list(self.dialect.records(piece.records))
        marks = (self.dialect.delimiter + self.dialect.quote).encode()
        is_line = [self.width > 1 and not any(mark in records[row] for mark in marks) for row in blank_rows.tolist()]
        return blank_rows[np.array(is_line)]

    def _block(self, piece: _Piece) -> RecordBlock:
        table, odd = self._split(piece.records)
        lines = self._lines(piece, table.num_rows + len(odd))
        if odd:
            records = list(self.dialect.records(piece.records))
            for at in odd:
                records[at] = self._mended(records[at], lines[at])
            table, _ = self._split(b"".join(records))
        columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
        if self.dialect.separator != self.dialect.delimiter:
            columns = [pc.replace_substring(cells, self.dialect.delimiter, self.dialect.separator) for cells in columns]
        names = self.layout.names
        for cells in columns[len(names) :]:
            if not (blank := _trimmed_equal(cells, "")).all():
                raise wrong_width(f"line {lines[blank.argmin()]}", self.width, len(names))
        columns = columns[: len(names)]
        columns += [pa.repeat(arrays.scalar("", pa.string()), len(lines))] * (len(names) - len(columns))
        repeats = _rows_equal_to(columns, names) if self.layout.named else np.zeros(0, np.int64)
        dropped = np.union1d(self._passed_over(piece, _rows_equal_to(columns, [""] * len(names))), repeats)
        first_repeat = int(lines[repeats[0]]) if len(repeats) else None
        if len(dropped):
            kept = np.delete(np.arange(len(lines)), dropped)
            columns, lines = [arrays.take(cells, kept) for cells in columns], lines[kept]
        return RecordBlock(columns, lines, first_repeat)

    def _body(self) -> Iterator[_Piece]:
        head, self._head = self._head, []
        for piece in chain(head, self._pieces):
            start, line = 0, piece.first_line
            for record in self.dialect.records(piece.records):
                if line >= self.layout.first_number:
                    yield _Piece(piece.records[start:], line, piece.lines - (line - piece.first_line))
                    break
                start, line = start + len(record), line + line_ends(record)

    def _parsed(self, jobs: int) -> Iterator[RecordBlock]:
        with ThreadPoolExecutor(jobs) as pool:
            ahead: deque[Future[RecordBlock]] = deque()
            for piece in self._body():
                ahead.append(pool.submit(self._block, piece))
                if len(ahead) > jobs:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()

    def blocks(self, jobs: int = 1) -> Iterator[RecordBlock]:
        for block in self._parsed(jobs):
            self._first_repeated_header = self._first_repeated_header or block.first_repeated_header
            if block.rows:
                self._numberings.append(Numbering.of("line", block.lines, self.rows))
                self.rows += block.rows
                for at in self.layout.droppable(self.filled):
                    self.filled[at] = _is_filled(block.columns[at])
                yield block

    def outline(self, filled: Mask | None = None) -> tuple[RawTable, list[int]]:
        """The table with no cells, and which of a block's columns it has. `filled` may be that of several files."""
        names, kept = self.layout.kept_columns(self.filled if filled is None else filled)
        notes = list(self.notes)
        if self._first_repeated_header is not None:
            notes.append(f"skipped the header repeated at line {self._first_repeated_header}")
        places = Places((Numbering.joined("line", self._numberings),))
        named, header = self.layout.named, self.layout.header
        return RawTable(names, [], self.rows, places, named, notes=notes, header=header, typed=False), kept

    def table(self, blocks: Iterable[RecordBlock]) -> RawTable:
        """Of all its blocks."""
        held = []
        for block in blocks:
            held.append(block)
            check_size(self.rows, len(block.columns))
        if not held:
            raise EmptyTable("there are no rows of data")
        raw, kept = self.outline()
        raw.columns = [Text(pa.chunked_array([block.columns[at] for block in held])) for at in kept]
        return raw
