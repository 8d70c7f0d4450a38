"""The schema: every column's role and kind, decided over the whole table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from ruleproof.errors import DataError, OptionError
from ruleproof.table.convert import convert, convert_column
from ruleproof.table.kinds import SpellingClues, decide_column
from ruleproof.table.labels import Label, LabelCounts, count_labels, label_codes
from ruleproof.table.numbers import EXACT_FLOAT, Array, decimal_places
from ruleproof.table.profile import Profile, infinity_error, number_profile, profile
from ruleproof.table.raw import RawColumn, RawTable, ReadOptions
from ruleproof.table.table import Column, Kind, Table

_INDEX_NAMES = ("", "Unnamed: 0", "__index_level_0__")
WEIGHT_DIGITS = 12  # weights are exact to so many digits of their total
_FLOAT_NOISE = 1e-14


@dataclass(frozen=True)
class Roles:
    """What the user said about the columns. Labels and weights are a column's name, or the cells themselves."""

    target: str | RawColumn | None = None
    weight: str | RawColumn | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    ordered: tuple[str, ...] = ()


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

    def take(self, rows: Array | slice) -> "Batch":
        weights, rounded = (None if cells is None else cells[rows] for cells in (self.weights, self.rounded))
        return Batch(self.table.take(rows), self.labels[rows], weights, rounded)


@dataclass(frozen=True)
class Survey:
    """All that the schema depends on, for some of the rows. Surveys of the parts add up to that of the whole."""

    profiles: dict[str, Profile]
    labels: LabelCounts
    weight_places: int = 0
    weight_total: float = 0.0

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            {name: seen + other.profiles[name] for name, seen in self.profiles.items()},
            self.labels + other.labels,
            max(self.weight_places, other.weight_places),
            self.weight_total + other.weight_total,
        )


