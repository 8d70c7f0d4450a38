"""What `compare` and `simplify` say of rules."""

from dataclasses import dataclass
from typing import Literal

from ruleproof.model.answers import Row
from ruleproof.model.rules import Cnf, Dnf
from ruleproof.table.label_names import Label

Form = Literal["dnf", "cnf"]


@dataclass(frozen=True)
class ChangedRow:
    position: int
    place: str
    first: Label  # each rule's answer
    second: Label
    cells: dict[str, str]


@dataclass(frozen=True)
class Compared:
    relation: Literal["equivalent", "narrower", "wider", "different", "unknown"]
    only_first: Row | None = None  # that only the first accepts, or by label one on which the two differ
    only_second: Row | None = None
    by_label: bool = False
    labels: tuple[Label, ...] = ()  # that each then gives that row
    # Of a table
    rows: int | None = None
    rows_changed: int | None = None
    rows_only_first: int | None = None
    rows_only_second: int | None = None
    changed: tuple[ChangedRow, ...] = ()  # the first thousand
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Simplified:
    form: Form
    text: str
    rule: Dnf | Cnf
    terms: int
    literals: int
    smallest: bool  # whether that is proved
    notes: tuple[str, ...] = ()
