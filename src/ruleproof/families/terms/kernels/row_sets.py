"""Sets of rows held as bits."""

from ruleproof.features.bits import ONE
from ruleproof.runtime.jit import kernel, lowest_bit
from ruleproof.table.numbers import Array


@kernel
def total_gain(rows: Array, gains: Array) -> float:
    total = 0.0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            total += gains[64 * word + lowest_bit(bits)]
            bits &= bits - ONE
    return total


@kernel
def list_rows(rows: Array, listed: Array) -> None:
    count = 0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            listed[count] = 64 * word + lowest_bit(bits)
            count += 1
            bits &= bits - ONE
