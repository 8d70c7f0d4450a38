"""The simplest boxes that hold some runs and no others, and how they are written."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from ruleproof.model.classes import class_named
from ruleproof.model.rules import Dnf
from ruleproof.model.rules.conditions import Condition, Op, set_test
from ruleproof.model.rules.formulas import Term
from ruleproof.model.rules.quantities import Quantity
from ruleproof.queries.hunting.space import Box, Run, Space
from ruleproof.runtime.budget import Budget
from ruleproof.solve.problem import Problem
from ruleproof.solve.solver import Solver
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array, Mask, plain
from ruleproof.table.table import Column, Kind


def _on_order(column: Column, cells: Array, marks: Mask) -> Iterator[Condition]:
    """The ends of a range, and any values within it that are left out."""
    inside, outside = cells[marks], cells[~marks]
    low, high = inside.min(), inside.max()
    tests = [(Op.GE, low)] if outside.min() < low else []
    tests += [(Op.LE, high)] if outside.max() > high else []
    tests += [(Op.NOT_AT, cell) for cell in np.sort(outside) if low < cell < high]
    for op, cell in [(Op.AT, low)] if len(inside) == 1 else tests:
        yield Condition(column.name, op, column.value_of(plain(cell)))


def _conditions(space: Space, box: Box, option: int) -> Iterator[Condition]:
    column, cells, marks = space.columns[option], space.cells[option], box[space.values_of(option)]
    if column.kind is Kind.BOOLEAN:
        yield Condition(column.name, Op.TRUE if cells[marks][0] else Op.FALSE)
    elif column.kind is not Kind.CATEGORICAL:
        yield from _on_order(column, cells, marks)
    else:
        is_short = marks.sum() <= (~marks).sum()
        test = set_test(
            Quantity(column.name), (column.categories[code] for code in cells[marks if is_short else ~marks])
        )
        yield test if is_short else test.complement


def term_of(space: Space, box: Box) -> Term:
    return tuple(condition for option in space.options_in(box) for condition in _conditions(space, box, option))


def rule_of(space: Space, boxes: Sequence[Box]) -> Dnf:
    return Dnf(tuple(term_of(space, box) for box in boxes))


def _merged(space: Space, boxes: list[Box]) -> list[Box]:
    """Two that differ in one option are one, unless that takes more conditions to write."""
    for first, second in combinations(range(len(boxes)), 2):
        one, other = boxes[first], boxes[second]
        is_shorter = rule_of(space, [one | other]).size.literals < rule_of(space, [one, other]).size.literals
        if len(set(space.option_of[one != other].tolist())) == 1 and is_shorter:
            return _merged(space, [*(box for at, box in enumerate(boxes) if at not in (first, second)), one | other])
    return boxes


def simplest_boxes(space: Space, inside: Sequence[Run], outside: Sequence[Run], work: float) -> list[Box]:
    """As few and as short as so much work finds. The same runs give the same boxes, in whatever order they came."""
    if not inside or not outside:
        return [space.everything] if inside else []
    runs = [*sorted(inside), *sorted(outside)]
    examples = Examples(space.table(runs), np.arange(len(runs)) < len(inside), np.ones(len(runs), np.int64))
    solver = Solver(Problem.on(examples, class_named("dnf"), seed=0))
    solver.decide(Budget())
    boxes = _merged(space, space.boxes_of(solver.simplify(Budget(work=work)).rule))
    for box in list(boxes):
        if space.holds(others := [other for other in boxes if other is not box], inside).all():
            boxes = others
    return sorted(boxes, key=lambda box: (len(options := space.options_in(box)), options, (~box).tolist()))


def explains(space: Space, boxes: Sequence[Box], inside: Sequence[Run], outside: Sequence[Run]) -> bool:
    """And has no box to spare."""
    by_box = np.array([space.holds([box], inside) for box in boxes], bool).reshape(len(boxes), len(inside))
    is_needed = (by_box & (by_box.sum(axis=0) == 1)).any(axis=1)
    return bool(by_box.any(axis=0).all() and is_needed.all() and not space.holds(boxes, outside).any())
