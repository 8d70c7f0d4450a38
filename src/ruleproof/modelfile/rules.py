"""Rules in the model file."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Lookup
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.formulas import Entry
from ruleproof.model.rules.halfspace import Feature, Weight
from ruleproof.modelfile.stored import Stored

Cell = int | float | str | None


class StoredCondition(Stored):
    stands_for = Condition
    column: str
    op: Op
    value: Cell = None
    or_missing: bool = False


class StoredDnf(Stored):
    stands_for = Dnf
    terms: tuple[tuple[StoredCondition, ...], ...]
    form: Literal["dnf"]


class StoredCnf(Stored):
    stands_for = Cnf
    clauses: tuple[tuple[StoredCondition, ...], ...]
    form: Literal["cnf"]


class StoredEntry(Stored):
    stands_for = Entry
    term: tuple[StoredCondition, ...]
    positive: bool


class StoredList(Stored):
    stands_for = DecisionList
    entries: tuple[StoredEntry, ...]
    default: bool
    form: Literal["list"]


class StoredFeature(Stored):
    stands_for = Feature
    column: str
    test: StoredCondition | None = None


class StoredWeight(Stored):
    stands_for = Weight
    feature: StoredFeature
    weight: Decimal


class StoredHalfspace(Stored):
    stands_for = Halfspace
    weights: tuple[StoredWeight, ...]
    bound: Decimal
    form: Literal["halfspace"]


class StoredLookup(Stored):
    stands_for = Lookup
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    form: Literal["lookup"]


StoredRule = Annotated[StoredDnf | StoredCnf | StoredList | StoredHalfspace | StoredLookup, Field(discriminator="form")]
