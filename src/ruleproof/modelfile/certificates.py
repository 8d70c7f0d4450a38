"""Certificates in the model file. Each is an object whose `kind` names its argument."""

from typing import Annotated, Any, ClassVar

from pydantic import Discriminator, SerializerFunctionWrapHandler, Tag, model_serializer, model_validator

from ruleproof.model import certificates
from ruleproof.modelfile.stored import Stored

Positions = tuple[int, ...]
_UNRECOGNISED = "unrecognised"


class _Tagged(Stored):
    kind: ClassVar[str]

    @model_serializer(mode="wrap")
    def _with_kind(self, fields_of: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"kind": self.kind, **fields_of(self)}


class StoredExhaustion(_Tagged):
    stands_for = certificates.Exhaustion
    kind = "exhaustion"


class StoredConstantsErr(_Tagged):
    stands_for = certificates.ConstantsErr
    kind = "constants err"


class StoredLiteralPerTerm(_Tagged):
    stands_for = certificates.LiteralPerTerm
    kind = "literal per term"
    terms: "StoredEvidence"


class StoredContradictions(_Tagged):
    stands_for = certificates.Contradictions
    kind = "contradictions"


class StoredFarkasMultipliers(_Tagged):
    stands_for = certificates.FarkasMultipliers
    kind = "farkas multipliers"
    multipliers: tuple[str, ...]


class StoredIncompatiblePositives(_Tagged):
    stands_for = certificates.IncompatiblePositives
    kind = "incompatible positives"
    positives: Positions


class StoredDualWeights(_Tagged):
    stands_for = certificates.DualWeights
    kind = "dual weights"
    weights: tuple[tuple[int, int], ...]
    price: int


class StoredSatRefutation(_Tagged):
    stands_for = certificates.SatRefutation
    kind = "sat refutation"
    incompatible: Positions


class StoredBranching(Stored):
    stands_for = certificates.Branching
    scale: int
    steps: tuple[int | tuple[tuple[int, int], ...], ...]


class StoredConflictSets(_Tagged):
    stands_for = certificates.ConflictSets
    kind = "conflict sets"
    conflicts: "tuple[StoredEvidence, ...]"
    branching: StoredBranching | None = None


class StoredPartialCancellations(_Tagged):
    stands_for = certificates.PartialCancellations
    kind = "partial cancellations"
    cancellations: "tuple[StoredEvidence, ...]"


class StoredUnrecognised(Stored):
    """Only its kind is kept."""

    stands_for = certificates.Unrecognised
    name: str

    @model_validator(mode="before")
    @classmethod
    def _named(cls, value: Any) -> Any:
        return {"name": str(value.get("kind"))} if isinstance(value, dict) else value

    @model_serializer
    def _as_kind(self) -> dict[str, Any]:
        return {"kind": self.name}


def _kind_of(value: Any) -> str:
    """Of an object in a file, of a record, or of its stored form."""
    for stored in _Tagged.__subclasses__():
        named = isinstance(value, dict) and value.get("kind") == stored.kind
        if named or type(value) in (stored, stored.stands_for):
            return stored.kind
    return _UNRECOGNISED


StoredCertificate = Annotated[
    Annotated[StoredExhaustion, Tag(StoredExhaustion.kind)]
    | Annotated[StoredConstantsErr, Tag(StoredConstantsErr.kind)]
    | Annotated[StoredLiteralPerTerm, Tag(StoredLiteralPerTerm.kind)]
    | Annotated[StoredContradictions, Tag(StoredContradictions.kind)]
    | Annotated[StoredFarkasMultipliers, Tag(StoredFarkasMultipliers.kind)]
    | Annotated[StoredIncompatiblePositives, Tag(StoredIncompatiblePositives.kind)]
    | Annotated[StoredDualWeights, Tag(StoredDualWeights.kind)]
    | Annotated[StoredSatRefutation, Tag(StoredSatRefutation.kind)]
    | Annotated[StoredConflictSets, Tag(StoredConflictSets.kind)]
    | Annotated[StoredPartialCancellations, Tag(StoredPartialCancellations.kind)]
    | Annotated[StoredUnrecognised, Tag(_UNRECOGNISED)],
    Discriminator(_kind_of),
]


class StoredEvidence(Stored):
    stands_for = certificates.Evidence
    rows: Positions | None = None
    certificate: StoredCertificate
