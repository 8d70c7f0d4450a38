"""Description length, in nats: what it takes to write a rule down, and then to list its exceptions (Rissanen, 1978).

A condition pays just if the exceptions that it removes took longer to list than it takes to write. As the lengths are
those of a code, few tables of noise have any rule that pays.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from ruleproof.guarantees.outcomes import Classifier
from ruleproof.model.classes import Derived
from ruleproof.model.rules import Halfspace, Rule
from ruleproof.model.rules.code_lengths import BIT
from ruleproof.model.rules.conditions import Condition, Op
from ruleproof.model.rules.quantities import CALENDAR, Quantity
from ruleproof.selection.sampling import WeightedSample
from ruleproof.selection.surcharges import highest, surcharges_on
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Kind

_LOOKING = math.log(20)  # added for a derived condition, so that one in twenty at most pays by chance
_AWKWARD = 0.01  # added for `!=` and `or missing`, to break ties


def row_counts(batch: Batch, schema: Schema) -> Array | None:
    """The weights that are not zero, if they count rows: the table has one line for each combination and label."""
    if batch.weights is None or schema.weight is None or schema.weight_places > 0:
        return None
    counted = batch.take(batch.weights > 0)
    groups = Examples(counted.table, counted.labels == 0, batch.weights[batch.weights > 0]).groups
    lines = len(np.unique(groups * len(schema.labels) + counted.labels))
    is_grouped = lines == counted.table.rows and len(np.unique(groups)) < lines
    return counted.weights if is_grouped else None


def _significand_length(number: Decimal) -> float:
    leading, *rest = number.normalize().as_tuple().digits
    return math.log(leading + 1) + len(rest) * math.log(10)


def effective_rows(total: float, squares: float) -> float:
    """Kish's effective sample size, from the sum of the weights and of their squares."""
    return total**2 / squares if squares else 0.0


