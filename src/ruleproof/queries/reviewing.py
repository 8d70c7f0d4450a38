"""The review of a typed rule. It is worked out on the rows that fit in memory, and then counted on all."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.features.derivable import derived_in
from ruleproof.language.parsing import LabelList
from ruleproof.model.amounts import amount
from ruleproof.model.classes import DerivedConditions
from ruleproof.model.findings import Edit, Review
from ruleproof.model.rules import Rule
from ruleproof.queries.editable_rules import EditableRule, Evaluator
from ruleproof.queries.editing import Change, Editor, without_idle
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.rich import every_condition, promising
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask
from ruleproof.table.examples import Examples
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table

_MOST_CELLS = 5_000_000  # of the table, and again of derived values


def _labelled(task: BinaryTask | None, batch: Batch) -> tuple[Table, Array, Array]:
    """The rows that count, with their labels in the steps' numbers and their weights."""
    if task is not None:
        examples = task.examples(batch)
        return examples.table, examples.labels.astype(np.int8), examples.weights
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    return batch.table.take(weights > 0), batch.labels[weights > 0], weights[weights > 0]


def _counts(versions: Sequence[EditableRule], task: BinaryTask | None, batch: Batch) -> Array:
    """For each version of the rule, its cost, and the rows on which it differs from the first."""
    table, labels, weights = _labelled(task, batch)
    answers = list(map(Evaluator(table).answers, versions))
    return np.array([(weights[answer != labels].sum(), np.count_nonzero(answer != answers[0])) for answer in answers])


class _BestEdit(NamedTuple):
    change: Change | None
    untried: bool = False  # whether some derived values were
    sampled: int | None = None  # the rows on which they were tried, if not all


def _best_edit(
    steps: EditableRule,
    rules: Sequence[Rule],
    rows: Examples,
    labels: Array,
    source: RowSource,
    request: Request,
    budget: Budget,
) -> _BestEdit:
    """A derived value that the rule does not test must beat the other edits by the cost of having looked."""
    evaluator = Evaluator(rows.table)
    if not (cost := int(rows.weights[evaluator.answers(steps) != labels].sum())):
        return _BestEdit(None)
    used = tuple(dict.fromkeys(filter(None, (derived_in(each) for rule in rules for each in rule.conditions))))
    plain = Editor(steps, evaluator, labels, rows.weights, DerivedConditions(used)).best_edit(budget)
    if request.conditions == "basic" or budget.over:
        return _BestEdit(plain)
    mdl = DescriptionLength.of(rows)
    rich = every_condition(source, request.restrictions, budget)
    rich = rich or promising(source, rows, labels, mdl, request, budget)
    if rich is None or not rich.derived:
        return _BestEdit(plain, untried=rich is not None and rich.untried)
    gain = plain.gain if plain else 0.0
    to_beat = gain + mdl.errors_worth_looking(max(1, cost - int(gain)))
    stride = math.ceil(len(rows) * len(rich.derived) / _MOST_CELLS)
    if stride > 1:  # a sample picks the derived value, and all rows then judge it
        some = np.random.default_rng(request.seed).permutation(len(rows))[::stride]
        few = Editor(steps, Evaluator(rows.table.take(some)), labels[some], rows.weights[some], rich)
        rough = few.best_edit(budget, to_beat / stride)
        rich = replace(rich, derived=tuple(filter(None, [derived_in(rough.new)] if rough and rough.new else [])))
    better = Editor(steps, evaluator, labels, rows.weights, rich).best_edit(budget, to_beat) if rich.derived else None
    return _BestEdit(better or plain, rich.untried, len(rows) // stride if stride > 1 else None)


def reviewed(
    typed: Rule | LabelList,
    rules: Sequence[Rule],
    positive: Label | None,
    source: RowSource,
    request: Request,
    budget: Budget,
) -> tuple[Review, int | None]:
    """And the rows that it was worked out on, if they were not all."""
    task = None if positive is None else request.task(source, positive)
    if source.rows * len(source.schema.columns) <= _MOST_CELLS:
        batch = source.all_rows()
    else:
        batch = sampling.sample_by_label(source, request.seed, budget).weighted
    table, labels, weights = _labelled(task, batch)
    steps, evaluator = EditableRule.of(typed, source.schema), Evaluator(table)
    idle, shortened = without_idle(steps, evaluator, budget.child(POLICY.idle_conditions))
    rows = Examples(table, labels == 1, weights)
    change, untried, fewest_rows = _best_edit(steps, rules, rows, labels, source, request, budget)
    versions = [steps, shortened, change.steps if change else steps]
    counts = np.sum(list(source.map(partial(_counts, versions, task))), axis=0)
    (cost, _), (_, changed), (edited_cost, _) = counts.tolist()
    review = Review(tuple(idle), str(shortened)) if idle and not changed else Review()
    if change is not None and edited_cost < cost:
        errors = amount(edited_cost, source.schema.weight_unit if task is None else task.unit)
        review = replace(review, edit=Edit(change.words, str(change.steps), errors))
    sampled = fewest_rows or (batch.table.rows if batch.table.rows < source.rows else None)
    return replace(review, untried=untried or source.schema.untried_columns > 0), sampled
