"""Bounds for an exact rule that follows from some blocks of the rows alone, so that the other blocks test it."""

import math
from dataclasses import replace

import numpy as np

from ruleproof.guarantees.methods import COMPRESSION, LABEL_CHOICES, TEST_SET, guarantee_by, share_of
from ruleproof.guarantees.rates import with_rates
from ruleproof.model.findings import Blocks, Confusion, Guarantee
from ruleproof.table.numbers import Array, Mask

TEST_SET_BLOCKS = 8
TEST_SET_PARTS = (4, 6, 7)  # a rule is learned from the first so many blocks
AUTO_CLASSES = 16  # at most, of which `auto` chooses one to learn from those
COMPRESSION_BLOCKS = tuple(2**power for power in range(1, 11))
COMPRESSION_SEED = 0  # as a seed that could be chosen would have to be paid for
# SplitMix64 (Steele, Lea and Flood, 2014), as NumPy does not promise the same draws in every version
_STEP = 0x9E3779B97F4A7C15
_MIXING = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
_WORD = 1 << 64
_HALF_WORD = 32


def block_of_each_row(rows: int, count: int, seed: int) -> Array:
    state = (np.arange(1, rows + 1, dtype=np.uint64) * np.uint64(_STEP)) + np.uint64(seed % _WORD)
    for shift, factor in _MIXING:
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return (state >> np.uint64(_HALF_WORD)).astype(np.int64) % count


def is_learned_from(blocks: Blocks, rows: int) -> Mask:
    """For each of the rows that have a label."""
    return np.isin(block_of_each_row(rows, blocks.count, blocks.seed), blocks.learned_from)


def test_set_parts(seed: int) -> list[Blocks]:
    return [Blocks(seed, TEST_SET_BLOCKS, tuple(range(count))) for count in TEST_SET_PARTS]


def choices_in_nats(method: str, blocks: Blocks, *, auto: bool) -> float:
    """What it takes to say which rule is meant, given only the rows that it was learned from."""
    if method == TEST_SET:
        return math.log(LABEL_CHOICES * len(TEST_SET_PARTS) * (AUTO_CLASSES if auto else 1))
    which_blocks = (blocks.count + 1) * math.comb(blocks.count, len(blocks.learned_from))
    return math.log(LABEL_CHOICES * len(COMPRESSION_BLOCKS) * which_blocks)


def bound_on_other_blocks(
    method: str, blocks: Blocks, labels: Mask, confidence: float, *, auto: bool = False
) -> Guarantee | None:
    """For a rule that gets all these labels right."""
    tested = labels[~is_learned_from(blocks, len(labels))]
    nats = choices_in_nats(method, blocks, auto=auto)
    guarantee = guarantee_by(method, 0, len(tested), confidence, nats, share_of(method, auto=auto))
    return guarantee and with_rates(replace(guarantee, blocks=blocks), Confusion.of(tested, tested))


def compression_bound(support: Array, labels: Mask, confidence: float) -> Guarantee | None:
    """The best over the ways to deal the rows, for a rule that follows from any rows that include the support."""
    guarantees = []
    for count in COMPRESSION_BLOCKS:
        needed = np.unique(block_of_each_row(len(labels), count, COMPRESSION_SEED)[support])
        guarantees.append(
            bound_on_other_blocks(
                COMPRESSION, Blocks(COMPRESSION_SEED, count, tuple(needed.tolist())), labels, confidence
            )
        )
    return min(filter(None, guarantees), key=lambda guarantee: guarantee.error_at_most, default=None)
