"""From text to a tree, within the limits on length and nesting. A mistake is reported with its place."""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from ruleproof import limits, registry
from ruleproof.errors import OptionError, RuleMistake
from ruleproof.language.parts import parts_in
from ruleproof.model.rules.conditions import condition_kinds
from ruleproof.model.rules.words import printable

SyntaxNode = Tree[Token]
_OPENING, _CLOSING = ("LEFT", "LEFT_SQUARE"), ("_RIGHT", "_RIGHT_SQUARE")
_QUOTES = "\"'`“‘"
_LONE_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_SHOWN_LETTERS = 40
_WORDS = ("WORD", "QUOTED")
# What is most likely lacking, by a token that the parser could take next. The first that applies is said.
_LACKING = {
    "NOT": "a condition",
    "WORD": "a value",
    "_LEFT_BRACE": "a set, such as {a, b}",
    "_RIGHT_BRACE": "',' or '}'",
    "_RIGHT": "')'",
    "_RIGHT_SQUARE": "']'",
    "_THEN": "'then'",
    "_ELSE": "'else'",
}


class Mistake(Exception):
    """In the text, at this offset. Never leaves the library."""

    def __init__(self, place: Any, message: str) -> None:
        """`place` is an offset, a token, or a tree with a token in it."""
        while isinstance(place, Tree):
            place = place.children[0]
        self.offset = place.start_pos or 0 if isinstance(place, Token) else place
        self.message = message

    def error(self, text: str, part: str | None = None) -> RuleMistake:
        line, column = text.count("\n", 0, self.offset) + 1, self.offset - text.rfind("\n", 0, self.offset)
        place = f"line {line}, character {column}" if "\n" in text.rstrip() else f"character {self.offset + 1}"
        subject = "the rule" if part is None else f"the part {part!r}"
        error = RuleMistake(printable(f"{subject}, at {place}: {self.message}"))
        error.line, error.character = line, column
        return error


def family_syntaxes() -> list[ModuleType]:
    """Each has a `GRAMMAR`, and `read`, which gives None for a tree that is not a rule of its family."""
    return [family.module("syntax") for family in registry.families() if family.has_syntax]


@cache
def _parser(*extensions: str) -> Lark:
    grammar = files(__package__).joinpath("rules.lark").read_text(encoding="utf-8")
    return Lark("\n".join([grammar, *extensions]), parser="lalr", maybe_placeholders=False)


def shown(text: str) -> str:
    return repr(str(text) if len(text) <= _SHOWN_LETTERS else text[:_SHOWN_LETTERS] + "...")


def unquoted(token: Token) -> str:
    """Double quotes take JSON's escapes, and in single ones a quote is doubled."""
    if token.type != "QUOTED":
        return str(token)
    if token[0] == '"':
        return str(json.loads(_LONE_BACKSLASH.sub(lambda found: found[1] or "\\\\", token), strict=False))
    return token[1:-1].replace("''", "'") if token[0] == "'" else token[1:-1]


def _unexpected(text: str, offset: int, accepted: set[str]) -> Mistake:
    rest = text[offset:].strip()
    if "_AND" in accepted:  # a condition is complete, and `not` could only start `not in`
        accepted = accepted - {"NOT"}
    lacking = next((words for name, words in _LACKING.items() if name in accepted), None)
    if not rest:
        return Mistake(offset, f"it ends where {lacking or 'a test'} should follow")
    found = rest.split()[0]
    if found[0] in _QUOTES and "QUOTED" in accepted:
        return Mistake(offset, "this quote is never closed")
    if found[0] in "-/" and "MINUS" in accepted:
        return Mistake(offset, f"'{found[0]}' needs a space on either side")
    if "_AND" in accepted or "$END" in accepted or found[0] == ",":
        hint = "; a name or value with spaces or signs in it needs quotes" if found[0] not in ")]}" else ""
        return Mistake(offset, f"{shown(found)} cannot follow here{hint}")
    return Mistake(offset, f"{shown(found)} stands where {lacking or 'something else'} should")


def trees_of(text: str) -> Iterator[SyntaxNode]:
    """One for each part. Raises OptionError if the text is no rule."""
    for part in parts_in(text):
        try:
            yield tree_of(part.text)
        except Mistake as mistake:
            raise mistake.error(part.text, part.name) from None


def words_in(text: str) -> list[str]:
    """Each that may be a column's name. Raises OptionError if the text is no rule."""
    tokens = (token for tree in trees_of(text) for token in tree.scan_values(lambda value: isinstance(value, Token)))
    return [unquoted(token) for token in tokens if token.type in _WORDS]


def tree_of(text: str) -> SyntaxNode:
    if len(text) > limits.RULE_LETTERS:
        raise OptionError(f"the rule has {len(text):,} characters, and the limit is {limits.RULE_LETTERS:,}")
    if not text.strip():
        raise OptionError("the rule is empty")
    extensions = [syntax.GRAMMAR for syntax in family_syntaxes()] + [kind.grammar for kind in condition_kinds()]
    parser, depth = _parser(*extensions).parse_interactive(text), 0
    try:
        for token in parser.iter_parse():
            if token.type in _OPENING and (depth := depth + 1) > limits.RULE_NESTING:
                raise Mistake(token, f"brackets are nested more than {limits.RULE_NESTING} deep")
            if token.type in _CLOSING:
                depth -= 1
        return parser.feed_eof()
    except UnexpectedCharacters as error:
        raise _unexpected(text, error.pos_in_stream or 0, parser.accepts()) from None
    except UnexpectedToken as error:
        offset = len(text.rstrip()) if error.token.type == "$END" else error.token.start_pos
        raise _unexpected(text, offset, parser.accepts()) from None
