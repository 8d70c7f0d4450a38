"""A page as a list of blocks, which the terminal and HTML each draw in their own way. All text in them is plain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ruleproof.model.row_sets import Rows

Tone = Literal["plain", "title", "dim", "found", "none", "unknown", "warning", "rule", "summary"]


@dataclass(frozen=True)
class Line:
    text: str = ""
    tone: Tone = "plain"
    lead: str = ""  # a word that takes the tone, before plain text
    rows: Rows | None = None  # that it speaks of


@dataclass(frozen=True)
class Grid:
    """`align` has l or r for each column, or w for one that wraps. Columns past `fixed` go if room is short."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    tones: Sequence[Tone] = ()
    toned_column: int | None = None
    fixed: int | None = None
    links: Mapping[tuple[int, int], Rows] = field(default_factory=dict)  # by row and column, what a cell counts


@dataclass(frozen=True)
class Heading:
    text: str
    starts_appendix: bool = False


class KeyFigure(NamedTuple):
    value: str
    caption: str
    rows: Rows | None = None


@dataclass(frozen=True)
class KeyFigures:
    """Set large on a page. A terminal has the sentences that say the same."""

    figures: Sequence[KeyFigure]


@dataclass(frozen=True)
class Picture:
    """The place for a figure, where one can be drawn."""

    name: Literal["columns", "overview", "tree", "segments", "drift", "by", "risk"]


Block = Line | Grid | Heading | KeyFigures | Picture
