"""The label column: its labels, their counts, and which of them is positive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, TooManyLabels, listing, unknown
from ruleproof.table.label_names import Label, LabelIndex, find_label, label_key, loose_key, merging_keys, spelling_key
from ruleproof.table.numbers import Array
from ruleproof.table.raw import RawColumn, RawTable, as_text
from ruleproof.table.spellings import number
from ruleproof.table.text import Text, normalised

_OPPOSITES = {"1": "0", "+": "-", "yes": "no", "true": "false", "positive": "negative"}
_FEW_LABELS = 20
_SPELLINGS_A_LABEL = 2
_SAMPLED_LABELS = 100_000


def _opposite(label: Label) -> Label | None:
    key = label_key(label)
    other = (_OPPOSITES | {no: yes for yes, no in _OPPOSITES.items()}).get(key)
    if other is None or isinstance(label, str):
        return other
    return type(label)(not label)


class LabelCount(NamedTuple):
    label: Label  # as first spelled
    rows: int
    first: int  # the position of its first row


@dataclass(frozen=True)
class LabelCounts:
    found: dict[str, LabelCount] = field(default_factory=dict)  # by spelling, or once merged, by label

    def add(self, key: str, more: LabelCount) -> None:
        earlier = self.found.get(key, more._replace(rows=0))
        self.found[key] = min(earlier, more, key=lambda found: found.first)._replace(rows=earlier.rows + more.rows)

    def __add__(self, other: "LabelCounts") -> "LabelCounts":
        total = LabelCounts(dict(self.found))
        if len(self.found) <= limits.CATEGORIES:
            for key, more in other.found.items():
                total.add(key, more)
        return total

    def merged(self, name: str) -> "LabelCounts":
        """Only the whole column shows which spellings are one label."""
        merged = LabelCounts()
        for spelling, key in merging_keys(self.found).items():
            merged.add(key, self.found[spelling])
        if len(self.found) > limits.CATEGORIES:
            raise too_many_labels(name, len(self.found))
        return merged

    def ordered(self) -> tuple[tuple[Label, ...], tuple[int, ...]]:
        def place(found: LabelCount) -> tuple[bool, float, str, str]:
            key = loose_key(found.label)
            return number(key) is None, number(key) or 0, key, str(found.label)

        in_order = sorted(self.found.values(), key=place)
        return tuple(found.label for found in in_order), tuple(found.rows for found in in_order)


def too_many_labels(name: str, count: int) -> TooManyLabels:
    if count > limits.CATEGORIES:
        return TooManyLabels(
            f"column {name!r} holds more than {limits.CATEGORIES:,} different labels, which is the limit; "
            "choose the label column with --target"
        )
    return TooManyLabels(
        f"column {name!r} holds {count:,} different labels, and the limit is {limits.LABELS}; "
        "choose the label column with --target, or one label with --positive"
    )


def label_text(name: str, column: RawColumn) -> Text:
    """A column of measurements is refused by its first rows, before each of its numbers is spelled out."""
    is_long = len(column) > _SAMPLED_LABELS and isinstance(column, np.ndarray) and column.dtype.itemsize > 1
    for some in (column.take(np.arange(_SAMPLED_LABELS)), column) if is_long else (column,):
        text = as_text(some)
        if len(text.words) > _SPELLINGS_A_LABEL * limits.CATEGORIES:
            raise too_many_labels(name, len(text.words))
    return text


def _labels(text: Text) -> list[Label]:
    words = text.words.to_pylist()
    if text.values is None:
        return words
    return [value if isinstance(value, int | float) else word for value, word in zip(text.values, words, strict=True)]


def count_labels(raw: RawTable, text: Text) -> LabelCounts:
    """No label may be missing."""
    counts = LabelCounts()
    if len(text.words) > _FEW_LABELS:
        first_rows = np.unique(text.row_words, return_index=True)[1].tolist()
    else:
        first_rows = [text.first_row(word) for word in range(len(text.words))]
    for label, rows, first in zip(_labels(text), text.counts.tolist(), first_rows, strict=True):
        counts.add(normalised(spelling_key(label)), LabelCount(label, rows, raw.position(first)))
    return counts


def label_codes(raw: RawTable, text: Text, labels: Sequence[Label], *, closed: bool) -> Array:
    """Each row's place in `labels`. A new label is -1, or refused if the list is `closed`."""
    found = _labels(text)
    places = map(LabelIndex(labels).find, found)
    mapping = np.array([-1 if at is None else at for at in places], np.int16)
    if closed and mapping.min(initial=0) < 0:
        new = int(mapping.argmin())
        place = raw.place(text.first_row(new))
        raise DataError(f"the label {found[new]!r} at {place} is not one of the model's: {listing(labels)}")
    return text.row_words if np.array_equal(mapping, np.arange(len(mapping))) else mapping[text.row_words]


def choose_positive(labels: Sequence[Label], counts: Sequence[int], wanted: object) -> Label | None:
    """The positive label, or None where every label gets a rule of its own."""
    keys = list(map(loose_key, labels))
    if wanted is not None:
        if (at := find_label(labels, wanted)) is not None:
            return labels[at]
        if len(labels) == 1 and isinstance(wanted, Label):
            return wanted
        raise unknown("label", wanted, map(str, labels), most=20)
    if len(labels) > 2:
        return None
    if len(labels) == 1:
        return _opposite(labels[0]) if keys[0] in _OPPOSITES.values() else labels[0]
    true = [label for label, key in zip(labels, keys, strict=True) if key in _OPPOSITES]
    if len(true) == 1 and not (number(keys[1]) or 0) < 0:
        return true[0]
    return labels[0] if counts[0] < counts[1] else labels[1]


def negative_label(labels: Sequence[Label], positive: Label) -> Label:
    place = find_label(labels, positive)
    others = [label for at, label in enumerate(labels) if at != place]
    if len(others) == 1:
        return others[0]
    opposite = None if others else _opposite(positive)
    return f"not {positive}" if opposite is None else opposite
