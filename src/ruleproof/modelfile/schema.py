"""The keys of a model file of the current format. docs/model-file.md describes them."""

import warnings
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from ruleproof import limits
from ruleproof.model import findings
from ruleproof.model.evidence import Excerpt, ShownRow, Verdict, Witness
from ruleproof.modelfile.certificates import StoredCertificate, StoredEvidence
from ruleproof.modelfile.rules import StoredRule
from ruleproof.modelfile.stored import Stored
from ruleproof.table.options import LATEST_EDITION, ReadOptions
from ruleproof.table.schema import Schema
from ruleproof.table.stems import STEM_PARTS
from ruleproof.table.table import Column, Kind
from ruleproof.table.traits import Trait

_MOST_WEIGHT_PLACES = 330
Label = bool | int | float | str
Amount = int | float
Positions = tuple[int, ...]
_Share = Annotated[float, Field(ge=0, le=1)]
_Year = Annotated[int, Field(ge=limits.LATEST_YEARS[0], le=limits.LATEST_YEARS[1])]


class StoredColumn(Stored):
    stands_for = Column
    name: str
    kind: Kind
    has_missing: bool = False
    categories: tuple[str | None, ...] = ()
    spelling: str | None = None
    ticks_a_day: int
    levels: tuple[str, ...] = ()
    unit: str | None = None
    magnitude: float | None = None
    withheld: bool = False
    level_order: tuple[int, ...] = ()
    missing_share: _Share = 0
    rare_share: _Share = 0
    stem_parts: Annotated[int, Field(ge=0, le=max(STEM_PARTS))] = 0
    zone: Annotated[str, Field(pattern=r"^[A-Za-z0-9_/:+-]+$")] | None = None
    latest_year: _Year | None = None


class StoredReading(Stored):
    stands_for = ReadOptions
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...]
    missing_in: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    latest_year: _Year | None = None
    header_rows: Annotated[int, Field(ge=1)] | None = None
    header_words: tuple[str, ...] | None = None
    edition: Annotated[int, Field(ge=1, le=LATEST_EDITION)]


class StoredSchema(Stored):
    stands_for = Schema
    columns: Annotated[tuple[StoredColumn, ...], Field(min_length=1)]
    names: tuple[str, ...]
    target: str
    labels: tuple[Label, ...]
    counts: tuple[int, ...]
    identifier: str | None = None
    weight: str | None = None
    weight_places: Annotated[int, Field(ge=-_MOST_WEIGHT_PLACES, le=_MOST_WEIGHT_PLACES)] = 0
    weights_rounded: bool = False
    named: bool = True
    reading: StoredReading
    row_numbers: tuple[str, ...] = ()
    traits: dict[str, tuple[Trait, ...]] | None = None
    is_from_text: bool = False
    stored_names: dict[str, str] = Field(default_factory=dict)


class StoredFingerprint(Stored):
    stands_for = findings.Fingerprint
    rows: int
    digest: str
    covers: findings.Digested
    probes: tuple[str, ...] = ()


class StoredShownRow(Stored):
    stands_for = ShownRow
    position: int
    place: str
    identifier: str | None
    cells: tuple[str, ...]
    label: str | None


class StoredExcerpt(Stored):
    stands_for = Excerpt
    columns: tuple[str, ...]
    rows: tuple[StoredShownRow, ...]


class StoredWitness(Stored):
    stands_for = Witness
    rows: Positions
    irreducible: bool
    multipliers: tuple[str, ...] = ()
    evidence: StoredCertificate | None = None
    reason: str = ""
    excerpt: StoredExcerpt | None = None


class StoredLowerBounds(Stored):
    stands_for = findings.LowerBounds
    terms: int | None = None
    literals: int | None = None
    errors: Amount = 0


class StoredBlocks(Stored):
    stands_for = findings.Blocks
    seed: Annotated[int, Field(ge=0)]
    count: Annotated[int, Field(ge=1)]
    learned_from: tuple[int, ...]
    support: tuple[tuple[int, str], ...] = ()


class StoredGuarantee(Stored):
    stands_for = findings.Guarantee
    error_at_most: float
    confidence: float
    method: str
    rows: int
    errors: int
    nats: float
    prior: int | None = None
    candidates: int | None = None
    blocks: StoredBlocks | None = None
    share: float | None = None
    precision_at_least: float | None = None
    recall_at_least: float | None = None


