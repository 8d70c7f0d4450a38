"""Which columns hold the labels, the weights and the features, and which rows have a label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ruleproof.errors import DataError, OptionError
from ruleproof.table.label_names import Label
from ruleproof.table.labels import label_text
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.options import MISSING_WORDS, ReadOptions
from ruleproof.table.raw import RawColumn, RawTable, as_text
from ruleproof.table.table import Column
from ruleproof.table.text import Text

_INDEX_NAMES = ("", "Unnamed: 0", "__index_level_0__")


class Numbers(Enum):
    """What is made of a label column that holds many different numbers."""

    LABELS = auto()
    REFUSED = auto()
    MEASUREMENTS = auto()


class Worked(NamedTuple):
    """For each row of a raw table."""

    labels: Mask
    is_missing: Mask
    amounts: Array | None = None  # of a measurement


@dataclass(frozen=True)
class Computed:
    """Labels that are worked out from some columns, which then take no part in rules."""

    name: str
    columns: tuple[Column, ...]
    work_out: Callable[[RawTable], Worked]


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns. Labels and weights are a column's name, or the cells themselves."""

    target: str | RawColumn | Computed | None = None
    weight: str | RawColumn | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    ordered: tuple[str, ...] = ()
    leave_out_row_numbers: bool = False  # distinct whole numbers that are named like an identifier,
    leave_out_counters: bool = False  # and those that count the rows, whatever their name
    text: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    is_rich: bool = False  # the conditions are, so the stems of identifiers, free text and lists are kept
    group: str | RawColumn | None = None
    time: str | None = None
    independent: bool = True  # or else units, time and copies are looked for
    leave_out_units: bool = False
    numbers: Numbers = Numbers.LABELS

    @property
    def named(self) -> list[str]:
        """The columns that hold the labels and weights."""
        computed_from = [column.name for column in self.target.columns] if isinstance(self.target, Computed) else []
        return [*computed_from, *(name for name in (self.target, self.weight) if isinstance(name, str))]

    @property
    def kinds(self) -> dict[str, tuple[str, ...]]:
        """The columns whose kind was given, by flag."""
        return {"--categorical": self.categorical, "--ordered": self.ordered, "--text": self.text, "--list": self.lists}

    @property
    def of_given_kind(self) -> set[str]:
        return {name for names in self.kinds.values() for name in names}

    @property
    def are_in_table(self) -> bool:
        return all(role is None or isinstance(role, str | Computed) for role in (self.target, self.weight, self.group))

    @property
    def target_name(self) -> str:
        if isinstance(self.target, Computed):
            return self.target.name
        return self.target if isinstance(self.target, str) else "label"

    @property
    def weight_name(self) -> str:
        return self.weight if isinstance(self.weight, str) else "weight"


def with_relations_spelled(raw: RawTable, roles: Roles) -> Roles:
    group = raw.spelled(roles.group) if isinstance(roles.group, str) else roles.group
    return replace(roles, group=group, time=None if roles.time is None else raw.spelled(roles.time))


def resolve(raw: RawTable, roles: Roles) -> Roles:
    """The roles with every name spelled as in the table, and the default target filled in."""
    ignore = tuple(map(raw.spelled, roles.ignore))
    ignore += tuple(name for name, repeated in raw.repeats.items() if repeated in ignore and name != roles.target)
    categorical, ordered, text, lists = (tuple(map(raw.spelled, names)) for names in roles.kinds.values())
    roles = replace(roles, categorical=categorical, ordered=ordered, text=text, lists=lists)
    weight = raw.spelled(roles.weight) if isinstance(roles.weight, str) else roles.weight
    target = raw.spelled(roles.target) if isinstance(roles.target, str) else roles.target
    roles = with_relations_spelled(raw, roles)
    related = [name for name in (roles.group, roles.time) if isinstance(name, str)]
    if isinstance(target, str) and target in related:
        raise OptionError(f"column {target!r} holds the labels, so it cannot also be the group or the time")
    taken = {*ignore, *related, *([weight] if isinstance(weight, str) else [])}
    if target is None:
        free = (name for name in reversed(raw.names) if name not in taken and name not in raw.aside)
        target = next(free, raw.names[-1])
    if isinstance(target, str) and target in taken:
        raise OptionError(f"column {target!r} holds the labels, so it cannot also be ignored or be the weight")
    for one, other in combinations(roles.kinds, 2):
        if both := set(roles.kinds[one]) & set(roles.kinds[other]):
            raise OptionError(f"column {both.pop()!r} cannot be both {one} and {other}")
    return replace(roles, target=target, weight=weight, ignore=ignore)


