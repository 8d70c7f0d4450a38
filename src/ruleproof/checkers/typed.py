"""The claims about a typed rule that a learned one does not have."""

from collections.abc import Iterator, Sequence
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
from ruleproof.model.rules import Dnf, Rule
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


def _by_part(rules: Sequence[Typed], labels: tuple[Label, ...], label: int, batch: Batch) -> Array:
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    fires, is_positive = [_answers(rule, labels, batch.table) for rule in rules], batch.labels == label
    is_alone = np.sum(fires, axis=0) == 1
    among = [np.ones_like(is_alone), is_positive, is_alone, is_alone & is_positive, *fires]
    return np.array([[weights[rows & others].sum() for others in among] for rows in fires])


def _weights_of(rules: Sequence[Typed], source: RowSource, label: int, budget: Budget) -> list[list[int]]:
    """For each rule: its rows, its positives, those two where it alone fires, and the rows shared with each rule."""
    return np.sum(list(source.map(partial(_by_part, rules, source.schema.labels, label), budget)), axis=0).tolist()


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
        if self.task is not None and edit.recall is not None:
            counts = _weights_of([self._parsed(edit.text), Dnf(((),))], self.source, self.task.label, budget)
            (rows, caught, *_), (_, positives, *_) = counts
            rates = caught / rows if rows else None, caught / positives if positives else None
            require(rates == (edit.precision, edit.recall), "its precision or recall is not as stated")

    def _parts(self, finding: Outcome, label: int, budget: Budget) -> None:
        counts = _weights_of([self._parsed(part.text) for part in finding.parts], self.source, label, budget)
        for part, units in zip(finding.parts, counts, strict=True):
            rows, positives, only_rows, only_positives, *others = (
                amount(each, finding.schema.weight_unit) for each in units
            )
            stated = part.rows, part.positives, part.only_rows, part.only_positives, part.precision
            actual = rows, positives, only_rows, only_positives, positives / rows if rows else None
            require(actual == stated, f"the counts of {part.name!r} are not as stated")
            shared = dict(zip((each.name for each in finding.parts), others, strict=True))
            claims = [(each.name, each.rows) for each in part.overlaps]
            claims += [] if part.implies is None else [(part.implies, part.rows)]
            are_true = all(shared.get(name) == count for name, count in claims)
            require(are_true and not (part.never_fires and rows), f"the rows refute what is said of {part.name!r}")
        together = "\n".join(f"part {at}: {part.text}" for at, part in enumerate(finding.parts))
        require(not self._against_the_rule(together, budget)[1], "the rule is not its parts")
        if (added := finding.added) is not None and added.rows:
            last = finding.parts[-1]
            is_last = (added.text, added.rows, added.positives) == (last.text, last.only_rows, last.only_positives)
            require(is_last, "what was added is not as stated")

    def checks(self) -> Iterator[Check]:
        if isinstance(self.model, Outcome) and self.model.parts and self.task is not None:
            yield Check("parts", "each part accepts the rows stated", partial(self._parts, self.model, self.task.label))
        if (review := self.model.review) is None:
            return
        if review.idle or review.without_idle is not None:
            yield Check("idle", "the shortened rule labels every row alike", partial(self._idle, review.without_idle))
        if review.edit is not None:
            text = f"the edited rule makes {review.edit.errors:,} errors"
            yield Check("edit", text, partial(self._edit, review.edit))
