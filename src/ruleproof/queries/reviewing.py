"""The review of a typed rule. It is worked out on the rows that fit in memory, and then counted on all."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ruleproof.features.derivable import derived_in
from ruleproof.language.parsing import LabelList
from ruleproof.model.amounts import amount
from ruleproof.model.classes import DerivedConditions, class_named
from ruleproof.model.findings import Confusion, Edit, Review
from ruleproof.model.rules import Rule
from ruleproof.model.rules.expressions import AllOf, AnyOf
from ruleproof.queries.editable_rules import EditableRule, Evaluator, is_formula
from ruleproof.queries.editing import Change, Editor, without_idle
from ruleproof.runtime.budget import Budget, ample_share
from ruleproof.runtime.policy import POLICY
from ruleproof.selection import sampling
from ruleproof.selection.description import DescriptionLength
from ruleproof.selection.precision import is_precise
from ruleproof.selection.recall import CostBisection, priced
from ruleproof.selection.rich import every_condition, promising
from ruleproof.selection.single_conditions import SingleConditions
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.task import BinaryTask, tally_from
from ruleproof.table.examples import Examples
from ruleproof.table.label_names import Label
from ruleproof.table.numbers import Array
from ruleproof.table.schema import Batch
from ruleproof.table.table import Table

_MOST_CELLS = 5_000_000  # of the table, and again of derived values
_ROUNDS_FOR_RECALL = 12


def _labelled(task: BinaryTask | None, batch: Batch) -> tuple[Table, Array, Array]:
    """The rows that count, with their labels in the steps' numbers and their weights."""
    if task is not None:
        examples = task.examples(batch)
        return examples.table, examples.labels.astype(np.int8), examples.weights
    weights = np.ones(batch.table.rows, np.int64) if batch.weights is None else batch.weights
    return batch.table.take(weights > 0), batch.labels[weights > 0], weights[weights > 0]


def _counts(versions: Sequence[EditableRule], task: BinaryTask | None, batch: Batch) -> Array:
    """For each version: its cost, the rows on which it differs from the first, and its confusion in plain weights."""
    table, labels, weights = _labelled(task, batch)
    answers = list(map(Evaluator(table).answers, versions))
    plain = weights if task is None else BinaryTask(task.label).examples(batch).weights
    return np.array(
        [
            (
                weights[answer != labels].sum(),
                np.count_nonzero(answer != answers[0]),
                *(plain[(labels == label) & (answer == said)].sum() for label in (0, 1) for said in (0, 1)),
            )
            for answer in answers
        ]
    )


def _confusion(counts: Array) -> Confusion:
    return Confusion.of_counts(counts[2:].reshape(2, 2))


def _meets(request: Request, counts: Confusion) -> bool:
    is_within = counts.flagged_share <= (request.max_share or 1)
    return counts.true_positives > 0 and is_within and is_precise(counts, request.min_precision or 0)


def _merit(request: Request, counts: Confusion) -> tuple[float, float]:
    """Under an aim of the highest recall."""
    return (counts.true_positives, -counts.false_positives) if _meets(request, counts) else (0, 0)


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


def _up_to_the_aim(steps: EditableRule, rows: Examples, request: Request) -> Iterator[Change]:
    """One more condition on the whole rule, cut just where the aim stops. No price of a false alarm may find that."""
    if steps.is_list or not is_formula(whole := steps.tests[0]):
        return
    accepted, most = Evaluator(rows.table).holds(whole), (request.max_share or 1) * rows.weights.sum()
    for kind, among, room in ((AllOf, accepted, most), (AnyOf, ~accepted, most - rows.weights[accepted].sum())):
        if room > 0 and (some := rows.take(among)).labels.any():
            singles = SingleConditions(some, class_named("dnf"), None)
            for new in singles.best(min(1, room / some.weights.sum()), request.min_precision or 0):
                words = f"adding '{kind(()).joiner} {new}' to the whole rule"
                yield Change(0, words, steps.with_part((0,), kind((whole, new))))


def _edit_for_recall(
    steps: EditableRule,
    edit_for: Callable[[Examples, Budget], _BestEdit],
    rows: Examples,
    request: Request,
    budget: Budget,
) -> _BestEdit:
    """By bisection on the cost of a false alarm, as `learn` meets such an aim. `rows` have their plain weights."""
    evaluator, bisection = Evaluator(rows.table), CostBisection(1.0)

    def counts_of(edit: _BestEdit) -> Confusion:
        accepted = evaluator.answers(edit.change.steps if edit.change else steps) == 1
        return Confusion.of_counts(tally_from(rows, accepted, []).weights)

    tried = []
    for done in range(_ROUNDS_FOR_RECALL):
        tried.append(edit_for(priced(rows, bisection.cost), budget.child(ample_share(_ROUNDS_FOR_RECALL - done))))
        counts = counts_of(tried[-1])
        bisection.move(is_enough=_meets(request, counts) or not counts.true_positives)
    tried += map(_BestEdit, _up_to_the_aim(steps, rows, request))
    return max(tried, key=lambda edit: _merit(request, counts_of(edit)))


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

    def edit_for(weighed: Examples, turn: Budget) -> _BestEdit:
        return _best_edit(steps, rules, weighed, labels, source, request, turn)

    if request.seeks_recall and task is not None:
        best = _edit_for_recall(steps, edit_for, BinaryTask(task.label).examples(batch), request, budget)
    else:
        best = edit_for(rows, budget)
    change, untried, fewest_rows = best
    versions = [steps, shortened, change.steps if change else steps]
    as_typed, as_shortened, as_edited = np.sum(list(source.map(partial(_counts, versions, task))), axis=0)
    review = Review(tuple(idle), str(shortened)) if idle and not as_shortened[1] else Review()
    review = replace(review, min_precision=request.min_precision, max_share=request.max_share)
    before, after = _confusion(as_typed), _confusion(as_edited)
    helps = _merit(request, after) > _merit(request, before) if request.seeks_recall else as_edited[0] < as_typed[0]
    if change is not None and helps:
        errors = amount(int(as_edited[0]), source.schema.weight_unit if task is None else task.unit)
        rates = (None, None) if task is None else (after.precision, after.recall)
        review = replace(review, edit=Edit(change.words, str(change.steps), errors, *rates))
    sampled = fewest_rows or (batch.table.rows if batch.table.rows < source.rows else None)
    return replace(review, untried=untried or source.schema.untried_columns > 0), sampled
