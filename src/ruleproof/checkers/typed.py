"""The claims about a typed rule that a learned one does not have."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ruleproof.checkers.claims import Check, Refuted, require
from ruleproof.checkers.families import evaluate
from ruleproof.checkers.format_1 import tasks_of
from ruleproof.errors import OptionError
from ruleproof.language.parsing import LabelList, parse
from ruleproof.model.amounts import amount
from ruleproof.model.findings import Edit, Model, Outcome
from ruleproof.model.joint import LabelPoints, LabelTree
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table

Typed = Rule | LabelList


def _answers(rule: Typed, labels: tuple[Label, ...], table: Table) -> Array:
    if not isinstance(rule, LabelList):
        return evaluate(rule, table).accepted
    answers = np.full(table.rows, labels.index(rule.fallback))
    for label, line_rule in reversed(rule.lines):  # an earlier line overwrites a later one
        answers[evaluate(line_rule, table).accepted] = labels.index(label)
    return answers


def _compared(
    rule: Typed, other: Typed, labels: tuple[Label, ...], task: BinaryTask | None, batch: Batch
) -> tuple[int, int]:
    """The cost of `other`, and the rows on which it differs from `rule`."""
    table, truth, weights = batch.table, batch.labels, batch.weights
    if task is not None:
        examples = task.examples(batch)
        table, truth, weights = examples.table, examples.labels, examples.weights
    weights = np.ones(table.rows, np.int64) if weights is None else weights
    answers = _answers(other, labels, table)
    return int(weights[answers != truth].sum()), int(((answers != _answers(rule, labels, table)) & (weights > 0)).sum())


class ReviewAudit:
    def __init__(self, model: Model, source: RowSource) -> None:
        self.model = model
        self.source = source
        self.task = tasks_of(model, model, source).for_errors if isinstance(model, Outcome) else None

    def _parsed(self, text: str | None) -> Typed:
        try:
            rule = parse(text or "", self.model.schema).rule
        except OptionError as error:
            raise Refuted(str(error)) from None
        if isinstance(rule, LabelTree | LabelPoints):
            raise Refuted("a tree or points for several labels has no review")
        require(isinstance(rule, LabelList) == (self.task is None), "it is a rule for other labels")
        return rule

    def _against_the_rule(self, text: str | None, budget: Budget) -> list[int]:
        rules = self._parsed(self.model.text), self._parsed(text)
        parts = self.source.map(partial(_compared, *rules, self.model.schema.labels, self.task), budget)
        return [sum(counts) for counts in zip(*parts, strict=True)]

    def _idle(self, text: str | None, budget: Budget) -> None:
        _, changed = self._against_the_rule(text, budget)
        require(not changed, f"it gives {changed:,} rows another label")

    def _edit(self, edit: Edit, budget: Budget) -> None:
        cost, _ = self._against_the_rule(edit.text, budget)
        errors = amount(cost, self.model.schema.weight_unit if self.task is None else self.task.unit)
        require(errors == edit.errors, f"it makes {errors:,}")

    def checks(self) -> Iterator[Check]:
        if (review := self.model.review) is None:
            return
        if review.idle or review.without_idle is not None:
            yield Check("idle", "the shortened rule labels every row alike", partial(self._idle, review.without_idle))
        if review.edit is not None:
            text = f"the edited rule makes {review.edit.errors:,} errors"
            yield Check("edit", text, partial(self._edit, review.edit))
