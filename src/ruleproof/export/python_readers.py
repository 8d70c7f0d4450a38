"""The part of the Python export that reads a row's cells as `predict` does. It has only what the rule needs."""

import math
from collections.abc import Iterator, Mapping, Sequence

from ruleproof.table import dates
from ruleproof.table.aliases import aliases_of, nulls_of
from ruleproof.table.casting import missing_marks
from ruleproof.table.numbers import number_text
from ruleproof.table.schema import Schema
from ruleproof.table.stems import STEM_MARK, stem_pattern
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

_CELL = """    def cell(name):
        alike = [key for key in row.keys() if str(key).strip().casefold() == name.casefold()]
        exact = [key for key in alike if str(key).strip() == name]
        return row[exact[0] if exact else alike[0] if len(alike) == 1 else name]
"""
_NESTED = """    def field(value, path):
        # None in a path steps into each record of a list.
        value = value.tolist() if hasattr(value, "tolist") else value
        if not path:
            return value
        if path[0] is not None:
            return field(value.get(path[0]), path[1:]) if hasattr(value, "get") else None
        if not isinstance(value, list):
            return None
        found = [field(record, path[1:]) for record in value]
        return [item for each in found for item in (each if isinstance(each, list) else [each])]

    row = {**{name: field(row, path) for name, path in PATHS.items()}, **row}
"""
_FLOAT32 = """    def shortest(number):
        # A float32 stands for the shortest decimal that gives it back.
        def narrow(wide):
            return struct.unpack("f", struct.pack("f", wide))[0]

        decimals = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        return next((decimal for decimal in decimals if narrow(decimal) == number), number)
"""
_WORD = """    def word(name):
        given = cell(name)
        if isinstance(given, timedelta):
            given = given.total_seconds()
{narrow}        if isinstance(given, float) and given.is_integer():
            given = int(Fraction(repr(float(given))))
        text = "" if given is None else str(given).lower() if isinstance(given, bool) else str(given).strip()
        null = not isinstance(given, str) and text in ("nan", "NaN", "NaT", "<NA>")
        return None if null or not text or text in MISSING[name] else {text}
"""
_NARROW = """        if name in FLOAT32 and isinstance(given, float):
            given = shortest(given)
"""
_CATEGORY = """    def category(name):
        text = word(name)
{stem}{null}        return text and ALIASES[name].get(text.casefold(), text)
"""
_STEM = """        if text and name in STEMS:
            text = re.sub(STEMS[name], {replacement!r}, text)
"""
_NULL = """        text = text or NULL_CATEGORIES.get(name)
"""
_VALUE = """    def value(name):
        text = word(name) or ""
        return "" if text.casefold() in map(str.casefold, MISSING[name]) else text
"""
_FLAG = """    def flag(name):
        words = {"true": 1, "yes": 1, "false": 0, "no": 0}
        return words[value(name).lower()] if value(name).lower() in words else number(name)
"""
_UNDRESS = """    def undressed(text, decimal_mark):
        # Without its unit and its marks between thousands. Brackets are an accountant's minus.
        before, digits, exponent = re.match(r"([^0-9]*?)([.,]?[0-9][0-9.,'’\\s]*)([eE][-+]?[0-9]+)?", text).groups("")
        digits = re.sub(f"[^0-9{decimal_mark}]", "", digits).replace(decimal_mark, ".")
        return ("-" if re.search("[-−(]", before) else "") + digits + exponent
"""
_NUMBER = """    def number(name):
        text = value(name)
{undress}        exact = Fraction(text if text.lstrip("+-").isdigit() else repr(float(text))) if text else None
        return None if exact in MISSING_NUMBERS.get(name, ()) else exact
"""
_UNDRESSING = """        if text and name in DECIMAL_MARKS and isinstance(cell(name), str):
            text = undressed(text, DECIMAL_MARKS[name])
"""
_RANK = """    def rank(name):
        return None if word(name) is None else LEVELS[name].index(category(name))
"""
_DAY = """    def day(name, in_utc=True):
        return days(value(name), in_utc) if value(name) else None

    def days(text, in_utc=True):
        if text.endswith("infinity"):
            return {before_all} if text.startswith("-") else {after_all}
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
        offset = moment.utcoffset() if in_utc else None
        elapsed = moment.replace(tzinfo=None) - datetime(1970, 1, 1) - (offset or timedelta())
        finer = re.search(r"[.,]\\d{{6}}(\\d+)", text)
        microseconds = elapsed // timedelta(microseconds=1) + Fraction("0." + (finer[1] if finer else "0"))
        return {days}
"""
_EXACT_DAYS = "microseconds / 86_400_000_000"
_FLOAT_DAYS = f"Fraction(repr(float({_EXACT_DAYS})))"
_READER_NAMES = {Kind.CATEGORICAL: "category", Kind.BOOLEAN: "flag", Kind.NUMBER: "number", Kind.DATE: "day"}


