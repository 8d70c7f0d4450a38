"""How a rule fares on the whole table, counted afresh."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ruleproof.checkers.conditions.values import nearly_tied
from ruleproof.checkers.families import evaluate
from ruleproof.model.findings import LISTED_EXCEPTIONS
from ruleproof.model.rules import Rule
from ruleproof.model.rules.conditions import Condition
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.numbers import Mask
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table


@dataclass
class Recount:
    weights: Counter[tuple[bool, bool]] = field(default_factory=Counter)  # by label, then by the rule's answer
    covered: Counter[int] = field(default_factory=Counter)  # by part
    covered_positives: Counter[int] = field(default_factory=Counter)
    covered_weight: Counter[int] = field(default_factory=Counter)
    covered_positive_weight: Counter[int] = field(default_factory=Counter)
    mistakes: int = 0
    first_wrong: list[int] = field(default_factory=list)  # positions
    fewest_close: int = 0
    most_close: int = 0

    @property
    def cost(self) -> int:
        return self.weights[True, False] + self.weights[False, True]

    def add(self, later: "Recount") -> None:
        self.weights.update(later.weights)
        self.covered.update(later.covered)
        self.covered_positives.update(later.covered_positives)
        self.covered_weight.update(later.covered_weight)
        self.covered_positive_weight.update(later.covered_positive_weight)
        self.mistakes += later.mistakes
        self.first_wrong = (self.first_wrong + later.first_wrong)[:LISTED_EXCEPTIONS]
        self.fewest_close += later.fewest_close
        self.most_close += later.most_close


def nearly_tied_rows(conditions: Iterable[Condition], table: Table) -> int:
    near = [nearly_tied(condition, table) for condition in conditions if condition.other is not None]
    return int(np.count_nonzero(np.any(near, axis=0)))


def recount_on(rule: Rule, examples: Examples) -> Recount:
    def count(rows: Mask) -> tuple[int, ...]:
        weights, is_positive = examples.weights[rows], examples.labels[rows]
        return len(weights), int(is_positive.sum()), int(weights.sum()), int(weights[is_positive].sum())

    evaluation = evaluate(rule, examples.table, count)
    counts = Recount()
    for label in (False, True):
        for answer in (False, True):
            rows = (examples.labels == label) & (evaluation.accepted == answer)
            counts.weights[label, answer] = int(examples.weights[rows].sum())
    for part, (covered, positives, weight, positive_weight) in enumerate(evaluation.coverage):
        counts.covered[part] = covered
        counts.covered_positives[part] = positives
        counts.covered_weight[part] = weight
        counts.covered_positive_weight[part] = positive_weight
    wrong = np.flatnonzero(evaluation.accepted != examples.labels)
    counts.mistakes = len(wrong)
    counts.first_wrong = list(examples.positions(wrong[:LISTED_EXCEPTIONS]))
    counts.fewest_close, counts.most_close = evaluation.close_rows
    counts.most_close += nearly_tied_rows(rule.conditions, examples.table)
    return counts


def _recount_batch(rule: Rule, task: BinaryTask, batch: Batch) -> Recount:
    return recount_on(rule, task.examples(batch))


def recount(rule: Rule, source: RowSource, task: BinaryTask, budget: Budget) -> Recount:
    total = Recount()
    for part in source.map(partial(_recount_batch, rule, task), budget):
        total.add(part)
    return total
