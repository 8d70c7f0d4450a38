"""Which words are one label: Yes and yes, or 1 and true, but not AA and Aa, nor 1.1 and 1.10."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ruleproof.table.numbers import number_text
from ruleproof.table.spellings import boolean, number
from ruleproof.table.text import normalised, word_of

Label = bool | int | float | str
_WHOLE_NUMBER = re.compile(r"[+-]?(?:0|[1-9][0-9]*)(?:\.0*)?|[+-]?[0-9](?:\.[0-9]*)?[eE][+-]?[0-9]+")
_SHORT_ANSWERS = {"y", "n", "t", "f", "no", "ok"}
_DOUBLED_LETTERS = re.compile(r"(?:(.)\1+)+")  # as in a genotype or a credit rating
_LONGEST_SYMBOL = 2  # letters, as in Co and CO
_LONGEST_FORMULA = 4  # as in PbS and PBS


def spelling_key(label: object) -> str:
    """Equal only for labels that cannot differ in meaning, such as 1 and 1.0."""
    word = word_of(label) or ""
    value = number(word) if _WHOLE_NUMBER.fullmatch(word) else None
    return word if value is None else number_text(value)


def label_key(label: object) -> str:
    """Also equal for those that differ in letter case, or in the way that a number is written."""
    word = word_of(label) or ""
    return word.casefold() if (value := number(word)) is None else number_text(value)


def _truth_key(label: object) -> str | None:
    return None if (truth := boolean(spelling_key(label))) is None else str(truth)


def loose_key(label: object) -> str:
    return normalised(label_key(label))


def _case_may_matter(word: str) -> bool:
    letters = "".join(filter(str.isalpha, word))
    if len(letters) <= _LONGEST_SYMBOL or _DOUBLED_LETTERS.fullmatch(letters.casefold()):
        return word.casefold() not in _SHORT_ANSWERS
    is_cased_like_a_word = letters.isupper() or letters[1:].islower() or word.istitle()
    return len(letters) <= _LONGEST_FORMULA and not is_cased_like_a_word and boolean(word) is None


def merging_keys(words: Iterable[str]) -> dict[str, str]:
    """For each spelling in one column, a key that is equal for the spellings of one label."""
    words = list(words)
    if all(map(_truth_key, words)):
        return {word: _truth_key(word) or word for word in words}
    spellings = Counter(word.casefold() for word in words)
    case_matters = any(spellings[word.casefold()] > 1 and _case_may_matter(word) for word in words)
    return {word: word if case_matters else word.casefold() for word in words}


class LabelIndex:
    """Finds the label that a word stands for: the one spelled so, or else the only one that is spelled nearly so."""

    _KEYS: tuple[Callable[[object], str | None], ...] = (
        spelling_key,
        lambda label: normalised(spelling_key(label)),
        label_key,
        loose_key,
        _truth_key,
    )

    def __init__(self, labels: Sequence[Label]) -> None:
        self._places: list[dict[str | None, int]] = []
        for key_of in self._KEYS:
            keys = list(map(key_of, labels))
            counts = Counter(keys)
            self._places.append({key: at for at, key in enumerate(keys) if key is not None and counts[key] == 1})

    def find(self, wanted: object) -> int | None:
        for key_of, places in zip(self._KEYS, self._places, strict=True):
            if (at := places.get(key_of(wanted))) is not None:
                return at
        return None


def find_label(labels: Sequence[Label], wanted: object) -> int | None:
    return LabelIndex(labels).find(wanted)