def resolve(raw: RawTable, roles: Roles) -> Roles:
    """The roles with every name spelled as in the table, and the default target filled in."""

    def spelled(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(raw.names[raw.require(name)] for name in names)

    ignore = spelled(roles.ignore)
    categorical = spelled(roles.categorical)
    ordered = spelled(roles.ordered)
    weight = spelled([roles.weight])[0] if isinstance(roles.weight, str) else roles.weight
    target = spelled([roles.target])[0] if isinstance(roles.target, str) else roles.target
    taken = {*ignore, *([weight] if isinstance(weight, str) else [])}
    if target is None:
        target = next((name for name in reversed(raw.names) if name not in taken), raw.names[-1])
    if isinstance(target, str) and target in taken:
        raise OptionError(f"column {target!r} holds the labels, so it cannot also be ignored or be the weight")
    if both := set(categorical) & set(ordered):
        raise OptionError(f"column {both.pop()!r} cannot be both --categorical and --ordered")
    return Roles(target, weight, ignore, categorical, ordered)


def feature_names(raw: RawTable, roles: Roles) -> list[str]:
    taken = {*roles.ignore, *(name for name in (roles.target, roles.weight) if isinstance(name, str))}
    if raw.names[0] in _INDEX_NAMES and raw.names[0] not in roles.categorical + roles.ordered:
        taken.add(raw.names[0])
    return [name for name in raw.names if name not in taken]


def _role_cells(raw: RawTable, role: str | RawColumn | None, what: str) -> tuple[str, RawColumn]:
    if isinstance(role, str):
        if (at := raw.find(role)) is None:
            raise DataError(f"the table lacks the {what} column {role!r}")
        return role, raw.columns[at]
    if role is None or len(role) != raw.rows:
        raise DataError(f"there are {raw.rows:,} rows but {0 if role is None else len(role):,} {what}s")
    return what, role


def _weights(raw: RawTable, role: str | RawColumn, options: ReadOptions) -> Array:
    name, cells = _role_cells(raw, role, "weight")
    seen = profile(raw, cells, options.missing)
    values = convert_column(raw, Column(name, Kind.NUMBER), cells, seen, SpellingClues.of([], options))[1].astype(
        np.float64
    )
    if (bad := ~((values == 0) | ((values >= 1e-100) & (values <= 1e100)))).any():
        raise DataError(f"the weight at {raw.place(int(bad.argmax()))} is missing, negative or beyond 1e±100")
    return values


def _block_profiles(raw: RawTable, block: Array, jobs: int) -> list[Profile]:
    shared = {(m, b): number_profile(raw.rows, m, b) for m in (False, True) for b in (False, True)}
    if block.dtype == bool:
        return [shared[False, True]] * block.shape[1]
    from ruleproof.table.blocks import column_facts

    missing, binary, infinite = column_facts(block, jobs)
    if infinite.any():
        at = int(infinite.argmax())
        raise infinity_error(raw, raw.names[at], int(np.isinf(block[:, at]).argmax()))
    return [shared[facts] for facts in zip(missing.tolist(), binary.tolist(), strict=True)]


def survey(raw: RawTable, roles: Roles, options: ReadOptions, jobs: int = 1) -> Survey:
    names = feature_names(raw, roles)
    known: dict[str, Profile] = {}
    if raw.block is not None and len(names) == len(raw.names) and options.missing == ReadOptions().missing:
        known = dict(zip(names, _block_profiles(raw, raw.block, jobs), strict=True))
    profiles = known | {
        name: profile(raw, raw.columns[raw.index[name]], options.missing, name in roles.categorical)
        for name in names
        if name not in known or name in roles.categorical
    }
    labels = count_labels(raw, *_role_cells(raw, roles.target, "label"), options.missing)
    if roles.weight is None:
        return Survey(profiles, labels)
    weights = _weights(raw, roles.weight, options)
    places = decimal_places(weights)
    return Survey(profiles, labels, 300 if places is None else places, float(weights.sum()))


def decide_schema(raw: RawTable, found: Survey, roles: Roles, options: ReadOptions, notes: list[str]) -> Schema:
    clues = SpellingClues.of({id(seen): seen for seen in found.profiles.values()}.values(), options)
    identifier = None
    if raw.names[0] in _INDEX_NAMES and raw.names[0] not in found.profiles:
        identifier = raw.names[0]
        notes.append("the unnamed first column is an identifier: it names rows and is not used in rules")
    columns = []
    numeric: dict[int, Column] = {}  # a wide array shares a few profiles among its columns
    for name, seen in found.profiles.items():
        if id(seen) in numeric and name not in roles.ordered:
            columns.append(Column(name, *numeric[id(seen)][1:]))
        elif column := decide_column(name, seen, clues, notes, name in roles.categorical, name in roles.ordered):
            columns.append(column)
            if name not in roles.ordered:
                numeric[id(seen)] = column
        elif identifier is None or identifier in _INDEX_NAMES:
            identifier = name
    if not columns:
        raise DataError("no column is left to build a rule from: each is the label, ignored or an identifier")
    target = roles.target if isinstance(roles.target, str) else "label"
    labels, counts = found.labels.ordered(target)
    schema = Schema(
        tuple(columns), tuple(raw.names), target, labels, counts, identifier, named=raw.named, reading=options
    )
    if roles.weight is None:
        return schema
    if not found.weight_total > 0:
        raise DataError("every weight is zero")
    places = min(found.weight_places, WEIGHT_DIGITS - math.ceil(math.log10(found.weight_total)))
    if places < found.weight_places:
        notes.append(f"weights are rounded up to multiples of 1e{-places}")
    return replace(
        schema,
        weight=roles.weight if isinstance(roles.weight, str) else "weight",
        weight_places=places,
        weights_rounded=places < found.weight_places,
    )


def read_batch(raw: RawTable, schema: Schema, roles: Roles, surveyed: bool, closed: bool = False) -> Batch:
    table = convert(raw, schema.columns, schema.reading, schema.identifier, surveyed)
    name, cells = _role_cells(raw, roles.target, "label")
    labels = label_codes(raw, name, cells, schema.reading.missing, schema.labels, closed)
    if roles.weight is None:
        return Batch(table, labels, None)
    with np.errstate(over="ignore"):
        units = _weights(raw, roles.weight, schema.reading) * np.float64(10) ** schema.weight_places
    if (tiny := (units > 0) & (units < 1 - 1e-9)).any():
        raise DataError(
            f"the weight at {raw.place(int(tiny.argmax()))} is lost in {WEIGHT_DIGITS} digits of the total; make it 0"
        )
    whole = np.ceil(np.minimum(units, EXACT_FLOAT) * (1 - _FLOAT_NOISE))
    return Batch(table, labels, whole.astype(np.int64), rounded=whole > units * (1 + _FLOAT_NOISE))
