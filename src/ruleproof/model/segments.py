"""The record of where a label concentrates."""

from dataclasses import dataclass
from typing import Any

from ruleproof.model.findings import Conditions
from ruleproof.model.rules import Dnf
from ruleproof.table.label_names import Label


@dataclass(frozen=True)
class Twin:
    """A condition that selects the same rows of a segment in the place of one of its own."""

    condition: str
    other: str


@dataclass(frozen=True, kw_only=True)
class Segment:
    """Its figures count only the rows that the earlier segments leave."""

    text: str
    rule: Dnf
    literals: int
    rows: int
    positives: int
    rate: float
    rate_at_least: float  # a lower confidence limit that allows for its having been chosen
    rate_elsewhere: float  # on the other rows left
    lift: float | None  # over that; None if no other row is positive
    share: float  # of all the table's positives
    p_value: float  # corrected for the whole search
    score: float
    score_at_most: float  # proved, of every conjunction of as many conditions as were allowed
    twins: tuple[Twin, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MeanSegment:
    """A segment of a measurement. Its figures count only the rows that the earlier segments leave."""

    text: str
    rule: Dnf
    literals: int
    rows: int
    mean: float
    mean_elsewhere: float  # on the other rows left
    lift: float | None  # over that; None unless both are above 0
    share_of_total: float | None  # of the whole table's sum; None unless that is above 0
    p_value: float  # of its mean with the extreme amounts capped, corrected for the whole search
    score: float
    twins: tuple[Twin, ...] = ()


@dataclass(frozen=True)
class Detectable:
    """A segment of one typical condition and so many rows would have been listed from this rate on."""

    rows: int
    rate: float


@dataclass(frozen=True, kw_only=True)
class SegmentList:
    """Of a label. Of a measurement, `positive` and `positives` are None, and the segments have means."""

    target: str
    positive: Label | None
    rows: int
    positives: int | None
    mean: float | None = None
    segments: tuple[Any, ...]  # each a Segment, or else each a MeanSegment
    detectable: tuple[Detectable, ...]  # among the rows left, if the last search found nothing
    nothing_else: bool  # whether it did, and ended of itself
    conditions: Conditions
    untried: bool
    max_conditions: int
    confidence: float
    sampled: int | None
    cut_short: bool
    group: str | None = None
    time: str | None = None
    has_copies: bool = False
    labels_cluster: bool = False  # by unit or period, among the rows left; then nothing is `detectable` for sure
    notes: tuple[str, ...] = ()