def reader_name(column: Column) -> str:
    return "rank" if column.levels else _READER_NAMES[column.kind]


class Readers:
    def __init__(self, used: Sequence[Column], schema: Schema) -> None:
        self.used, self.options = used, schema.reading
        self.needed = set(map(reader_name, used))
        traits = {column.name: set(schema.traits_of(column.name)) for column in used}
        self.narrow = [name for name, of_column in traits.items() if Trait.FLOAT32 in of_column]
        self.paths = {column.name: schema.paths[column.name] for column in used if column.name in schema.paths}
        self.stems = {column.name: stem_pattern(column.stem_parts) for column in used if column.stem_parts}
        self.null_categories = {column.name: word for column in used if (word := nulls_of(column.categories).category)}
        self.decimal_marks = {
            column.name: column.spelling or "."
            for column in used
            if reader_name(column) in ("number", "flag")
            and (column.unit or column.spelling == "," or traits[column.name] & {Trait.SPELLED, Trait.GROUPED})
        }

    def _missing_words(self, column: Column) -> tuple[str, ...]:
        known = {*column.categories, *column.levels}
        words = (*self.options.for_column(column.name).missing, *nulls_of(column.categories).words)
        return tuple(word for word in words if word not in known)

    def _missing_numbers(self) -> str:
        entries = []
        for column in self.used:
            marks = [mark for mark in missing_marks(self._missing_words(column)) if abs(mark) < math.inf]
            if marks:
                entries.append(f"{column.name!r}: [{', '.join(f'Fraction({number_text(mark)!r})' for mark in marks)}]")
        return "{" + ", ".join(entries) + "}"

    def _imports(self) -> Iterator[str]:
        if "day" in self.needed or self.stems or self.decimal_marks:
            yield "import re"
        if self.narrow:
            yield "import struct"
        yield f"from datetime import {'datetime, ' if 'day' in self.needed else ''}timedelta"
        yield "from fractions import Fraction"
        if self.options.reads.normalise:
            yield "from unicodedata import normalize"

    def preamble(self, named: Mapping[str, set[str]]) -> str:
        """`named` has the categories that the rules name, by column. Only their aliases matter."""
        aliases = {}
        for column in (column for column in self.used if reader_name(column) in ("category", "rank")):
            known, words = aliases_of(column.words), column.levels or sorted({*named[column.name], *column.bands})
            aliases[column.name] = {alias: word for word in map(known.respelled, words) for alias in known.of(word)}
        optional = {
            "ALIASES": aliases,
            "LEVELS": {column.name: column.levels for column in self.used if column.levels},
            "STEMS": self.stems,
            "PATHS": self.paths,
            "NULL_CATEGORIES": self.null_categories,
            "DECIMAL_MARKS": self.decimal_marks,
            "FLOAT32": self.narrow,
        }
        missing = {column.name: self._missing_words(column) for column in self.used}
        lines = [*self._imports(), "", f"MISSING = {missing!r}"]
        if self.needed & {"flag", "number"}:
            lines.append(f"MISSING_NUMBERS = {self._missing_numbers()}")
        return "\n".join([*lines, *(f"{name} = {value!r}" for name, value in optional.items() if value)])

    def functions(self) -> Iterator[str]:
        if self.paths:
            yield _NESTED
        yield _CELL
        if self.narrow:
            yield _FLOAT32
        text = 'normalize("NFC", text)' if self.options.reads.normalise else "text"
        yield _WORD.format(text=text, narrow=_NARROW if self.narrow else "")
        if self.needed & {"category", "rank"}:
            stem = _STEM.format(replacement=rf"\1{STEM_MARK}") if self.stems else ""
            yield _CATEGORY.format(stem=stem, null=_NULL if self.null_categories else "")
        if self.needed & {"flag", "number", "day"}:
            yield _VALUE
        if self.decimal_marks:
            yield _UNDRESS
        if self.needed & {"flag", "number"}:
            yield _NUMBER.format(undress=_UNDRESSING if self.decimal_marks else "")
        if "flag" in self.needed:
            yield _FLAG
        if "rank" in self.needed:
            yield _RANK
        if "day" in self.needed:
            in_floats = any(column.kind is Kind.DATE and column.ticks_a_day == dates.FLOAT_DAYS for column in self.used)
            yield _DAY.format(
                before_all=dates.BEFORE_ALL // dates.DAY,
                after_all=dates.AFTER_ALL // dates.DAY,
                days=_FLOAT_DAYS if in_floats else _EXACT_DAYS,
            )