class StoredHeldOut(Stored):
    stands_for = findings.HeldOut
    seed: Annotated[int, Field(ge=0)]
    drawn: int
    checksum: str | None


class StoredConfusion(Stored):
    stands_for = findings.Confusion
    true_positives: Amount
    false_positives: Amount
    false_negatives: Amount
    true_negatives: Amount


class StoredCoverage(Stored):
    stands_for = findings.Coverage
    rows: int
    positives: int
    weight: Amount | None = None
    positive_weight: Amount | None = None


class StoredExceptions(Stored):
    stands_for = findings.Exceptions
    count: int
    rows: Positions
    excerpt: StoredExcerpt | None = None


class StoredTradeoff(Stored):
    stands_for = findings.Tradeoff
    rule_class: str = Field(alias="class")
    terms: int
    literals: int
    training_error: float
    held_out_error: float
    chosen: bool = False
    exact: bool = False
    rule: StoredRule | None = None
    errors: Amount | None = None
    stand_in: StoredRule | None = None


class StoredEdit(Stored):
    stands_for = findings.Edit
    change: str
    text: str
    errors: Amount


class StoredReview(Stored):
    stands_for = findings.Review
    idle: tuple[str, ...] = ()
    without_idle: str | None = None
    edit: StoredEdit | None = None
    edit_withheld: bool = False
    untried: bool = False


class StoredFinding(Stored):
    stands_for: ClassVar[Callable[..., Any]] = findings.Finding
    verdict: Verdict
    rule_class: str = Field(alias="class")
    target: str
    positive: Label
    negative: Label
    rows: int
    positives: int
    rule: StoredRule | None = None
    text: str | None = None
    terms: int | None = None
    literals: int | None = None
    errors: Amount | None = None
    lower_bounds: StoredLowerBounds
    witness: StoredWitness | None = None
    guarantee: StoredGuarantee | None = None
    precision: float | None = None
    recall: float | None = None
    confusion: StoredConfusion | None = None
    coverage: tuple[StoredCoverage, ...] = ()
    exceptions: StoredExceptions | None = None
    rounding: Amount = 0
    forced_errors: Amount = 0
    close_rows: int = 0
    evidence: dict[str, StoredEvidence] = Field(default_factory=dict)
    conditions: findings.Conditions = "basic"
    untried: bool = False
    prefer: findings.Preference = "simplest"
    max_errors: Annotated[Amount, Field(ge=0)] | None = None
    best_fit: bool = False
    balanced: bool = False
    max_conditions: Annotated[int, Field(ge=0)] | None = None
    miss_cost: Annotated[Amount, Field(ge=1 / limits.MISS_COST, le=limits.MISS_COST)] | None = None
    min_precision: Annotated[float, Field(gt=0, le=1)] | None = None
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    interrupted: bool = False
    cut_short: bool = False
    remarks: tuple[str, ...] = ()
    classes: "tuple[StoredFinding, ...] | None" = None
    tradeoff: tuple[StoredTradeoff, ...] = ()
    held_out: StoredHeldOut | None = None
    sampled: int | None = None
    no_pattern: bool = False
    complete: bool = False
    review: StoredReview | None = None
    rows_left: int | None = None


class StoredLabels(Stored):
    target: str
    rows: int
    errors: Amount
    labels: tuple[StoredFinding, ...]
    order: tuple[int, ...]
    fallback: int
    literals: int
    text: str
    conditions: findings.Conditions = "basic"
    label_weights: tuple[Amount, ...] = ()
    exceptions: StoredExceptions | None = None
    guarantee: StoredGuarantee | None = None
    cut_short: bool = False
    sampled: int | None = None
    complete: bool = False
    review: StoredReview | None = None


with warnings.catch_warnings(action="ignore", category=UserWarning):  # pydantic has a retired method named `schema`

    class _Context(Stored):
        """What a model needs in order to be applied and checked."""

        schema: StoredSchema  # type: ignore[assignment]
        fingerprint: StoredFingerprint
        notes: tuple[str, ...] = ()
        first_format: Annotated[int, Field(ge=1, le=findings.FORMAT_VERSION)]

    class StoredOutcome(_Context, StoredFinding):
        stands_for = findings.Outcome

    class StoredLabelsOutcome(_Context, StoredLabels):
        stands_for = findings.LabelsOutcome
