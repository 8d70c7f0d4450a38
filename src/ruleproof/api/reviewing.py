"""The review of a typed rule. It is worked out on the rows that fit in memory, and then counted on all."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ruleproof.features.derivable import derived_in
from ruleproof.language.parsing import LabelList
from ruleproof.model.classes import Rich
from ruleproof.model.findings import Edit, Review, amount
from ruleproof.model.rules import Rule
from ruleproof.queries.review import Change, Editor, without_idle
from ruleproof.queries.steps import Evaluator, Steps
from ruleproof.runtime.budget import Budget
from ruleproof.selection import sampling
from ruleproof.selection.description import Coding
from ruleproof.selection.rich import every_condition
from ruleproof.solve import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.labels import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table

_MOST_CELLS = 5_000_000  # of the table, and again of derived values
_IDLE_TIME = 0.4  # of the time limit


def _labelled(task: BinaryTask | None, batch: Batch) -> tuple[Table, Array, Array]:
    """The rows that count, with their labels in the steps' numbers and their weights."""
    if task is not None:
        examples = task.examples(batch)
        return examples.table, examples.labels.astype(np.int8), examples.weights
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    return batch.table.take(weights > 0), batch.labels[weights > 0], weights[weights > 0]


def _counts(versions: Sequence[Steps], task: BinaryTask | None, batch: Batch) -> Array:
    """For each version of the rule, its cost, and the rows on which it differs from the first."""
    table, labels, weights = _labelled(task, batch)
    answers = list(map(Evaluator(table).answers, versions))
    return np.array([(weights[own != labels].sum(), np.count_nonzero(own != answers[0])) for own in answers])


def _best_edit(
    steps: Steps,
    rules: Sequence[Rule],
    rows: Examples,
    labels: Array,
    source: RowSource,
    request: Request,
    budget: Budget,
) -> Change | None:
    """A derived value that the rule does not test must beat the other edits by the cost of having looked."""
    evaluator = Evaluator(rows.table)
    if not (cost := int(rows.weights[evaluator.answers(steps) != labels].sum())):
        return None
    own = tuple(dict.fromkeys(filter(None, (derived_in(each) for rule in rules for each in rule.conditions))))
    plain = Editor(steps, evaluator, labels, rows.weights, Rich(own)).best_edit(budget)
    every = every_condition(source, request.restrictions, budget) if request.conditions == "rich" else None
    if every is None or not 0 < len(rows) * len(every.derived) <= _MOST_CELLS or budget.over:
        return plain
    gain = plain.gain if plain else 0.0
    looking = Coding.of(rows).errors_worth_looking(max(1, cost - int(gain)))
    return Editor(steps, evaluator, labels, rows.weights, every).best_edit(budget, gain + looking) or plain


def reviewed(
    typed: Rule | LabelList,
    rules: Sequence[Rule],
    positive: Label | None,
    source: RowSource,
    request: Request,
    budget: Budget,
) -> dict[str, Any]:
    """Fields of the result."""
    task = None if positive is None else request.task(source, positive)
    if source.rows * len(source.schema.columns) <= _MOST_CELLS:
        batch = source.all_rows()
    else:
        batch = sampling.sample_by_label(source, request.seed, budget).weighted
    table, labels, weights = _labelled(task, batch)
    steps, evaluator = Steps.of(typed, source.schema), Evaluator(table)
    idle, shortened = without_idle(steps, evaluator, budget.share(_IDLE_TIME))
    change = _best_edit(steps, rules, Examples(table, labels == 1, weights), labels, source, request, budget)
    versions = [steps, shortened, change.steps if change else steps]
    (cost, _), (_, changed), (edited_cost, _) = np.sum(
        list(source.map(partial(_counts, versions, task))), axis=0
    ).tolist()
    review = Review(tuple(idle), str(shortened)) if idle and not changed else Review()
    if change is not None and edited_cost < cost:
        errors = amount(edited_cost, source.schema.weight_unit if task is None else task.unit)
        review = replace(review, edit=Edit(change.words, str(change.steps), errors))
    sampled = batch.table.rows if batch.table.rows < source.rows else None
    return {"review": review, "sampled": sampled, "cut_short": budget.was_cut_short}
