"""The records that the smaller questions return."""

from dataclasses import dataclass, field
from typing import Any

from ruleproof.model.findings import Amount, Guarantee
from ruleproof.model.rules import Rule
from ruleproof.model.stored import SAVED_AS_CLASS
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array

Row = dict[str, Any]


@dataclass(frozen=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows, by weight. With several labels precision and recall are None."""

    rows: int
    errors: Amount
    accuracy: float
    confusion: dict[str, dict[str, Amount]]
    precision: float | None = None
    recall: float | None = None
    guarantee: Guarantee | None = None
    weight: str | None = None  # the column that the rows were weighed by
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

    rule_class: str = field(metadata=SAVED_AS_CLASS)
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
