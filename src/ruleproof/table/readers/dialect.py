"""The grammar of a delimited file: what separates its cells and what quotes them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice

import numpy as np
import pyarrow as pa

from ruleproof.errors import OptionError
from ruleproof.table import arrays
from ruleproof.table.options import ReadOptions
from ruleproof.table.spellings import number

_SEPARATORS = ("\t", ";", ",", "|")
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_STAND_IN = "\x1f"  # for a separator outside ASCII, which Arrow does not take
_LINE_END = r"(?:\r\n?|\n)"
_BYTES_WORTH_NUMPY = 10_000
_SNIFFED_LINES = 1000
_SNIFFED_ROWS = 100
_EVEN_ENOUGH_FOR_SPACES = 0.75


def line_ends(text: bytes) -> int:
    if len(text) < _BYTES_WORTH_NUMPY:
        return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")
    codes = np.frombuffer(text, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in text:
        ends |= (codes == ord("\r")) & ~np.append(ends[1:], False)
    return int(np.count_nonzero(ends))


@dataclass(frozen=True)
class CsvDialect:
    """Spaces may stand around a quoted cell. Where they are the separator, a run of them is one."""

    separator: str
    quote: str = '"'

    @property
    def delimiter(self) -> str:
        """The separator in the text that Arrow is given."""
        return self.separator if self.separator.isascii() else _STAND_IN

    @property
    def _escaped(self) -> str:
        return f"\\x{ord(self.delimiter):02x}"

    @property
    def _quoted(self) -> str:
        quote = self.quote
        return f"{quote}[^{quote}]*+(?:{quote}{quote}[^{quote}]*+)*+{quote}"

    @property
    def _record(self) -> str:
        separator, quote = self._escaped, self.quote
        before, after = ("", r"\t*+") if self.separator == " " else (" *+", " *+")
        cell = rf"{before}(?:{self._quoted}{after}|[^{quote} {separator}\r\n][^{separator}\r\n]*+|)"
        return f"{cell}(?:{separator}{cell})*+{_LINE_END}"

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        return re.compile(rf"(?:({self._quoted})[ \t]*?|([^{self._escaped}]*+)){self._escaped}")

    def _is_whole(self, text: bytes) -> bool:
        """By Arrow's regular expressions, which are several times faster than Python's and never go back anyway."""
        offsets = pa.py_buffer(np.array([0, len(text)], np.int64))
        cell = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(text)])
        return bool(arrays.matches(cell, f"^(?:{self._record.replace('*+', '*')})*$")[0])

    def whole_records(self, text: bytes) -> int:
        """The length of the well-formed records that the text starts with. A last CR may yet be followed by LF."""
        end = max(text.rfind(b"\n"), text.rstrip(b"\r").rfind(b"\r")) + 1
        if self.quote.encode() not in text or self._is_whole(text[:end]):
            return end
        match = re.compile(f"(?:{self._record})*+".encode()).match(text, 0, end)
        return 0 if match is None else match.end()

    def prepared(self, text: bytes) -> bytes:
        """With the delimiter, and with an apostrophe inside a word no longer a quote. Once more changes nothing."""
        if self.separator != self.delimiter:
            text = text.replace(self.separator.encode(), _STAND_IN.encode())
        if self.quote != "'":
            return text
        letter = rf"[^' \t{self._escaped}\r\n]"
        return re.sub(f"'(?<={letter}')(?={letter})".encode(), b"''", text)

    def tidied(self, records: bytes) -> bytes:
        """Without the spaces that Arrow would take for cells, or for the start of an unquoted one."""
        cell_start = rf"(?<![^{self._escaped}\r\n])"
        if b"\r" in records and b"\r\r\n" in records:  # as Python's csv ends lines on Windows
            records = re.sub(rf"{cell_start}( *+{self._quoted})|\r(\r\n)".encode(), rb"\1\2", records)
        if self.separator == " ":
            spare = r"(?<![^\r\n]) ++|[ \t]++(?=[\r\n])|( ) ++"
            return re.sub(f"{cell_start}({self._quoted})|{spare}".encode(), rb"\1\2", records)
        if self.quote.encode() in records and f" {self.quote}".encode() in records:  # one byte is far quicker to find
            return re.sub(f"{cell_start} *+({self._quoted})".encode(), rb"\1", records)
        return records

    def records(self, text: bytes) -> Iterator[bytes]:
        """Each with its line end."""
        quick = rf"[^{self.quote}\r\n]*+{_LINE_END}"
        return (match[0] for match in re.finditer(f"{quick}|{self._record}".encode(), text))

    def _written_cells(self, record: bytes) -> list[tuple[str, str]]:
        """Each as its quoted text or its bare text."""
        return self._cell.findall(record.decode().rstrip("\r\n") + self.delimiter)

    def cells(self, record: bytes) -> list[str]:
        """Of one tidy record. Only the head of a file and rows of the wrong width are split here."""
        if self.quote.encode() not in record:
            return record.decode().rstrip("\r\n").split(self.delimiter)
        written = self._written_cells(record)
        unquoted = (bare or quoted[1:-1].replace(2 * self.quote, self.quote) for quoted, bare in written)
        return [cell.replace(self.delimiter, self.separator) for cell in unquoted]

    def record_of(self, cells: list[str]) -> bytes:
        quoted = (self.quote + cell.replace(self.quote, 2 * self.quote) + self.quote for cell in cells)
        return f"{self.delimiter.join(quoted)}\n".encode()

    def evenness(self, head: bytes) -> tuple[float, int]:
        """The share of the first rows that have the commonest number of cells, and that number."""
        bare = self.prepared(head)
        if self.quote.encode() in bare:
            bare = re.sub(rf"(?<![^{self._escaped}\r\n]) *+{self._quoted}".encode(), b"q", bare)
        lines = (self.tidied(bare + b"\n") if self.separator == " " else bare).splitlines()
        separator = self.delimiter.encode()
        filled = [line for line in lines if line.strip(separator + b" \t")]
        rows = list(dropwhile(lambda line: line.startswith(b"#"), filled)) or filled
        widths = Counter(line.count(separator) + 1 for line in rows[:_SNIFFED_ROWS])
        width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return (count / widths.total(), width) if width > 1 else (0, 0)

    def quotes_every_cell(self, head: bytes, missing: tuple[str, ...]) -> bool:
        """Past a title and the header, and but for numbers and missing cells, which writers may leave bare."""
        head = self.prepared(head)
        whole = self.whole_records(head)
        records = self.records(self.tidied(head[:whole]))
        rows = [self._written_cells(record) for record in islice(records, _SNIFFED_ROWS)]
        if whole < len(head) and len(rows) < _SNIFFED_ROWS:
            return False
        body = list(dropwhile(lambda row: not any(quoted for quoted, _ in row), rows))
        blank = {word.casefold() for word in missing}
        bare = {word.strip() for row in body for _, word in row}
        is_most = 2 * len(body) >= len(rows) > 0
        return is_most and all(word.casefold() in blank or number(word) is not None for word in bare)


def _given_separator(given: str) -> str:
    if len(separator := _NAMED.get(given.lower(), given)) != 1 or separator in '"\r\n\0':
        raise OptionError(f"a separator is one character or one of {', '.join(_NAMED)}, not {given!r}")
    return separator


def _separator(head: bytes, quote: str, given: str | None) -> str:
    if given is not None:
        return _given_separator(given)
    if declared := re.match(r'"?sep=([^"\r\n])"?\s*[\r\n]', head[:100].decode(errors="ignore"), re.IGNORECASE):
        return declared[1]
    scores = {separator: CsvDialect(separator, quote).evenness(head) for separator in _SEPARATORS}
    best = max(share for share, _ in scores.values())
    if not best:
        return " " if CsvDialect(" ", quote).evenness(head)[0] >= _EVEN_ENOUGH_FOR_SPACES else ","
    even = [separator for separator in _SEPARATORS if scores[separator][0] == best]
    # Decimal commas can be as regular as the separator between them.
    return even[0] if even[0] != "," else max(even, key=lambda separator: scores[separator][1])


def sniff(head: bytes, options: ReadOptions) -> CsvDialect:
    """From the first lines of the file."""
    lines = re.match(rf"(?:[^\r\n]*+{_LINE_END}){{0,{_SNIFFED_LINES}}}".encode(), head)
    head = (lines and lines[0]) or head
    if options.reads.single_quotes and b"'" in head and options.separator != "'":
        single = CsvDialect(_separator(head, "'", options.separator), "'")
        if single.quotes_every_cell(head, options.missing):
            return single
    return CsvDialect(_separator(head, '"', options.separator))
