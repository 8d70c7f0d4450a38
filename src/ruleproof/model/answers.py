"""The records that the smaller questions return."""

from dataclasses import dataclass, field
from typing import Any

from ruleproof.model.amounts import Amount
from ruleproof.model.findings import Guarantee
from ruleproof.model.rules import Rule
from ruleproof.model.stored import SAVED_AS_CLASS
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Relations

Row = dict[str, Any]


@dataclass(frozen=True)
class Drift:
    """How a column has moved since the model was learned."""

    column: str
    psi: float | None  # the population stability index; None if the model is too old to have a baseline
    missing: float  # the share of the cells
    unseen: float  # the share whose category the model does not list
    missing_before: float | None = None
    is_date: bool = False  # so that later rows lie elsewhere as a matter of course


@dataclass(frozen=True)
class Subtotal:
    """The figures of the rows that have one value in a column."""

    value: str | None
    rows: int
    errors: Amount
    accuracy: float | None  # None if the rows have no weight
    precision: float | None = None
    recall: float | None = None


@dataclass(frozen=True)
class Calibration:
    """Some rows of about the same risk."""

    rows: Amount
    risk: float  # their mean
    rate: float  # the share of them that have the label


@dataclass(frozen=True)
class Cutoff:
    """What comes of flagging the rows whose risk is at least this."""

    risk: float
    share: float  # of the rows
    precision: float
    recall: float | None  # None if no row is positive


@dataclass(frozen=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows, by weight. With several labels precision and recall are None.

    Of rows that have no labels, only the drift is known.
    """

    rows: int
    errors: Amount | None = None
    accuracy: float | None = None
    confusion: dict[str, dict[str, Amount]] | None = None
    precision: float | None = None
    recall: float | None = None
    auc: float | None = None  # this and the next two are of the risk; with several labels, the means over them
    ks: float | None = None
    log_loss: float | None = None  # in nats a row
    calibration: tuple[Calibration, ...] | None = None  # from the lowest risk up
    cutoffs: tuple[Cutoff, ...] | None = None  # from the highest down; only for one label
    guarantee: Guarantee | None = None
    withheld: str | None = None  # why there is none, if the rows show a reason
    weight: str | None = None  # the column that the rows were weighed by
    group: str | None = None
    time: str | None = None
    overlap: bool | None = None  # whether some of the rows or units were learned from
    promised: Guarantee | None = None  # by the model
    promise_kept: bool | None = None  # false if these rows refute that
    drift: tuple[Drift, ...] = ()
    by_column: str | None = None
    by: tuple[Subtotal, ...] | None = None
    notes: tuple[str, ...] = ()
    relations: Relations = field(default=Relations(), repr=False, metadata={"exclude": True})


@dataclass(frozen=True)
class RowRisks:
    """Of a run of rows. With several labels, all but the `chances` speak of the label that is predicted."""

    chances: Array  # a line for each row, and an entry for each label
    risk: Array
    score: Array  # the total of the points
    reasons: list[str] | None = None  # the bands that weigh most, with their points beyond the average


@dataclass(frozen=True)
class Predictions:
    """The answers for a run of rows."""

    labels: Array
    identifiers: Array | None = None
    explanations: list[str] | None = None
    notes: tuple[str, ...] = ()
    risks: RowRisks | None = None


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
