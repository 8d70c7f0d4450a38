"""Local search over covers by pure terms: take out a few related terms, cover their rows anew, keep it if no worse."""

import numpy as np

from ruleproof.families.terms.kernels.growing import grow
from ruleproof.features.bits import ONE, copy, count, draw, random_row, rank, select
from ruleproof.runtime.jit import inner, kernel, lowest_bit, popcount
from ruleproof.table.numbers import Array

SPARE = 8  # free slots that one step may need


@kernel
def toggle(cover: Array, change: int, counts: Array, uncovered: Array, once: Array) -> None:
    """Count a term's rows in or out, and keep the sets of rows covered never and once."""
    for word in range(len(cover)):
        bits = cover[word]
        while bits:
            bit = lowest_bit(bits)
            mask = ONE << np.uint64(bit)
            bits ^= mask
            counts[64 * word + bit] += change
            times = counts[64 * word + bit]
            uncovered[word] = uncovered[word] | mask if times == 0 else uncovered[word] & ~mask
            once[word] = once[word] | mask if times == 1 else once[word] & ~mask


@kernel
def shared(one: Array, other: Array) -> int:
    total = 0
    for word in range(len(one)):
        total += popcount(one[word] & other[word])
    return total


@inner
def seed_term(
    pos: Array,
    neg: Array,
    start: Array,
    top: Array,
    uncovered: Array,
    negatives: Array,
    tries: int,
    state: Array,
    floor: Array,
) -> None:
    """The tightest term over one uncovered row and as many of `tries` others as leave it pure."""
    wider, left = np.empty(len(top), np.int64), np.empty(len(negatives), np.uint64)
    for attempt in range(tries + 1):
        row, grew = random_row(uncovered, state), attempt == 0
        for feature in range(len(top)):
            wider[feature] = max(rank(pos, start, feature, row), floor[feature] if attempt else 0)
            grew |= wider[feature] != floor[feature]
        if attempt == 0 or (grew and select(neg, start, top, wider, negatives, left) == 0):
            copy(wider, floor)


@inner
def pick_victim(terms: Array, covers: Array, widths: Array, top: Array, once: Array, like: int, state: Array) -> int:
    """Of a few random terms, the one least needed, or if `like` is a term the one most like it."""
    best, victim = -(1 << 60), -1
    for _ in range(2 if like < 0 else 2 + len(widths) // 8):
        slot = draw(state, len(widths))
        if widths[slot] >= 0:
            score = 0
            if like < 0:
                score = -shared(covers[slot], once)
            else:
                for feature in range(len(top)):
                    if terms[slot, feature] < top[feature] or terms[like, feature] < top[feature]:
                        score += 2 * top[feature] - 3 * abs(terms[slot, feature] - terms[like, feature]) > 0
                        score -= terms[slot, feature] == top[feature] or terms[like, feature] == top[feature]
            if score > best:
                best, victim = score, slot
    return victim


@kernel
def improve(
    pos: Array,
    neg: Array,
    start: Array,
    top: Array,
    positives: Array,
    negatives: Array,
    terms: Array,
    covers: Array,
    widths: Array,
    counts: Array,
    uncovered: Array,
    once: Array,
    most_width: int,
    slack: int,
    growths: int,
    state: Array,
    stop: Array,
) -> None:
    """Search until about `growths` terms were grown. A slot is free where its width is negative.

    A step stands if it saves a term, or keeps their number and adds at most `slack` literals.
    """
    floor, wanted = np.empty(len(top), np.int64), np.empty(len(uncovered), np.uint64)
    log, before = np.empty(len(widths) + SPARE, np.int64), np.empty(len(widths), np.int64)
    up = np.int64(1)
    while growths > 0 and not stop[0]:
        growths -= 1
        copy(widths, before)
        logged, like, gain, saved = 0, np.int64(-1), 0, 0
        for _ in range(1 + draw(state, up + 3)):
            slot = pick_victim(terms, covers, widths, top, once, like, state)
            if slot >= 0:
                like = slot if like < 0 else like
                toggle(covers[slot], -up, counts, uncovered, once)
                log[logged], logged, gain, saved = slot, logged + 1, gain + 1, saved + widths[slot]
                widths[slot] = -1
        free, left = 0, count(uncovered)
        while left and gain >= 0:
            while widths[free] >= 0 or before[free] >= 0:
                free += 1
            growths -= 1
            tries = min(3 * left, (0, 0, 4, 40)[draw(state, up + 3)])
            seed_term(pos, neg, start, top, uncovered, negatives, tries, state, floor)
            greedy = draw(state, up + 2)
            for word in range(len(uncovered)):
                wanted[word] = uncovered[word] if greedy else uncovered[word] | once[word]
            width = grow(pos, neg, start, top, wanted, negatives, floor, state, terms[free])
            if width > most_width:
                break
            select(pos, start, top, terms[free], positives, covers[free])
            toggle(covers[free], up, counts, uncovered, once)
            log[logged], logged, gain, saved = free, logged + 1, gain - 1, saved - width
            widths[free], left = width, count(uncovered)
        for slot in range(0 if left else len(widths)):
            if widths[slot] >= 0:
                word = 0
                while word < len(once) and not covers[slot, word] & once[word]:
                    word += 1
                if word == len(once):
                    toggle(covers[slot], -up, counts, uncovered, once)
                    log[logged], logged, gain, saved = slot, logged + 1, gain + 1, saved + widths[slot]
                    widths[slot] = -1
        if left or gain < 0 or (gain == 0 and saved < -slack):
            for at in range(logged):
                slot = log[at]
                if (widths[slot] >= 0) != (before[slot] >= 0):
                    toggle(covers[slot], up if before[slot] >= 0 else -up, counts, uncovered, once)
                    widths[slot] = before[slot]
