"""Building pure terms: those that cover some rows of one label and none of the other."""

import numpy as np

from ruleproof.families.terms.kernels import growing
from ruleproof.features.encoding import CutVector, Encoding, Side
from ruleproof.features.packing import Bits
from ruleproof.runtime import costs
from ruleproof.runtime.budget import Budget, TimeUp
from ruleproof.table.numbers import Array


def random_state(seed: int) -> Array:
    """For the kernels' own generator."""
    return np.random.default_rng(seed).integers(1, 2**63, 1, np.uint64)


def growth_work(encoding: Encoding) -> float:
    words = len(encoding.pos.all) + len(encoding.neg.all) + costs.GROWTH_SPARE_WORDS
    return costs.GROWTH + costs.GROWTH_A_WORD * len(encoding.pos.planes) * words


def narrow_term(
    side: Side, other: Side, member: int, against: Bits, width: int, budget: Budget
) -> tuple[CutVector | None, float]:
    """A prime term of at most `width` literals that covers a row and none of `against`, if any; and the work."""
    floor, path = side.tightest(member), np.empty(width, np.int64)
    length, steps = growing.narrow_term(other.planes, side.start, floor, against, width, budget.stop, path)
    work = costs.CALL + costs.NARROW_SEARCH_STEP * steps
    if length == growing.STOPPED:
        budget.check()  # which notes why
        raise TimeUp
    if length == growing.NO_TERM:
        return None, work
    term = side.top.copy()
    term[path[:length]] = floor[path[:length]]
    return other.prime(term, against), work


def grown_term(
    side: Side, other: Side, floor: CutVector, wanted: Bits, against: Bits, state: Array
) -> CutVector | None:
    """A prime term that contains `floor` and covers many `wanted` rows. None if `floor` covers one of `against`."""
    term = np.empty_like(floor)
    width = growing.grow(side.planes, other.planes, side.start, side.top, wanted, against, floor, state, term)
    return None if width == growing.NO_TERM else term
