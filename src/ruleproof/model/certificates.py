"""The arguments that can back a claim that no rule does so well. Each has one checker, in `checkers/certificates.py`.

A certificate says how to see that a claim holds. It never says what the claim is, and nothing in it is trusted.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from ruleproof.model.stored import OneOf

Positions = tuple[int, ...]  # 0-based, among the table's data rows


class Certificate:
    """Each has `kind`, its name in the model file."""


@dataclass(frozen=True)
class Exhaustion(Certificate):
    """No short cut: the checker must settle the claim by its own search."""

    kind: Literal["exhaustion"] = "exhaustion"


@dataclass(frozen=True)
class ConstantsErr(Certificate):
    """A rule with no term or no literal is a constant, and the constants err too much."""

    kind: Literal["constants err"] = "constants err"


@dataclass(frozen=True)
class LiteralPerTerm(Certificate):
    """Each term that is needed has a literal, so evidence for so many terms is evidence for so many literals."""

    terms: "Evidence"
    kind: Literal["literal per term"] = "literal per term"


@dataclass(frozen=True)
class Contradictions(Certificate):
    """Of equal rows with different labels, every rule gets one side wrong."""

    kind: Literal["contradictions"] = "contradictions"


@dataclass(frozen=True)
class FarkasMultipliers(Certificate):
    """A whole number for each row, as text. So multiplied, the positive rows add up to the negative ones."""

    multipliers: tuple[str, ...]
    kind: Literal["farkas multipliers"] = "farkas multipliers"


@dataclass(frozen=True)
class IncompatiblePositives(Certificate):
    """Any term that covers two of these also covers a negative row, so each needs a term of its own."""

    positives: Positions
    kind: Literal["incompatible positives"] = "incompatible positives"


@dataclass(frozen=True)
class DualWeights(Certificate):
    """A weight on some positive rows, and a price on each literal, under which no pure term is worth much."""

    weights: tuple[tuple[int, int], ...]  # a position and its weight
    price: int = 0
    kind: Literal["dual weights"] = "dual weights"


@dataclass(frozen=True)
class SatRefutation(Certificate):
    """The claim's encoding is unsatisfiable. Giving each of the incompatible positives a term breaks its symmetry."""

    incompatible: Positions = ()
    kind: Literal["sat refutation"] = "sat refutation"


SetWeights = tuple[tuple[int, int], ...]  # the place of a set, and its weight times the scale


@dataclass(frozen=True)
class Branching:
    """Why any items that hit some sets are heavy. A step is a leaf's weights, or else an item.

    The steps for the case that the item is taken then follow, and after them those for the case that it is not.
    """

    scale: int
    steps: tuple[int | SetWeights, ...]


@dataclass(frozen=True)
class ConflictSets(Certificate):
    """Sets of rows that no rule fits. Every rule errs on a row of each."""

    conflicts: "tuple[Evidence, ...]"
    branching: Branching | None = None  # whose items are the rows' positions
    kind: Literal["conflict sets"] = "conflict sets"


@dataclass(frozen=True)
class PartialCancellations(Certificate):
    """Rows with multipliers that cancel them on all features but a few. A half-space must weigh one of those few."""

    cancellations: "tuple[Evidence, ...]"
    kind: Literal["partial cancellations"] = "partial cancellations"


@dataclass(frozen=True)
class Unrecognised(Certificate):
    """An argument that a model file names and this release does not know. It proves nothing."""

    kind: str = "None"


def _type_named_in(stored: dict[str, Any]) -> type[Certificate]:
    known = (known for known in Certificate.__subclasses__() if vars(known)["kind"] == stored.get("kind"))
    return next(known, Unrecognised)


StoredCertificate = Annotated[Certificate, OneOf(_type_named_in)]


@dataclass(frozen=True)
class Evidence:
    """A certificate, and rows on which the claim already holds (None for all). What holds on some holds on all."""

    certificate: StoredCertificate
    rows: Positions | None = None
