"""Whether a smaller rule exists than a lower bound allows."""

import numpy as np

from ruleproof.checkers import planes, priced
from ruleproof.checkers.deciding import rows_apart
from ruleproof.checkers.formula import Encoding, costs_at_least
from ruleproof.checkers.sample import Sample
from ruleproof.model.classes import Family
from ruleproof.model.evidence import Evidence
from ruleproof.runtime.budget import Budget


def _needs_weights(sample: Sample, least: int, evidence: Evidence, budget: Budget) -> bool:
    """Rows that cancel but for some features force a fitting half-space to use one of those."""
    needs = []
    for conflict in evidence.conflicts:
        budget.check()
        if all(position in sample.rows for position in conflict.rows):
            rows = sample.take([sample.rows[position] for position in conflict.rows])
            if (features := planes.leftover(rows, conflict.multipliers)) is not None:
                needs.append([feature + 1 for feature in features])
    features_used = sorted({feature for need in needs for feature in need})
    return bool(needs) and costs_at_least(needs, features_used, [1] * len(features_used), least, budget)


def too_small(
    sample: Sample, terms: int, literals: int | None, tolerated: int, evidence: Evidence, budget: Budget
) -> bool:
    """Whether the evidence shows that no rule so small errs by at most `tolerated`."""
    family = sample.rule_class.family
    if tolerated or family is Family.LOOKUP:
        sample, forced = sample.netted()
        if (tolerated := tolerated - forced) < 0:
            return True
    if family is Family.HALFSPACE:
        return literals is not None and not tolerated and _needs_weights(sample, literals + 1, evidence, budget)
    if family is Family.LOOKUP:
        kept = terms if literals is None else min(terms, literals // len(sample.cells))
        return int(np.sort(sample.examples.weights[sample.inside])[::-1][kept:].sum()) > tolerated
    placed: list[int] = []
    if family is Family.DNF and not tolerated and terms and sample.inside.any() and not sample.inside.all():
        if len(placed := rows_apart(sample, evidence.apart, budget, extend=not evidence.weights)) > terms:
            return True
        if evidence.weights:
            return not priced.dnf_exists(sample, terms, literals, evidence, budget)
    encoding = Encoding(sample, terms, budget, placed)
    encoding.excuse(tolerated)
    if literals is not None:
        encoding.at_most(encoding.used, literals)
    return not encoding.satisfiable()
