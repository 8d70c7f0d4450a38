"""Some rows, and every condition of a class on them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ruleproof.model.classes import RuleClass
from ruleproof.runtime.budget import TimeUp
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.table import Cell, Column, Kind

_MOST_CELLS = 100_000_000


def _ladders(column: Column, cells: list[Cell], plain: bool, negated: bool) -> Iterator[list[int]]:
    """`plain` admits `x`, `x = v` and `x > t`, and `negated` their opposites. Both together admit every condition."""
    if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
        values = (1, 0, None)[: 1 + (plain and negated) * (1 + (None in cells))]
        for value in dict.fromkeys(cells) if column.kind is Kind.CATEGORICAL else values:
            if plain:
                yield [cell != value for cell in cells]
            if negated and not (plain and column.kind is Kind.BOOLEAN and None not in cells):
                yield [cell == value for cell in cells]
        return
    ordered = sorted({cell for cell in cells if isinstance(cell, int | float)})
    rising: dict[Cell, int] = {value: rank for rank, value in enumerate(ordered, 1)}
    falling: dict[Cell, int] = {value: rank for rank, value in enumerate(reversed(ordered), 1)}
    never = len(ordered) + 1
    kinds = [(falling, never)] * plain + [(rising, 0)] * negated
    for ranks, missing in kinds + [(rising, never), (falling, 0)] * (plain and negated and None in cells):
        yield [ranks.get(cell, missing) for cell in cells]


@dataclass(frozen=True, eq=False)
class Sample:
    """A condition is a ladder and a cut of zero or more; it holds on the rows whose height is at most the cut.

    `inside` marks the rows that terms must hold: for a disjunction or CNF, whose negation is checked, the negatives.
    """

    examples: Examples
    rule_class: RuleClass
    merged: dict[int, int] | None = None  # the row that stands for each position, once equal rows are merged

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def inside(self) -> Array:
        return self.examples.labels != self.rule_class.dual

    @cached_property
    def cells(self) -> list[list[Cell]]:
        table = self.examples.table
        return [table.cell_list(column.name) for column in table.columns]

    @cached_property
    def heights(self) -> Array:
        """One line a row, one column a ladder."""
        monotone = self.rule_class.monotone
        dual = self.rule_class.dual
        columns = self.examples.table.columns
        if len(self) * sum(min(len(self), len(column.categories) or 1) for column in columns) > _MOST_CELLS:
            raise TimeUp
        ladders = [
            np.array(ladder, np.int32)
            for column, cells in zip(columns, self.cells, strict=True)
            for ladder in _ladders(column, cells, not (monotone and dual), dual or not monotone)
        ]
        return np.ascontiguousarray(np.array(ladders, np.int32).reshape(len(ladders), len(self)).T)

    @cached_property
    def rows(self) -> dict[int, int]:
        """By position in the table."""
        return self.merged or {position: row for row, position in enumerate(self.examples.table.positions.tolist())}

    def take(self, rows: Sequence[int]) -> "Sample":
        return Sample(self.examples.take(np.array(rows, np.int64)), self.rule_class)

    def netted(self) -> tuple["Sample", int]:
        """One row for each set of equal rows, and the errors that those force on every rule."""
        keys, labels = list(zip(*self.cells, strict=True)), self.examples.labels.tolist()
        totals: Counter[tuple[object, bool]] = Counter()
        first: dict[tuple[object, bool], int] = {}
        for row, weight in enumerate(self.examples.weights.tolist()):
            totals[keys[row], labels[row]] += weight
            first.setdefault((keys[row], labels[row]), row)
        leads = {(key, label): total - totals[key, not label] for (key, label), total in totals.items()}
        kept = {item: at for at, item in enumerate(item for item, lead in leads.items() if lead > 0)}
        rows = self.examples.take(np.array([first[item] for item in kept], np.int64))
        net = Examples(rows.table, rows.labels, np.array([leads[item] for item in kept], np.int64))
        moved = {
            position: kept[item] for position, row in self.rows.items() if (item := (keys[row], labels[row])) in kept
        }
        return Sample(net, self.rule_class, moved), (sum(totals.values()) - int(net.weights.sum())) // 2

    def held_with(self, rows: Sequence[int], others: Array) -> Array:
        """Those of `others` that every term over `rows` holds."""
        reach = self.heights[list(rows)].max(axis=0, initial=0)
        for ladder in np.flatnonzero(reach < self._top):
            if not len(others := others[self._by_ladder[ladder, others] <= reach[ladder]]):
                break
        return others

    @cached_property
    def _top(self) -> Array:
        return self.heights.max(axis=0, initial=0)

    @cached_property
    def _by_ladder(self) -> Array:
        return np.ascontiguousarray(self.heights.T)
