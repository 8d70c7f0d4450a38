"""Telling a table that lists every combination of its columns' values, and so has no new rows to predict."""

import math

import numpy as np

from ruleproof import limits
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.table import Kind, Table

_FIRST_LOOK = 2000  # rows, which nearly always show more combinations than the table has rows


def _sizes(table: Table, most: int) -> list[int] | None:
    """The number of values of each column. None if they make more combinations than `most`."""
    sizes, combinations = [], 1
    for cells in table.values:
        present = cells == cells
        size = len(np.unique(cells[present])) + (not present.all())
        combinations *= size
        if combinations > most:
            return None
        sizes.append(size)
    return sizes


def lists_every_combination(source: RowSource) -> bool:
    """A lone column of numbers does not count: it has every one of its values, as any column has."""
    columns = source.schema.columns
    if (
        source.rows * len(columns) > limits.FETCHED_CELLS
        or _sizes(source.first_rows(_FIRST_LOOK).table, source.rows) is None
    ):
        return False
    rows = BinaryTask(label=0).examples(source.all_rows())
    if (sizes := _sizes(rows.table, len(rows))) is None:
        return False
    varying = [(column, size) for column, size in zip(columns, sizes, strict=True) if size > 1]
    if len(varying) == 1 and varying[0][0].kind in (Kind.NUMBER, Kind.DATE) and not varying[0][0].levels:
        return False
    return len(np.unique(rows.groups)) == math.prod(sizes)
