"""Telling free text and lists from categories, by a column's different cells."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ruleproof.table.column_names import is_named_like_identifier, words_of
from ruleproof.table.profile import Profile
from ruleproof.table.spellings import number
from ruleproof.table.tokens import IDEOGRAPHS, SEPARATORS, Layout, array_in, caseless, items_in, words_in

_CELLS_JUDGED = 1000
_FEWEST_WORDS = 3  # of an average cell of text
_MOST_LABELS = 2000  # so many wordy cells may be categories if they repeat,
_MOST_SENTENCES = 30  # but only so many
_WORDS_A_SENTENCE = 6  # of this length
_SEVERAL_ITEMS = 1 / 4  # of the different cells of lists, at least
_WHOLE_FLOAT = re.compile(r"[0-9]\.0+\s*[,\]]")
_SPACED_WORD = re.compile(rf"[{IDEOGRAPHS}]{{1,2}}|[^\s{IDEOGRAPHS}]+")


def _cells(profile: Profile) -> list[str]:
    return list(islice(filter(None, profile.words or ()), _CELLS_JUDGED))


def _is_interval(array: list[object]) -> bool:
    return len(array) == 2 and all(number(str(end)) is not None for end in array)


def _are_arrays(cells: Sequence[str]) -> bool:
    arrays = []
    for cell in cells:
        if (array := array_in(cell)) is None:
            return False
        arrays.append(array)
    are_tags = all(len(array) == 1 for array in arrays) and not all(map(_is_json, cells))  # such as [deleted]
    return not are_tags and not all(map(_is_interval, arrays))


def _recombine(cells: Sequence[str], separator: Layout) -> bool:
    """Whether what follows the separator in one cell comes first in another, as it does not in `Lyon, France`."""
    lists = [items_in(caseless(cell), separator) for cell in cells]
    if len(set(map(len, lists))) == 1:  # the places of its parts may matter, as in LHR|JFK
        return False
    firsts = Counter(items[0] for items in lists if items)
    several = [items for items in lists if len(items) > 1]
    recombined = sum(any(firsts[item] and item != items[0] for item in items[1:]) for items in several)
    return len(several) >= _SEVERAL_ITEMS * len(cells) and 2 * recombined >= len(several)


def _is_free_text(name: str, cells: Sequence[str], profile: Profile) -> bool:
    """Wordy cells that seldom repeat, and share words. Names of people stay identifiers."""
    spaced = [word for cell in cells for word in _SPACED_WORD.findall(cell)]
    words, different = sum(not word[0].isdigit() for word in spaced), len(profile.words or ())
    if words < _FEWEST_WORDS * len(cells) or 2 * words <= len(spaced):  # as in a date or a length of time
        return False
    most_labels = _MOST_SENTENCES if words >= _WORDS_A_SENTENCE * len(cells) else _MOST_LABELS
    if different <= min(most_labels, profile.rows / 2):
        return False
    if profile.distinct and (is_named_like_identifier(name) or words_of(name)[-1:] == ["name"]):
        return False
    return max(Counter(word for cell in cells for word in set(words_in(cell))).values(), default=0) > 1


def layout_of(name: str, profile: Profile) -> Layout | None:
    """None for categories."""
    if profile.declared or not (cells := _cells(profile)):
        return None
    if _are_arrays(cells):
        return "array"
    for separator in SEPARATORS:
        if any(separator in cell for cell in cells) and _recombine(cells, separator):
            return separator
    return "words" if _is_free_text(name, cells, profile) else None


def list_layout(profile: Profile) -> Layout:
    """Of a column that is known to hold lists."""
    cells = _cells(profile)
    others = [cell for cell in cells if array_in(cell) is None]
    found = (separator for separator in SEPARATORS if any(separator in cell for cell in others))
    return next(found, "array" if len(others) < len(cells) else SEPARATORS[0])


def _is_json(cell: str) -> bool:
    try:
        return isinstance(json.loads(cell), list)
    except (ValueError, RecursionError):
        return False


def is_uniform(layout: Layout, profile: Profile) -> bool:
    """Whether its lists are all in JSON, or else none is in brackets."""
    cells = filter(None, profile.words or ())
    if layout == "array":  # a database keeps the .0 of a whole number
        return all(_is_json(cell) and not _WHOLE_FLOAT.search(cell) for cell in cells)
    return layout == "words" or all(array_in(cell, may_be_bare=False) is None for cell in cells)


def layout_text(layout: Layout) -> str:
    return {"words": "free text", "array": "lists in brackets"}.get(layout, f"lists with {layout!r} between the items")
