"""What the cells of a column of free text or lists contain. Memory grows with the words and items that are there.

A *token* is a word or an item. A *needle* is what `contains` may look for: a token, or two words in a row.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ruleproof import limits
from ruleproof.errors import DataError
from ruleproof.table import arrays
from ruleproof.table.arrays import Cells
from ruleproof.table.numbers import Array, Mask
from ruleproof.table.ragged import Ragged
from ruleproof.table.text import normalised
from ruleproof.table.tokens import Layout, caseless, items_in, tokens_sought, words_in

NO_TOKEN = -1


@dataclass
class Lexicon:
    """Tokens are numbered as they come. Of those that differ only in letter case, the first spelling is kept."""

    spellings: list[str] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)

    def number(self, token: str) -> int:
        number = self.numbers.setdefault(caseless(token), len(self.spellings))
        if number == len(self.spellings):
            if number == limits.VOCABULARY:
                raise DataError(f"holds over {limits.VOCABULARY:,} different words or items, which is the limit")
            self.spellings.append(normalised(token))
        return number

    def numbered(self, rows: Iterable[list[str]]) -> Ragged:
        lengths, numbers = list[int](), list[int]()
        for tokens in rows:
            lengths.append(len(tokens))
            numbers += map(self.number, tokens)
        return Ragged.of(np.array(lengths, np.int64), np.array(numbers, np.int32))


@dataclass(frozen=True, eq=False)
class Needles:
    """All that some rows contain. Single tokens come first."""

    by_row: Ragged  # each row's, once each and in order
    first: Array  # for each needle, its token
    second: Array  # and the next one, or NO_TOKEN

    @property
    def count(self) -> int:
        return len(self.first)

    @property
    def recurring(self) -> int:
        """How many are in more than one row."""
        return int(np.count_nonzero(np.bincount(self.by_row.values) > 1))


def _tokens_of(texts: Cells, layout: Layout, lexicon: Lexicon) -> Ragged:
    """Arrow cuts the cells where no token can go on, so that Python reads each different piece only once."""
    filled = pc.coalesce(texts, arrays.strings([""])[0])
    if layout == "words":
        cut = pc.utf8_split_whitespace(filled)
    elif layout != "array" and not arrays.matches(filled, r"^[\[({]").any():
        cut = pc.split_pattern(filled, layout)
    else:
        cut = pa.LargeListArray.from_arrays(arrays.from_numpy(np.arange(len(filled) + 1)), filled)
    codes, pieces = arrays.coded(cut.flatten())
    in_pieces = Ragged.of(arrays.to_numpy(pc.cast(pc.list_value_length(cut), pa.int64()), np.int64), codes)
    if layout == "words":
        return in_pieces.expanded(lexicon.numbered(map(words_in, arrays.each(pieces))))
    return in_pieces.expanded(lexicon.numbered(items_in(piece, layout) for piece in arrays.each(pieces)))


@dataclass(frozen=True, eq=False)
class Contents:
    layout: Layout
    texts: Cells  # as they were given; null where one is missing
    tokens: Ragged
    lexicon: Lexicon  # which may have tokens that these rows lack
    sought: tuple[str, ...] | None = None  # the only needles that a learner tries

    @classmethod
    def of(cls, texts: Cells, layout: Layout) -> "Contents":
        lexicon = Lexicon()
        return cls(layout, texts, _tokens_of(texts, layout, lexicon), lexicon)

    @classmethod
    def stacked(cls, parts: Sequence["Contents"]) -> "Contents":
        first, texts = parts[0], pa.concat_arrays([part.texts for part in parts])
        if any(part.lexicon is not first.lexicon for part in parts):
            return replace(cls.of(texts, first.layout), sought=first.sought)
        return replace(first, texts=texts, tokens=Ragged.stacked([part.tokens for part in parts]))

    def take(self, rows: Array | slice) -> "Contents":
        texts = self.texts[rows] if isinstance(rows, slice) else arrays.take(self.texts, rows)
        return replace(self, texts=texts, tokens=self.tokens.take(rows))

    @cached_property
    def _rows_with(self) -> dict[str, Array]:
        """By needle, as many rules test the same one."""
        return {}

    def _find(self, needle: str) -> Array:
        first, *others = (self.lexicon.numbers.get(token, NO_TOKEN) for token in tokens_sought(needle, self.layout))
        tokens = self.tokens
        places = np.flatnonzero(tokens.values == first)
        rows = tokens.rows_at(places)
        for token in others:
            goes_on = places + 1 < tokens.starts[rows + 1]
            places, rows = places[goes_on] + 1, rows[goes_on]
            matches = tokens.values[places] == token
            places, rows = places[matches], rows[matches]
        return rows

    def holds(self, needle: str) -> Mask:
        if needle not in self._rows_with:
            self._rows_with[needle] = self._find(needle)
        holds = np.zeros(len(self.tokens), bool)
        holds[self._rows_with[needle]] = True
        return holds

    @cached_property
    def needles(self) -> Needles:
        tokens, size = self.tokens, max(1, len(self.lexicon.spellings))
        rows, keys = tokens.spread(np.arange(len(tokens))), tokens.values.astype(np.int64)
        if self.layout == "words":
            starts_pair = np.flatnonzero(rows[:-1] == rows[1:])
            pairs = (keys[starts_pair + 1] + 1) * size + keys[starts_pair]
            rows, keys = np.append(rows, rows[starts_pair]), np.append(keys, pairs)
        distinct, numbers = np.unique(keys, return_inverse=True)
        count = max(1, len(distinct))
        cells = np.sort(rows * count + numbers)
        rows, numbers = np.divmod(cells[np.diff(cells, prepend=-1) > 0], count)
        by_row = Ragged.of(np.bincount(rows, minlength=len(tokens)), numbers.astype(np.int32))
        return Needles(by_row, distinct % size, distinct // size - 1)

    def needle(self, number: int) -> str:
        """One of `needles`, as a rule spells it."""
        tokens = self.needles.first[number], self.needles.second[number]
        return " ".join(self.lexicon.spellings[token] for token in tokens if token != NO_TOKEN)

    @cached_property
    def keys(self) -> Array:
        """A line of bytes for each row. They are equal if the rows have the same tokens, or the same needles sought."""
        if self.sought is None:
            return self.tokens.row_numbers()[:, None].view(np.uint8)
        holds = np.array(list(map(self.holds, self.sought)), bool).reshape(len(self.sought), len(self.tokens))
        return np.packbits(holds, axis=0).T
