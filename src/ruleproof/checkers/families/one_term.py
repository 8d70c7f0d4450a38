"""The way into the branch and bound over single terms."""

import numpy as np

from ruleproof.checkers.sample import Sample
from ruleproof.runtime.budget import Budget, TimeUp, TooLarge

_MOST_WORDS = 30_000_000
_MOST_FEATURES = 2000
_DEEPEST = 2000
_WORD = 64


def can_branch(sample: Sample, literals: int | None) -> bool:
    if sample.exclusions and literals is not None and literals > 1:  # it tries no set
        return False
    words = int((sample.top + 1).sum()) * (1 + int(sample.positive.sum()) // _WORD)
    return words <= _MOST_WORDS and 0 < len(sample.top) <= _MOST_FEATURES


def term_errs_at_most(sample: Sample, literals: int | None, errors: int, budget: Budget) -> bool:
    """`literals` is the most that the term may have."""
    from ruleproof.checkers.kernels import boxes

    positive, weights, top = sample.positive, sample.examples.weights, sample.top
    if weights[positive].sum() <= errors and sample.rule_class.has_empty_rule(sample.examples.table.columns):
        return True
    positives, first = sample.ranks[positive], np.cumsum(top + 1, dtype=np.int64) - (top + 1)
    members = np.arange(len(positives))
    reaching = np.zeros((int((top + 1).sum()), 1 + len(positives) // _WORD), np.uint64)
    for feature, ranks in enumerate(positives.T):
        lines = reaching[first[feature] : first[feature] + top[feature] + 1]
        np.bitwise_or.at(lines, (ranks, members // _WORD), np.uint64(1) << (members % _WORD).astype(np.uint64))
        lines[:] = np.bitwise_or.accumulate(lines[::-1])[::-1]
    falling = np.ascontiguousarray(np.argsort(-positives, axis=0).T)
    rows = boxes.BoxRows(
        sample.ranks[~positive], weights[~positive], positives, weights[positive], falling, reaching, first, top
    )
    cuts = np.tile(top, (_DEEPEST, 1))
    most = len(top) if literals is None else min(literals, len(top))
    answer = boxes.some_term_within(rows, min(errors, int(weights.sum())), most, cuts, np.zeros_like(cuts), budget.stop)
    if answer == boxes.STOPPED:
        raise TimeUp
    if answer == boxes.OUT_OF_ROOM:
        raise TooLarge
    return bool(answer == boxes.SOME)
