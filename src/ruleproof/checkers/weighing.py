"""What each row weighs, by the definitions of the model's own format."""

from fractions import Fraction

from ruleproof.model.findings import Finding, Model
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask

_FORMAT_1_UNITS = 2**52
_FORMAT_1_LEAST_DENOMINATOR = 1000


def _balanced_as_format_1(plain: BinaryTask, positive_weight: int, negative_weight: int) -> BinaryTask:
    """Whole factors, in a ratio that is rounded where the weights have many digits."""
    total = positive_weight + negative_weight
    ratio = Fraction(min(positive_weight, negative_weight), max(positive_weight, negative_weight))
    ratio = ratio.limit_denominator(max(_FORMAT_1_LEAST_DENOMINATOR, _FORMAT_1_UNITS // total))
    small, large = max(1, ratio.numerator), ratio.denominator
    on_negatives, on_positives = (small, large) if positive_weight < negative_weight else (large, small)
    unit = plain.unit * Fraction(total, negative_weight * on_negatives + positive_weight * on_positives)
    return BinaryTask(plain.label, (on_negatives, on_positives), unit, plain.overstated * large)


def task_of(finding: Finding, model: Model, source: RowSource) -> BinaryTask:
    if not finding.balanced or model.first_format > 1:
        return source.task(finding.positive, balanced=finding.balanced)
    plain, weights = source.task(finding.positive), source.label_weights()
    positive_weight = sum(weights[plain.label : plain.label + 1])
    if positive_weight in (0, sum(weights)):
        return plain
    return _balanced_as_format_1(plain, positive_weight, sum(weights) - positive_weight)
