"""The label column: which words are one label, and which label is positive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, listing, unknown
from ruleproof.table.numbers import Array, number_text
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawColumn, RawTable, as_text
from ruleproof.table.spellings import number
from ruleproof.table.text import Text, normalised, word_of

Label = bool | int | float | str
_OPPOSITES = {"1": "0", "+": "-", "yes": "no", "true": "false", "positive": "negative"}
_ALIASES = {"true": "1", "false": "0", "1": "true", "0": "false"}
_FEW_LABELS = 20
_SPELLINGS_A_LABEL = 2
_SAMPLED_LABELS = 100_000


def label_key(label: object) -> str:
    """Equal for labels that differ only in letter case, spacing or the way a number is written."""
    word = word_of(label) or ""
    return word.casefold() if (value := number(word)) is None else number_text(value)


def _merging_key(label: object, options: ReadOptions) -> str:
    """Also equal for those that differ in how accents are stored."""
    return normalised(label_key(label)) if options.normalise else label_key(label)


def _opposite(label: Label) -> Label | None:
    key = label_key(label)
    other = (_OPPOSITES | {no: yes for yes, no in _OPPOSITES.items()}).get(key)
    if other is None or isinstance(label, str):
        return other
    return type(label)(not label)


class Found(NamedTuple):
    label: Label  # as first spelled
    rows: int
    first: int  # the position of its first row


@dataclass(frozen=True)
class LabelCounts:
    found: dict[str, Found] = field(default_factory=dict)  # by key

    def add(self, key: str, more: Found) -> None:
        earlier = self.found.get(key, more._replace(rows=0))
        self.found[key] = min(earlier, more, key=lambda found: found.first)._replace(rows=earlier.rows + more.rows)

    def __add__(self, other: "LabelCounts") -> "LabelCounts":
        total = LabelCounts(dict(self.found))
        if len(self.found) <= limits.CATEGORIES:
            for key, more in other.found.items():
                total.add(key, more)
        return total

    def ordered(self, name: str) -> tuple[tuple[Label, ...], tuple[int, ...]]:
        if len(self.found) > limits.CATEGORIES:
            raise too_many_labels(name, len(self.found))
        keys = sorted(self.found, key=lambda key: (number(key) is None, number(key) or 0, key))
        return tuple(self.found[key].label for key in keys), tuple(self.found[key].rows for key in keys)


def too_many_labels(name: str, count: int) -> DataError:
    if count > limits.CATEGORIES:
        return DataError(
            f"column {name!r} holds more than {limits.CATEGORIES:,} different labels, which is the limit; "
            "choose the label column with --target"
        )
    return DataError(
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


def count_labels(raw: RawTable, text: Text, options: ReadOptions) -> LabelCounts:
    """No label may be missing."""
    counts = LabelCounts()
    if len(text.words) > _FEW_LABELS:
        first_rows = np.unique(text.row_words, return_index=True)[1].tolist()
    else:
        first_rows = [text.first_row(word) for word in range(len(text.words))]
    for label, rows, first in zip(_labels(text), text.counts.tolist(), first_rows, strict=True):
        counts.add(_merging_key(label, options), Found(label, rows, raw.position(first)))
    return counts


def label_codes(raw: RawTable, text: Text, labels: Sequence[Label], options: ReadOptions, *, closed: bool) -> Array:
    """Each row's place in `labels`. A new label is -1, or refused if the list is `closed`."""
    found = _labels(text)
    known = {_merging_key(label, options): at for at, label in enumerate(labels)}
    for key, alias in _ALIASES.items():
        if key in known:
            known.setdefault(alias, known[key])
    mapping = np.array([known.get(_merging_key(label, options), -1) for label in found], np.int16)
    if closed and mapping.min(initial=0) < 0:
        new = int(mapping.argmin())
        place = raw.place(text.first_row(new))
        raise DataError(f"the label {found[new]!r} at {place} is not one of the model's: {listing(labels)}")
    return text.row_words if np.array_equal(mapping, np.arange(len(mapping))) else mapping[text.row_words]


def choose_positive(labels: Sequence[Label], counts: Sequence[int], wanted: object) -> Label | None:
    """The positive label, or None where every label gets a rule of its own."""
    keys = [normalised(label_key(label)) for label in labels]
    if wanted is not None:
        key = normalised(label_key(wanted))
        for candidate in (key, _ALIASES.get(key)):
            if candidate in keys:
                return labels[keys.index(candidate)]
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
    others = [label for label in labels if label_key(label) != label_key(positive)]
    if len(others) == 1:
        return others[0]
    opposite = None if others else _opposite(positive)
    return f"not {positive}" if opposite is None else opposite
