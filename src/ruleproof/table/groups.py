"""Finding the column whose values are the units, such as patients or customers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ruleproof.table import arrays
from ruleproof.table.clustering import KeyedSums, clustering
from ruleproof.table.column_names import words_of
from ruleproof.table.keys import NO_KEY, cell_keys
from ruleproof.table.kinds import stem_column
from ruleproof.table.labels import label_codes
from ruleproof.table.numbers import Mask
from ruleproof.table.profile import Profile
from ruleproof.table.raw import RawColumn, RawTable
from ruleproof.table.roles import RawRows, Roles
from ruleproof.table.schema import Schema
from ruleproof.table.stems import STEM_PARTS, stem_of
from ruleproof.table.survey import Passes
from ruleproof.table.table import Column, Kind
from ruleproof.table.text import Text

FEWEST_UNITS = 20
_UNIT_WORDS = {
    "person", "individual", "patient", "subject", "participant", "respondent", "volunteer", "donor", "customer",
    "client", "user", "username", "member", "subscriber", "visitor", "guest", "buyer", "borrower", "applicant",
    "policyholder", "cardholder", "employee", "worker", "student", "pupil", "child", "player", "driver", "passenger",
    "speaker", "author", "household", "family", "firm", "company", "account", "email", "device", "machine", "sensor",
    "vehicle", "engine", "meter", "host", "hostname", "server",
}  # fmt: skip
_MEASURED_HOLDERS = {"child", "family", "household", "sensor", "engine", "meter"}  # may be a size or a reading
_KEY_WORDS = {"id", "uid", "uuid", "guid", "identifier", "key"}
_NUMBER_WORDS = {"no", "nr", "number", "#"}
# A number with one of these words counts things, or says how far along a row is.
_COUNTING_WORDS = {
    "n", "total", "count", "children", "visit", "attempt", "try", "round", "wave", "step", "line", "page", "sequence",
    "seq", "version", "day", "week", "month", "year", "period", "cycle",
}  # fmt: skip
_FRACTION = r"^[-+]?[0-9]*[.,][0-9]*[1-9][0-9]*$"
_LARGEST_COUNT = 1000
_SMOOTH = 0.5  # of the mean square step between frequencies, over what it would be in a random order
_MOST_CANDIDATES = 10


def _names_a_holder(name: str) -> bool:
    """A person, an account or a device."""
    return not _UNIT_WORDS.isdisjoint(word.removesuffix("id") for word in words_of(name))


def _is_named_like_units(name: str) -> bool:
    *before, last = words_of(name) or [""]
    if last in _NUMBER_WORDS:
        is_plural = bool(before) and before[-1].endswith("s") and not before[-1].endswith("ss")
        return not is_plural and _COUNTING_WORDS.isdisjoint(before)
    return last in _KEY_WORDS or (not before and _names_a_holder(name))


def _is_a_quantity(name: str, values: KeyedSums) -> bool:
    """A measure has fractions. Neighbouring values of a count are about as common, unlike those of an identifier."""
    rows, _, fractions = values.sums
    if words_of(name)[-1] in _KEY_WORDS:
        return False
    if np.count_nonzero(fractions) > len(rows) / 2:
        return True
    may_count = words_of(name)[-1] in _NUMBER_WORDS | _MEASURED_HOLDERS
    if not may_count or values.keys[0] < 0 or values.keys[-1] > _LARGEST_COUNT:
        return False
    is_uneven = rows.var() > rows.mean()
    return bool(is_uneven and np.mean(np.diff(rows) ** 2) < _SMOOTH * 2 * rows.var())


def _are_fractions(cells: RawColumn) -> Mask:
    if isinstance(cells, Text):
        return arrays.matches(cells.coded.words, _FRACTION)[cells.row_words]
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        return np.asarray(np.floor(cells) < cells)
    return np.zeros(len(cells), bool)


def _values_in(name: str, schema: Schema, rows: RawRows) -> KeyedSums:
    """For each value, its rows, those that have the commonest label, and those that write a fraction."""
    assert rows.labels is not None
    cells = rows.raw.columns[rows.raw.index[name]]
    keys = cell_keys(cells, schema.reading.for_column(name).missing)
    is_commonest = label_codes(rows.raw, rows.labels, schema.labels, closed=False) == np.argmax(schema.counts)
    present = keys != NO_KEY
    return KeyedSums.of(
        keys[present], [np.ones(np.count_nonzero(present)), is_commonest[present], _are_fractions(cells)[present]]
    )


def unit_columns(outline: RawTable, schema: Schema, passes: Passes, roles: Roles) -> list[str]:
    """The column that the labels go with most, and then any that name finer units, such as a customer's orders."""
    taken = {*roles.named, *roles.categorical, *roles.ordered, roles.time}
    names = (
        [name for name in outline.names if _is_named_like_units(name) and name not in taken] if outline.named else []
    )
    repeating = {}
    for name in names[:_MOST_CANDIDATES]:
        values = passes(partial(_values_in, name, schema), [name])
        if np.count_nonzero(values.sums[0] > 1) >= FEWEST_UNITS and not _is_a_quantity(name, values):
            repeating[name] = values
    if not repeating:
        return []

    def merit(name: str) -> tuple[bool, bool, float]:
        rows, hits, _ = repeating[name].sums
        found = clustering(hits, rows)
        return found.is_beyond_chance, _names_a_holder(name), found.design_effect

    group = max(repeating, key=merit)
    return [group, *(name for name, values in repeating.items() if len(values.keys) > len(repeating[group].keys))]


def _stems_of(column: Column) -> Column | None:
    if column.stem_parts or column.kind is not Kind.CATEGORICAL:
        return column if column.stem_parts else None
    stems = {parts: Counter(word and stem_of(word, parts) for word in column.categories) for parts in STEM_PARTS}
    return stem_column(column.name, Profile(len(column.categories), {}, stems=stems))


def without_columns(schema: Schema, names: Sequence[str], *, keep_stems: bool) -> Schema:
    """A rule may still test their prefixes."""
    columns = []
    for column in schema.columns:
        if column.name not in names:
            columns.append(column)
        elif keep_stems and (stems := _stems_of(column)) is not None:
            columns.append(stems)
    rare = {name: words for name, words in schema.rare.items() if name not in names}
    row_numbers = tuple(name for name in schema.row_numbers if name not in names)
    return replace(schema, columns=tuple(columns), rare=rare, row_numbers=row_numbers)
