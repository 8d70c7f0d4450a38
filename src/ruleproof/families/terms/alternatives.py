"""Every rule of the least size, by SAT: each solution is followed by a clause that blocks it and all that count as it.

Two rules count as one if they differ only in where thresholds lie, and label the rows alike. Rules that must fit the
rows all label them alike, so blocking a solution's choice of features is enough. For rules that may err, only a *box*
of cuts around it is blocked, within which no row changes its label.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ruleproof.families.terms.sat_model import DnfModel, TermModel
from ruleproof.families.terms.smallest import SizeQuestion
from ruleproof.families.terms.solution import Solution
from ruleproof.features.encoding import BothSides, CutVector, Encoding
from ruleproof.runtime.budget import Budget
from ruleproof.search.portfolio import drain


class _Box(NamedTuple):
    """The terms with literals on the same features as these two, and cuts between theirs."""

    tightest: CutVector
    loosest: CutVector


def _box(encoding: Encoding, term: CutVector, inside: BothSides, outside: BothSides) -> _Box:
    """Around a term that covers all rows `inside` and none `outside`; so does every term in the box."""
    sides = (encoding.pos, encoding.neg)
    closure = np.maximum(*(side.closure(rows) for side, rows in zip(sides, inside, strict=True)))
    loosest = term.copy()
    in_a_set = np.isin(encoding.features.variable, list(encoding.sets_in(term)))  # which a looser term would lengthen
    for feature in np.flatnonzero((term < encoding.top) & ~in_a_set).tolist():
        loosest[feature] = encoding.top[feature]
        admitted = [(side, side.covered(loosest, rows)) for side, rows in zip(sides, outside, strict=True)]
        ranks = [side.lowest(feature, rows) for side, rows in admitted if rows.any()]
        loosest[feature] = min(ranks, default=encoding.top[feature]) - 1
    return _Box(np.where(term < encoding.top, closure, encoding.top), loosest)


def _dnf_boxes(encoding: Encoding, terms: list[CutVector]) -> list[_Box]:
    """The tightest terms together still cover all that is accepted, and the loosest nothing else."""
    rejected = encoding.missed(terms)
    boxes: list[_Box] = []
    for at, term in enumerate(terms):
        others = [*(box.tightest for box in boxes), *terms[at + 1 :]]
        boxes.append(_box(encoding, term, encoding.covered(term, encoding.missed(others)), rejected))
    return boxes


def _list_boxes(encoding: Encoding, terms: list[CutVector]) -> list[_Box]:
    """Each entry keeps exactly the rows that it decides."""
    left, boxes = (encoding.pos.all, encoding.neg.all), []
    for term in terms:
        taken = encoding.covered(term, left)
        left = left[0] & ~taken[0], left[1] & ~taken[1]
        boxes.append(_box(encoding, term, taken, left))
    return boxes


def _outside(model: TermModel, box: _Box, slot: int) -> list[int]:
    """Literals of which one is true just if the slot's term is not in the box."""
    top = model.encoding.top
    has_literal = (box.loosest < top)[model.features]
    literals: list[int] = np.where(has_literal, -model.used[slot], model.used[slot]).tolist()
    for feature in model.features[has_literal].tolist():
        if box.tightest[feature] > 0:
            literals.append(model.excludes(feature, int(box.tightest[feature])) + slot)
        if box.loosest[feature] + 1 < top[feature]:
            literals.append(-(model.excludes(feature, int(box.loosest[feature]) + 1) + slot))
    return literals


def _block_in_order(model: TermModel, solution: Solution, boxes: list[_Box]) -> None:
    answers = [answer for _, answer in solution.entries]
    if isinstance(model, DnfModel):
        answers += [False] * (model.slots - len(answers))  # a conjunction's one slot is empty if it is `false`
    else:
        answers.append(solution.default)
    clause = [-(model.says_true + at) if answer else model.says_true + at for at, answer in enumerate(answers)]
    for slot, box in enumerate(boxes):
        clause += _outside(model, box, slot)
    model.sat.add(clause)


def _block_in_any_order(model: TermModel, boxes: list[_Box]) -> None:
    """Some box has no slot's term in it. No term may lie in two of the boxes."""
    filled = [model.sat.new() for _ in boxes]
    for box, is_filled in zip(boxes, filled, strict=True):
        for slot in range(model.slots):
            model.sat.add([*_outside(model, box, slot), is_filled])
    model.sat.add([-is_filled for is_filled in filled])


def alternative_solutions(question: SizeQuestion, literals: int, budget: Budget) -> Iterator[Solution]:
    """With their terms as loose as their labelling allows. No rule that the question admits may be smaller."""
    model, encoding = question.model, question.model.encoding
    is_dnf = isinstance(model, DnfModel)
    while True:
        solution = drain(question.solve(literals), budget)
        if solution is None:
            return
        boxes = (_dnf_boxes if is_dnf else _list_boxes)(encoding, solution.terms)
        yield Solution.of_terms([box.loosest for box in boxes]) if is_dnf else solution
        if not model.soft:
            top = encoding.top
            boxes = [_Box(np.where(term < top, 0, top), np.where(term < top, top - 1, top)) for term in solution.terms]
        _block_in_order(model, solution, boxes)
        # A term in two narrow boxes could stand for both, and the rule would not be the smallest.
        disjoint = model.soft or len({box.loosest.tobytes() for box in boxes}) == len(boxes)
        if is_dnf and len(boxes) > 1 and disjoint:
            _block_in_any_order(model, boxes)
