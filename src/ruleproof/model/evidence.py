"""What backs a verdict or a lower bound. Rows are 0-based positions among the table's data rows."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    FOUND = "found"
    NONE = "none"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Conflict:
    """Rows that no rule fits. For half-spaces, whole numbers that make the rows cancel, one a row."""

    rows: tuple[int, ...]
    multipliers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """Rows on which a claim already holds (None for all rows), and hints that let a checker see it quickly."""

    rows: tuple[int, ...] | None = None
    apart: tuple[int, ...] = ()  # no term covers two of these
    weights: tuple[tuple[int, int], ...] = ()  # (row, weight): no term covers much weight
    price: int = 0  # the weight that a literal costs
    conflicts: tuple[Conflict, ...] = ()


@dataclass(frozen=True)
class ShownRow:
    position: int
    place: str
    identifier: str | None
    cells: tuple[str, ...]
    label: str


@dataclass(frozen=True)
class Excerpt:
    """A few rows as text, so that a saved result can still show them."""

    columns: tuple[str, ...]
    rows: tuple[ShownRow, ...]


@dataclass(frozen=True)
class Witness:
    """Rows that no rule of the class fits. If `irreducible`, some rule fits once any one of them is dropped."""

    rows: tuple[int, ...]
    irreducible: bool
    multipliers: tuple[str, ...] = ()
    evidence: Evidence | None = None
    reason: str = ""
    excerpt: Excerpt | None = None
