"""Branch and bound for the conjunction with the best score.

The score rises with a segment's positives and falls with its negatives. So a set of conjunctions scores no more than
the most positives and the fewest negatives that any of them has would together (Morishita and Sese, 2000).
"""

import math
from typing import NamedTuple

import numpy as np

from ruleproof.features.bits import Packed, copy, restrict
from ruleproof.runtime.jit import inner, kernel, popcount
from ruleproof.table.numbers import Array

FEATURE, LOW, HIGH = range(3)  # of a span of cuts
ITEM, POSITIVES, NEGATIVES = range(3)  # of a candidate
NO_FEATURE = -1
SLACK = 1e-9  # by which a score must beat another, so that rounding does not make a tie look better
_WORDS_A_STEP = 60  # that take as long as a score and the bookkeeping around it
_BOXES_A_LITERAL = 64  # each halving of a span leaves one more box open


class Items(NamedTuple):
    """Each is a span of cuts on one feature, with its loosest cut's positives and its tightest's negatives."""

    spans: Array
    pos: Array
    neg: Array


class Scales(NamedTuple):
    """For each binary digit of the weights, the rows that have it; and the weight of all rows left."""

    pos: Array
    neg: Array
    positives: float
    negatives: float


class Record(NamedTuple):
    """The score to beat, the feature and cut of each literal that reached it, and the words of work left."""

    score: Array
    literals: Array
    work: Array


@inner
def _log_likelihood(positives: float, negatives: float) -> float:
    if positives <= 0 or negatives <= 0:
        return 0.0
    rows = positives + negatives
    return positives * math.log(positives / rows) + negatives * math.log(negatives / rows)


@inner
def score(positives: float, negatives: float, all_positives: float, all_negatives: float) -> float:
    if positives * all_negatives <= negatives * all_positives:
        return 0.0
    outside = _log_likelihood(all_positives - positives, all_negatives - negatives)
    return _log_likelihood(positives, negatives) + outside - _log_likelihood(all_positives, all_negatives)


@inner
def _weigh(one: Array, other: Array, digits: Array) -> float:
    """The rows that are in both sets."""
    total = 0
    for digit in range(len(digits)):
        count = 0
        for word in range(len(one)):
            count += popcount(one[word] & other[word] & digits[digit, word])
        total += count << digit
    return float(total)


@inner
def _fewest_positives(to_beat: float, scales: Scales) -> float:
    """That could beat the score, with no negative at all."""
    too_few, enough = 0.0, scales.positives + 1
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if score(middle, 0.0, scales.positives, scales.negatives) > to_beat + SLACK:
            enough = middle
        else:
            too_few = middle
    return enough


@inner
def _keep(record: Record, gain: float, spans: Array) -> None:
    record.score[0] = gain
    for at in range(len(record.literals)):
        record.literals[at, FEATURE] = spans[at, FEATURE] if at < len(spans) else NO_FEATURE
        record.literals[at, LOW] = spans[at, LOW] if at < len(spans) else 0


@inner
def _settle_cuts(rows: Packed, spans: Array, scales: Scales, record: Record, stop: Array) -> None:
    """Among the conjunctions with a cut in each span, by halving the widest span until the bound rules it out."""
    boxes = np.empty((_BOXES_A_LITERAL * len(spans) + 1, len(spans), HIGH + 1), np.int64)
    pos, neg = np.empty(len(rows.positives), np.uint64), np.empty(len(rows.negatives), np.uint64)
    for at in range(len(spans)):
        copy(spans[at], boxes[0, at])
    height = 1
    while height and record.work[0] >= 0 and not stop[0]:
        box, widest = boxes[height - 1], 0
        copy(rows.positives, pos)
        copy(rows.negatives, neg)
        for at in range(len(box)):
            feature = box[at, FEATURE]
            restrict(rows.pos, rows.start, feature, box[at, HIGH], pos, pos)
            restrict(rows.neg, rows.start, feature, box[at, LOW], neg, neg)
            record.work[0] -= (len(pos) + len(neg)) * (1 + 2 * (rows.start[feature + 1] - rows.start[feature]))
            if box[at, HIGH] - box[at, LOW] > box[widest, HIGH] - box[widest, LOW]:
                widest = at
        record.work[0] -= _WORDS_A_STEP
        bound = score(_weigh(pos, pos, scales.pos), _weigh(neg, neg, scales.neg), scales.positives, scales.negatives)
        if bound <= record.score[0] + SLACK:
            height -= 1
        elif box[widest, LOW] == box[widest, HIGH]:  # one conjunction, and the bound is its score
            _keep(record, bound, box)
            height -= 1
        else:
            for at in range(len(box)):
                copy(box[at], boxes[height, at])
            middle = (box[widest, LOW] + box[widest, HIGH]) // 2
            box[widest, LOW], boxes[height, widest, HIGH] = middle + 1, middle
            height += 1


