"""One test on a column, or on a quantity derived from the columns."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np

from ruleproof import registry
from ruleproof.errors import OptionError
from ruleproof.model.rules.code_lengths import Description
from ruleproof.model.rules.quantities import CALENDAR, Derivation, Quantity
from ruleproof.model.rules.words import word_text
from ruleproof.model.stored import OneOf
from ruleproof.table.aliases import NULL_WORDS
from ruleproof.table.changes import Use
from ruleproof.table.numbers import Mask, Number, exact
from ruleproof.table.stems import prefix_of
from ruleproof.table.table import ANY_CELL, Column, Kind, Table

Member = int | str | None  # of a set; None is the missing value


class Operator(StrEnum):
    """A kind of condition may define more."""


class Op(Operator):
    """The tests of one value: a cell, or a quantity derived from cells."""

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
    AT = "is at"  # the `=` and `!=` that people type on ordered values, which no class has
    NOT_AT = "is not at"


COMPARISONS = (Op.LE, Op.LT, Op.GE, Op.GT)
MIRRORED = {Op.LE: Op.GE, Op.LT: Op.GT, Op.GE: Op.LE, Op.GT: Op.LT}
ON_THRESHOLD = (*COMPARISONS, Op.AT, Op.NOT_AT)
FALSE_ON_MISSING = (*ON_THRESHOLD, Op.TRUE, Op.FALSE)  # unless they say `or missing`
SETS = (Op.IN, Op.NOT_IN)
_BASIC = frozenset({*COMPARISONS, Op.TRUE, Op.FALSE, Op.EQ, Op.NE, Op.MISSING, Op.PRESENT})


def _operators_with(text: str) -> type[Operator]:
    pairs = (pair for kind in registry.definitions(registry.CONDITIONS) for pair in kind.opposites)
    return next((type(pair[0]) for pair in pairs if text in pair), Op)


def _member_text(member: Member) -> str:
    return "missing" if member is None else word_text(str(member))


def set_text(quantity: Quantity, op: Operator, members: Iterable[Member]) -> str:
    return f"{quantity} {op} {{{', '.join(map(_member_text, members))}}}"


@dataclass(frozen=True)
class Condition:
    """`value` is a category, level, prefix or needle, a number, a date in ISO form, or the members of a set.

    On a difference or ratio, a threshold that no float holds is its decimal digits as text.
    """

    column: str
    op: Annotated[Operator, OneOf(_operators_with)]
    value: int | float | str | tuple[Member, ...] | None = None
    or_missing: bool = False
    derived: Derivation | None = None
    other: str | None = None  # the second column of a difference, a ratio or `same as`

    @classmethod
    def on(
        cls,
        quantity: Quantity,
        op: Operator,
        value: float | str | tuple[Member, ...] | None = None,
        *,
        or_missing: bool = False,
    ) -> "Condition":
        return cls(quantity.column, op, value, or_missing, quantity.derived, quantity.other)

    @property
    def kind(self) -> "ConditionKind":
        return _kind_of(self.op, self.derived, registry.CONDITIONS)

    @property
    def is_complement(self) -> bool:
        """Whether it holds just where its opposite fails, and is evaluated and exported so."""
        return self.op not in FALSE_ON_MISSING and any(self.op is second for _, second in self.kind.opposites)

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
        return self.columns == self.quantity.columns and any(value is None or value in NULL_WORDS for value in values)

    @property
    def speaks_of_missing(self) -> bool:
        return self.or_missing or self.op in (Op.MISSING, Op.PRESENT) or None in self.members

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

    def evaluate(self, table: Table) -> Mask:
        if self.is_complement:
            return ~self.complement.evaluate(table)
        passes = self.kind.passes(self, table)
        return passes | self.quantity.missing(table) if self.or_missing else passes

    def suits(self, column_named: Callable[[str], Column]) -> bool:
        """Whether this is one of the tests that columns of those kinds have."""
        if not self.quantity.suits(column_named) or (self.or_missing and self.op not in FALSE_ON_MISSING):
            return False
        return self.kind.suits(self, column_named)

    @property
    def shape(self) -> str:
        """Equal for conditions that differ only in where a threshold lies, or in the order of a pair."""
        if self.op not in COMPARISONS:
            return repr(self)
        quantity, is_upper = self.quantity, self.op in (Op.LE, Op.LT)
        if quantity.is_pair and quantity.swapped < quantity:
            quantity, is_upper = quantity.swapped, not is_upper
        return repr((quantity, is_upper, self.or_missing))

    def negated(self, *, has_missing: bool) -> "Condition":
        """The opposite test, on a quantity that is or is not missing on some row."""
        or_missing = self.op in FALSE_ON_MISSING and has_missing and not self.or_missing
        first, second = next(pair for pair in self.kind.opposites if self.op in pair)
        opposite = second if self.op is first else first
        return Condition(self.column, opposite, self.value, or_missing, self.derived, self.other)

    @property
    def complement(self) -> "Condition":
        """The opposite test on any row at all."""
        return self.negated(has_missing=True)

    def __str__(self) -> str:
        return f"({self.kind.text(self)} or missing)" if self.or_missing else self.kind.text(self)


@dataclass(frozen=True)
class ConditionKind(ABC):
    """All that the library knows of one kind of condition, apart from its checker. Each is a file in `conditions/`.

    `passes`, `python`, `sql` and `formula` are never given a complement. The first three leave `or missing` to their
    callers.
    """

    name: ClassVar[str]
    opposites: ClassVar[tuple[tuple[Operator, Operator], ...]]  # each operator that it takes, with its negation
    derivations: ClassVar[tuple[Derivation | None, ...]] = (None,)  # of the quantities that it tests
    grammar: ClassVar[str] = ""  # extends `predicate` in language/rules.lark, under the kind's name
    python_helper: ClassVar[str] = ""  # a function that its Python calls
    tests_contents: ClassVar[bool] = False  # the words of free text, or the items of a list

    @abstractmethod
    def passes(self, condition: Condition, table: Table) -> Mask: ...

    @abstractmethod
    def suits(self, condition: Condition, column_named: Callable[[str], Column]) -> bool: ...

    @abstractmethod
    def text(self, condition: Condition) -> str: ...

    @abstractmethod
    def python(self, condition: Condition, columns: Mapping[str, Column]) -> str:
        """An expression over `x`, the row's cells by name."""

    @abstractmethod
    def sql(self, condition: Condition, writer: Any) -> Any:
        """A predicate that is never NULL, built by the `Writer` of export/sql."""

    def read(self, reader: Any, subject: Any, predicate: Any) -> Condition:
        """From the syntax trees of what is tested and of its own `grammar`, with the `Reader` of language/."""
        raise NotImplementedError

    def imply(self, usage: Any, name: Any, predicate: Any) -> None:
        """Tell the `Usage` of language/ what the column with this name must hold, where no table says."""
        usage.category(name)

    def use(self, condition: Condition, use: Use) -> Use:
        """With what this test needs of its columns added: what to keep of their cells, and what must not change."""
        if condition.derived in CALENDAR:
            return use._replace(has_parts=True)
        return use._replace(tests_nulls=True) if condition.tests_nulls else use

    def formula(self, condition: Condition, row: Any, policy: Any) -> Any:
        """What it says of the `UnknownRow` of queries/logic. It must be right for every cell, seen or not."""
        raise OptionError(f"'{condition.op}' can be judged only on the rows of a table")

    def prior(self, condition: Condition, columns: int) -> Description:
        """Its part of the Occam prior, among the conditions of its kind on so many columns."""
        return Description(math.inf, 0)

    def candidates(self, columns: Sequence[Column], denominators: Collection[str]) -> "Iterable[Quantity | Condition]":
        """What a search over rich conditions tries: quantities to test like columns, or tests to take as flags."""
        return ()

    def candidates_in(self, table: Table, columns: Sequence[Column]) -> "Iterable[Condition]":
        """More tests to take as flags, which only the cells can tell."""
        return ()

    def close_rows(self, condition: Condition, table: Table) -> Mask:
        """Those so near its threshold, and not on it, that SQL may take them for a tie."""
        return np.zeros(table.rows, bool)


@cache
def _kind_of(op: Operator, derived: Derivation | None, entries: tuple[registry.Listing, ...]) -> ConditionKind:
    kind: ConditionKind
    for kind in registry.definitions(entries):
        if derived in kind.derivations and any(op in pair for pair in kind.opposites):
            return kind
    raise ValueError(f"'{op}' is no test for a {derived or 'column'}")


def condition_kinds() -> list[ConditionKind]:
    return registry.definitions(registry.CONDITIONS)


def uses_in(conditions: Iterable[Condition]) -> dict[str, Use]:
    """By column. One that they do not test has the plain use."""
    uses: dict[str, Use] = defaultdict(Use)
    for condition in conditions:
        for name in condition.columns:
            uses[name] = condition.kind.use(condition, uses[name])
    return uses


def member_test(quantity: Quantity, member: Member) -> Condition:
    if member in (None, ANY_CELL):
        return Condition(quantity.column, Op.MISSING if member is None else Op.PRESENT)
    return Condition.on(quantity, Op.EQ, member)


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
            yield set_text(condition.quantity, set_op, (str(conditions[place].value) for place in group))
