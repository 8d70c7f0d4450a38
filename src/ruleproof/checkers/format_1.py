"""The definitions that the figures of a model first saved in format 1 follow, where they differ from today's."""

from fractions import Fraction
from typing import NamedTuple

from ruleproof.model.findings import Finding, LabelsOutcome, Model
from ruleproof.model.rules.base import Rule
from ruleproof.model.rules.halfspace import Halfspace, decimal_text
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask

IMBALANCE = 0.01  # it balanced many-digit weights only roughly
AUTO_SHARE = 1 / 2  # of the chance of failure, for each of its two kinds of guarantee; it stated none
_UNITS = 2**52
_LEAST_DENOMINATOR = 1000


def _balanced(plain: BinaryTask, positive_weight: int, negative_weight: int) -> BinaryTask:
    """Whole factors, in a ratio that is rounded where the weights have many digits."""
    total = positive_weight + negative_weight
    ratio = Fraction(min(positive_weight, negative_weight), max(positive_weight, negative_weight))
    ratio = ratio.limit_denominator(max(_LEAST_DENOMINATOR, _UNITS // total))
    small, large = max(1, ratio.numerator), ratio.denominator
    on_negatives, on_positives = (small, large) if positive_weight < negative_weight else (large, small)
    unit = plain.unit * Fraction(total, negative_weight * on_negatives + positive_weight * on_positives)
    return BinaryTask(plain.label, (on_negatives, on_positives), unit, plain.overstated * large)


class Tasks(NamedTuple):
    for_errors: BinaryTask
    for_confusion: BinaryTask  # and for precision and recall


def tasks_of(finding: Finding, model: Model, source: RowSource) -> Tasks:
    """Format 1 let balancing enter the confusion counts."""
    plain = source.task(finding.positive)
    if not finding.balanced or model.first_format > 1:
        return Tasks(source.task(finding.positive, balanced=finding.balanced, miss_cost=finding.miss_cost), plain)
    weights = source.label_weights()
    positive_weight = sum(weights[plain.label : plain.label + 1])
    if positive_weight in (0, sum(weights)):
        return Tasks(plain, plain)
    balanced = _balanced(plain, positive_weight, sum(weights) - positive_weight)
    return Tasks(balanced, balanced)


def is_text_of(rule: Rule | None, text: str | None) -> bool:
    """It printed no weight of 1."""
    if not isinstance(rule, Halfspace) or not rule.weights:
        return False
    return text == f"{rule.written_sum(with_ones=False)} >= {decimal_text(rule.bound)}"


def lists_no_exceptions(model: LabelsOutcome) -> bool:
    return model.first_format == 1 and model.exceptions is None
