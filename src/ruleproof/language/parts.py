"""A text of several rules, each on a line `name: rule`."""

import re
from typing import NamedTuple

from ruleproof.errors import OptionError

# A name has no sign that a test has, and the colon of a time such as 10:30 does not end one.
_NAME = re.compile(r"""\s*((?:[^\s:"'`(\[{<>=#])(?:[^:"`\[{<>=]*?))(?:(?<!\d):|:(?!\d\d))""")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class PartText(NamedTuple):
    name: str | None  # None if the text has no named parts
    text: str  # with blanks for all before it, so that a mistake has its place in the whole


def _name_in(line: str) -> re.Match[str] | None:
    """An apostrophe may stand in a word, but no quotation may be open."""
    found = _NAME.match(line)
    return None if found is None or re.search(r"\s['“‘]", found[1]) else found


def parts_in(text: str) -> list[PartText]:
    """A line with no name goes on from the one before. One that starts with # is a comment."""
    text = _COMMENT.sub("", text)
    lines = text.split("\n")
    if _name_in(next(filter(str.strip, lines), "")) is None:
        return [PartText(None, text)]
    texts: dict[str, list[str]] = {}
    for number, line in enumerate(lines):
        if (named := _name_in(line)) is None:
            next(reversed(texts.values()), []).append(line)
        elif (name := named[1].strip()) in texts:
            raise OptionError(f"the rule, at line {number + 1}: two parts are named {name!r}")
        else:
            texts[name] = ["\n" * number + " " * named.end() + line[named.end() :]]
    if empty := [name for name, own in texts.items() if not "".join(own).strip()]:
        raise OptionError(f"the part {empty[0]!r} has no rule")
    return [PartText(name, "\n".join(own)) for name, own in texts.items()]
