"""A text of several rules, each on a line `name: rule`."""

import re
from typing import NamedTuple

from ruleproof.errors import OptionError

# A name has no sign that a test has, and the colon of a time such as 10:30 does not end one.
_NAME = re.compile(r"""\s*((?:[^\s:"'`(\[{<>=#])(?:[^:"`\[{<>=]*?))(?:(?<!\d):|:(?!\d\d))""")
_QUOTED_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’)|(?<!\S)#.*""")
_JOINS_A_COMMENTED_PART = re.compile(r"^[ \t]*#[^\n:]*:.*\n\s*(?:and|or)\b", re.MULTILINE | re.IGNORECASE)


class PartText(NamedTuple):
    name: str | None  # None if the text has no named parts
    text: str  # with blanks for all before it, so that a mistake has its place in the whole


def _name_in(line: str) -> re.Match[str] | None:
    """An apostrophe may stand in a word, but no quotation may be open."""
    found = _NAME.match(line)
    return None if found is None or re.search(r"\s['“‘]", found[1]) else found


def parts_in(text: str) -> list[PartText]:
    """A line with no name goes on from the one before. A comment starts with #."""
    written, text = text, _QUOTED_OR_COMMENT.sub(lambda found: found[1] or "", text)
    lines = text.split("\n")
    if _name_in(next(filter(str.strip, lines), "")) is None:
        return [PartText(None, text)]
    if stray := _JOINS_A_COMMENTED_PART.search(written):
        line_number = written.count("\n", 0, stray.end()) + 1
        raise OptionError(f"the rule, at line {line_number}: this goes on from a part that is now a comment")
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
