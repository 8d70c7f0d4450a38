"""One test on a column, or on a quantity derived from the columns."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

import numpy as np

from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.model.rules.signs import nearest_float
from ruleproof.model.rules.words import ISO_DATE, name_text, printable, word_text
from ruleproof.table.aliases import NULL_WORDS
from ruleproof.table.dates import INFINITE_WORDS
from ruleproof.table.numbers import Mask, Number, below, exact, number_text
from ruleproof.table.stems import prefix_of
from ruleproof.table.table import Column, Kind, Table

Member = int | str | None  # of a set; None is the missing value
# Rounding moves a - t * b, or a - b - t, by less than this share of its parts. Within that, SQL takes it for a tie,
TIE = 4e-16
LARGE = 1e14  # but it subtracts numbers past this size as they are stored, if the threshold is whole
LONG_DECIMAL = re.compile(r"-?[0-9]{1,700}(\.[0-9]{1,1400})?")


class Op(StrEnum):
    TRUE = "is true"
    FALSE = "is false"
    EQ = "="  # a category, or a part of a date
    NE = "!="
    LE = "<="
    LT = "<"
    GE = ">="
    GT = ">"
    MISSING = "is missing"
    PRESENT = "is not missing"
    IN = "in"
    NOT_IN = "not in"
    SAME = "same as"
    DIFFERS = "differs from"
    STARTS = "starts with"
    NOT_STARTS = "does not start with"
    AT = "is at"  # the `=` and `!=` that people type on ordered values, which no class has
    NOT_AT = "is not at"


_PAIRS = [
    (Op.TRUE, Op.FALSE), (Op.EQ, Op.NE), (Op.LE, Op.GT), (Op.LT, Op.GE), (Op.MISSING, Op.PRESENT), (Op.IN, Op.NOT_IN),
    (Op.SAME, Op.DIFFERS), (Op.STARTS, Op.NOT_STARTS), (Op.AT, Op.NOT_AT),
]  # fmt: skip
_OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}
COMPARISONS = (Op.LE, Op.LT, Op.GE, Op.GT)
MIRRORED = {Op.LE: Op.GE, Op.LT: Op.GT, Op.GE: Op.LE, Op.GT: Op.LT}
ON_THRESHOLD = (*COMPARISONS, Op.AT, Op.NOT_AT)
FALSE_ON_MISSING = (*ON_THRESHOLD, Op.TRUE, Op.FALSE)  # unless they say `or missing`
COMPLEMENTS = (Op.NE, Op.PRESENT, Op.NOT_IN, Op.DIFFERS, Op.NOT_STARTS)  # each holds just where its opposite fails
SETS = (Op.IN, Op.NOT_IN)
SAMENESS = (Op.SAME, Op.DIFFERS)
PREFIXES = (Op.STARTS, Op.NOT_STARTS)
_BASIC = frozenset({*COMPARISONS, Op.TRUE, Op.FALSE, Op.EQ, Op.NE, Op.MISSING, Op.PRESENT})
_PASSING_SIGNS = {Op.LE: (-1, 0), Op.LT: (-1,), Op.GE: (0, 1), Op.GT: (1,), Op.AT: (0,), Op.NOT_AT: (-1, 1)}
_SYMBOLS = {Op.AT: "=", Op.NOT_AT: "!="}


def are_alike(one: Column, other: Column) -> bool:
    """Whether `same as` can compare them."""
    return (one.kind, one.levels) == (other.kind, other.levels) and not one.stem_parts and not other.stem_parts


def _same(table: Table, one: str, other: str) -> Mask:
    """Among categories missing is one more value. Any other missing cell is the same as nothing."""
    if table.column(one).kind is not Kind.CATEGORICAL:
        return Quantity(one, Derivation.DIFFERENCE, other).signs(table, Fraction(0)) == 0
    codes = table.codes_of(other)
    in_other = np.array([codes.get(category, -1) for category in table.column(one).categories])
    return in_other[table.cells(one)] == table.cells(other)


def _member_text(member: Member) -> str:
    return "missing" if member is None else word_text(str(member))


def _set_text(quantity: Quantity, op: Op, members: Iterable[Member]) -> str:
    return f"{quantity} {op} {{{', '.join(map(_member_text, members))}}}"


@dataclass(frozen=True)
class Condition:
    """`value` is a category, level or prefix, a number, a date in ISO form, or the members of a set.

    On a difference or ratio, a threshold that no float holds is its decimal digits as text.
    """

    column: str
    op: Op
    value: int | float | str | tuple[Member, ...] | None = None
    or_missing: bool = False
    derived: Derivation | None = None
    other: str | None = None  # the second column of a difference, a ratio or `same as`

    @classmethod
    def on(
        cls,
        quantity: Quantity,
        op: Op,
        value: float | str | tuple[Member, ...] | None = None,
        *,
        or_missing: bool = False,
    ) -> "Condition":
        return cls(quantity.column, op, value, or_missing, quantity.derived, quantity.other)

    @property
    def quantity(self) -> Quantity:
        return Quantity(self.column, self.derived, self.other if self.derived else None)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.other is None else (self.column, self.other)

    @property
    def is_basic(self) -> bool:
        return self.derived is None and self.op in _BASIC

    @property
    def members(self) -> tuple[Member, ...]:
        return self.value if isinstance(self.value, tuple) else ()

    @property
    def tests_nulls(self) -> bool:
        """Whether it tells missing cells, or a category such as `None`, from the rest."""
        values = self.members or (self.value,)
        return self.op not in SAMENESS and any(value is None or value in NULL_WORDS for value in values)

    @property
    def literals(self) -> int:
        return len(self.value) if isinstance(self.value, tuple) else 1

    @property
    def by_member(self) -> "tuple[Condition, ...]":
        """Of a set: the tests of which one holds if it is `in`, and all hold if it is `not in`."""
        tests = tuple(member_test(self.quantity, member) for member in self.members)
        return tests if self.op is Op.IN else tuple(test.complement for test in tests)

    @property
    def is_comparison(self) -> bool:
        """Whether it reads `a > b`."""
        return self.derived is Derivation.DIFFERENCE and self.op in COMPARISONS and self.value == 0

    @property
    def threshold(self) -> Number:
        """The number, or the date as its days since 1970-01-01."""
        return self.threshold_on(Column(self.column, Kind.DATE if isinstance(self.value, str) else Kind.NUMBER))

    @property
    def exact_threshold(self) -> Fraction:
        """On a difference or ratio."""
        return Fraction(self.value) if isinstance(self.value, str) else exact(self.threshold)

    def threshold_on(self, column: Column) -> Number:
        """In the unit of the cells of the column, or of the one that describes its quantity."""
        if (cell := column.cell_of(self.value)) is None:
            raise ValueError(f"{self.value!r} is not a threshold on {column.name!r}")
        return cell

    def _passes_threshold(self, table: Table) -> Mask:
        """Of the rows where its quantity is not missing."""
        quantity = self.quantity
        if quantity.is_pair:
            return np.isin(quantity.signs(table, self.exact_threshold), _PASSING_SIGNS[self.op])
        cells, threshold = quantity.cells(table), self.threshold_on(quantity.described(table.column))
        if self.op in (Op.LE, Op.LT):
            return below(cells, threshold, inclusive=self.op is Op.LE)
        if self.op in COMPARISONS:
            passes = ~below(cells, threshold, inclusive=self.op is Op.GT)
        else:
            is_at = below(cells, threshold, inclusive=True) & ~below(cells, threshold, inclusive=False)
            passes = is_at if self.op is Op.AT else ~is_at
        return passes & (cells == cells) if cells.dtype.kind in "fO" else passes

    def _passes(self, table: Table) -> Mask:
        match self.op:
            case Op.EQ if self.derived is None:
                return table.equals(self.column, str(self.value))
            case Op.EQ:
                return replace(self, op=Op.AT)._passes_threshold(table)
            case Op.MISSING:
                return self.quantity.missing(table)
            case Op.TRUE | Op.FALSE:
                cells = table.cells(self.column)
                return cells == cells.dtype.type(self.op is Op.TRUE)
            case Op.IN:
                return np.logical_or.reduce([test.evaluate(table) for test in self.by_member])
            case Op.SAME:
                return _same(table, *self.columns)
            case Op.STARTS:
                categories = table.column(self.column).categories
                starts = [category is not None and category.startswith(str(self.value)) for category in categories]
                return np.array(starts)[table.cells(self.column)]
            case _:
                return self._passes_threshold(table)

    def evaluate(self, table: Table) -> Mask:
        if self.op in COMPLEMENTS:
            return ~self.complement._passes(table)
        passes = self._passes(table)
        return passes | self.quantity.missing(table) if self.or_missing else passes

    def close_rows(self, table: Table) -> Mask:
        """Those so near its threshold, and not on it, that SQL may take them for a tie."""
        is_on_numbers = self.quantity.is_pair and table.column(self.column).kind is Kind.NUMBER
        if not is_on_numbers or self.op not in ON_THRESHOLD or self.is_comparison:
            return np.zeros(table.rows, bool)
        threshold = self.exact_threshold
        (a, b), t = (table.cells(name).astype(float) for name in self.columns), nearest_float(threshold)
        with np.errstate(all="ignore"):
            parts = [a, -t * b] if self.derived is Derivation.RATIO else [a, -b, np.full(table.rows, -t)]
            size = np.abs(parts).sum(axis=0)
            is_close = ~(np.abs(np.sum(parts, axis=0)) > 2 * TIE * size)
        are_whole = all(table.cells(name).dtype.kind in "iu" for name in self.columns)
        if self.derived is Derivation.DIFFERENCE and threshold.denominator == 1 and are_whole:
            return np.zeros(table.rows, bool)
        is_close[is_close] = np.abs(self.quantity.signs(table.take(is_close), threshold)) == 1
        return is_close

    @property
    def shape(self) -> str:
        """Equal for conditions that differ only in where a threshold lies, or in the order of a pair."""
        if self.op not in COMPARISONS:
            return repr(self)
        quantity, is_upper = self.quantity, self.op in (Op.LE, Op.LT)
        if quantity.is_pair and quantity.swapped < quantity:
            quantity, is_upper = quantity.swapped, not is_upper
        return repr((quantity, is_upper, self.or_missing))

    def _has_suitable_threshold(self, column: Column) -> bool:
        if self.quantity.is_pair and isinstance(self.value, str):
            return LONG_DECIMAL.fullmatch(self.value) is not None
        return column.kind in (Kind.NUMBER, Kind.DATE) and column.cell_of(self.value) is not None

    def suits(self, column_named: Callable[[str], Column]) -> bool:
        """Whether this is one of the tests that columns of those kinds have."""
        if not self.quantity.suits(column_named) or (self.or_missing and self.op not in FALSE_ON_MISSING):
            return False
        column = self.quantity.described(column_named)
        if self.op in SAMENESS:
            is_bare = self.value is None and self.derived is None
            return is_bare and self.other is not None and are_alike(column, column_named(self.other))
        if self.columns != self.quantity.columns:
            return False
        match self.op:
            case Op.MISSING | Op.PRESENT:
                return self.value is None
            case Op.TRUE | Op.FALSE:
                return column.kind is Kind.BOOLEAN and self.value is None
            case Op.IN | Op.NOT_IN:
                has_values = column.kind is Kind.CATEGORICAL or self.derived in CALENDAR
                return has_values and bool(self.members) and all(test.suits(column_named) for test in self.by_member)
            case Op.EQ | Op.NE if self.derived in CALENDAR:
                return self.value in CALENDAR[self.derived]
            case Op.EQ | Op.NE | Op.STARTS | Op.NOT_STARTS:
                return column.kind is Kind.CATEGORICAL and isinstance(self.value, str)
            case _:
                return self._has_suitable_threshold(column)

    def negated(self, *, has_missing: bool) -> "Condition":
        """The opposite test, on a quantity that is or is not missing on some row."""
        or_missing = self.op in FALSE_ON_MISSING and has_missing and not self.or_missing
        return Condition(self.column, _OPPOSITE[self.op], self.value, or_missing, self.derived, self.other)

    @property
    def complement(self) -> "Condition":
        """The opposite test on any row at all."""
        return self.negated(has_missing=True)

    def _value_text(self) -> str:
        if isinstance(self.value, int | float):
            return number_text(self.value)
        text = str(self.value)
        is_bare = (
            self.quantity.is_pair or ISO_DATE.fullmatch(text) or (text in INFINITE_WORDS and self.op in COMPARISONS)
        )
        return text if self.op in ON_THRESHOLD and is_bare else word_text(text)

    def _test_text(self) -> str:
        name = name_text(self.column)
        if self.op in (Op.TRUE, Op.FALSE):
            return name if self.op is Op.TRUE else f"not {name}"
        if self.other is not None and (self.op in SAMENESS or self.is_comparison):
            could_be_date = self.other.lower() in INFINITE_WORDS
            return f"{name} {self.op} {json.dumps(self.other) if could_be_date else name_text(self.other)}"
        if self.op in SETS:
            return _set_text(self.quantity, self.op, self.members)
        if self.op in PREFIXES:
            return f"{name} {self.op} {printable(json.dumps(self.value, ensure_ascii=False))}"
        if self.op in (Op.EQ, Op.NE) and (prefix := prefix_of(self.value)):
            return str(Condition(self.column, Op.STARTS if self.op is Op.EQ else Op.NOT_STARTS, prefix))
        if self.value is None:
            return f"{self.quantity} {self.op}"
        return f"{self.quantity} {_SYMBOLS.get(self.op, self.op)} {self._value_text()}"

    def __str__(self) -> str:
        return f"({self._test_text()} or missing)" if self.or_missing else self._test_text()


def member_test(quantity: Quantity, member: Member) -> Condition:
    return Condition(quantity.column, Op.MISSING) if member is None else Condition.on(quantity, Op.EQ, member)


def set_test(quantity: Quantity, members: Iterable[Member]) -> Condition:
    first, *others = members = tuple(members)
    return Condition.on(quantity, Op.IN, members) if others else member_test(quantity, first)


def category_test(column: str, category: str | None) -> Condition:
    return member_test(Quantity(column), category)


def phrases(conditions: Sequence[Condition], joiner: str) -> Iterable[str]:
    """The conditions as text, with several tests on one quantity's values gathered into a set."""
    op, set_op = (Op.NE, Op.NOT_IN) if joiner == "and" else (Op.EQ, Op.IN)
    gathered: dict[Quantity, list[int]] = {}
    for at, condition in enumerate(conditions):
        if condition.op is op and not prefix_of(condition.value):
            gathered.setdefault(condition.quantity, []).append(at)
    for at, condition in enumerate(conditions):
        if at not in (group := gathered.get(condition.quantity, [])) or len(group) == 1:
            yield str(condition)
        elif at == group[0]:
            yield _set_text(condition.quantity, set_op, (str(conditions[place].value) for place in group))
