"""A cheap sign that the data cannot tell two causes apart: a condition that one on another column could replace."""

from collections.abc import Iterator

import numpy as np

from ruleproof.families.terms.learner import BooleanLearner
from ruleproof.features import decoding
from ruleproof.model.rules import Cnf, Dnf
from ruleproof.model.rules.formulas import all_hold, any_holds
from ruleproof.solve.core import Search

_MOST_LITERALS = 30
_MOST_REMARKS = 2


def swap_remarks(search: Search) -> Iterator[str]:
    rule = search.rule
    if not isinstance(rule, Dnf | Cnf) or not search.whole or rule.size[1] > _MOST_LITERALS:
        return
    if not isinstance(learner := search.learner, BooleanLearner):
        return
    encoding, table, remarks = learner.encoding, learner.examples.table, 0
    decided = list(rule.decided(table))
    for part, rows in zip(rule.parts, decided, strict=True):
        floor = encoding.pos.closure(encoding.pos.among(rows & (np.sum(decided, axis=0) == 1)))
        for condition in part:
            rest = tuple(other for other in part if other != condition)
            loose = encoding.neg.among(all_hold(rest, table) if isinstance(rule, Dnf) else ~any_holds(rest, table))
            features = np.flatnonzero(
                (floor < encoding.top) & (encoding.features.columns != table.index[condition.column])
            )
            feature = next((c for c in features[:2000] if not encoding.neg.passing(c, floor[c], loose).any()), None)
            if feature is not None and loose.any() and (remarks := remarks + 1) <= _MOST_REMARKS:
                term = encoding.top.copy()
                term[feature] = floor[feature]
                rival = decoding.formula(encoding, [term]).parts[0][0]
                yield f"These rows cannot tell {condition} from {rival}: either fits."