def located(raw: RawTable, roles: Roles) -> Roles:
    """A model's roles, spelled as in this table."""

    def spelled(role: str | RawColumn | None, what: str) -> str | RawColumn | None:
        if not isinstance(role, str):
            return role
        if (at := raw.find(role)) is None:
            raise DataError(f"the table lacks the {what} column {role!r}")
        return raw.names[at]

    roles = with_relations_spelled(raw, roles)
    target = roles.target if isinstance(roles.target, Computed) else spelled(roles.target, "label")
    return replace(roles, target=target, weight=spelled(roles.weight, "weight"))


def index_name(raw: RawTable, roles: Roles) -> str | None:
    """The column that a data frame's index was saved as, unless it has been given a role."""
    name = raw.names[0] if raw.row_names is None and raw.names[0] in _INDEX_NAMES else raw.row_names
    return None if name in (*roles.of_given_kind, *roles.named) else name


def feature_names(raw: RawTable, roles: Roles) -> list[str]:
    aside = set(raw.aside) - roles.of_given_kind
    taken = {*roles.ignore, *roles.named, *aside, index_name(raw, roles)}
    return [name for name in raw.names if name not in taken]


def with_missing_resolved(options: ReadOptions, raw: RawTable) -> ReadOptions:
    """With the columns of `--missing COL=WORD` spelled as in the table."""
    try:
        by_column = {raw.spelled(name): words for name, words in options.missing_in.items()}
    except OptionError as error:
        raise OptionError(f"--missing COL=WORD: {error}. For a word with = in it, write *=WORD") from None
    return replace(options, missing_in=by_column)


def missing_words(name: str, column: RawColumn, options: ReadOptions) -> tuple[str, ...]:
    """A source that declares its categories has its own null, so there only the user can make a word missing."""
    if isinstance(column, Text) and column.declared and options.missing == MISSING_WORDS:
        return options.missing_in.get(name, ())
    return options.for_column(name).missing


@dataclass(frozen=True)
class RawRows:
    """Raw rows with their labels and weights, where they have those roles."""

    raw: RawTable
    labels: Text | None = None
    weights: RawColumn | None = None
    left_out: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # the positions of those with no label
    groups: RawColumn | None = None  # if they were given apart from the table
    amounts: Array | None = None  # if the target is a measurement


def role_cells(raw: RawTable, role: str | RawColumn, what: str) -> RawColumn:
    if isinstance(role, str):
        return raw.columns[raw.index[role]]
    if len(role) != raw.rows:
        raise DataError(f"there are {raw.rows:,} rows but {len(role):,} {what}s")
    return role


@dataclass(frozen=True)
class Labelling:
    """Gives raw rows their labels and weights, and leaves out those whose label is missing."""

    roles: Roles
    options: ReadOptions
    known: Sequence[Label] = ()  # a model's labels, which are never missing

    def _is_missing(self, labels: Text) -> Mask:
        """For each word."""
        blank = {word.casefold() for word in missing_words(self.roles.target_name, labels, self.options)}
        blank -= {str(label).casefold() for label in self.known}
        return np.array([word is None or word.casefold() in blank for word in labels.words.to_pylist()], bool)

    def _labels(self, raw: RawTable, target: str | RawColumn | Computed) -> tuple[Text, Mask | None, Array | None]:
        """With the rows that have none, if there are any, and the amounts of a measurement."""
        if isinstance(target, Computed):
            worked = target.work_out(raw)
            return as_text(worked.labels), worked.is_missing if worked.is_missing.any() else None, worked.amounts
        labels = label_text(self.roles.target_name, role_cells(raw, target, "label"))
        is_missing = self._is_missing(labels)
        return labels, is_missing[labels.row_words] if is_missing.any() else None, None

    def __call__(self, raw: RawTable) -> RawRows:
        roles = self.roles
        if roles.target is None:
            return RawRows(raw)
        labels, unlabelled, amounts = self._labels(raw, roles.target)
        weights = None if roles.weight is None else role_cells(raw, roles.weight, "weight")
        groups = None if isinstance(roles.group, str | None) else role_cells(raw, roles.group, "group")
        if unlabelled is None:
            return RawRows(raw, labels, weights, groups=groups, amounts=amounts)
        kept, left_out = np.flatnonzero(~unlabelled), raw.positions_of(np.flatnonzero(unlabelled))
        weights, groups = (None if cells is None else cells.take(kept) for cells in (weights, groups))
        amounts = None if amounts is None else amounts[kept]
        return RawRows(raw.take(kept), labels.take(kept), weights, left_out, groups, amounts)
