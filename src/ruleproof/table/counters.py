"""Columns that only count the rows. In a sorted file they tell the label, and of a new row they tell nothing."""

import numpy as np

from ruleproof.table.casting import cast_whole, parse_words
from ruleproof.table.column_names import words_of
from ruleproof.table.raw import RawColumn, RawTable
from ruleproof.table.spellings import number
from ruleproof.table.text import Text

FEWEST_COUNTED_ROWS = 50
FIRST_NUMBERS = (0, 1)
_MOST_NUMBERS_A_ROW = 2
_COUNTER_WORDS = {"no", "nr", "num", "number", "#", "index", "idx", "row", "key", "serial"}


def is_named_like_counter(name: str) -> bool:
    return (words_of(name) or [""])[-1] in _COUNTER_WORDS


def first_number(raw: RawTable, cells: RawColumn, missing: tuple[str, ...]) -> int | None:
    """Of a column of numbers: 0 or 1, if each is that much more than its row's position."""
    if isinstance(cells, Text):
        whole = cast_whole(cells, missing)
        numbers = whole.values if whole else parse_words(cells, ".", missing).values.take(cells.row_words)
    else:
        numbers = cells
    if not isinstance(numbers, np.ndarray) or numbers.dtype.kind not in "iuf":
        return None
    first = numbers[0].item() - raw.position(0)
    is_count = first in FIRST_NUMBERS and numbers[-1].item() - raw.position(raw.rows - 1) == first
    return int(first) if is_count and (numbers == raw.positions_of(np.arange(raw.rows)) + first).all() else None


def is_shuffled_count(distinct_words: tuple[str | None, ...], rows: int) -> bool:
    """Whether these cells, which all differ, number so many rows, of which some may since have been deleted."""
    numbers = (number(word or "") for word in distinct_words)
    return all(value is not None and value % 1 == 0 and 0 <= value <= _MOST_NUMBERS_A_ROW * rows for value in numbers)