@inner
def _sort_by_negatives(candidates: Array, count: int) -> None:
    """Shell's sort, which compiles far faster than NumPy's."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1
        for at in range(gap, count):
            place = at
            while place >= gap and candidates[place - gap, NEGATIVES] > candidates[place, NEGATIVES]:
                for field in range(NEGATIVES + 1):
                    held = candidates[place, field]
                    candidates[place, field] = candidates[place - gap, field]
                    candidates[place - gap, field] = held
                place -= gap


@kernel
def branch_and_bound(rows: Packed, items: Items, scales: Scales, room: int, record: Record, stop: Array) -> None:
    """Over all conjunctions of up to `room` items on these rows. It is complete unless it was stopped or overspent.

    At each depth the candidates are the items that may be added, those that leave the fewest negatives first. A node
    adds only later ones, which remove no more negatives from it than they did from its parent.
    """
    candidates = np.empty((room + 1, len(items.spans) + 1, NEGATIVES + 1), np.float64)
    counts = np.zeros(room + 1, np.int64)
    cursors, spans = np.zeros(room + 1, np.int64), np.empty((room + 1, HIGH + 1), np.int64)
    pos = np.empty((room + 1, len(rows.positives)), np.uint64)
    neg = np.empty((room + 1, len(rows.negatives)), np.uint64)
    negatives, is_open = np.empty(room + 1, np.float64), np.zeros(room + 1, np.bool_)  # whether a span has several cuts
    copy(rows.positives, pos[0])
    copy(rows.negatives, neg[0])
    negatives[0] = _weigh(neg[0], neg[0], scales.neg)
    gain = score(_weigh(pos[0], pos[0], scales.pos), negatives[0], scales.positives, scales.negatives)
    if gain > record.score[0] + SLACK:
        _keep(record, gain, spans[:0])
    depth, is_new, fewest, fewest_for = 0, True, 0.0, -1.0
    while room and depth >= 0 and record.work[0] >= 0 and not stop[0]:
        if fewest_for != record.score[0]:
            fewest, fewest_for = _fewest_positives(record.score[0], scales), record.score[0]
        if is_new:
            is_new, count = False, 0
            for at in range(cursors[depth - 1], counts[depth - 1]) if depth else range(len(items.spans)):
                item = int(candidates[depth - 1, at, ITEM]) if depth else at
                if depth and items.spans[item, FEATURE] == spans[depth - 1, FEATURE]:
                    continue
                record.work[0] -= len(pos[depth]) * len(scales.pos) + _WORDS_A_STEP // 4
                kept = _weigh(pos[depth], items.pos[item], scales.pos)
                if kept >= fewest:
                    record.work[0] -= len(neg[depth]) * len(scales.neg) + _WORDS_A_STEP
                    let_in = _weigh(neg[depth], items.neg[item], scales.neg)
                    if let_in < negatives[depth] or is_open[depth]:  # or else it can only lose positives
                        candidate = candidates[depth, count]
                        candidate[ITEM], candidate[POSITIVES], candidate[NEGATIVES] = item, kept, let_in
                        count += 1
            if depth + 1 < room:
                _sort_by_negatives(candidates[depth], count)
            counts[depth], cursors[depth] = count, 0
        if cursors[depth] == counts[depth]:
            depth -= 1
            continue
        at = cursors[depth]
        cursors[depth] += 1
        item = int(candidates[depth, at, ITEM])
        kept, let_in = candidates[depth, at, POSITIVES], candidates[depth, at, NEGATIVES]
        fewest_negatives = let_in
        for later in range(at + 1, min(counts[depth], at + room - depth)):
            fewest_negatives -= negatives[depth] - candidates[depth, later, NEGATIVES]
        if score(kept, max(0.0, fewest_negatives), scales.positives, scales.negatives) <= record.score[0] + SLACK:
            continue
        copy(items.spans[item], spans[depth])
        is_open[depth + 1] = is_open[depth] or spans[depth, LOW] < spans[depth, HIGH]
        gain = score(kept, let_in, scales.positives, scales.negatives)
        if gain > record.score[0] + SLACK and is_open[depth + 1]:
            _settle_cuts(rows, spans[: depth + 1], scales, record, stop)
        elif gain > record.score[0] + SLACK:
            _keep(record, gain, spans[: depth + 1])
        if depth + 1 < room:
            for word in range(len(pos[depth])):
                pos[depth + 1, word] = pos[depth, word] & items.pos[item, word]
            for word in range(len(neg[depth])):
                neg[depth + 1, word] = neg[depth, word] & items.neg[item, word]
            depth, is_new = depth + 1, True
            negatives[depth] = let_in
