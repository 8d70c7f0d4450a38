"""The claims of a model with several labels about its rules together, and about the rows that each is left."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof import limits
from ruleproof.checkers import format_1, format_2
from ruleproof.checkers.claims import GUARANTEE, Check, NotChecked, require
from ruleproof.checkers.families import evaluate
from ruleproof.checkers.figures import check_excerpt
from ruleproof.checkers.guarantee import check_arithmetic, check_description, guarantee_text
from ruleproof.checkers.held_out import redrawn
from ruleproof.checkers.joint import check_joint
from ruleproof.checkers.related import for_related_rows
from ruleproof.checkers.table import TableFacts, check_complete
from ruleproof.guarantees.methods import FIXED_RULE, HELD_OUT, LIST_SHARES, MOVED_THRESHOLDS_SHARE, OCCAM
from ruleproof.guarantees.outcomes import Classifier
from ruleproof.guarantees.prior import PRIORS, list_description, threshold_nats
from ruleproof.guarantees.splitting import Split
from ruleproof.model.amounts import amount
from ruleproof.model.findings import LISTED_EXCEPTIONS, Guarantee, LabelsOutcome, list_text
from ruleproof.model.rules import Dnf, Rule
from ruleproof.runtime.budget import Budget, TooLarge
from ruleproof.sources.base import RowSource
from ruleproof.sources.rows_left import rows_not_taken
from ruleproof.sources.task import BinaryTask
from ruleproof.table.numbers import Mask
from ruleproof.table.schema import Batch


class _Mistakes(NamedTuple):
    cost: int
    rows: int
    first: list[int]


def _fires(rule: Rule, batch: Batch) -> Mask:
    return evaluate(rule, batch.table).accepted


def _mistakes_in(rules: list[tuple[int, Rule]], fallback: int, batch: Batch) -> _Mistakes:
    predicted = np.full(batch.table.rows, fallback)
    for label, rule in reversed(rules):  # an earlier rule overwrites a later one
        predicted[_fires(rule, batch)] = label
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    wrong = (predicted != batch.labels) & (weights > 0)
    first = batch.table.positions[wrong][:LISTED_EXCEPTIONS].tolist()
    return _Mistakes(int(weights[wrong].sum()), int(wrong.sum()), first)


def rows_reaching(model: LabelsOutcome, source: RowSource) -> dict[int, RowSource]:
    """For each label, the rows that its figures speak of."""
    reaching, left = {}, source
    for label in model.order:
        reaching[label] = left
        rule = model.labels[label].rule
        if model.is_list and rule is not None and label != model.order[-1]:
            left = rows_not_taken(left, partial(_fires, rule), rule.columns)
    return reaching


class LabelsAudit:
    def __init__(self, model: LabelsOutcome, source: RowSource, facts: TableFacts) -> None:
        self.model = model
        self.facts = facts
        self.source = source
        self.rules = [(label, rule) for label in model.order if (rule := model.labels[label].rule) is not None]
        self.reaching = rows_reaching(model, source)

    def _mistakes(self, budget: Budget) -> _Mistakes:
        parts = list(self.source.map(partial(_mistakes_in, self.rules, self.model.fallback), budget))
        first = [position for part in parts for position in part.first][:LISTED_EXCEPTIONS]
        return _Mistakes(sum(part.cost for part in parts), sum(part.rows for part in parts), first)

    def _together(self, budget: Budget) -> None:
        model, mistakes = self.model, self._mistakes(budget)
        require(model.target == model.schema.target, "the model names two label columns")
        require(tuple(finding.positive for finding in model.labels) == model.schema.labels, "they are for other labels")
        errors = amount(mistakes.cost, model.schema.weight_unit)
        require(errors == model.errors, f"they make {errors:,}")
        if model.label_weights:
            weights = (amount(self.facts.weights[at], model.schema.weight_unit) for at in range(len(model.labels)))
            require(model.label_weights == tuple(weights), "the labels have other weights")
        if model.joint is None:
            require(model.literals == sum(rule.size.literals for _, rule in self.rules), "their size is another")
            in_order = [model.labels[label] for label in model.order]
            fallback = model.labels[model.fallback].positive
            require(model.text == list_text(model.target, in_order, fallback), "their text is not the rules")
        else:
            check_joint(model, model.joint, self.source, budget)
        if not format_1.lists_no_exceptions(model):
            stated = (model.exceptions.count, list(model.exceptions.rows)) if model.exceptions else (0, [])
            require(stated == (mistakes.rows, mistakes.first), "their exceptions are other rows")
            check_excerpt(model.exceptions.excerpt if model.exceptions else None, mistakes.first, self.source)

    def _is_list(self, budget: Budget) -> None:
        model = self.model
        *earlier, last = (model.labels[label] for label in model.order)
        require(model.fallback == model.order[-1] and last.rule == Dnf(((),)), "its last line is not the fallback")
        require(all(before.literals or before.rule == Dnf(()) for before in earlier), "an earlier line takes every row")
        for label, left in self.reaching.items():
            finding = model.labels[label]
            for reported in (finding, *(finding.classes or ())):
                require(reported.rows_left == left.rows, f"{left.rows:,} rows reach {finding.positive}")
                has_none = reported.guarantee is None
                require(has_none, "a line has no guarantee of its own, as its rows depend on the others")

    def _occam(self, stated: Guarantee, mistakes: int) -> None:
        if stated.method != OCCAM or stated.prior is None or stated.prior not in PRIORS:
            raise NotChecked("this release does not know its method")
        rules, source = [rule for _, rule in self.rules], self.source
        nats, pointers = list_description(stated.prior, rules, source.schema.width, source.rows)
        share = format_2.LIST_SHARE if stated.units is None else LIST_SHARES[OCCAM]
        require(stated.share in (None, share), "its share of the chance of failure is another")
        check_description(stated, nats - math.log(share), source.rows - pointers, mistakes)

    def _held_out(self, stated: Guarantee) -> Split:
        split, share, nats = redrawn(self.model.held_out, self.source), LIST_SHARES[HELD_OUT], 0.0
        if stated.prior is not None:  # its thresholds were set on all rows
            share = MOVED_THRESHOLDS_SHARE
            if stated.prior not in PRIORS or stated.prior == 1:
                raise NotChecked("this release does not know its method")
            nats = threshold_nats(stated.prior, [rule for _, rule in self.rules], self.source.schema.width)
        require(stated.share == share, "its share of the chance of failure is another")
        mistakes = _mistakes_in(self.rules, self.model.fallback, split.held_out).rows
        check_description(stated, nats - math.log(share), split.held_out.table.rows, mistakes)
        return split

    def _guarantee(self, stated: Guarantee, budget: Budget) -> None:
        mistakes, source, split = self._mistakes(budget).rows, self.source, None
        over_rows = check_arithmetic(stated, mistakes, source)
        require(stated.precision_at_least is stated.recall_at_least is None, "a list has no precision or recall")
        if stated.method == FIXED_RULE:
            require(all(finding.is_typed for finding in self.model.labels), "the rules were learned from these rows")
            check_description(stated, 0.0, source.rows, mistakes)
        else:
            require(self.model.is_one_classifier, "rules for each label against the rest have no one guarantee")
            if self.model.is_list:
                self._is_list(budget)
            if stated.method == HELD_OUT:
                split = self._held_out(stated)
            else:
                self._occam(stated, mistakes)
        for_related_rows(stated, over_rows, Classifier(tuple(self.rules), self.model.fallback), mistakes, source, split)

    def _complete(self, budget: Budget) -> None:
        if self.source.rows * len(self.source.schema.columns) > limits.FETCHED_CELLS:
            raise TooLarge
        table = BinaryTask(label=0).examples(self.source.all_rows()).table
        check_complete([table.cell_list(column.name) for column in table.columns])
        require(not self._mistakes(budget).rows, "the rules are not exact")

    def checks(self) -> Iterator[Check]:
        model = self.model
        yield Check("labels", f"together the rules make {model.errors} errors", self._together)
        if model.is_list:
            text = "each label's figures speak of the rows that the earlier ones leave"
            yield Check("rows left", text, self._is_list)
        if model.complete:
            yield Check("complete", "the table lists every combination of its columns' values", self._complete)
        if model.guarantee is not None:
            yield Check(GUARANTEE, guarantee_text(model.guarantee), partial(self._guarantee, model.guarantee))
