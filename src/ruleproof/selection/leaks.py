"""A column that nearly decides a label which the others predict poorly may be known only after the outcome."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np

from ruleproof.guarantees.outcomes import Classifier
from ruleproof.model.findings import if_else_text
from ruleproof.model.rules import Rule
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection.candidates import worth_reading
from ruleproof.selection.frontier import screen, search_frontier
from ruleproof.selection.hold_out import HoldOut, as_source
from ruleproof.selection.label_lines import classifier_of
from ruleproof.selection.question import Leak, Question
from ruleproof.selection.tested_list import list_from_all_rows
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.table.schema import Batch, Schema

_MOST_LEAKS = 3
Learn = Callable[[RowSource, Budget], tuple[Classifier, str]]  # and its text


def _error(classifier: Classifier, rows: Batch) -> float:
    return float(np.average(classifier.figures(rows).errors, weights=rows.weights))


def _error_of_a_constant(classifier: Classifier, rows: Batch) -> float:
    labels = classifier.figures(rows).positives if classifier.fallback is None else rows.labels
    weights = np.bincount(labels, rows.weights)
    return float(1 - weights.max() / weights.sum())


def _without(names: Collection[str], rows: Batch, schema: Schema) -> RowSource:
    kept = [at for at, column in enumerate(rows.table.columns) if column.name not in names]
    columns = tuple(rows.table.columns[at] for at in kept)
    table = rows.table.only([column.name for column in columns])
    return as_source(replace(rows, table=table), replace(schema, columns=columns))


def _leak(candidates: Iterable[Classifier], rows: Batch, schema: Schema, learn: Learn, budget: Budget) -> Leak | None:
    """The rows are all the table's, or a uniform sample. One leak may hide another, so a few are left out in turn."""
    best = min(
        (each for each in candidates if len(each.columns) == 1), key=lambda each: _error(each, rows), default=None
    )
    if best is None:
        return None
    names, text, of_a_constant = list[str](), "", _error_of_a_constant(best, rows)
    while len(best.columns) == 1 and _error(best, rows) <= POLICY.nearly_decides * of_a_constant:
        names += best.columns
        if len(names) > _MOST_LEAKS or len(names) == len(schema.columns) or budget.over:
            return None
        with budget.child(POLICY.without_a_leak) as searching:
            best, text = learn(_without(names, rows, schema), searching)
    if not names or (error := _error(best, rows)) < POLICY.predict_poorly * of_a_constant:
        return None
    return Leak(tuple(names), text if best.columns else None, 1 - error)


def leak_in(question: Question, rules: Iterable[Rule], hold_out: HoldOut, budget: Budget) -> Leak | None:
    """For one label. The rules are those that the search found."""
    schema, label = question.source.schema, question.task.label

    def learn(source: RowSource, budget: Budget) -> tuple[Classifier, str]:
        asked = Question.of(source, schema.labels[label], _without_directions(question.request, source))
        kept = HoldOut.of(asked)
        rule = worth_reading(search_frontier(asked, kept, screen(asked, kept, budget), budget).candidates).rule
        return Classifier.of(rule, label), str(rule)

    if hold_out.draw is None:
        return None
    return _leak([Classifier.of(rule, label) for rule in rules], hold_out.drawn, schema, learn, budget)


def _without_directions(request: Request, source: RowSource) -> Request:
    """Of columns that the source lacks."""
    names, asked = source.schema.columns_by_name(), request.restrictions
    increasing, decreasing = (
        tuple(name for name in way if name in names) for way in (asked.increasing, asked.decreasing)
    )
    return replace(request, restrictions=replace(asked, increasing=increasing, decreasing=decreasing))


def leak_in_list(classifier: Classifier, rows: Batch, schema: Schema, request: Request, budget: Budget) -> Leak | None:
    def learn(source: RowSource, budget: Budget) -> tuple[Classifier, str]:
        lines = list_from_all_rows(source, request, budget).lines
        found = classifier_of(lines)
        named = [(schema.labels[label], rule) for label, rule in found.lines]
        return found, if_else_text(schema.target, named, schema.labels[lines[-1].label]).replace("\n", " ")

    first_column = {name for rule in classifier.rules[:1] for name in rule.columns}
    on_it = tuple((label, rule) for label, rule in classifier.lines if set(rule.columns) == first_column)
    return _leak([replace(classifier, lines=on_it)], rows, schema, learn, budget)
