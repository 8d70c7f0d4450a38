"""The tightest term over some rows, with its thresholds on their own values."""

from collections.abc import Iterator

import numpy as np

from ruleproof.model.classes import Signs
from ruleproof.model.rules.conditions import Condition, Op, category_test
from ruleproof.model.rules.formulas import Term
from ruleproof.table.numbers import plain
from ruleproof.table.table import Cell, Column, Kind, Table


def _on_categories(column: Column, seen: list[Cell], signs: Signs) -> Iterator[Condition]:
    if len(seen) <= 1 and signs.has_plain:
        yield from (category_test(column.name, value) for value in column.categories if value in seen)
    elif signs.has_negated:
        unseen = [value for value in column.categories if value not in seen]
        yield from (category_test(column.name, value).negated(has_missing=False) for value in unseen)


def _on_booleans(column: Column, seen: list[Cell], signs: Signs) -> Iterator[Condition]:
    never_false, never_true, gaps = 0 not in seen, 1 not in seen, None in seen
    if signs is Signs.PLAIN_ONLY:
        if never_false and not gaps:
            yield Condition(column.name, Op.TRUE)
    elif signs is Signs.NEGATED_ONLY:
        if never_true:
            yield Condition(column.name, Op.FALSE, or_missing=gaps or column.has_missing)
    elif gaps and never_false and never_true:
        yield Condition(column.name, Op.MISSING)
    elif never_false or never_true:
        if never_false:
            yield Condition(column.name, Op.TRUE, or_missing=gaps)
        if never_true:
            yield Condition(column.name, Op.FALSE, or_missing=gaps)
    elif column.has_missing and not gaps:
        yield Condition(column.name, Op.PRESENT)


def _on_numbers(column: Column, seen: list[Cell], signs: Signs) -> Iterator[Condition]:
    numbers, gaps = [cell for cell in seen if isinstance(cell, int | float)], None in seen
    if not numbers:
        if signs.has_all:
            yield Condition(column.name, Op.MISSING)
        return
    if signs.has_all or (signs.has_plain and not gaps):
        yield Condition(column.name, Op.GE, column.value_of(min(numbers)), gaps)
    if signs.has_negated:
        or_missing = gaps or (signs is Signs.NEGATED_ONLY and column.has_missing)
        yield Condition(column.name, Op.LE, column.value_of(max(numbers)), or_missing)


def tightest_conditions(column: Column, seen: list[Cell], signs: Signs) -> Iterator[Condition]:
    """Every condition on the column that all these cells meet, less those that others imply."""
    match column.kind:
        case Kind.CATEGORICAL:
            return _on_categories(column, seen, signs)
        case Kind.BOOLEAN:
            return _on_booleans(column, seen, signs)
        case Kind.NUMBER | Kind.DATE:
            return _on_numbers(column, seen, signs)


def _below_all(column: Column, whole: Table) -> Iterator[Condition]:
    """The nearest that `x <= t or missing` comes to `x is missing`."""
    if numbers := [cell for cell in whole.cell_list(column.name) if isinstance(cell, int | float)]:
        yield Condition(column.name, Op.LT, column.value_of(min(numbers)), or_missing=True)


def tightest_term(rows: Table, signs: Signs, whole: Table | None = None) -> Term:
    """`whole` is the table that the rows were taken from, if the term must exclude as much of it as can be."""
    term: list[Condition] = []
    for column, cells in zip(rows.columns, rows.values, strict=True):
        seen: list[Cell]
        if column.kind is Kind.CATEGORICAL:
            seen = [column.categories[code] for code in np.unique(cells)]
        else:
            present = cells[cells == cells]
            seen = [plain(present.min()), plain(present.max())] if len(present) else []
            if not seen and signs is Signs.NEGATED_ONLY and column.kind is not Kind.BOOLEAN and whole is not None:
                term += _below_all(column, whole)
            if len(present) < len(cells):
                seen.append(None)
        term += tightest_conditions(column, seen, signs)
    return tuple(term)
