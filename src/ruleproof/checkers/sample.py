"""Some rows, every condition of a class on them, and the limits within which a rule is sought."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from ruleproof.checkers import derived
from ruleproof.checkers.conditions import every_checker
from ruleproof.model.classes import DerivedConditions, RuleClass, Signs
from ruleproof.runtime.budget import TooLarge
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Cell, Column, Kind, Table

_MOST_RANKS = 100_000_000
_RANKS_A_FRACTION = 20  # that take as long to work out
_MOST_WITHOUT_SETS = 4  # values; a set of two or more of them is no shorter than `!=` of the others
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


def _category_features(cells: Sequence[Cell], signs: Signs) -> Iterator[Ranks]:
    """With both signs they come in pairs, `=` and then `!=`."""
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


def _ordered_features(
    cells: Sequence[Cell | Fraction], signs: Signs, *, may_rise: bool, may_fall: bool
) -> Iterator[Ranks]:
    """Values have the ranks from 1 up. A missing cell that passes every cut has rank 0; one that fails, the highest.

    So `x is missing` is the cut 0 of a feature with `or missing`, and `x is not missing` the last cut of one without.
    """
    values = sorted({cell for cell in cells if isinstance(cell, int | float | Fraction)})
    from_lowest: dict[Cell | Fraction, int] = {value: rank for rank, value in enumerate(values, 1)}
    from_highest: dict[Cell | Fraction, int] = {value: rank for rank, value in enumerate(reversed(values), 1)}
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


def _either_way(rows: Sequence[bool]) -> Iterator[Ranks]:
    if any(rows) and not all(rows):
        yield _holding_on(rows)
        yield _holding_on(not holds for holds in rows)


def _rich_features(table: Table, rule_class: RuleClass, rich: DerivedConditions) -> Iterator[Ranks]:
    """All but those on the parts of dates as categories."""
    columns, signs = derived.derivable(table.columns, rule_class), rule_class.signs
    exact_cells = cache(partial(derived.exact_cells, table))
    for checker in every_checker():
        for rows in checker.flags(table, columns):
            yield from _either_way(rows)
    for pair in derived.ordered_pairs(columns, rich.denominators):
        cells = [derived.combined(pair.derived, *both) for both in zip(*map(exact_cells, pair.columns), strict=True)]
        yield from _ordered_features(cells, signs, may_rise=True, may_fall=True)
    places = [derived.band_places(table, column.name) for column in columns if column.bands]
    for parts in (*_calendar_cells(table, rule_class), *places):
        yield from _ordered_features(parts, signs, may_rise=True, may_fall=True)


def _calendar_cells(table: Table, rule_class: RuleClass) -> list[list[int | None]]:
    names = [column.name for column in derived.derivable(table.columns, rule_class) if column.kind is Kind.DATE]
    return [derived.calendar_cells(table, name, part) for name in names for part in derived.CALENDAR_PARTS]


class _Features(NamedTuple):
    ranks: list[Array]
    subjects: list[str]  # what each tests
    exclusions: list[range]  # for each column or part of a date whose values may form a set, its `!=` features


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
    def _features(self) -> _Features:
        table, rule_class, found = self.examples.table, self.rule_class, _Features([], [], [])
        width = sum(min(len(self), len(column.categories) or 1) for column in table.columns)
        pairs = 0 if rule_class.rich is None else len(table.columns) ** 2
        if len(self) * (width + _RANKS_A_FRACTION * pairs) > _MOST_RANKS:
            raise TooLarge

        def add(features: Iterable[Ranks], subject: str, *, may_be_set: bool) -> None:
            first = len(found.ranks)
            found.ranks.extend(np.array(ranks, np.int32) for ranks in features)
            found.subjects.extend([subject] * (len(found.ranks) - first))
            exclusions = range(first + 1, len(found.ranks), 2)
            if may_be_set and rule_class.rich is not None and len(exclusions) > _MOST_WITHOUT_SETS:
                found.exclusions.append(exclusions)

        for column, cells in zip(table.columns, self.cells, strict=True):
            add(_features(column, cells, rule_class), column.name, may_be_set=column.kind is Kind.CATEGORICAL)
        if rule_class.rich is not None:
            add(_rich_features(table, rule_class, rule_class.rich), "a derived value", may_be_set=False)
            for parts in _calendar_cells(table, rule_class):
                add(_category_features(parts, rule_class.signs), "a part of a date", may_be_set=True)
        return found

    @cached_property
    def ranks(self) -> Array:
        """One line a row, one column a feature."""
        features = self._features.ranks
        return np.ascontiguousarray(np.array(features, np.int32).reshape(len(features), len(self)).T)

    @property
    def subjects(self) -> list[str]:
        return self._features.subjects

    @property
    def exclusions(self) -> list[range]:
        """`x in S` holds on the same rows as `!=` of each other value does, and may count fewer literals.

        So sets change nothing but a term's width. Under a limit on that, `x = v` still serves any one row as well.
        """
        return self._features.exclusions

    @cached_property
    def top(self) -> Array:
        """For each feature, the lowest cut that excludes nothing."""
        return self.ranks.max(axis=0, initial=0)

    @cached_property
    def conditions(self) -> Mask:
        """A line for each different set of rows on which a condition holds, but for none and all."""
        cuts = [(ranks, cut) for ranks in self._by_feature for cut in np.unique(ranks)[:-1]]
        if len(cuts) * len(self) > _MOST_RANKS:
            raise TooLarge
        lines = {(holds := ranks <= cut).tobytes(): holds for ranks, cut in cuts}
        return np.array(list(lines.values()), bool).reshape(len(lines), len(self))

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
        has_calendar = self.rule_class.rich is not None and self.examples.table.offsets  # one moment has many hours
        parts = _calendar_cells(self.examples.table, self.rule_class) if has_calendar else []
        names = self.examples.table.contents if self.rule_class.rich is not None else ()
        needles = [derived.needles_by_row(self.examples.table, name) for name in names]
        keys, labels = list(zip(*self.cells, *parts, *needles, strict=True)), self.positive.tolist()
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


def strictest(*limits: int | None) -> int | None:
    return min((most for most in limits if most is not None), default=None)


def most_literals(sample: Sample, limits: Limits) -> int | None:
    """The stricter of the claim's limit and the class's."""
    return strictest(limits.literals, sample.rule_class.max_literals)
