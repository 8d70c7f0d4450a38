"""The runs that can be made. Every value of every option has a number, and a run is one such number for each option.

A *box* marks some values of each option, and holds the runs that have only those. Every cause and exclusion is one.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from ruleproof import limits
from ruleproof.errors import TooManyCombinations
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.expressions import AllOf, AnyOf, Expression, holds_on
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.table import Column, Table

Run = tuple[int, ...]
Box = Mask


class Space:
    def __init__(self, columns: Sequence[Column], cells: Sequence[Array]) -> None:
        """For each option, its column and the cell of each of its values."""
        self.columns, self.cells = tuple(columns), cells
        self.sizes = np.array(list(map(len, cells)), np.int64)
        self.firsts = np.cumsum(self.sizes) - self.sizes
        self.option_of = np.arange(len(cells)).repeat(self.sizes)
        self.everything: Box = np.ones(len(self.option_of), bool)
        self._places = {column.name: option for option, column in enumerate(columns)}

    def __len__(self) -> int:
        return len(self.columns)

    def values_of(self, option: int) -> slice:
        return slice(int(self.firsts[option]), int(self.firsts[option] + self.sizes[option]))

    def matrix(self, runs: Iterable[Run]) -> Array:
        return np.array(list(runs), np.int64).reshape(-1, len(self))

    def table(self, runs: Iterable[Run]) -> Table:
        places = self.matrix(runs) - self.firsts
        return Table(self.columns, [cells[places[:, at]] for at, cells in enumerate(self.cells)], len(places))

    def random_run(self, random: np.random.Generator) -> Run:
        return tuple((self.firsts + random.integers(self.sizes)).tolist())

    def around(self, values: Iterable[int]) -> Box:
        """The smallest box with these values. An option that has none of them keeps all its own."""
        box = np.zeros(len(self.option_of), bool)
        box[list(values)] = True
        return box | ~np.logical_or.reduceat(box, self.firsts)[self.option_of]

    def with_values(self, box: Box, option: int, marks: Mask) -> Box:
        changed = box.copy()
        changed[self.values_of(option)] = marks
        return changed

    def options_in(self, box: Box) -> list[int]:
        """Those that it has a condition on."""
        return np.flatnonzero(~np.logical_and.reduceat(box, self.firsts)).tolist()

    def holds(self, boxes: Sequence[Box], runs: Iterable[Run]) -> Mask:
        """For each run, whether it lies in some box."""
        matrix = self.matrix(runs)
        return reduce(np.logical_or, (box[matrix].all(axis=1) for box in boxes), np.zeros(len(matrix), bool))

    def _by_listing(self, expression: Expression, names: Sequence[str]) -> list[Box]:
        """By trying every combination of these options' values. The boxes may take several values of the last."""
        options = [self._places[name] for name in names]
        _check_count(math.prod(self.sizes[options].tolist()))
        places = np.array(list(itertools.product(*map(range, self.sizes[options]))), np.int64)
        cells = [self.cells[option][places[:, at]] for at, option in enumerate(options)]
        holds = holds_on(expression, Table(tuple(self.columns[option] for option in options), cells, len(places)))
        size = int(self.sizes[options[-1]])
        lines = zip((places + self.firsts[options])[::size, :-1].tolist(), holds.reshape(-1, size), strict=True)
        return [self.with_values(self.around(others), options[-1], marks) for others, marks in lines if marks.any()]

    def _boxes(self, expression: Expression, names: Sequence[str]) -> list[Box]:
        if isinstance(expression, AnyOf):
            return [box for operand in expression.operands for box in self._boxes(operand, names)]
        if not isinstance(expression, AllOf):
            tested = expression.columns if isinstance(expression, Condition) else names
            return self._by_listing(expression, list(dict.fromkeys(tested)) or [self.columns[0].name])
        boxes = [self.everything]
        for others in (self._boxes(operand, names) for operand in expression.operands):
            _check_count(len(boxes) * len(others))
            meetings = (box & other for box in boxes for other in others)
            boxes = [box for box in meetings if np.logical_or.reduceat(box, self.firsts).all()]
        return boxes

    def boxes_of(self, rule: Rule) -> list[Box]:
        """Together they hold just the runs that it accepts."""
        return self._boxes(rule.expression({column.name: column for column in self.columns}), rule.columns)


def _check_count(combinations: int) -> None:
    if combinations > limits.HUNT_COMBINATIONS:
        raise TooManyCombinations(
            f"a rule spells out over {limits.HUNT_COMBINATIONS:,} combinations; write it as simpler ones"
        )
