"""Blocks for a reader who has no terminal: signs as words, and no advice on flags."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ruleproof import manual
from ruleproof.model.rules.quantities import WEEKDAYS
from ruleproof.views.blocks import Block, Grid, Heading, Line

_QUOTED = r'"(?:[^"\\]|\\.)*"'  # a name or a value, which stays as it is
_SIGNS = {
    "<=": "is at most",
    ">=": "is at least",
    "<": "is below",
    ">": "is above",
    "=": "is",
    "!=": "is not",
    "in": "is one of",
    "not in": "is none of",
}
_SIGNS_OF_DATES = {"<=": "is on or before", ">=": "is on or after", "<": "is before", ">": "is after"}
_DATE_AHEAD = rf"(?=(?P<date>\d{{4}}-\d\d-|(?:{'|'.join(WEEKDAYS)})\b)|)"
# A label may start with a sign too, but it stands after `then` or a colon.
_SIGN = re.compile(rf"{_QUOTED}|(?<=[^\s:])(?<!then) (?P<sign>[<>!]?=|[<>]|(?:not )?in(?= \{{)) {_DATE_AHEAD}")
_SIGN_OF_A_BAND = re.compile(rf'(?:^|(?<= and ))(?P<sign>[<>]=?) (?=[^"]*$){_DATE_AHEAD}')
_OUTPUT_FLAGS = (
    "--save",
    "--report",
    "--show-rows",
    "--exceptions",
    "--json",
    "--verbose",
    "--limit",
    "'alternatives'",
)
_FLAGS = "|".join([*map(manual.flag_of, manual.OPTIONS), *_OUTPUT_FLAGS])
_ADVICE = re.compile(rf"""(?<![\w"'-])(?:{_FLAGS})(?![\w-])""")
_REASON_END = re.compile(rf"{_QUOTED}|(?P<end> \| |(?<=\.\d\)); |(?<=applies\.) )")
_SENTENCE_END = re.compile(r"(?<=\.) ")


def _words_for(found: re.Match[str]) -> str:
    return (_SIGNS | _SIGNS_OF_DATES if found["date"] else _SIGNS)[found["sign"]]


def signs_as_words(rule_text: str) -> str:
    return _SIGN.sub(lambda found: f" {_words_for(found)} " if found["sign"] else found[0], rule_text)


def reasons_in_words(explanation: str) -> list[str]:
    """Of one row: an entry for each line of a list of labels, or for each band that weighs on its risk."""
    return _REASON_END.sub(lambda found: "\n" if found["end"] else found[0], signs_as_words(explanation)).split("\n")


def _without_advice(sentence: str) -> str:
    if (flag := _ADVICE.search(sentence)) is None:
        return sentence
    before, stop = sentence[: flag.start()], "." if sentence.endswith(".") else ""
    if before.endswith(" with ") and sentence[flag.end() :] == stop:
        return before.removesuffix(" with ") + stop
    clause = max(before.rfind("; "), before.rfind(", unless "))
    return "" if clause < 0 else before[:clause] + stop


def without_flags(text: str) -> str:
    """Less each clause that says which flag to give."""
    return " ".join(filter(None, map(_without_advice, _SENTENCE_END.split(text))))


def _grid(grid: Grid) -> Grid:
    if "rule" not in grid.tones:
        return grid

    def in_words(column: int, cell: str) -> str:
        if grid.toned_column in (None, column):
            return signs_as_words(cell)
        is_band = grid.toned_column == 0 and column == 1
        return _SIGN_OF_A_BAND.sub(lambda found: _words_for(found).removeprefix("is ") + " ", cell) if is_band else cell

    return replace(grid, rows=[[in_words(column, cell) for column, cell in enumerate(row)] for row in grid.rows])


def for_any_reader(blocks: Iterable[Block]) -> list[Block]:
    plain: list[Block] = []
    for block in blocks:
        if isinstance(block, Grid):
            plain.append(_grid(block))
        elif not isinstance(block, Line | Heading) or not block.text:
            plain.append(block)
        elif text := without_flags(block.text):
            subject, when, tests = text.partition(" when ")  # as in the title of a rule
            is_title = isinstance(block, Line) and block.tone == "title"
            plain.append(replace(block, text=subject + when + signs_as_words(tests) if is_title else text))
    return plain
