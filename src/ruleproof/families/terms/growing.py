"""Good covers quickly: a greedy one, then local search."""

import numpy as np

from ruleproof.families.dnfs.kernels import covering
from ruleproof.families.terms.kernels import growing
from ruleproof.features import bits
from ruleproof.features.encoding import Cuts, Encoding, Side
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.search.incumbent import Steps
from ruleproof.table.numbers import Array


def random_state(seed: int) -> Array:
    return np.random.default_rng(seed).integers(1, 2**63, 1, np.uint64)


def growth_work(encoding: Encoding) -> float:
    return 3e-6 + 2.5e-9 * len(encoding.pos.planes) * (len(encoding.pos.all) + len(encoding.neg.all) + 20)


def narrow_term(
    own: Side, other: Side, row: int, against: Array, width: int, budget: Budget
) -> tuple[Cuts | None, float]:
    """A prime term of at most `width` literals that holds a row of one side and none of `against`, and the work."""
    term, floor, path = own.top.copy(), own.tightest(row), np.empty(width, np.int64)
    length, steps = growing.narrow_term(other.planes, own.start, floor, against, width, budget.stop, path)
    if length == -2:
        raise TimeUp
    term[path[: max(length, 0)]] = floor[path[: max(length, 0)]]
    return other.prime(term, against) if length >= 0 else None, 1e-5 + 5e-9 * steps


def grown_term(own: Side, other: Side, row: int, wanted: Array, against: Array, state: Array) -> Cuts | None:
    term, floor = np.empty_like(own.top), own.tightest(row)
    width = growing.grow(own.planes, other.planes, own.start, own.top, wanted, against, floor, state, term)
    return term if width >= 0 else None


def greedy_cover(encoding: Encoding, budget: Budget, seed: int) -> Steps[list[Cuts] | int]:
    """Pure terms that cover the positives, or a positive row that no term of the class can hold."""
    pos = encoding.pos
    neg = encoding.neg
    state = random_state(seed)
    width = encoding.rule_class.max_width
    uncovered, terms, work = pos.all.copy(), list[Cuts](), growth_work(encoding)
    while uncovered.any():
        row = bits.random_row(uncovered, state)
        tries = [
            grown_term(pos, neg, row, uncovered, neg.all, state)
            for _ in range(3 if work < 2e-4 or len(terms) < 8 else 1)
        ]
        yield 5e-5 + work * len(tries)
        if tries[0] is None:
            return int(row)
        fitting = [term for term in tries if term is not None and (width is None or encoding.width(term) <= width)]
        if not fitting and width is not None:
            term, spent = narrow_term(pos, neg, row, neg.all, width, budget)
            yield spent
            if term is None:
                return int(row)
            fitting = [term]
        terms.append(max(fitting, key=lambda term: (bits.count(pos.covered(term, uncovered)), -encoding.width(term))))
        uncovered &= ~pos.covered(terms[-1])
    return encoding.irredundant(terms)


class LocalSearch:
    def __init__(self, encoding: Encoding, terms: list[Cuts], seed: int) -> None:
        self.encoding, self.state = encoding, random_state(seed)
        self.restart(terms)

    def restart(self, terms: list[Cuts]) -> None:
        pos, slots = self.encoding.pos, len(terms) + covering.SPARE
        self._terms = np.zeros((slots, len(pos.top)), np.int64)
        self._covers = np.zeros((slots, len(pos.all)), np.uint64)
        self._widths = np.full(slots, -1, np.int64)
        self._counts = np.zeros(64 * len(pos.all), np.int64)
        self._uncovered, self.once = pos.all.copy(), np.zeros_like(pos.all)
        for slot, term in enumerate(terms):
            self._terms[slot] = term
            self._covers[slot] = pos.covered(term)
            self._widths[slot] = self.encoding.width(term)
            covering.toggle(self._covers[slot], 1, self._counts, self._uncovered, self.once)

    def run(self, work: float, slack: int, stop: Array) -> None:
        """One call that does not hold the interpreter's lock, so it can share a second core."""
        encoding = self.encoding
        covering.improve(
            *encoding.arrays,
            encoding.pos.all,
            encoding.neg.all,
            self._terms,
            self._covers,
            self._widths,
            self._counts,
            self._uncovered,
            self.once,
            encoding.rule_class.max_width or len(encoding.top),
            slack,
            int(work / growth_work(encoding)) + 1,
            self.state,
            stop,
        )

    @property
    def size(self) -> tuple[int, int]:
        return int((self._widths >= 0).sum()), int(self._widths.clip(0).sum())

    @property
    def terms(self) -> list[Cuts]:
        return list(self._terms[self._widths >= 0])

    def private_rows(self) -> list[Array]:
        """For each term, the positives that it alone covers."""
        return [self.encoding.pos.members(cover & self.once) for cover in self._covers[self._widths >= 0]]
