"""Telling a truth table, which lists every combination of its columns' values and so has no new rows to predict.

A panel of stores by days lists every combination too. But it is a sample, as there will be more days.
"""

import math

import numpy as np

from ruleproof import limits
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.column_names import words_of
from ruleproof.table.table import Column, Kind, Table

_FIRST_LOOK = 2000  # rows, which nearly always show more combinations than the table has rows
_MOST_VALUES = 6  # of a column
_MOST_VALUES_OF_TWO_COLUMNS = 3  # a larger grid of one thing by another is a panel
_PANEL_WORDS = {
    "date", "day", "week", "month", "quarter", "year", "period", "wave", "visit", "run", "trial", "replicate", "batch",
    "store", "shop", "site", "branch", "customer", "patient", "subject", "user", "id",
}  # fmt: skip


def _sizes(table: Table, most: int) -> list[int] | None:
    """The number of values of each column. None if one has many, or they make more combinations than `most`."""
    sizes, combinations = [], 1
    for cells in table.values:
        present = cells == cells
        size = len(np.unique(cells[present])) + (not present.all())
        combinations *= size
        if combinations > most or size > _MOST_VALUES:
            return None
        sizes.append(size)
    return sizes


def _is_of_a_panel(column: Column) -> bool:
    return column.kind is Kind.DATE or (
        column.kind is not Kind.BOOLEAN and not _PANEL_WORDS.isdisjoint(words_of(column.name))
    )


def lists_every_combination(source: RowSource) -> bool:
    """A lone column of numbers does not count: it has every one of its values, as any column has."""
    columns = source.schema.columns
    if (
        source.schema.has_contents
        or source.schema.untried_columns
        or source.rows * len(columns) > limits.FETCHED_CELLS
        or _sizes(source.first_rows(_FIRST_LOOK).table, source.rows) is None
    ):
        return False
    rows = BinaryTask(label=0).examples(source.all_rows())
    if (sizes := _sizes(rows.table, len(rows))) is None:
        return False
    varying = [(column, size) for column, size in zip(columns, sizes, strict=True) if size > 1]
    if len(varying) == 1 and varying[0][0].kind is Kind.NUMBER and not varying[0][0].levels:
        return False
    if any(_is_of_a_panel(column) for column, _ in varying):
        return False
    if len(varying) == 2 and max(sizes) > _MOST_VALUES_OF_TWO_COLUMNS:
        return False
    return len(np.unique(rows.groups)) == math.prod(sizes)
