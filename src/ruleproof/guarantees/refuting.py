"""Whether later rows refute a guarantee."""

import math

from ruleproof.guarantees.binomial import error_bound
from ruleproof.guarantees.outcomes import Figures
from ruleproof.model.findings import Guarantee


def is_refuted(promised: Guarantee, total: Figures, independent_rows: float, confidence: float) -> bool:
    """The rows are as much evidence as so many independent ones. The promises share the chance of a false alarm."""
    promises = [(promised.error_at_most, total.errors, total.rows)]
    if promised.precision_at_least is not None:
        promises.append((1 - promised.precision_at_least, total.false_alarms, total.picked))
    if promised.recall_at_least is not None:
        promises.append((1 - promised.recall_at_least, total.misses, total.positives))
    scale = independent_rows / float(total.rows.sum())
    for wrong_at_most, wrong, among in promises:
        right, rows = math.ceil((among - wrong).sum() * scale), math.floor(among.sum() * scale)
        if 1 - error_bound(right, rows, confidence, math.log(len(promises))) > wrong_at_most:
            return True
    return False
