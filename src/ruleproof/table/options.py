"""How to read a table."""

from dataclasses import dataclass
from typing import Literal

MISSING_WORDS = ("", "?", "NA", "N/A", "NaN", "NULL", "#N/A")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = MISSING_WORDS
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    header_rows: int | None = None
    header_words: tuple[str, ...] | None = None  # a model's: only rows of these words are more of the header
    # These are off only in models of format 1, whose tables must read as they did then.
    single_quotes: bool = True
    normalise: bool = True
    keep_types: bool = True


@dataclass(frozen=True)
class Hints:
    """What is known of a file beforehand, which tells its header, its sheet or its output."""

    names: tuple[str, ...] = ()
    target: str | None = None
    from_model: bool = False  # the file need not have the target