@dataclass(frozen=True)
class DescriptionLength:
    rows: float  # the number of equal rows that are as much evidence as the weighted ones
    total: int  # their weight
    cuts: dict[str, int]  # for each column, the ways to split it
    is_of_counts: bool = False  # whether the weights count rows
    wrong_labels: int = 1  # that an exception might have
    surcharges: Mapping[str, float] = field(default_factory=dict)  # by column, where rows belong together
    discount: float = 1.0  # the share of its length that a condition pays
    needles: Mapping[str, int] = field(default_factory=dict)  # for each column of text or lists, those that recur
    untried_columns: int = 0

    @property
    def columns(self) -> int:
        return len(self.cuts) + self.untried_columns

    @classmethod
    def of(cls, examples: Examples, counts: Array | None = None) -> "DescriptionLength":
        """`counts` are the rows that each example stands for, if it is a line in a table of counts."""
        table, ranking = examples.table, examples.ranking
        cuts = dict.fromkeys(table.index, 1)
        for at, values in zip(ranking.others.tolist(), ranking.values, strict=True):
            column = table.columns[at]
            if column.kind is Kind.CATEGORICAL:
                cuts[column.name] = len(column.categories) if len(column.categories) > 2 else 1
            else:
                cuts[column.name] = max(1, len(values) - 1) * (2 if column.has_missing else 1) + column.has_missing
        weights = examples.weights.astype(float)
        repeats = 1 if counts is None else counts
        return cls(
            effective_rows(weights.sum(), (weights**2 / repeats).sum()),
            int(examples.weights.sum()),
            cuts,
            counts is not None,
            needles={name: max(1, contents.needles.recurring) for name, contents in table.contents.items()},
        )

    @classmethod
    def of_sample(cls, examples: Examples, sample: WeightedSample, schema: Schema, label: int) -> "DescriptionLength":
        """The examples are the sample's."""
        surcharges = surcharges_on(sample, sample.batch.labels == label, schema)
        return replace(
            cls.of(examples, row_counts(sample.batch, schema)),
            surcharges=surcharges,
            untried_columns=schema.untried_columns,
        )

    def with_errors_of(self, classifier: Classifier, sample: WeightedSample, schema: Schema) -> "DescriptionLength":
        """What a rule leaves unexplained may cluster where the labels do not."""
        if not schema.relations.has_units and schema.relations.time is None:
            return self
        surcharges = surcharges_on(sample, classifier.figures(sample.batch).errors, schema)
        return replace(self, surcharges=highest(self.surcharges, surcharges))

    def _surcharge(self, columns: Iterable[str]) -> float:
        return self.discount * max(self.surcharges.get(name, 1.0) for name in columns)

    def for_more_rows(self, total: int, squares: float) -> "DescriptionLength":
        return replace(self, rows=effective_rows(total, squares), total=total)

    def exceptions(self, cost: int) -> float:
        """That there are some, how many, which rows they are, and their labels."""
        if not cost:
            return 0.0
        share = min(cost / max(1, self.total), self.wrong_labels / (self.wrong_labels + 1))
        wrong = share * self.rows
        how_many = math.log((wrong + 1) * (wrong + 2))
        which = math.lgamma(self.rows + 1) - math.lgamma(wrong + 1) - math.lgamma(self.rows - wrong + 1)
        return BIT + how_many + which + wrong * math.log(self.wrong_labels)

    def choosing(self, derived: Derived) -> float:
        """Its kind and its columns, and the cost of having looked."""
        if isinstance(derived, Condition) and derived.other is None:
            ways = self.needles.get(derived.column) or self.cuts[derived.column]
        elif derived.other is None:
            ways = len(CALENDAR)
        else:
            ways = self.columns
        return _LOOKING + math.log(self.columns * ways)

    def errors_worth_looking(self, cost: int) -> float:
        """The weight of the errors that take as long to list as a derived value does to choose, at about this cost."""
        share = min(cost / max(1, self.total), 1 / 3)
        nats_a_row = math.log((1 - share) / share)
        return (_LOOKING + math.log(self.columns)) / nats_a_row * self.total / self.rows

    def splitting(self, quantity: Quantity) -> float:
        if quantity.derived in CALENDAR:
            return math.log(len(CALENDAR[quantity.derived]))
        return math.log(max(self.cuts[name] for name in quantity.columns))

    def _condition(self, condition: Condition) -> float:
        """What it tests, where that is split, which side is meant, and whether another condition follows."""
        if condition.members:  # as its values would cost one by one
            return sum(map(self._condition, condition.by_member)) - math.lgamma(condition.literals + 1)
        awkward = _AWKWARD if condition.op is Op.NE or condition.or_missing else 0
        if condition.is_basic:
            return math.log(self.columns * self.cuts[condition.column]) + 2 * BIT + awkward
        has_cut = condition.derived is not None and not condition.is_comparison
        subject = condition if condition.derived is None else condition.quantity
        return self.choosing(subject) + (self.splitting(condition.quantity) if has_cut else 0) + 2 * BIT + awkward

    def _halfspace(self, rule: Halfspace) -> float:
        """A number that is fitted to n rows takes a precision of 1 in the root of n, or its digits if they are more."""
        least = math.log(max(2, self.rows)) / 2
        features = sum(
            math.log(self.columns * (self.cuts[item.feature.column] if item.feature.test else 1)) + BIT
            for item in rule.weights
        )
        numbers = least + sum(max(least, _significand_length(item.weight)) for item in rule.weights)
        return features + numbers - math.lgamma(len(rule.weights) + 1)

    def rule(self, rule: Rule) -> float:
        if not rule.size.literals:
            return 0.0
        if isinstance(rule, Halfspace):
            return self._halfspace(rule) * self._surcharge(rule.columns)
        return rule.description_length(lambda each: self._condition(each) * self._surcharge(each.columns))

    def length(self, rule: Rule, cost: int) -> float:
        return self.rule(rule) + self.exceptions(cost)

    @property
    def cheap_condition(self) -> float:
        """For a search to judge by, before it has written its rules."""
        ways = list({**self.cuts, **self.needles}.values())
        length = math.log(self.columns) + BIT + float(np.mean(np.log(ways))) / 2
        return length * self.discount * min(self.surcharges.values(), default=1.0)
