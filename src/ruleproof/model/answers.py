"""The records that the smaller questions return."""

from dataclasses import dataclass

from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Rule
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array

Row = dict[str, bool | int | float | str | None]


@dataclass(frozen=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows. Precision and recall are None with more than two labels."""

    rows: int
    errors: int
    accuracy: float
    confusion: dict[str, dict[str, int]]
    precision: float | None
    recall: float | None
    guarantee: Guarantee | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Predictions:
    """The answers for a run of rows."""

    labels: Array
    identifiers: Array | None = None
    explanations: list[str] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Suggestion:
    """The row to label next, with a fitting rule that accepts it and one that rejects it.

    `row` is None if none was found; `determined` then says whether it is proved that there is none.
    """

    rule_class: str
    positive: Label
    negative: Label
    rule: Rule
    determined: bool
    row: Row | None = None
    position: int | None = None  # in the pool
    place: str | None = None
    accepting: Rule | None = None
    rejecting: Rule | None = None
    notes: tuple[str, ...] = ()
