"""Examples as bit planes for the kernels. A column of m values takes log m bits a row, whatever its thresholds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ruleproof.features import bits
from ruleproof.features.ordinal import EQUAL, TRUE_CODE, UNEQUAL, OrdinalFeatures, ordinal_features
from ruleproof.features.packing import Bits, bits_at, pack, pack_codes, pack_columns, unpack
from ruleproof.features.variables import Variables
from ruleproof.model.classes import RuleClass
from ruleproof.model.rules import Size
from ruleproof.table.examples import Examples, Rows
from ruleproof.table.numbers import Array, Mask

CutVector = NDArray[np.int64]  # a term, as one cut a feature
Members = NDArray[np.int64]  # places among the rows of one side, which are not places among the examples
BothSides = tuple[Bits, Bits]  # some positives and some negatives
_CELLS_AT_ONCE = 1 << 17


@dataclass(frozen=True, eq=False)
class Side:
    """The rows of one label."""

    rows: Rows
    planes: Bits
    start: Array
    top: CutVector
    all: Bits

    def __len__(self) -> int:
        return len(self.rows)

    def among(self, chosen: Mask) -> Bits:
        """The rows that are marked in `chosen`, which has an entry for each example."""
        return pack(chosen[self.rows])

    def members(self, rows: Bits) -> Members:
        return np.flatnonzero(unpack(rows, len(self)))

    def examples_in(self, rows: Bits) -> Rows:
        return self.rows[self.members(rows)]

    def tightest(self, member: int) -> CutVector:
        """The tightest term that covers one row."""
        term = np.empty_like(self.top)
        bits.row_ranks(self.planes, self.start, int(member), term)
        return term

    def closure(self, rows: Bits) -> CutVector:
        """The tightest term that covers all these."""
        term = np.empty_like(self.top)
        bits.closure(self.planes, self.start, rows, term)
        return term

    def covered(self, term: CutVector, rows: Bits | None = None) -> Bits:
        out = np.empty_like(self.all)
        bits.select(self.planes, self.start, self.top, term, self.all if rows is None else rows, out)
        return out

    def missed(self, terms: list[CutVector]) -> Bits:
        """The rows that none of the terms covers."""
        left = self.all.copy()
        for term in terms:
            left &= ~self.covered(term)
        return left

    def passing(self, feature: int, cut: int, rows: Bits) -> Bits:
        out = np.empty_like(rows)
        bits.restrict(self.planes, self.start, int(feature), int(cut), rows, out)
        return out

    def highest(self, feature: int, rows: Bits) -> int:
        return int(bits.extreme(self.planes, self.start, int(feature), rows, bits.ZERO, np.empty_like(rows)))

    def lowest(self, feature: int, rows: Bits) -> int:
        return int(bits.extreme(self.planes, self.start, int(feature), rows, bits.ONES, np.empty_like(rows)))

    def ranks(self, members: Members) -> Array:
        """Of each of these rows on each feature."""
        members = np.asarray(members, np.int64)
        if not len(self.top):
            return np.zeros((len(members), 0), np.int64)
        digits = bits_at(self.planes, members).T.astype(np.int64)
        if len(self.planes) > len(self.top):
            places = np.arange(len(self.planes)) - np.repeat(self.start[:-1], np.diff(self.start))
            digits = np.add.reduceat(digits << places, self.start[:-1], axis=1)
        return np.ascontiguousarray(digits)

    def prime(self, term: CutVector, rows: Bits | None = None) -> CutVector:
        """A term that covers none of these rows, made as short and as loose as that allows."""
        term = term.copy()
        bits.make_prime(self.planes, self.start, self.top, self.all if rows is None else rows, term)
        return term


class Encoding:
    """`every` is as for `ordinal_features`, and `kept` picks some of those.

    The planes are packed when a side is first asked for.
    """

    def __init__(
        self,
        examples: Examples,
        rule_class: RuleClass,
        *,
        every: bool = False,
        kept: Callable[[OrdinalFeatures], Array] | None = None,
    ) -> None:
        self.examples = examples
        self.rule_class = rule_class
        self.every = every
        self.features = ordinal_features(Variables(examples, rule_class.rich), rule_class, every=every)
        if kept is not None:
            self.features = self.features.take(kept(self.features))
        self.top: CutVector = self.features.top
        _, planes_needed = np.frexp(np.maximum(self.top, 1))
        self.start = np.concatenate([[0], np.cumsum(planes_needed)]).astype(np.int64)

    @cached_property
    def pos(self) -> Side:
        return self._side(np.flatnonzero(self.examples.labels))

    @cached_property
    def neg(self) -> Side:
        return self._side(np.flatnonzero(~self.examples.labels))

    def _side(self, rows: Rows) -> Side:
        features, variables = self.features, self.features.variables
        everyone = pack(np.ones(len(rows), bool))
        planes = np.empty((self.start[-1], len(everyone)), np.uint64)
        codes = np.ascontiguousarray(variables.ranking.codes[rows].T)
        first_flag = int(np.count_nonzero(features.code_column < len(codes)))
        is_binary = np.isin(features.kinds[:first_flag], (EQUAL, UNEQUAL))
        for slot in np.unique(features.code_column[:first_flag][is_binary]).tolist():
            on_slot = np.flatnonzero(features.code_column == slot)
            of_code = pack_codes(codes[slot], int(features.values[on_slot].max()) + 1)[features.values[on_slot]]
            np.bitwise_xor(of_code, everyone, out=of_code, where=(features.kinds[on_slot] == EQUAL)[:, None])
            planes[self.start[on_slot]] = of_code
        ordered, step = np.flatnonzero(~is_binary), max(1, _CELLS_AT_ONCE // max(1, len(rows)))
        for some in (ordered[at : at + step] for at in range(0, len(ordered), step)):
            ranks = features.ordered_ranks(some, codes[features.code_column[some]])
            widths = self.start[some + 1] - self.start[some]
            for bit in range(widths.max()):
                planes[self.start[some[widths > bit]] + bit] = pack(ranks & (1 << bit) != 0)[widths > bit]
        if first_flag < len(features):  # all the flags at once
            of_flags = planes[self.start[first_flag] :]
            of_flags[:] = pack_columns(variables.flags, rows)[features.code_column[first_flag:] - len(codes)]
            np.invert(of_flags, out=of_flags, where=(features.values[first_flag:] == TRUE_CODE)[:, None])
        return Side(rows, planes, self.start, self.top, everyone)

    @property
    def packed(self) -> bits.Packed:
        return bits.Packed(self.pos.planes, self.neg.planes, self.start, self.top, self.pos.all, self.neg.all)

    @property
    def has_empty_rule(self) -> bool:
        return self.rule_class.has_empty_rule(self.examples.table.columns)

    @property
    def most_width(self) -> int:
        return self.rule_class.max_width or len(self.top)

    @property
    def sides(self) -> dict[bool, Side]:
        """By label."""
        return {True: self.pos, False: self.neg}

    def covered(self, term: CutVector, rows: BothSides) -> BothSides:
        return self.pos.covered(term, rows[0]), self.neg.covered(term, rows[1])

    def missed(self, terms: list[CutVector]) -> BothSides:
        return self.pos.missed(terms), self.neg.missed(terms)

    @cached_property
    def exclusions(self) -> dict[int, Array]:
        """For each variable whose values may be listed as a set, its `!=` features by code.

        `x in {a, b}` is encoded as `!=` tests on the other categories. So the kernels know nothing of sets, which
        count only in a term's width.
        """
        features = self.features
        unequal = np.flatnonzero(features.kinds == UNEQUAL)
        variables = filter(features.variables.has_sets, np.unique(features.variable[unequal]).tolist())
        return {variable: unequal[features.variable[unequal] == variable] for variable in variables}

    @property
    def has_sets(self) -> bool:
        return bool(self.exclusions)

    def sets_in(self, term: CutVector) -> dict[int, list[int]]:
        """By variable, the codes that the term lets in, where those are fewer than the ones that it excludes."""
        sets = {}
        for variable, on_variable in self.exclusions.items():
            codes = np.flatnonzero(term[on_variable] == self.top[on_variable])
            if 0 < len(codes) < len(on_variable) - len(codes):
                sets[variable] = codes.tolist()
        return sets

    def cuts_made(self, term: CutVector) -> int:
        """Its width as the kernels count it."""
        return int(np.count_nonzero(term < self.top))

    def width(self, term: CutVector) -> int:
        saved = sum(len(self.exclusions[variable]) - 2 * len(codes) for variable, codes in self.sets_in(term).items())
        return self.cuts_made(term) - saved

    def with_sets(self, term: CutVector, inside: Bits) -> CutVector:
        """The term with a set for a variable's literals wherever that is shorter. It keeps the positives `inside`."""
        tightest = self.pos.closure(inside)
        for on_variable in self.exclusions.values():
            trial = term.copy()
            trial[on_variable] = np.minimum(term[on_variable], tightest[on_variable])
            if self.width(trial) < self.width(term):
                term = trial
        return term

    def size(self, terms: list[CutVector]) -> Size:
        return Size(len(terms), sum(map(self.width, terms)))

    def split(self, rows: Rows) -> BothSides:
        """Some examples, as the positives and the negatives among them."""
        marked = np.zeros(len(self.examples), bool)
        marked[rows] = True
        return self.pos.among(marked), self.neg.among(marked)

    def join(self, positives: Bits, negatives: Bits) -> Rows:
        return np.concatenate([self.pos.examples_in(positives), self.neg.examples_in(negatives)])

    def irredundant(self, terms: list[CutVector]) -> list[CutVector]:
        """The terms, the largest first, less those whose positive rows the others cover."""
        covers = [self.pos.covered(term) for term in terms]
        order = sorted(range(len(terms)), key=lambda at: int(np.bitwise_count(covers[at]).sum()))
        by_largest = np.bitwise_or.accumulate([np.zeros_like(self.pos.all), *(covers[at] for at in reversed(order))])
        kept, by_kept = [], np.zeros_like(self.pos.all)
        for place, at in enumerate(order):
            by_larger = by_largest[len(order) - 1 - place]
            if (covers[at] & ~(by_kept | by_larger)).any():
                kept.append(terms[at])
                by_kept |= covers[at]
        return kept[::-1]
