"""What a column's name says of its cells."""

import re

_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_SHARE_WORDS = {"rate", "share", "pct", "percent", "percentage", "fraction", "proportion", "probability", "discount"}
_IDENTIFIER_WORDS = {"id", "uid", "rowid", "userid", "identifier"}


def words_of(name: str) -> list[str]:
    """In lower case, whether it is written as order_id, Order ID or orderID."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


def is_named_like_identifier(name: str) -> bool:
    """Such as id, order_id and PatientID, but not paid."""
    if "id" not in name.lower():
        return False
    words = words_of(name)
    return words[0] in _IDENTIFIER_WORDS or words[-1] in _IDENTIFIER_WORDS


def is_named_like_share(name: str) -> bool:
    return not _SHARE_WORDS.isdisjoint(words_of(name))
