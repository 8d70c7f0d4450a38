"""Some rows, every condition of a class on them, and the limits within which a rule is sought."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ruleproof.model.classes import RuleClass, Signs
from ruleproof.runtime.budget import TooLarge
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Cell, Column, Kind

_MOST_RANKS = 100_000_000
Ranks = list[int]  # of each row on one feature


@dataclass(frozen=True)
class Limits:
    """The most errors (in units of weight), terms and literals. Every lower bound says that no rule is within some."""

    errors: int
    terms: int | None = None
    literals: int | None = None

    @property
    def on_size(self) -> bool:
        return self.terms is not None or self.literals is not None


def _holding_on(rows: Iterable[bool]) -> Ranks:
    """A single condition: rank 0 where it holds, and 1 where it fails."""
    return [0 if holds else 1 for holds in rows]


def _category_features(cells: list[Cell], signs: Signs) -> Iterator[Ranks]:
    for value in dict.fromkeys(cells):
        if signs.has_plain:
            yield _holding_on(cell == value for cell in cells)
        if signs.has_negated:
            yield _holding_on(cell != value for cell in cells)


def _boolean_features(cells: list[Cell], signs: Signs, *, may_rise: bool, may_fall: bool) -> Iterator[Ranks]:
    """A condition *rises* if a higher value can only make it true, and *falls* if only false."""
    if signs.has_plain and may_rise:
        yield _holding_on(cell == 1 for cell in cells)  # x
    if signs.has_negated and may_fall:
        yield _holding_on(cell != 1 for cell in cells)  # not x or missing
    if signs.has_all and None in cells:
        if may_fall:
            yield _holding_on(cell == 0 for cell in cells)  # not x
        if may_rise:
            yield _holding_on(cell != 0 for cell in cells)  # x or missing
        yield _holding_on(cell is None for cell in cells)  # x is missing
        yield _holding_on(cell is not None for cell in cells)  # x is not missing


def _ordered_features(cells: list[Cell], signs: Signs, *, may_rise: bool, may_fall: bool) -> Iterator[Ranks]:
    """Values have the ranks from 1 up. A missing cell that passes every cut has rank 0; one that fails, the highest.

    So `x is missing` is the cut 0 of a feature with `or missing`, and `x is not missing` the last cut of one without.
    """
    values = sorted({cell for cell in cells if isinstance(cell, int | float)})
    from_lowest: dict[Cell, int] = {value: rank for rank, value in enumerate(values, 1)}
    from_highest: dict[Cell, int] = {value: rank for rank, value in enumerate(reversed(values), 1)}
    passes, fails = 0, len(values) + 1
    if signs.has_plain and may_rise:
        yield [from_highest.get(cell, fails) for cell in cells]  # x > t
    if signs.has_negated and may_fall:
        yield [from_lowest.get(cell, passes) for cell in cells]  # x <= t or missing
    if signs.has_all and None in cells and may_fall:
        yield [from_lowest.get(cell, fails) for cell in cells]  # x <= t
    if signs.has_all and None in cells and may_rise:
        yield [from_highest.get(cell, passes) for cell in cells]  # x > t or missing


def _features(column: Column, cells: list[Cell], rule_class: RuleClass) -> Iterator[Ranks]:
    may_rise, may_fall = column.name not in rule_class.decreasing, column.name not in rule_class.increasing
    match column.kind:
        case Kind.CATEGORICAL:
            return _category_features(cells, rule_class.signs)
        case Kind.BOOLEAN:
            return _boolean_features(cells, rule_class.signs, may_rise=may_rise, may_fall=may_fall)
        case Kind.NUMBER | Kind.DATE:
            return _ordered_features(cells, rule_class.signs, may_rise=may_rise, may_fall=may_fall)


@dataclass(frozen=True, eq=False)
class Sample:
    """A condition is a feature and a cut of zero or more. It holds on the rows whose rank is at most the cut.

    The class is never a dual one: see `of`.
    """

    examples: Examples
    rule_class: RuleClass
    merged: dict[int, int] | None = None  # the row that stands for each position, once equal rows are merged

    @classmethod
    def of(cls, examples: Examples, rule_class: RuleClass) -> "Sample":
        """A CNF errs on just the rows on which its negation, a DNF of the same size, errs with the labels swapped."""
        if rule_class.dual:
            examples = Examples(examples.table, ~examples.labels, examples.weights)
        return cls(examples, rule_class.primal)

    def __len__(self) -> int:
        return len(self.examples)

    @property
    def positive(self) -> Mask:
        return self.examples.labels

    @cached_property
    def cells(self) -> list[list[Cell]]:
        table = self.examples.table
        return [table.cell_list(column.name) for column in table.columns]

    @cached_property
    def ranks(self) -> Array:
        """One line a row, one column a feature."""
        columns = self.examples.table.columns
        if len(self) * sum(min(len(self), len(column.categories) or 1) for column in columns) > _MOST_RANKS:
            raise TooLarge
        features = [
            np.array(ranks, np.int32)
            for column, cells in zip(columns, self.cells, strict=True)
            for ranks in _features(column, cells, self.rule_class)
        ]
        return np.ascontiguousarray(np.array(features, np.int32).reshape(len(features), len(self)).T)

    @cached_property
    def top(self) -> Array:
        """For each feature, the lowest cut that excludes nothing."""
        return self.ranks.max(axis=0, initial=0)

    @cached_property
    def _by_feature(self) -> Array:
        return np.ascontiguousarray(self.ranks.T)

    @cached_property
    def rows(self) -> dict[int, int]:
        """By position in the table."""
        if self.merged is not None:
            return self.merged
        return {position: row for row, position in enumerate(self.examples.table.positions.tolist())}

    def take(self, rows: Sequence[int]) -> "Sample":
        return Sample(self.examples.take(np.array(rows, np.int64)), self.rule_class)

    def at(self, positions: Sequence[int] | None) -> "Sample | None":
        """The rows at these positions, in that order, if it has them all."""
        if positions is None or not all(position in self.rows for position in positions):
            return None
        return self.take([self.rows[position] for position in positions])

    @cached_property
    def netted(self) -> tuple["Sample", int]:
        """One row for each set of equal rows, and the errors that those force.

        A rule gives equal rows one label. It pays for the lighter label whatever it says, and for the heavier label's
        lead as well if it gets that one wrong. So its cost is the errors forced plus its cost on the netted rows.
        """
        keys, labels = list(zip(*self.cells, strict=True)), self.positive.tolist()
        weight_of: Counter[tuple[object, bool]] = Counter()
        first_row: dict[tuple[object, bool], int] = {}
        for row, weight in enumerate(self.examples.weights.tolist()):
            weight_of[keys[row], labels[row]] += weight
            first_row.setdefault((keys[row], labels[row]), row)
        forced = sum(min(weight_of[key, False], weight_of[key, True]) for key in set(keys))
        place: dict[tuple[object, bool], int] = {}
        leads: list[int] = []
        for (key, label), weight in weight_of.items():
            if weight > weight_of[key, not label]:
                place[key, label] = len(leads)
                leads.append(weight - weight_of[key, not label])
        kept = self.examples.take(np.array([first_row[item] for item in place], np.int64))
        merged = {
            position: place[keys[row], labels[row]]
            for position, row in self.rows.items()
            if (keys[row], labels[row]) in place
        }
        return Sample(Examples(kept.table, kept.labels, np.array(leads, np.int64)), self.rule_class, merged), forced

    def always_covered(self, rows: Sequence[int], others: Array) -> Array:
        """Those of `others` that every term which covers `rows` covers too: those that the tightest such term does."""
        tightest = self.ranks[list(rows)].max(axis=0, initial=0)
        for feature in np.flatnonzero(tightest < self.top):
            others = others[self._by_feature[feature, others] <= tightest[feature]]
            if not len(others):
                break
        return others


def most_literals(sample: Sample, limits: Limits) -> int | None:
    """The stricter of the claim's limit and the class's."""
    return min((most for most in (limits.literals, sample.rule_class.max_literals) if most is not None), default=None)
