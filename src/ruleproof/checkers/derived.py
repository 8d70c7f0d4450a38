"""Derived values, one row at a time and in fractions, and the rich conditions that a table has."""

from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction
from itertools import combinations, pairwise, permutations

from ruleproof.model.classes import RuleClass
from ruleproof.model.rules.quantities import Derivation, Quantity
from ruleproof.table.table import Column, Kind, Table
from ruleproof.table.tokens import caseless, items_in, words_in

_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146_097  # after which the calendar repeats, weekdays too
_SECONDS_A_DAY = 86_400
CALENDAR_PARTS = (Derivation.WEEKDAY, Derivation.HOUR, Derivation.MONTH, Derivation.DAY)


def exact(number: float) -> Fraction:
    """A float means the shortest decimal that gives it back."""
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def exact_cells(table: Table, name: str) -> list[Fraction | None]:
    """Of an ordered column. A date is its days since 1970-01-01."""
    ticks, cells = table.column(name).ticks_a_day, table.cell_list(name)
    known = {cell: exact(cell) / ticks for cell in set(cells) if isinstance(cell, int | float)}
    return [None if cell is None or isinstance(cell, str) else known[cell] for cell in cells]


def _calendar_part(part: Derivation, ticks: int, ticks_a_day: int) -> int:
    days, since_midnight = divmod(ticks, ticks_a_day)
    if part is Derivation.HOUR:
        return 24 * since_midnight // ticks_a_day
    day = date.fromordinal((_EPOCH + days) % _DAYS_IN_400_YEARS + _DAYS_IN_400_YEARS)
    if part is Derivation.WEEKDAY:
        return day.weekday()
    return day.month if part is Derivation.MONTH else day.day


def calendar_cells(table: Table, name: str, part: Derivation) -> list[int | None]:
    """Of the times as they were written. Monday is 0."""
    ticks_a_day = table.column(name).ticks_a_day
    offsets = table.offsets[name].tolist() if name in table.offsets else [0] * table.rows
    return [
        None if cell is None else _calendar_part(part, int(cell) + offset * ticks_a_day // _SECONDS_A_DAY, ticks_a_day)
        for cell, offset in zip(table.cell_list(name), offsets, strict=True)
    ]


def combined(derivation: Derivation | None, first: Fraction | None, second: Fraction | None) -> Fraction | None:
    if first is None or second is None:
        return None
    if derivation is Derivation.DIFFERENCE:
        return first - second
    return first / second if second > 0 else None


def derivable(columns: Sequence[Column], rule_class: RuleClass) -> list[Column]:
    """Nothing is derived from a column that has a direction."""
    return [column for column in columns if column.name not in (*rule_class.increasing, *rule_class.decreasing)]


def ordered_pairs(columns: Sequence[Column], denominators: frozenset[str]) -> Iterator[Quantity]:
    numbers = [column.name for column in columns if column.kind is Kind.NUMBER and not column.levels]
    dates = [column.name for column in columns if column.kind is Kind.DATE]
    for one, other in (*combinations(numbers, 2), *combinations(dates, 2)):
        yield Quantity(one, Derivation.DIFFERENCE, other)
    for one, other in permutations(numbers, 2):
        if other in denominators:
            yield Quantity(one, Derivation.RATIO, other)


def needles_by_row(table: Table, name: str) -> list[frozenset[tuple[str, ...]]]:
    """Of free text, each word and each two in a row. Of lists, each item."""
    layout, texts = table.contents[name].layout, table.texts(name)

    def needles_in(text: str) -> frozenset[tuple[str, ...]]:
        if layout != "words":
            return frozenset((caseless(item),) for item in items_in(text, layout))
        words = words_in(text)
        return frozenset([*((word,) for word in words), *pairwise(words)])

    known = {text: needles_in(text) for text in set(texts)}
    return [known[text] for text in texts]


def band_places(table: Table, name: str) -> list[int | None]:
    bands = table.column(name).bands
    return [bands.index(cell) if isinstance(cell, str) and cell in bands else None for cell in table.cell_list(name)]
