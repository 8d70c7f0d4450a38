"""The schema: every column's role and kind, decided over the whole table."""

from dataclasses import dataclass, field
from fractions import Fraction

from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import FieldPath
from ruleproof.table.table import Column, Table
from ruleproof.table.traits import Trait

WEIGHT_DIGITS = 12  # weights are exact to so many digits of their total


@dataclass(frozen=True)
class Relations:
    """How the rows belong together."""

    group: str | None = None  # the column whose values are the units
    has_copies: bool = False  # equal rows are a unit
    time: Column | None = None
    period: float = 1  # in days, or in the unit of a time that is a number
    independent: bool = False  # the user said so, and nothing is tested

    @property
    def has_units(self) -> bool:
        return self.group is not None or self.has_copies

    @property
    def time_name(self) -> str | None:
        return None if self.time is None else self.time.name

    @property
    def names(self) -> list[str]:
        return [name for name in (self.group, self.time_name) if name is not None]


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    names: tuple[str, ...]  # of all columns of the table, in order
    target: str
    labels: tuple[Label, ...]
    counts: tuple[int, ...]
    identifier: str | None = None
    weight: str | None = None
    weight_places: int = 0  # a weight is held as a whole number of units of 10 ** -weight_places
    weights_rounded: bool = False
    named: bool = True
    reading: ReadOptions = field(default_factory=ReadOptions)
    row_numbers: tuple[str, ...] = ()  # columns that look like identifiers, and were kept
    traits: dict[str, tuple[Trait, ...]] | None = field(default=None, compare=False)  # by column; format 1 has none
    stored_names: dict[str, str] = field(default_factory=dict, compare=False)  # of those trimmed or told apart
    is_from_text: bool = field(default=False, compare=False)  # from a file such as CSV, which stores no types
    paths: dict[str, FieldPath] = field(default_factory=dict, compare=False)  # of the fields of nested records
    untried_columns: int = 0  # of a sparse table, beyond `names`. No bound holds for a class while there are any
    relations: Relations = Relations()
    target_columns: tuple[Column, ...] = ()  # that the labels are worked out from, if the target is a typed condition
    # Categories, which are never saved
    rare: dict[str, frozenset[str]] = field(default_factory=dict, compare=False, repr=False, metadata={"exclude": True})

    def columns_by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def label_names(self) -> tuple[str, ...]:
        """Of the columns that a table needs for its rows to have labels."""
        return tuple(column.name for column in self.target_columns) or (self.target,)

    def traits_of(self, name: str) -> tuple[Trait, ...]:
        return (self.traits or {}).get(name, ())

    @property
    def width(self) -> int:
        """The columns among which a rule's were chosen."""
        return len(self.names) + self.untried_columns

    @property
    def has_contents(self) -> bool:
        """Whether some column holds free text or lists."""
        return any(column.layout is not None for column in self.columns)

    @property
    def weight_unit(self) -> Fraction:
        return Fraction(10) ** -self.weight_places

    @property
    def one_hot_columns(self) -> int:
        """The columns, counting each category as one."""
        return sum(len(column.categories) or 1 for column in self.columns)


@dataclass(frozen=True)
class Batch:
    """Some typed rows, with each one's place in the schema's labels."""

    table: Table
    labels: Array
    weights: Array | None  # in whole units
    rounded: Array | None = None  # whether each weight had to be rounded up to them
    units: Array | None = None  # the keys of the group column's cells
    times: Array | None = None  # in days, or as the time column has them; NaN where missing
    amounts: Array | None = None  # of a target that is a measurement

    @property
    def extras(self) -> tuple[Array | None, ...]:
        """The fields after the labels."""
        return self.weights, self.rounded, self.units, self.times, self.amounts

    def take(self, rows: Array | slice) -> "Batch":
        extras = (None if cells is None else cells[rows] for cells in self.extras)
        return Batch(self.table.take(rows), self.labels[rows], *extras)
