"""A rule's text from a file."""

import io
import os

from ruleproof import limits
from ruleproof.errors import DataError, OptionError
from ruleproof.table.readers.decoding import utf8_blocks

_MOST_BYTES = 4 * limits.RULE_LETTERS


def read_rule(path: os.PathLike[str]) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise OptionError(f"{os.fspath(path)}: a rule has at most {limits.RULE_LETTERS:,} characters")
        return b"".join(utf8_blocks(io.BytesIO(data), None, [])).decode().replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise OptionError(f"{os.fspath(path)}: cannot be read: {error.strerror}") from None
    except DataError:
        raise OptionError(f"{os.fspath(path)}: this is not text; save the rule as UTF-8") from None
