"""From the options as someone declares them to a space, and between their own values and runs."""

import math
import numbers
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, OptionError, listing, unknown
from ruleproof.language.parsing import parse
from ruleproof.model.answers import Row
from ruleproof.model.rules import Rule
from ruleproof.queries.hunting.space import Box, Run, Space
from ruleproof.table import codes
from ruleproof.table.numbers import Array, number_text
from ruleproof.table.schema import Schema
from ruleproof.table.table import Column, Kind

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_SMALL_FRACTION = re.compile(r"\.0[0-9]")
_VERSION = re.compile(r"[0-9]+(\.[0-9]+)+|0|[1-9][0-9]*")


def word_for(value: Any) -> str:
    """As it is written in a command, a log and a rule."""
    if isinstance(value, bool | np.bool_):
        return str(bool(value)).lower()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    return number_text(float(value)) if isinstance(value, float) and math.isfinite(value) else str(value)


def _is_monotone(words: Sequence[str], in_order: Sequence[str]) -> bool:
    return list(words) in (list(in_order), list(in_order)[::-1])


def _order_of(name: str, words: Sequence[str]) -> Literal["versions", "numbers"] | None:
    """3.9 comes before 3.12 as a version, and after it as a number. The order in which they are listed decides."""
    are_numbers = all(map(_NUMBER.fullmatch, words)) and len(set(map(float, words))) == len(words)
    if not all(map(_VERSION.fullmatch, words)):
        return "numbers" if are_numbers else None
    if not are_numbers or codes.telling_versions(name, words):
        return "versions"
    as_versions, as_numbers = codes.in_version_order(words), tuple(sorted(words, key=float))
    if as_versions == as_numbers or any(_SMALL_FRACTION.search(word) for word in words):
        return "numbers"
    if not _is_monotone(words, as_numbers):
        return "versions" if _is_monotone(words, as_versions) else None
    if not _is_monotone(words, as_versions) or any(word.startswith("0.") for word in words):
        return "numbers"
    return "versions" if as_versions == tuple(words) else None


def _typed(name: str, words: Sequence[str]) -> tuple[Column, Array]:
    if set(words) == {"false", "true"}:
        return Column(name, Kind.BOOLEAN), np.array([word == "true" for word in words])
    if (order := _order_of(name, words)) == "versions":
        levels = codes.in_version_order(words)
        return Column(name, Kind.NUMBER, levels=levels), np.array(list(map(levels.index, words)))
    if order == "numbers":
        are_whole = all(word.lstrip("-").isdigit() for word in words)
        return Column(name, Kind.NUMBER), np.array(list(map(int if are_whole else float, words)))
    return Column(name, Kind.CATEGORICAL, categories=tuple(words)), np.arange(len(words))


def _values_of(name: Any, values: Any) -> list[Any]:
    if not isinstance(name, str) or not name.strip():
        raise OptionError(f"an option is named by text, not {name!r}")
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise OptionError(f"option {name!r} needs a list of its values, not {values!r}")
    listed = list(islice(values, limits.HUNT_VALUES + 1))
    if not 1 <= len(listed) <= limits.HUNT_VALUES:
        raise OptionError(f"option {name!r} needs from 1 to {limits.HUNT_VALUES} values")
    if twice := [word for word, count in Counter(map(word_for, listed)).items() if count > 1]:
        raise OptionError(f"option {name!r} has the value {twice[0]!r} twice")
    return sorted(listed, key=word_for) if isinstance(values, set | frozenset) else listed


class Declared:
    def __init__(self, options: Mapping[str, Iterable[Any]]) -> None:
        if not isinstance(options, Mapping) or not options:
            raise OptionError("the options are names, each with a list of its values")
        own = {name: _values_of(name, values) for name, values in options.items()}
        self.names, self._values = list(own), [value for values in own.values() for value in values]
        self.words = list(map(word_for, self._values))
        columns, cells = zip(*(_typed(name, list(map(word_for, values))) for name, values in own.items()), strict=True)
        self.space = Space(columns, cells)
        self._numbers = {
            (self.names[option], self.words[value]): value for value, option in enumerate(self.space.option_of)
        }

    def row(self, run: Run) -> Row:
        return {name: self._values[value] for name, value in zip(self.names, run, strict=True)}

    def number_of(self, name: str, value: Any) -> int:
        if name not in self.names:
            raise unknown("option", name, self.names)
        if (name, word := word_for(value)) not in self._numbers:
            words = self.words[self.space.values_of(self.names.index(name))]
            raise OptionError(f"option {name!r} has no value {word!r}; it has {listing(words)}")
        return self._numbers[name, word]

    def run_of(self, row: Mapping[str, Any]) -> Run:
        if lacking := [name for name in self.names if name not in row]:
            raise DataError(f"a row lacks the option {lacking[0]!r}")
        return tuple(self.number_of(name, row[name]) for name in self.names)

    def boxes_for(self, text: str) -> list[Box]:
        """Of a typed rule. A value that no option has is a slip, which would let the runs be made."""
        if not isinstance(text, str):
            raise OptionError(f"an exclusion is a rule in text, such as 'os = mac and compiler = msvc', not {text!r}")
        try:
            rule, notes, _ = parse(text, Schema(self.space.columns, tuple(self.names), "", (), ()))
        except OptionError as error:
            raise OptionError(f"exclude {text!r}: {error}") from None
        boxes = self.space.boxes_of(rule) if isinstance(rule, Rule) else []
        if notes or not boxes:
            raise OptionError(f"exclude {text!r}: {next(iter(notes), 'no run is like that')}")
        return boxes
