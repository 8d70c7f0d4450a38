"""What the words of a rule stand for in one table: its columns, their values, and its labels."""

import difflib
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from lark import Token

from ruleproof.errors import listing
from ruleproof.language.syntax import Mistake, shown, unquoted
from ruleproof.model.rules.conditions import Member
from ruleproof.model.rules.quantities import CALENDAR, LONG_DECIMAL, Derivation, Quantity
from ruleproof.table import dates, spellings, units
from ruleproof.table.centuries import POSIX_LATEST_YEAR
from ruleproof.table.label_names import Label, find_label
from ruleproof.table.layouts import layout_text
from ruleproof.table.numbers import Number, exact, plain
from ruleproof.table.schema import Schema
from ruleproof.table.stems import prefix_of, reaches_past_stem
from ruleproof.table.table import Column
from ruleproof.table.text import folded, normalised
from ruleproof.table.traits import Trait

_MOST_COMPARED = 5000  # names, to find the nearest
_MOST_NOTES = 20
_PERCENT = 100
_NAMES = {
    Derivation.WEEKDAY: ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    Derivation.MONTH: spellings.MONTHS,
}
_SHORTEST_NAME = 3


def nearest(word: str, words: Sequence[str]) -> str | None:
    by_key = {word.casefold(): word for word in words}
    if word.casefold() in by_key:
        return by_key[word.casefold()]
    close = difflib.get_close_matches(word.casefold(), list(by_key)[:_MOST_COMPARED], n=1, cutoff=0)
    return by_key[close[0]] if close else None


def is_missing_word(token: Token) -> bool:
    return token.type == "WORD" and token.lower() == "missing"


