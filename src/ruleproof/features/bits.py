"""Sets of rows as bits, and each feature's ranks as bit planes: `planes[start[feature] + b]` holds bit b of each rank.

A term is an array with one cut a feature. It covers a row whose rank is at most the cut on every feature, so a cut
equal to the feature's `top` is no literal at all.

numba compiles a function anew for each literal number that is passed to it, so kernels pass `np.int64(0)` and the like.
"""

from typing import NamedTuple

import numpy as np

from ruleproof.runtime.jit import inner, light_kernel, lowest_bit, popcount
from ruleproof.table.numbers import Array

ZERO, ONE, ONES = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


class Packed(NamedTuple):
    """Examples as the larger kernels take them."""

    pos: Array  # the planes of the positives
    neg: Array
    start: Array
    top: Array
    positives: Array  # all of them, as bits
    negatives: Array


@inner
def copy(source: Array, out: Array) -> None:
    for at in range(len(source)):
        out[at] = source[at]


@light_kernel
def count(rows: Array) -> int:
    total = 0
    for word in range(len(rows)):
        total += popcount(rows[word])
    return total


@light_kernel
def weigh(rows: Array, weights: Array) -> float:
    """Whole weights are summed as whole numbers."""
    total = 0
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            total += weights[64 * word + lowest_bit(bits)]
            bits &= bits - ONE
    return total


@light_kernel
def list_rows(one: Array, other: Array, out: Array) -> int:
    """Put the rows that are in both sets in `out`, and count them."""
    listed = 0
    for word in range(len(one)):
        bits = one[word] & other[word]
        while bits:
            out[np.uint64(listed)] = 64 * word + lowest_bit(bits)
            bits &= bits - ONE
            listed += 1
    return listed


@inner
def passing(planes: Array, first: int, last: int, cut: int, word: int) -> np.uint64:
    """One word of the rows whose rank is at most `cut`."""
    keep = ONES
    for plane in range(first, last):
        low = ~planes[plane, word]
        keep = (keep & low) | ((keep | low) & (ZERO - np.uint64(cut >> (plane - first) & 1)))
    return keep


@light_kernel
def restrict(planes: Array, start: Array, feature: int, cut: int, rows: Array, out: Array) -> int:
    """Put the `rows` that pass one literal in `out`, which may be `rows`, and count them."""
    first, last, total = start[feature], start[feature + 1], 0
    if last - first == 1 and cut == 0:
        for word in range(len(rows)):
            kept = rows[word] & ~planes[first, word]
            out[word] = kept
            total += popcount(kept)
        return total
    for word in range(len(rows)):
        kept = rows[word]
        if kept:
            kept &= passing(planes, first, last, cut, word)
            total += popcount(kept)
        out[word] = kept
    return total


@inner
def rank(planes: Array, start: Array, feature: int, row: int) -> int:
    value = 0
    for plane in range(start[feature + 1] - 1, start[feature] - 1, -1):
        value = 2 * value + int(planes[plane, row >> 6] >> np.uint64(row & 63) & ONE != ZERO)
    return value


@light_kernel
def row_ranks(planes: Array, start: Array, row: int, out: Array) -> None:
    for feature in range(len(out)):
        out[feature] = rank(planes, start, feature, row)


@light_kernel
def extreme(planes: Array, start: Array, feature: int, rows: Array, flip: np.uint64, left: Array) -> int:
    """The highest rank among `rows`, or with `flip` all ones the lowest. `left` gets the rows that have it."""
    copy(rows, left)
    value = 0
    for plane in range(start[feature + 1] - 1, start[feature] - 1, -1):
        seen = ZERO
        for word in range(len(left)):
            seen |= left[word] & (planes[plane, word] ^ flip)
        if seen:
            for word in range(len(left)):
                left[word] &= planes[plane, word] ^ flip
        value = 2 * value + ((seen != ZERO) == (flip == ZERO))
    return value


@light_kernel
def closure(planes: Array, start: Array, rows: Array, out: Array) -> None:
    """The tightest term that holds all `rows`."""
    left = np.empty(len(rows), np.uint64)
    for feature in range(len(out)):
        out[feature] = extreme(planes, start, feature, rows, ZERO, left)


@light_kernel
def select(planes: Array, start: Array, top: Array, term: Array, rows: Array, out: Array) -> int:
    """Put the `rows` that the term holds in `out`, and count them."""
    copy(rows, out)
    total = count(rows)
    for feature in range(len(top)):
        if total and term[feature] < top[feature]:
            total = restrict(planes, start, feature, term[feature], out, out)
    return total


@inner
def first_row(rows: Array, since: int) -> int:
    """The first row from `since` on, or -1."""
    for word in range(since >> 6, len(rows)):
        bits = rows[word] & (ONES << np.uint64(since & 63) if word == since >> 6 else ONES)
        if bits:
            return 64 * word + lowest_bit(bits)
    return -1


@inner
def draw(state: Array, below: int) -> int:
    """A random whole number under `below`, from a xorshift generator."""
    x = state[0]
    x ^= x << np.uint64(13)
    x ^= x >> np.uint64(7)
    x ^= x << np.uint64(17)
    state[0] = x
    return int(np.int64(x >> np.uint64(11))) % below


@light_kernel
def random_row(rows: Array, state: Array) -> int:
    row = first_row(rows, draw(state, 64 * len(rows)))
    return row if row >= 0 else first_row(rows, row + 1)


@light_kernel
def make_prime(neg: Array, start: Array, top: Array, negatives: Array, term: Array) -> int:
    """Drop every literal of a pure term that can go, loosen the rest as far as they go, and count them."""
    others, left = np.empty(len(negatives), np.uint64), np.empty(len(negatives), np.uint64)
    width = 0
    for feature in range(len(top)):
        cut = term[feature]
        if cut < top[feature]:
            term[feature] = top[feature]
            if select(neg, start, top, term, negatives, others):
                term[feature] = cut
                width += 1
    for feature in range(len(top)):
        if term[feature] < top[feature] and top[feature] > 1:
            term[feature] = top[feature]
            if select(neg, start, top, term, negatives, others):
                term[feature] = extreme(neg, start, feature, others, ONES, left) - 1
    return width
