"""Blocks for a reader who has no terminal: signs as words, and no advice on flags."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from ruleproof import manual
from ruleproof.model.rules.quantities import WEEKDAYS
from ruleproof.model.rules.words import SIGNS_IN_WORDS, SIGNS_OF_DATES_IN_WORDS, name_text
from ruleproof.table.schema import Schema
from ruleproof.table.table import Kind
from ruleproof.views.blocks import Block, Grid, Heading, Line

_QUOTED = r'"(?:[^"\\]|\\.)*"'  # a name or a value, which stays as it is
_SIGNS = SIGNS_IN_WORDS | {"=": "is", "!=": "is not", "in": "is one of", "not in": "is none of"}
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
_REASON_END = r" \| |(?<=\.\d\)); |(?<=applies\.) "
_TERMS_OF_REASONS = {
    r"^no rule fired, so the fallback applies": "No other line applies, so the last one does",
    r"^nothing fired; nearest is (?:term|entry) \d+:": "No part holds. The nearest is:",
    r"; failed:": ". What is not so:",
    r"^every clause holds; nearest to failing is clause \d+:": "Every part holds. The nearest to failing is:",
    r"; held by:": ". It holds because:",
    r"^failed clause \d+:": "This must hold, and does not:",
    r"^(?:term|entry|leaf) \d+:": "This holds:",
}
_RULED_OUT = " ruled out"  # in the heading of a rule whose parts must all hold
_SENTENCE_END = re.compile(r"(?<=\.) ")


def _words_for(found: re.Match[str], dates: Collection[str] = ()) -> str:
    following = f"{found.string[found.end() :]} ".replace(")", " ")
    is_of_dates = found["date"] or any(following.startswith(f"{name_text(name)} ") for name in dates)
    return (_SIGNS | SIGNS_OF_DATES_IN_WORDS if is_of_dates else _SIGNS)[found["sign"]]


def signs_as_words(rule_text: str, dates: Collection[str] = ()) -> str:
    """`dates` are the names of such columns."""
    return _SIGN.sub(lambda found: f" {_words_for(found, dates)} " if found["sign"] else found[0], rule_text)


def dates_in(schema: Schema) -> list[str]:
    return [column.name for column in schema.columns if column.kind is Kind.DATE]


def _outside_quotes(pattern: str, words: str, text: str) -> str:
    return re.sub(rf"{_QUOTED}|(?P<term>{pattern})", lambda found: words if found["term"] else found[0], text)


def reasons_in_words(explanation: str, schema: Schema) -> list[str]:
    """Of one row: an entry for each line of a list of labels, or for each band that weighs on its risk."""
    reasons = []
    for reason in _outside_quotes(_REASON_END, "\n", explanation).split("\n"):
        label = next((start for label in schema.labels if reason.startswith(start := f"{label}: ")), "")
        reason = signs_as_words(reason.removeprefix(label), dates_in(schema))
        for pattern, words in _TERMS_OF_REASONS.items():
            reason = _outside_quotes(pattern, words, reason)
        reasons.append(label + reason)
    return reasons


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


def _grid(grid: Grid, dates: Collection[str]) -> Grid:
    if "rule" not in grid.tones:
        return grid

    def in_words(column: int, cell: str) -> str:
        if grid.toned_column in (None, column):
            return signs_as_words(cell, dates)
        is_band = grid.toned_column == 0 and column == 1
        return _SIGN_OF_A_BAND.sub(lambda found: _words_for(found).removeprefix("is ") + " ", cell) if is_band else cell

    *first, count, share = grid.header
    if count.endswith(_RULED_OUT):
        grid = replace(
            grid,
            header=[*first, f"{count.removesuffix(_RULED_OUT)} failing it", share.replace("share", "of those,", 1)],
        )
    return replace(grid, rows=[[in_words(column, cell) for column, cell in enumerate(row)] for row in grid.rows])


def for_any_reader(blocks: Iterable[Block], dates: Collection[str] = ()) -> list[Block]:
    plain: list[Block] = []
    for block in blocks:
        if isinstance(block, Grid):
            plain.append(_grid(block, dates))
        elif not isinstance(block, Line | Heading) or not block.text:
            plain.append(block)
        elif text := without_flags(block.text):
            subject, when, tests = text.partition(" when ")  # as in the title of a rule
            is_title = isinstance(block, Line) and block.tone == "title"
            plain.append(replace(block, text=subject + when + signs_as_words(tests, dates) if is_title else text))
    return plain
