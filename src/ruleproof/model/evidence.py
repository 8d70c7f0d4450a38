"""The verdict, and the witness that backs `none`."""

from dataclasses import dataclass
from enum import StrEnum

from ruleproof.model.certificates import (
    Certificate,
    Evidence,
    Exhaustion,
    FarkasMultipliers,
    Positions,
    StoredCertificate,
)


class Verdict(StrEnum):
    FOUND = "found"
    NONE = "none"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class ShownRow:
    """In a saved model or on a page it has only its position and place."""

    position: int
    place: str
    identifier: str | None = None
    cells: tuple[str, ...] = ()
    label: str | None = None


@dataclass(frozen=True)
class Excerpt:
    """A few rows as text, so that a result can show them without its table."""

    columns: tuple[str, ...]
    rows: tuple[ShownRow, ...]

    @property
    def has_cells(self) -> bool:
        return all(row.label is not None for row in self.rows)


@dataclass(frozen=True)
class Witness:
    """Rows that no rule of the class fits. If `irreducible`, some rule fits once any one of them is dropped."""

    rows: Positions
    irreducible: bool
    multipliers: tuple[str, ...] = ()  # for half-spaces
    evidence: StoredCertificate | None = None  # any other certificate
    reason: str = ""
    excerpt: Excerpt | None = None

    @classmethod
    def of(cls, rows: Positions, certificate: Certificate, *, irreducible: bool) -> "Witness":
        if isinstance(certificate, FarkasMultipliers):
            return cls(rows, irreducible, multipliers=certificate.multipliers)
        return cls(rows, irreducible, evidence=certificate)

    @property
    def proof(self) -> Evidence:
        if self.multipliers:
            return Evidence(FarkasMultipliers(self.multipliers), self.rows)
        return Evidence(self.evidence or Exhaustion(), self.rows)
