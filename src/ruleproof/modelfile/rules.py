"""Rules in the model file."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, StrictBool, Tag, model_serializer

from ruleproof.conditions.prefixes import PrefixOp
from ruleproof.conditions.sameness import SamenessOp
from ruleproof.families.lookups.rule import Lookup
from ruleproof.families.scorecards.rule import Award, Scorecard
from ruleproof.families.trees.rule import Tree
from ruleproof.model.rules import Cnf, DecisionList, Dnf, Halfspace, Nested
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.expressions import AllOf, AnyOf
from ruleproof.model.rules.formulas import Entry
from ruleproof.model.rules.halfspace import Feature, Weight
from ruleproof.model.rules.quantities import Derivation
from ruleproof.modelfile.stored import Stored

Cell = int | float | str | None


def without_unused_keys(condition: dict[str, Any]) -> dict[str, Any]:
    """A basic condition has only its own four."""
    return {key: value for key, value in condition.items() if value is not None or key not in ("derived", "other")}


class StoredCondition(Stored):
    stands_for = Condition
    column: str
    op: Op | PrefixOp | SamenessOp
    value: Cell | tuple[int | str | None, ...] = None
    or_missing: bool = False
    derived: Derivation | None = None
    other: str | None = None

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, serialize: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        return without_unused_keys(serialize(self))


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


class StoredAllOf(Stored):
    stands_for = AllOf
    joiner: Literal["and"]
    operands: "tuple[StoredOperand, ...]"


class StoredAnyOf(Stored):
    stands_for = AnyOf
    joiner: Literal["or"]
    operands: "tuple[StoredOperand, ...]"


def _joiner(operand: Any) -> Any:
    return operand.get("joiner", "none") if isinstance(operand, dict) else getattr(operand, "joiner", "none")


StoredOperand = Annotated[
    Annotated[StoredAllOf, Tag("and")] | Annotated[StoredAnyOf, Tag("or")] | Annotated[StoredCondition, Tag("none")],
    Discriminator(_joiner),
]


class StoredNested(Stored):
    stands_for = Nested
    branches: tuple[StoredOperand, ...]
    form: Literal["nested"]


class StoredTree(Stored):
    stands_for = Tree
    nodes: tuple[StrictBool | StoredCondition, ...]
    form: Literal["tree"]


class StoredAward(Stored):
    stands_for = Award
    condition: StoredCondition
    points: int


class StoredScorecard(Stored):
    stands_for = Scorecard
    awards: tuple[StoredAward, ...]
    needed: int
    form: Literal["scorecard"]


StoredRule = Annotated[
    StoredDnf | StoredCnf | StoredList | StoredHalfspace | StoredLookup | StoredNested | StoredTree | StoredScorecard,
    Field(discriminator="form"),
]
