"""A page as a list of blocks, which the terminal and HTML each draw in their own way. All text in them is plain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "title", "dim", "found", "none", "unknown", "warning", "rule", "summary"]


@dataclass(frozen=True)
class Line:
    text: str = ""
    tone: Tone = "plain"
    lead: str = ""  # a word that takes the tone, before plain text


@dataclass(frozen=True)
class Grid:
    """`align` has l or r for each column, or w for one that wraps. Columns past `fixed` go if room is short."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    tones: Sequence[Tone] = ()
    toned_column: int | None = None
    fixed: int | None = None


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Picture:
    """The place for a figure, where one can be drawn."""

    name: Literal["columns", "overview", "tree", "segments", "drift", "by", "risk"]


Block = Line | Grid | Heading | Picture
