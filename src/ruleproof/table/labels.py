"""The label column: which words are one label, and which label is positive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ruleproof import limits
from ruleproof.errors import DataError, listing, unknown
from ruleproof.table.numbers import Array, number_text
from ruleproof.table.raw import RawColumn, RawTable, as_text, word_of
from ruleproof.table.spellings import number

Label = bool | int | float | str
_OPPOSITES = {"1": "0", "+": "-", "yes": "no", "true": "false", "positive": "negative"}


def label_key(label: object) -> str:
    """Equal for labels that differ only in letter case, spacing or the way a number is written."""
    word = word_of(label) or ""
    return word.casefold() if (value := number(word)) is None else number_text(value)


def _opposite(label: Label) -> Label | None:
    key = label_key(label)
    other = (_OPPOSITES | {no: yes for yes, no in _OPPOSITES.items()}).get(key)
    if other is None or isinstance(label, str):
        return other
    return type(label)(not label)


@dataclass(frozen=True)
class LabelCounts:
    """Each label's first spelling and number of rows, by key."""

    found: dict[str, tuple[Label, int]]

    def __add__(self, other: "LabelCounts") -> "LabelCounts":
        found = dict(self.found)
        for key, (label, count) in other.found.items():
            first, earlier = found.get(key, (label, 0))
            found[key] = (first, earlier + count)
        return LabelCounts(found)

    def ordered(self, name: str) -> tuple[tuple[Label, ...], tuple[int, ...]]:
        if len(self.found) > limits.CATEGORIES:
            raise too_many_labels(name, len(self.found))
        keys = sorted(self.found, key=lambda key: (number(key) is None, number(key) or 0, key))
        return tuple(self.found[key][0] for key in keys), tuple(self.found[key][1] for key in keys)


def too_many_labels(name: str, count: int) -> DataError:
    return DataError(
        f"column {name!r} holds {count:,} different labels, and the limit is {limits.LABELS}; "
        "choose the label column with --target, or one label with --positive"
    )


def _keys(raw: RawTable, name: str, column: RawColumn, missing: Sequence[str]) -> tuple[Array, list[str], list[Label]]:
    text = as_text(column)
    blank = {word.casefold() for word in missing} | {""}
    if absent := [code for code, word in enumerate(text.words) if word is None or word.casefold() in blank]:
        rows = np.flatnonzero(np.isin(text.codes, absent))
        more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        raise DataError(
            f"the label in column {name!r} is missing at {raw.place(rows[0])}{more}; fill or remove the row"
        )
    own = [value.item() if isinstance(value, np.number | np.bool_) else value for value in text.originals]
    labels = [value if isinstance(value, int | float) else str(w) for value, w in zip(own, text.words, strict=True)]
    return text.codes, [label_key(word) for word in text.words], labels


def count_labels(raw: RawTable, name: str, column: RawColumn, missing: Sequence[str]) -> LabelCounts:
    codes, keys, labels = _keys(raw, name, column, missing)
    if len(keys) == 2:  # far quicker than counting in general
        counts = [len(codes) - (ones := int(np.count_nonzero(codes))), ones]
    else:
        counts = np.bincount(codes, minlength=len(keys)).tolist()
    found: dict[str, tuple[Label, int]] = {}
    for key, label, count in zip(keys, labels, counts, strict=True):
        first, earlier = found.get(key, (label, 0))
        found[key] = (first, earlier + count)
    return LabelCounts(found)


def label_codes(
    raw: RawTable, name: str, column: RawColumn, missing: Sequence[str], labels: Sequence[Label], closed: bool
) -> Array:
    """Each row's place in `labels`. A new label is -1, or refused if the list is `closed`."""
    codes, keys, found = _keys(raw, name, column, missing)
    known = {label_key(label): at for at, label in enumerate(labels)}
    for key, alias in (("true", "1"), ("false", "0"), ("1", "true"), ("0", "false")):
        if key in known:
            known.setdefault(alias, known[key])
    mapping = np.array([known.get(key, -1) for key in keys], np.int16)
    if closed and mapping.min(initial=0) < 0:
        new = int(mapping.argmin())
        place = raw.place(int(np.argmax(codes == new)))
        raise DataError(f"the label {found[new]!r} at {place} is not one of the model's: {listing(labels)}")
    return codes if np.array_equal(mapping, np.arange(len(mapping))) else mapping[codes]


def choose_positive(labels: Sequence[Label], counts: Sequence[int], wanted: object) -> Label | None:
    """The positive label, or None where every label gets a rule of its own."""
    keys = [label_key(label) for label in labels]
    if wanted is not None:
        key = label_key(wanted)
        for candidate in (key, {"true": "1", "false": "0", "1": "true", "0": "false"}.get(key)):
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
