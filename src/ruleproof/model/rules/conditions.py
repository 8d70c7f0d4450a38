"""One test on one column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ruleproof.model.rules.words import name_text, word_text
from ruleproof.table.numbers import Array, Number, below, number_text
from ruleproof.table.spellings import date
from ruleproof.table.table import Column, Kind, Table


class Op(StrEnum):
    TRUE = "is true"
    FALSE = "is false"
    EQ = "="
    NE = "!="
    LE = "<="
    LT = "<"
    GE = ">="
    GT = ">"
    MISSING = "is missing"
    PRESENT = "is not missing"


_PAIRS = [(Op.TRUE, Op.FALSE), (Op.EQ, Op.NE), (Op.LE, Op.GT), (Op.LT, Op.GE), (Op.MISSING, Op.PRESENT)]
_OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}
COMPARISONS = (Op.LE, Op.LT, Op.GE, Op.GT)


@dataclass(frozen=True)
class Condition:
    """`value` is a category or level, a number, or a date in ISO form."""

    column: str
    op: Op
    value: int | float | str | None = None
    or_missing: bool = False

    @property
    def threshold(self) -> Number:
        """The number, or the date as its days since 1970-01-01."""
        return self.threshold_on(Column(self.column, Kind.DATE if isinstance(self.value, str) else Kind.NUMBER))

    def threshold_on(self, column: Column) -> Number:
        """In the unit of the column's cells."""
        if (cell := column.cell_of(self.value)) is None:
            raise ValueError(f"{self.value!r} is not a threshold on {column.name!r}")
        return cell

    def evaluate(self, table: Table) -> Array:
        match self.op:
            case Op.EQ | Op.NE:
                equal = table.equals(self.column, str(self.value))
                return equal if self.op is Op.EQ else ~equal
            case Op.MISSING | Op.PRESENT:
                missing = table.missing(self.column)
                return missing if self.op is Op.MISSING else ~missing
        cells = table.cells(self.column)
        if self.op in (Op.TRUE, Op.FALSE):
            holds = cells == cells.dtype.type(self.op is Op.TRUE)
        else:
            holds = below(cells, self.threshold_on(table.column(self.column)), inclusive=self.op in (Op.LE, Op.GT))
            if self.op in (Op.GE, Op.GT):
                holds = ~holds
                return holds if self.or_missing or cells.dtype.kind not in "fO" else holds & (cells == cells)
        return holds | (cells != cells) if self.or_missing else holds

    @property
    def shape(self) -> str:
        """Equal for conditions that differ only in where a threshold lies."""
        if self.op not in COMPARISONS:
            return repr(self)
        return repr((self.column, self.op in (Op.LE, Op.LT), self.or_missing))

    def suits(self, column: Column) -> bool:
        """Whether this is one of the tests that a column of that kind has."""
        if self.op in (Op.MISSING, Op.PRESENT):
            return self.value is None and not self.or_missing
        match column.kind:
            case Kind.CATEGORICAL:
                return self.op in (Op.EQ, Op.NE) and isinstance(self.value, str) and not self.or_missing
            case Kind.BOOLEAN:
                return self.op in (Op.TRUE, Op.FALSE) and self.value is None
            case Kind.NUMBER | Kind.DATE:
                return self.op in COMPARISONS and column.cell_of(self.value) is not None

    def negated(self, *, has_missing: bool) -> "Condition":
        """The opposite test, on a column that does or does not have missing cells."""
        ordered = self.op in COMPARISONS or self.op in (Op.TRUE, Op.FALSE)
        return Condition(self.column, _OPPOSITE[self.op], self.value, ordered and has_missing and not self.or_missing)

    def __str__(self) -> str:
        name = name_text(self.column)
        if self.op in (Op.TRUE, Op.FALSE):
            text = name if self.op is Op.TRUE else f"not {name}"
        elif self.op in (Op.EQ, Op.NE):
            text = f"{name} {self.op} {word_text(str(self.value))}"
        elif self.value is None:
            text = f"{name} {self.op}"
        elif isinstance(self.value, str):
            text = f"{name} {self.op} {word_text(self.value) if date(self.value) is None else self.value}"
        else:
            text = f"{name} {self.op} {number_text(self.value)}"
        return f"({text} or missing)" if self.or_missing else text


def category_test(column: str, category: str | None) -> Condition:
    return Condition(column, Op.MISSING) if category is None else Condition(column, Op.EQ, category)


def phrases(conditions: Sequence[Condition], joiner: str) -> Iterable[str]:
    """The conditions as text, with several tests on one column's categories gathered into a set."""
    op, words = (Op.NE, "not in") if joiner == "and" else (Op.EQ, "in")
    gathered: dict[str, list[Condition]] = {}
    for condition in conditions:
        if condition.op is op:
            gathered.setdefault(condition.column, []).append(condition)
    for condition in conditions:
        if condition.op is not op or len(group := gathered[condition.column]) == 1:
            yield str(condition)
        elif condition is group[0]:
            yield f"{name_text(condition.column)} {words} {{{', '.join(word_text(str(c.value)) for c in group)}}}"
