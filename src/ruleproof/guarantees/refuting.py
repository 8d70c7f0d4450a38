"""Whether later rows refute a guarantee."""

import math

from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.outcomes import Figures
from ruleproof.guarantees.promising import Behaviour
from ruleproof.model.findings import Guarantee

_FEWEST_UNITS = 20


def independent_rows(promised: Guarantee, behaviour: Behaviour) -> float:
    """As many as the table is worth. A few units cannot show how units differ, and nor can rows that name none."""
    rows, outcomes = behaviour.source.rows, behaviour.outcomes
    if promised.unit == "row" or behaviour.source.schema.relations.independent:
        return rows / behaviour.design_effect
    by_period = None if behaviour.source.schema.relations.time is None else outcomes.periods
    if (units := outcomes.units if promised.unit == "group" else by_period) is None:
        return rows * min(1.0, (promised.units or 1) / promised.rows)
    return len(units.rows) if len(units.rows) < _FEWEST_UNITS else rows / behaviour.design_effect


def is_refuted(promised: Guarantee, total: Figures, evidence: float, confidence: float) -> bool:
    """The rows are as much evidence as so many independent ones. The promises share the chance of a false alarm."""
    promises = [(promised.error_at_most, total.errors, total.rows)]
    if promised.precision_at_least is not None:
        promises.append((1 - promised.precision_at_least, total.false_alarms, total.picked))
    if promised.recall_at_least is not None:
        promises.append((1 - promised.recall_at_least, total.misses, total.positives))
    scale = evidence / float(total.rows.sum())
    for wrong_at_most, wrong, among in promises:
        right, rows = math.ceil((among - wrong).sum() * scale), math.floor(among.sum() * scale)
        if 1 - error_bound(right, rows, confidence, math.log(len(promises))) > wrong_at_most:
            return True
    return False
