"""How to read a table."""

from dataclasses import dataclass
from typing import Literal

MISSING_WORDS = ("", "?", "NA", "N/A", "NaN", "NULL")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves the choice to the reader."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = MISSING_WORDS
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
