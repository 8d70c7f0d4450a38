"""`contains` in SQL. It spells table/tokens.py with whatever each database has for matching text."""

import sys
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from sqlglot import exp

from ruleproof.export.sql.nodes import Node, among, case, joined
from ruleproof.export.sql.rich import RichTests
from ruleproof.table.table import Column
from ruleproof.table.tokens import (
    BLANKS,
    IDEOGRAPH_RANGES,
    IDEOGRAPHS,
    LETTERS,
    SELECTOR_RANGE,
    caseless,
    is_ideograph,
    tokens_sought,
    word_pattern,
)

_LAST_CASED = 0x1E943  # the last character that has a letter case
# SQLite's GLOB cannot repeat a class. So this walks along the text, and once past the first word, over separators only.
_PAIR_BY_GLOB = (
    "EXISTS (WITH RECURSIVE walk(rest, past) AS (SELECT {text}, 0 "
    "UNION ALL SELECT SUBSTR(rest, 2), past FROM walk WHERE rest <> '' AND (NOT past OR rest GLOB {separator}) "
    "UNION ALL SELECT SUBSTR(rest, {skip}), 1 FROM walk WHERE NOT past AND rest GLOB {first}) "
    "SELECT 1 FROM walk WHERE past AND rest GLOB {second})"
)


class _Classes(NamedTuple):
    """Patterns for one character."""

    boundary: str  # that ends a word
    separator: str  # that is in no word


def _or_within(*ranges: tuple[int, int]) -> str:
    """Any character that is no letter, or lies in one of these."""
    escaped = "".join(rf"\x{{{first:X}}}-\x{{{last:X}}}" for first, last in ranges)
    return f"([^{LETTERS}]|[{escaped}])"


_BY_PROPERTY = _Classes(_or_within(SELECTOR_RANGE, *IDEOGRAPH_RANGES), _or_within(SELECTOR_RANGE))


@cache
def _by_ranges() -> _Classes:
    """Code points that are not assigned may fall either way, which halves the ranges."""
    assigned = (letter for letter in map(chr, range(sys.maxunicode)) if unicodedata.category(letter) != "Cn")
    runs = groupby(assigned, lambda letter: bool(word_pattern().match(letter)) and not is_ideograph(letter))
    ends = (list(run) for is_letter, run in runs if is_letter)
    letters = "".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in ends)
    return _Classes(f"[^{letters}]", f"[^{letters}{IDEOGRAPHS}]")


@cache
def _foldings() -> dict[str, str]:
    """Of the letters beyond ASCII, which LOWER may leave, or lower in another way."""
    letters = map(chr, range(128, _LAST_CASED + 1))
    return {letter: caseless(letter) for letter in letters if caseless(letter) != letter}


def _edge(word: str, classes: _Classes) -> str:
    """What must stand on either side of it."""
    return "" if is_ideograph(word) else classes.boundary


class ContentTests(RichTests):
    def _caseless(self, text: Node, needle: str) -> Node:
        """As far as this needle needs."""
        for letter, folded in _foldings().items():
            if folded in needle:
                text = self._replaced(text, letter, folded)
        return self._filled(self.dialect.collation, exp.Lower(this=text))

    def _between(self, mark: str, text: Node) -> Node:
        return exp.Paren(
            this=exp.DPipe(this=exp.DPipe(this=self._word(mark), expression=text), expression=self._word(mark))
        )

    def _quoted(self, word: str) -> str:
        return self._sql(self._word(word))

    def _by_expression(self, template: str, text: str, words: Sequence[str]) -> str:
        classes = _BY_PROPERTY if self.dialect.knows_letters else _by_ranges()
        gap = classes.separator + ("*" if any(map(is_ideograph, words)) else "+")
        pattern = _edge(words[0], classes) + gap.join(words) + _edge(words[-1], classes)
        return template.format(text=text, pattern=self._quoted(pattern))

    def _by_glob(self, text: str, words: Sequence[str]) -> str:
        classes, (first, *others) = _by_ranges(), words
        edge = _edge(first, classes)
        if not others:
            return f"({text} GLOB {self._quoted(f'*{edge}{first}{edge}*')})"
        walk = _PAIR_BY_GLOB.format(
            text=text,
            separator=self._quoted(f"{classes.separator}*"),
            skip=len(first) + 2,
            first=self._quoted(f"{edge or '?'}{first}{edge}*"),
            second=self._quoted(f"{others[0]}{_edge(others[0], classes)}*"),
        )
        return f"({text} GLOB {self._quoted('*' + '*'.join(words) + '*')} AND {walk})"

    def _has_words(self, column: Column, needle: str) -> Node:
        text = self._sql(self._between(" ", self._caseless(self._trimmed(column), needle)))
        template, tests = self.dialect.has_match, []
        for words in map(str.split, self._with_accents_apart([needle])):
            test = self._by_glob(text, words) if template is None else self._by_expression(template, text, words)
            tests.append(exp.Var(this=test))
        return joined(exp.Or, tests)

    def _with_single_spaces(self, text: Node) -> Node:
        """Each space is marked, and the marks within a run go with their spaces."""
        for blank in BLANKS.strip(" "):
            text = self._replaced(text, blank, " ")
        for old, new in ((" ", " \uffef"), ("\uffef ", ""), ("\uffef", "")):  # no character has that code point
            text = self._replaced(text, old, new)
        return exp.Trim(this=text)

    def _has_part(self, column: Column, separator: str, needle: str) -> Node:
        """By REPLACE, which heeds no collation and has no wildcards."""
        text = self._with_single_spaces(self._caseless(self._trimmed(column), needle))
        for spaced in (f" {separator}", f"{separator} ") if separator != " " else ():
            text = self._replaced(text, spaced, separator)
        text = self._between(separator, text)
        rests = (
            self._replaced(text.copy(), separator + word + separator, "") for word in self._with_accents_apart([needle])
        )
        return joined(
            exp.Or, [exp.LT(this=exp.Length(this=rest), expression=exp.Length(this=text.copy())) for rest in rests]
        )

    def _has_item(self, template: str, column: Column, needle: str) -> Node:
        items = template.format(x=self._sql(case([(self._is_present(column), self._stored(column))], exp.Null())))
        item = self._with_single_spaces(self._caseless(exp.Var(this="items.item"), needle))
        test = among(item, list(map(self._word, self._with_accents_apart([needle]))))
        return exp.Var(this=f"EXISTS (SELECT 1 FROM {items} AS items WHERE {self._sql(test)})")

    def contains(self, column: Column, needle: str) -> Node:
        """Where that is an obstacle, spaces or commas are taken for the only marks between words or items."""
        assert column.layout is not None
        needle, dialect = " ".join(tokens_sought(needle, column.layout)), self.dialect
        if column.layout == "words":
            can_match = dialect.has_match is not None or dialect.has_glob
            test = self._has_words(column, needle) if can_match else self._has_part(column, " ", needle)
        elif column.layout != "array":
            test = self._has_part(column, column.layout, needle)
        else:
            test = (
                self._has_item(dialect.items, column, needle) if dialect.items else self._has_part(column, ",", needle)
            )
        return self._is_present(column, test)
