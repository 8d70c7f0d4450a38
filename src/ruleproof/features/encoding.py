"""Examples as bit planes for the kernels. A column of m values takes log m bits a row, whatever its thresholds."""

from dataclasses import dataclass

import numpy as np

from ruleproof.families.terms.kernels import growing
from ruleproof.features import bits
from ruleproof.features.ordinal import EQUAL, UNEQUAL, ordinal_features
from ruleproof.model.classes import RuleClass
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array

Cuts = Array  # one threshold a feature


def pack(mask: Array) -> Array:
    """Booleans as bits, along the last axis, in at least one 64-bit word."""
    packed = np.zeros((*mask.shape[:-1], 8 * (mask.shape[-1] // 64 + 1)), np.uint8)
    packed[..., : (mask.shape[-1] + 7) // 8] = np.packbits(mask, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(words: Array, count: int) -> Array:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def _pack_down(matrix: Array, rows: Array) -> Array:
    """Each column's bits on `rows`. Shifting whole rows together is far faster than `packbits` down a column."""
    packed = np.zeros((8 * (len(rows) // 64 + 1), matrix.shape[1]), np.uint8)
    for bit in range(8):
        part = matrix[rows[bit::8]].view(np.uint8)
        packed[: len(part)] |= part * np.uint8(1 << bit)
    return np.ascontiguousarray(packed.T).view(np.uint64)


@dataclass(frozen=True, eq=False)
class Side:
    """The rows of one label."""

    rows: Array  # their places among the examples
    planes: Array
    start: Array
    top: Array
    all: Array

    def __len__(self) -> int:
        return len(self.rows)

    def among(self, chosen: Array) -> Array:
        """The bits of the rows that are marked in `chosen`, which has an entry for each example."""
        return pack(chosen[self.rows])

    def members(self, words: Array) -> Array:
        return np.flatnonzero(unpack(words, len(self)))

    def tightest(self, row: int) -> Cuts:
        """The tightest term that holds one row."""
        term = np.empty_like(self.top)
        bits.row_ranks(self.planes, self.start, int(row), term)
        return term

    def covered(self, term: Cuts, rows: Array | None = None) -> Array:
        out = np.empty_like(self.all)
        bits.select(self.planes, self.start, self.top, term, self.all if rows is None else rows, out)
        return out

    def passing(self, feature: int, threshold: int, rows: Array) -> Array:
        out = np.empty_like(rows)
        bits.restrict(self.planes, self.start, int(feature), int(threshold), rows, out)
        return out

    def extreme(self, feature: int, rows: Array, highest: bool) -> int:
        flip = bits.ZERO if highest else bits.ONES
        return int(bits.extreme(self.planes, self.start, int(feature), rows, flip, np.empty_like(rows)))

    def closure(self, rows: Array) -> Cuts:
        term = np.empty_like(self.top)
        bits.closure(self.planes, self.start, rows, term)
        return term

    def ranks(self, rows: Array) -> Array:
        """The rank of each of `rows` on each feature."""
        rows = np.asarray(rows, np.int64)
        if not len(self.top):
            return np.zeros((len(rows), 0), np.int64)
        digits = (self.planes.view(np.uint8)[:, rows >> 3] >> (rows & 7).astype(np.uint8) & 1).T.astype(np.int64)
        if len(self.planes) > len(self.top):
            places = np.arange(len(self.planes)) - np.repeat(self.start[:-1], np.diff(self.start))
            digits = np.add.reduceat(digits << places, self.start[:-1], axis=1)
        return np.ascontiguousarray(digits)

    def prime(self, term: Cuts, rows: Array | None = None) -> Cuts:
        """A term that holds none of these rows, made as short and as loose as that allows."""
        term = term.copy()
        growing.make_prime(self.planes, self.start, self.top, self.all if rows is None else rows, term)
        return term


class Encoding:
    """`pos` holds the rows that terms must cover: for a dual class, the negative ones."""

    def __init__(self, examples: Examples, rule_class: RuleClass, every: bool = False) -> None:
        self.examples, self.rule_class = examples, rule_class
        self.features = ordinal_features(examples, rule_class, every)
        self.top = self.features.top
        self.start = np.concatenate([[0], np.cumsum(np.frexp(np.maximum(self.top, 1))[1])]).astype(np.int64)
        self.is_positive = examples.labels != rule_class.dual
        flags = examples.table.matrix(examples.ranking.flags, bool)
        self.pos, self.neg = (self._side(np.flatnonzero(side), flags) for side in (self.is_positive, ~self.is_positive))

    def _side(self, rows: Array, flags: Array) -> Side:
        features, ranking = self.features, self.examples.ranking
        everyone = pack(np.ones(len(rows), bool))
        planes = np.empty((self.start[-1], len(everyone)), np.uint64)
        codes = np.ascontiguousarray(ranking.codes[rows].T)
        others = int(np.searchsorted(features.slots >= len(codes), True))
        for feature in range(others):
            ranks = features.ranks(feature, codes[features.slots[feature]])
            first = self.start[feature]
            for bit in range(self.start[feature + 1] - first):
                planes[first + bit] = pack(ranks if ranks.dtype == bool else ranks & (1 << bit) != 0)
        if len(ranking.flags):
            true = _pack_down(flags, rows)
            for feature in range(others, len(features), len(true)):
                planes[self.start[feature] : self.start[feature] + len(true)] = (
                    ~true if features.values[feature] else true
                )
        return Side(rows, planes, self.start, self.top, everyone)

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        return self.pos.planes, self.neg.planes, self.start, self.top

    def width(self, term: Cuts) -> int:
        return int(np.count_nonzero(term < self.top))

    def size(self, terms: list[Cuts]) -> tuple[int, int]:
        return len(terms), sum(map(self.width, terms))

    def marks(self, rows: Array) -> Array:
        marked = np.zeros(len(self.examples), bool)
        marked[rows] = True
        return marked

    def split(self, rows: Array) -> tuple[Array, Array]:
        """Some examples as the bits of each side."""
        marked = self.marks(rows)
        return self.pos.among(marked), self.neg.among(marked)

    def join(self, positives: Array, negatives: Array) -> Array:
        return np.concatenate([self.pos.rows[self.pos.members(positives)], self.neg.rows[self.neg.members(negatives)]])

    def union(self, side: Side, terms: list[Cuts]) -> Array:
        held = np.zeros_like(side.all)
        for term in terms:
            held |= side.covered(term)
        return held

    def plainest(self, terms: list[Cuts]) -> list[Cuts]:
        """An irredundant cover of the same size or less that says `x = a` wherever that can stand for `x != b`."""
        terms, features = self.irredundant(terms), self.features
        for at in range(len(terms) if len(terms) <= 30 and not self.rule_class.dual else 0):
            floor = self.pos.closure(self.pos.all & ~self.union(self.pos, terms[:at] + terms[at + 1 :]))
            for feature in np.flatnonzero((terms[at] < self.top) & (features.kinds == UNEQUAL)):
                equal = np.flatnonzero(
                    (floor < self.top) & (features.kinds == EQUAL) & (features.slots == features.slots[feature])
                )
                if len(equal) == 1:
                    term = terms[at].copy()
                    term[feature], term[equal] = 1, 0
                    terms[at] = self.neg.prime(term)
        return self.irredundant(terms)

    def irredundant(self, terms: list[Cuts], rows: Array | None = None) -> list[Cuts]:
        """The terms, the largest first, less those whose positive rows the others cover."""
        covers = [self.pos.covered(term, rows) for term in terms]
        order = sorted(range(len(terms)), key=lambda at: int(np.bitwise_count(covers[at]).sum()))
        later = np.bitwise_or.accumulate([np.zeros_like(self.pos.all), *(covers[at] for at in reversed(order))])
        kept, earlier = [], np.zeros_like(self.pos.all)
        for place, at in enumerate(order):
            if (covers[at] & ~(earlier | later[len(order) - 1 - place])).any():
                kept.append(terms[at])
                earlier |= covers[at]
        return kept[::-1]