class Vocabulary:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.columns = schema.columns_by_name()
        self.notes: dict[str, None] = {}
        self._categories: dict[str, frozenset[str | None]] = {}

    def _as_cell(self, word: str) -> str:
        return normalised(word.strip()) if self.schema.reading.reads.normalise else word.strip()

    def column_or_none(self, token: Token) -> Column | None:
        return self.columns.get(name := unquoted(token)) or self.columns.get(self._as_cell(name))

    def column(self, token: Token) -> Column:
        if (column := self.column_or_none(token)) is not None:
            return column
        name = unquoted(token)
        if name in (self.schema.target, self.schema.weight):
            role = "label" if name == self.schema.target else "weight"
            raise Mistake(token, f"{name!r} is the {role} column; --target names the label")
        if name in self.schema.label_names:
            raise Mistake(token, f"the target is made from {name!r}, so no rule may use it")
        if name in self.schema.names:
            raise Mistake(
                token, f"column {name!r} is left out, by --ignore or as an identifier; --categorical keeps one"
            )
        alike = [other for other in self.schema.names if folded(other) == folded(name)]
        if len(alike) == 1 and alike[0] in self.columns:
            return self.columns[alike[0]]
        if len(parts := re.split(r"[-/+]", name)) > 1 and parts[0] in self.columns:
            raise Mistake(token, f"there is no column {shown(name)}; an operator needs a space on either side")
        raise Mistake(token, f"there is no column {shown(name)}; the nearest is {nearest(name, list(self.columns))!r}")

    def note(self, text: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes[text] = None

    def _past_stem(self, column: Column, token: Token) -> Mistake:
        example = prefix_of(column.categories[0])
        return Mistake(
            token,
            f"column {column.name!r} is an identifier, so only a prefix such as {example!r} can be tested; "
            "--categorical keeps all of it",
        )

    def _refuse_contents(self, column: Column, token: Token) -> None:
        if column.layout is not None:
            raise Mistake(
                token,
                f"column {column.name!r} holds {layout_text(column.layout)}, which 'contains' tests; "
                "--categorical keeps its cells whole",
            )

    def category(self, column: Column, token: Token) -> str | None:
        """None for the missing value."""
        known, word = self._categories.setdefault(column.name, frozenset(column.categories)), unquoted(token)
        if is_missing_word(token):
            if word in known:
                self.note(f"missing stands for a missing cell; the category in column {column.name!r} needs quotes")
            return None
        self._refuse_contents(column, token)
        if column.stem_parts and not prefix_of(word):
            raise self._past_stem(column, token)
        if word not in known and (word := self._as_cell(word)) not in known and len(self.notes) < _MOST_NOTES:
            if word in self.schema.reading.for_column(column.name).missing:
                hint = "such cells are missing, which 'is missing' tests"
            elif word in self.columns:
                hint = f"what follows = is a value, and two columns are compared by '{column.name} same as {word}'"
            else:
                words = [category for category in column.categories if category is not None]
                hint = f"the nearest is {nearest(word, words)!r}"
            self.note(f"column {column.name!r} has no category {shown(word)}; {hint}")
        return word

    def prefix(self, column: Column, token: Token) -> str:
        word = unquoted(token)
        self._refuse_contents(column, token)
        if column.stem_parts and reaches_past_stem(word, column.stem_parts):
            raise self._past_stem(column, token)
        if not any(category is not None and category.startswith(word) for category in column.categories):
            word = normalised(word)
            starts = [category[: len(word)] for category in column.categories if category is not None]
            if word not in starts:
                self.note(
                    f"no cell of {column.name!r} starts with {shown(word)}; the nearest is {nearest(word, starts)!r}"
                )
        return word

    def truth(self, column: Column, token: Token) -> bool:
        if (truth := spellings.boolean(unquoted(token))) is None:
            raise Mistake(token, f"column {column.name!r} is true or false, and cannot be {shown(unquoted(token))}")
        return bool(truth)

    def calendar_value(self, part: Derivation, token: Token) -> Member:
        word, members = unquoted(token).lower(), CALENDAR[part]
        for name, member in zip(_NAMES.get(part, ()), members, strict=False):
            if len(word) >= _SHORTEST_NAME and name.startswith(word):
                return member
        if part is not Derivation.WEEKDAY and (number := spellings.number(word)) in members and number is not None:
            return int(number)
        raise Mistake(token, f"{part}(...) is from {members[0]} to {members[-1]}, not {shown(unquoted(token))}")

    def number(self, token: Token, what: object) -> Number:
        if (number := spellings.number(unquoted(token))) is None or not math.isfinite(number):
            raise Mistake(token, f"{what} is compared with a number, not {shown(unquoted(token))}")
        return plain(number)

    def _moment(self, column: Column, token: Token) -> str:
        word = unquoted(token)
        orders = [column.spelling] if column.spelling else spellings.DATE_SPELLINGS
        readings = {spellings.date(word, order, column.latest_year or POSIX_LATEST_YEAR) for order in orders}
        moments = [dates.date_text(moment) for moment in readings if moment is not None]
        if len(moments) != 1 or column.cell_of(moments[0]) is None:
            raise Mistake(
                token, f"column {column.name!r} is compared with a date such as 2024-01-31, not {shown(word)}"
            )
        return moments[0]

    def _measured(self, column: Column, word: str) -> Number | None:
        """Such as "72 kg", on a column of that unit."""
        digits, unit = units.split_unit(word)
        number = spellings.number(digits) if units.canonical(unit) == units.canonical(column.unit or "") else None
        return None if number is None else plain(number)

    def _is_in_percent(self, quantity: Quantity) -> bool:
        return all(Trait.PERCENT in self.schema.traits_of(name) for name in quantity.columns)

    def threshold(self, quantity: Quantity, token: Token) -> Number | str:
        column, word = quantity.described(self.columns.__getitem__), unquoted(token)
        if quantity.derived is Derivation.HOUR and word == str(len(CALENDAR[Derivation.HOUR])):  # as in `< 24`
            return int(word)
        if quantity.derived in CALENDAR:
            return self.calendar_value(quantity.derived, token) or 0
        if column.levels:
            if word not in column.levels:
                raise Mistake(
                    token, f"column {column.name!r} has no level {shown(word)}; it has {listing(column.levels)}"
                )
            return word
        if column.ticks_a_day != dates.FLOAT_DAYS:
            return self._moment(column, token)
        number = self._measured(column, word) if column.unit else None
        if number is not None:
            return number
        number = self.number(token, quantity)
        if column.spelling == "," and re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", word):
            self.note(f"in a rule the point is the decimal mark, so {word} is below 1000")
        if sign := re.search(r"[$€£¥]", word):
            self.note(f"the sign in {word} is ignored; column {column.name!r} is taken to be in {sign[0]}")
        if word.endswith("%") and quantity.derived is Derivation.RATIO:
            return plain(float(exact(number) / _PERCENT))
        if word.endswith("%") and not self._is_in_percent(quantity):
            raise Mistake(token, f"{quantity} was not written in percent, so {shown(word)} could mean two numbers")
        if quantity.is_pair and LONG_DECIMAL.fullmatch(word) and Fraction(Decimal(word)) != exact(number):
            return word  # it has more digits than a float
        return number

    def label(self, token: Token) -> Label | None:
        """None if the word is none of the labels."""
        place = find_label(self.schema.labels, self._as_cell(unquoted(token)))
        return None if place is None else self.schema.labels[place]

    def no_label(self, token: Token) -> Mistake:
        word, labels = unquoted(token), [str(label) for label in self.schema.labels]
        return Mistake(
            token, f"{self.schema.target!r} has no label {shown(word)}; the nearest is {nearest(word, labels)!r}"
        )
