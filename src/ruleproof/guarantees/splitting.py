"""Which rows are held out. It depends on the number of rows and the seed alone, so a checker can draw them again."""

from typing import NamedTuple

import numpy as np
import xxhash

from ruleproof.table.numbers import Array

_HELD_OUT_ONE_IN = 4


class SplitRows(NamedTuple):
    """Places among the rows that have a label, in order."""

    training: Array
    held_out: Array

    @property
    def checksum(self) -> str:
        """NumPy does not promise the same draws in every version, and this tells whether they are."""
        return xxhash.xxh3_64_hexdigest(self.held_out.astype("<i8").tobytes())


def split_rows(rows: int, drawn: int, seed: int) -> SplitRows:
    """Draw uniformly from the whole table, and hold out a quarter of those drawn."""
    positions = np.sort(np.random.default_rng(seed).choice(rows, drawn, replace=False))
    shuffled = positions[np.random.default_rng(seed).permutation(drawn)]
    held_out = drawn // _HELD_OUT_ONE_IN
    return SplitRows(np.sort(shuffled[held_out:]), np.sort(shuffled[:held_out]))
