"""The arguments that can back a claim that no rule does so well. Each has one checker, in `checkers/certificates.py`.

A certificate says how to see that a claim holds. It never says what the claim is, and nothing in it is trusted.
"""

from dataclasses import dataclass

Positions = tuple[int, ...]  # 0-based, among the table's data rows


@dataclass(frozen=True)
class Exhaustion:
    """No short cut: the checker must settle the claim by its own search."""


@dataclass(frozen=True)
class ConstantsErr:
    """A rule with no term or no literal is a constant, and the constants err too much."""


@dataclass(frozen=True)
class LiteralPerTerm:
    """Each term that is needed has a literal, so evidence for so many terms is evidence for so many literals."""

    terms: "Evidence"


@dataclass(frozen=True)
class Contradictions:
    """Of equal rows with different labels, every rule gets one side wrong."""


@dataclass(frozen=True)
class FarkasMultipliers:
    """A whole number for each row, as text. So multiplied, the positive rows add up to the negative ones."""

    multipliers: tuple[str, ...]


@dataclass(frozen=True)
class IncompatiblePositives:
    """Any term that covers two of these also covers a negative row, so each needs a term of its own."""

    positives: Positions


@dataclass(frozen=True)
class DualWeights:
    """A weight on some positive rows, and a price on each literal, under which no pure term is worth much."""

    weights: tuple[tuple[int, int], ...]  # a position and its weight
    price: int = 0


@dataclass(frozen=True)
class SatRefutation:
    """The claim's encoding is unsatisfiable. Giving each of the incompatible positives a term breaks its symmetry."""

    incompatible: Positions = ()


SetWeights = tuple[tuple[int, int], ...]  # the place of a set, and its weight times the scale


@dataclass(frozen=True)
class Branching:
    """Why any items that hit some sets are heavy. A step is a leaf's weights, or else an item.

    The steps for the case that the item is taken then follow, and after them those for the case that it is not.
    """

    scale: int
    steps: tuple[int | SetWeights, ...]


@dataclass(frozen=True)
class ConflictSets:
    """Sets of rows that no rule fits. Every rule errs on a row of each."""

    conflicts: "tuple[Evidence, ...]"
    branching: Branching | None = None  # whose items are the rows' positions


@dataclass(frozen=True)
class PartialCancellations:
    """Rows with multipliers that cancel them on all features but a few. A half-space must weigh one of those few."""

    cancellations: "tuple[Evidence, ...]"


@dataclass(frozen=True)
class Unrecognised:
    """An argument that a model file names and this release does not know. It proves nothing."""

    name: str


Certificate = (
    Exhaustion
    | ConstantsErr
    | LiteralPerTerm
    | Contradictions
    | FarkasMultipliers
    | IncompatiblePositives
    | DualWeights
    | SatRefutation
    | ConflictSets
    | PartialCancellations
    | Unrecognised
)


@dataclass(frozen=True)
class Evidence:
    """A certificate, and rows on which the claim already holds (None for all). What holds on some holds on all."""

    certificate: Certificate
    rows: Positions | None = None
