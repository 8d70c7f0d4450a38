"""Local search over covers by pure terms: take out a few related terms, cover their rows anew, keep it if no worse."""

from typing import NamedTuple

import numpy as np

from ruleproof.families.terms.kernels.growing import grow
from ruleproof.features.bits import ONE, Packed, copy, count, draw, random_row, rank, select
from ruleproof.runtime.jit import inner, kernel, light_kernel, lowest_bit, popcount
from ruleproof.table.numbers import Array

SPARE = 8  # free slots that one step may need
FREE = -1  # the width of a slot with no term
_MOST_TAKEN_OUT = 4
_SEED_TRIES = (0, 0, 4, 40)  # one of these, and at most three for each uncovered row
_WAYS_TO_GROW = 3  # in one of which a term also seeks the rows that only one other covers


class CoverState(NamedTuple):
    terms: Array  # by slot
    covered: Array  # the positives, by slot
    widths: Array
    times_covered: Array  # by positive
    uncovered: Array
    covered_once: Array


@light_kernel
def toggle(cover: CoverState, slot: int, change: int) -> None:
    """Count a term's rows in (with a change of 1) or out (with -1)."""
    rows, times_covered, uncovered, once = cover.covered[slot], cover.times_covered, cover.uncovered, cover.covered_once
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            bit = lowest_bit(bits)
            mask = ONE << np.uint64(bit)
            bits ^= mask
            times_covered[64 * word + bit] += change
            times = times_covered[64 * word + bit]
            uncovered[word] = uncovered[word] | mask if times == 0 else uncovered[word] & ~mask
            once[word] = once[word] | mask if times == 1 else once[word] & ~mask


@kernel
def shared(one: Array, other: Array) -> int:
    total = 0
    for word in range(len(one)):
        total += popcount(one[word] & other[word])
    return total


@inner
def seed_term(packed: Packed, uncovered: Array, tries: int, state: Array, floor: Array) -> None:
    """The tightest term over one uncovered row and as many of `tries` others as leave it pure."""
    pos, neg, start, top, _, negatives = packed
    wider, left = np.empty(len(top), np.int64), np.empty(len(negatives), np.uint64)
    row = random_row(uncovered, state)
    for feature in range(len(top)):
        floor[feature] = rank(pos, start, feature, row)
    for _attempt in range(tries):
        row, grew = random_row(uncovered, state), False
        for feature in range(len(top)):
            wider[feature] = max(rank(pos, start, feature, row), floor[feature])
            grew |= wider[feature] != floor[feature]
        if grew and select(neg, start, top, wider, negatives, left) == 0:
            copy(wider, floor)


@inner
def pick_victim(cover: CoverState, top: Array, like: int, state: Array) -> int:
    """Of a few random terms, the one least needed, or if `like` is a slot the one most like its term. -1 if none."""
    terms, widths = cover.terms, cover.widths
    best, victim = -(1 << 60), -1
    for _ in range(2 if like < 0 else 2 + len(widths) // 8):
        slot = draw(state, len(widths))
        if widths[slot] == FREE:
            continue
        score = 0
        if like < 0:
            score = -shared(cover.covered[slot], cover.covered_once)
        else:
            for feature in range(len(top)):
                mine, other = terms[slot, feature], terms[like, feature]
                if mine < top[feature] or other < top[feature]:
                    score += 1 if 3 * abs(mine - other) < 2 * top[feature] else 0  # the cuts are near
                    score -= 1 if mine == top[feature] or other == top[feature] else 0  # only one has a literal
        if score > best:
            best, victim = score, slot
    return victim


@kernel
def improve(
    packed: Packed, cover: CoverState, most_width: int, slack: int, growths: int, state: Array, stop: Array
) -> None:
    """Search until about `growths` terms were grown.

    A step stands if it saves a term, or keeps their number and adds at most `slack` literals.
    """
    pos, neg, start, top, positives, negatives = packed
    terms, covered, widths, _, uncovered, once = cover
    floor, wanted = np.empty(len(top), np.int64), np.empty(len(uncovered), np.uint64)
    widths_before = np.empty(len(widths), np.int64)
    count_in, count_out = np.int64(1), np.int64(-1)
    while growths > 0 and not stop[0]:
        growths -= 1
        copy(widths, widths_before)
        terms_saved, literals_saved = 0, 0

        first_victim = np.int64(-1)
        for _victim in range(1 + draw(state, np.int64(_MOST_TAKEN_OUT))):
            slot = pick_victim(cover, top, first_victim, state)
            if slot >= 0:
                first_victim = slot if first_victim < 0 else first_victim
                toggle(cover, slot, count_out)
                terms_saved += 1
                literals_saved += widths[slot]
                widths[slot] = FREE

        slot, left = np.int64(0), count(uncovered)
        while left and terms_saved >= 0:
            while widths[slot] != FREE or widths_before[slot] != FREE:  # a victim's slot is kept, to undo the step
                slot += 1
            growths -= 1
            seed_term(packed, uncovered, min(3 * left, _SEED_TRIES[draw(state, np.int64(4))]), state, floor)
            only_uncovered = draw(state, np.int64(_WAYS_TO_GROW)) > 0
            for word in range(len(uncovered)):
                wanted[word] = uncovered[word] if only_uncovered else uncovered[word] | once[word]
            width = grow(pos, neg, start, top, wanted, negatives, floor, state, terms[slot])
            if width > most_width:
                break
            select(pos, start, top, terms[slot], positives, covered[slot])
            toggle(cover, slot, count_in)
            terms_saved -= 1
            literals_saved -= width
            widths[slot] = width
            left = count(uncovered)

        if not left:  # drop the terms that the new ones have made needless
            for slot in range(len(widths)):
                if widths[slot] == FREE:
                    continue
                word = 0
                while word < len(once) and not covered[slot, word] & once[word]:
                    word += 1
                if word == len(once):
                    toggle(cover, slot, count_out)
                    terms_saved += 1
                    literals_saved += widths[slot]
                    widths[slot] = FREE

        if left or terms_saved < 0 or (terms_saved == 0 and literals_saved < -slack):
            for slot in range(len(widths)):
                if widths[slot] != widths_before[slot]:
                    toggle(cover, slot, count_out if widths_before[slot] == FREE else count_in)
                    widths[slot] = widths_before[slot]
