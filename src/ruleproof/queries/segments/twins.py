"""Conditions that the rows cannot tell from a segment's own."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ruleproof.features.criteria import label_statistics, likelihood_ratio
from ruleproof.features.cuts import Literal
from ruleproof.guarantees.significance import Counts, score
from ruleproof.model.rules.conditions import Condition
from ruleproof.model.rules.formulas import Term, all_hold
from ruleproof.model.segments import Twin
from ruleproof.queries.segments.judging import SignificanceTest
from ruleproof.queries.segments.space import SegmentSpace

_MOST_A_CONDITION = 3
_NEARLY = 1 - 1e-9


def _likely(space: SegmentSpace, condition: Condition, others: Term) -> Iterator[Condition]:
    """On other columns. A split has the highest score there is just if it is the same split."""
    table = space.examples.table
    among, passes = space.left & all_hold(others, table), condition.evaluate(table)
    inside, rows = (int(space.examples.weights[each].sum()) for each in (among & passes, among))
    listed, statistics = np.flatnonzero(among), label_statistics(passes, space.examples.weights)
    scores, cuts = space.best_cuts(listed, statistics, likelihood_ratio(np.array([rows - inside, inside], float)))
    perfect = np.flatnonzero(scores > _NEARLY * score(Counts(inside, inside), Counts(inside, rows)))
    seen = {frozenset(condition.columns)}
    variable, plain = space.features.variable, space.features.plain
    for feature in sorted(perfect.tolist(), key=lambda feature: (variable[feature], not plain[feature])):
        twin = space.condition(Literal(feature, int(cuts[feature])), listed)
        if (columns := frozenset(twin.columns)) not in seen and not any(earlier < columns for earlier in seen):
            seen.add(columns)
            yield twin
        if len(seen) > _MOST_A_CONDITION:
            return


def twins_of(term: Term, space: SegmentSpace, judge: SignificanceTest) -> tuple[Twin, ...]:
    """They are found on the rows in memory, and confirmed on all."""
    twins, terms = [], []
    for at, condition in enumerate(term):
        others = (*term[:at], *term[at + 1 :])
        for twin in _likely(space, condition, others):
            twins.append(Twin(str(condition), str(twin)))
            terms.append((*others, twin))
    return tuple(compress(twins, judge.select_alike(term, terms))) if twins else ()
