"""Weka's ARFF. SciPy's reader and liac-arff both stop at the stray tabs and commas of published files."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from ruleproof.errors import DataError
from ruleproof.table.options import ReadOptions
from ruleproof.table.places import Places
from ruleproof.table.raw import RawColumn, RawTable, check_size
from ruleproof.table.readers.arrow import declared
from ruleproof.table.readers.layout import wrong_width
from ruleproof.table.spellings import MONTHS
from ruleproof.table.text import Text

WEIGHT_COLUMN = "instance weight"
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_COMMA_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*,")
_SPACED_CELL = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]+)")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([-+.\deE]+)\s*\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_LONGEST_INDEX = 9
_JAVA_DATE_PARTS = {
    "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "EEEE": "%A", "E": "%a", "H": "%H",
    "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str  # in lower case; "nominal" for a list of values
    values: tuple[str, ...] = ()
    date_format: str = ""  # Java's

    @property
    def default(self) -> str:
        """What a sparse row leaves out."""
        return self.values[0] if self.values else "0"


def _unquoted(word: str) -> str:
    if not re.fullmatch(_QUOTED, word := word.strip()):
        return word
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _cell(word: str) -> str | None:
    return None if word.strip() == "?" else _unquoted(word)


def _attribute(name: str, declaration: str, line: int) -> _Attribute:
    if declaration.startswith("{"):
        listed = declaration[1:].rpartition("}")[0]
        words = _COMMA_CELL.findall(f"{listed},") if "," in listed else _SPACED_CELL.findall(listed)
        return _Attribute(name, "nominal", tuple(map(_unquoted, words)))
    kind, *rest = declaration.split(maxsplit=1)
    if kind.lower() == "relational":
        raise DataError(f"line {line} declares a relational attribute, which is not a column")
    return _Attribute(name, kind.lower(), date_format=_unquoted("".join(rest)) if kind.lower() == "date" else "")


def _sparse_row(text: str, defaults: list[str | None], line: int) -> list[str | None]:
    row = list(defaults)
    for index, value in _SPARSE_CELL.findall(text):
        if len(index) > _LONGEST_INDEX or int(index) >= len(row):
            raise DataError(f"line {line} names an attribute past the last one, which is {len(row) - 1}")
        row[int(index)] = _cell(value)
    return row


def _dense_row(text: str, width: int, line: int) -> list[str | None]:
    """Weka also parts cells by tabs and spaces, while published files have bare values with spaces in them."""
    words = _COMMA_CELL.findall(f"{text},")
    if len(words) < width or any(word.strip() for word in words[width:]):
        if len(spaced := _SPACED_CELL.findall(text)) != width:
            raise wrong_width(f"line {line}", len(words), width)
        words = spaced
    return [_cell(word) for word in words[:width]]


def _python_format(java: str) -> str:
    def translated(part: re.Match[str]) -> str:
        if part[0].startswith("'"):
            return part[0].strip("'")
        return _JAVA_DATE_PARTS.get(part[0]) or _JAVA_DATE_PARTS.get(part[1], part[0])

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translated, java)


def _dates(attribute: _Attribute, text: Text, places: Places, options: ReadOptions) -> Text:
    pattern, moments = _python_format(attribute.date_format), []
    for code, word in enumerate(text.words.to_pylist()):
        try:
            moments.append(datetime.strptime(word, pattern) if word else None)
        except (ValueError, re.error):
            raise DataError(
                f"column {attribute.name!r} holds {word!r} at {places.name(text.first_row(code))}, "
                f"which is not a date of the declared form {attribute.date_format}"
            ) from None
    if "%y" in pattern and options.reads.as_written:  # the century is for the whole column to settle
        words = [moment and f"{moment.day} {MONTHS[moment.month - 1]} {moment:%y %H:%M:%S.%f%z}" for moment in moments]
        return Text.of_values(text.row_words, words)
    return Text.of_values(text.row_words, moments)


def _column(attribute: _Attribute, cells: tuple[str | None, ...], places: Places, options: ReadOptions) -> RawColumn:
    text = Text.of(cells)
    if attribute.type in ("nominal", "string"):
        return declared(text, attribute.values or None)
    if not options.reads.keep_types:
        return text
    if attribute.type == "date":
        return _dates(attribute, text, places, options) if attribute.date_format else text
    return replace(text, stored=np.array([word is None or "," not in word for word in text.words.to_pylist()], bool))


def _sections(text: str) -> tuple[list[_Attribute], dict[int, str]]:
    """The attributes, and the lines of data by their numbers."""
    attributes: list[_Attribute] = []
    data: dict[int, str] = {}
    in_data = False
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        content = _BEFORE_COMMENT.match(line) if "%" in line else None
        if not (line := (line if content is None else content[0]).strip()):
            continue
        if in_data:
            data[number] = line
        elif declaration := _ATTRIBUTE.match(line):
            attributes.append(_attribute(_unquoted(declaration[1]), declaration[2], number))
        else:
            in_data = line.lower().startswith("@data")
    return attributes, data


def read_arff(text: str, options: ReadOptions) -> RawTable:
    attributes, data = _sections(text)
    check_size(len(data), len(attributes))
    if not attributes:
        raise DataError("it declares no attribute")
    defaults: list[str | None] = [attribute.default for attribute in attributes]
    rows, weights = [], []
    for number, line in data.items():
        weight = _WEIGHT.search(line) if line.endswith("}") else None
        weights.append(None if weight is None else weight[1])
        line = line if weight is None else line[: weight.start()].strip().removesuffix(",")
        is_sparse = line.startswith("{")
        rows.append(_sparse_row(line, defaults, number) if is_sparse else _dense_row(line, len(attributes), number))
    places = Places.of("line", list(data))
    names = [attribute.name for attribute in attributes]
    columns = [_column(*pair, places, options) for pair in zip(attributes, zip(*rows, strict=True), strict=False)]
    if not any(weights):
        return RawTable(names, columns, len(rows), places)
    weight_cells = tuple(weight or "1" for weight in weights)
    columns.append(_column(_Attribute(WEIGHT_COLUMN, "numeric"), weight_cells, places, options))
    notes = [f"its rows have weights, which count only under --weight {WEIGHT_COLUMN!r}"]
    return RawTable([*names, WEIGHT_COLUMN], columns, len(rows), places, notes=notes, aside=(WEIGHT_COLUMN,))
