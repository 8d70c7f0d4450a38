"""How to read a table."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ruleproof.table.editions import EDITIONS, LATEST_EDITION, Edition

MISSING_WORDS = ("", "?", "NA", "N/A", "NaN", "NULL", "#N/A")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the reader."""

    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = MISSING_WORDS
    missing_in: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)  # more words, by column
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    latest_year: int | None = None
    header_rows: int | None = None
    header_words: tuple[str, ...] | None = None  # a model's: only rows of these words are more of the header
    respells: bool = field(default=True, metadata={"exclude": True})  # unknown aliases of categories; never saved
    edition: int = LATEST_EDITION

    def for_column(self, name: str) -> "ReadOptions":
        """With the column's own words among those for missing."""
        column_words = self.missing_in.get(name)
        return self if column_words is None else replace(self, missing=(*self.missing, *column_words), missing_in={})

    @property
    def reads(self) -> Edition:
        return EDITIONS[self.edition]


@dataclass(frozen=True)
class Hints:
    """What is known of a file beforehand, which tells its header, its sheet or its output."""

    names: tuple[str, ...] = ()
    target: str | None = None
    from_model: bool = False  # the file need not have the target
    keeps_blank_records: bool = False  # each needs an answer, or the later ones would move up
