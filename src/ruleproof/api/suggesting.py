"""`suggest` and `identify`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from ruleproof.api import options as given
from ruleproof.api.learning import learn_from
from ruleproof.api.options import SearchOptions
from ruleproof.api.questions import opened
from ruleproof.api.result import MultiResult, Result
from ruleproof.errors import DataError, NoRuleFits, OptionError, TooManyCombinations
from ruleproof.manual import with_options_listed
from ruleproof.model.answers import Row, Suggestion
from ruleproof.model.rules import Rule
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.selection.question import Question
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource, joined_batches
from ruleproof.sources.listing import input_files
from ruleproof.sources.memory import MemorySource
from ruleproof.sources.reopening import codes_among, unlabelled, values_as_given
from ruleproof.table.alone import standing_alone
from ruleproof.table.batches import Purpose
from ruleproof.table.examples import Examples
from ruleproof.table.label_names import Label, find_label
from ruleproof.table.labels import negative_label
from ruleproof.table.original_values import OriginalValues
from ruleproof.table.places import Places
from ruleproof.table.schema import Batch, Relations
from ruleproof.table.table import Cell, Column, Kind, Table, stacked


def _plain_value(column: Column, cell: Cell) -> bool | int | float | str | None:
    if cell is None:
        return None
    if column.kind is Kind.BOOLEAN:
        return bool(cell)
    return column.text(cell) if column.kind is Kind.DATE or column.levels else cell


def _as_row(table: Table, originals: OriginalValues) -> Row:
    cells = ((column, table.cell_list(column.name)[0]) for column in table.columns)
    return {column.name: originals.get(column.name, {}).get(cell, _plain_value(column, cell)) for column, cell in cells}


class _Inputs(NamedTuple):
    source: RowSource
    positive: Label
    request: Request
    pool: Table | None
    originals: OriginalValues


def _inputs(data: Any, target: Any, pool: Any, options: SearchOptions) -> _Inputs:
    """A few labelled rows may not show that a column holds versions, where the pool does."""
    source, positive, request = opened(data, target, options)
    resources = given.resources(options)
    if pool is None:
        return _Inputs(source, positive, request, None, values_as_given(data, source.schema, resources))
    roles = given.roles(None, options)
    if codes := [name for name in codes_among(pool, source.schema, resources) if name not in roles.ordered]:
        source, positive, request = opened(data, target, {**options, "categorical": [*roles.categorical, *codes]})
    schema = replace(source.schema, reading=replace(source.schema.reading, respells=False))  # -o is not -O
    rows = stacked(list(unlabelled(pool, schema, schema.columns, resources, Purpose(uses={})).tables))
    return _Inputs(source, positive, request, rows, values_as_given(pool, schema, resources))


def _suggest(inputs: _Inputs, options: SearchOptions) -> tuple[Suggestion, Table | None]:
    from ruleproof.queries import suggest as analysis

    source, positive, request, pool, given_values = inputs
    if request.best_fit or request.max_errors:
        raise OptionError(
            "suggestions rest on rules that fit exactly, so they take no --best-fit, --max-errors or --min-precision"
        )
    budget = given.budget(options)
    search = partial(analysis.suggest, Question.of(source, positive, request), pool, budget)
    answer, query = runner.run(search, budget, options.get("progress"))
    negative = negative_label(source.schema.labels, positive)
    suggestion = Suggestion(
        answer.problem.rule_class.name, positive, negative, answer.rule, query.determined, notes=tuple(source.notes)
    )
    if query.row is None:
        return suggestion, None
    position = None if pool is None else int(query.row.positions[0])
    return replace(
        suggestion,
        row=_as_row(query.row, given_values),
        position=position,
        place=None if position is None else query.row.places.name(position),
        accepting=query.accepting,
        rejecting=query.rejecting,
    ), query.row


@with_options_listed(SearchOptions.__annotations__)
def suggest(data: Any, target: Any = None, *, pool: Any = None, **options: Unpack[SearchOptions]) -> Suggestion:
    """The most informative row to label next, from `pool` or else composed from the columns' values."""
    return _suggest(_inputs(data, target, pool, options), options)[0]


@dataclass(frozen=True)
class Identification:
    """`result` is learned from the first rows and then those in `asked`, each with whether it was positive."""

    result: Result | MultiResult
    determined: bool
    asked: tuple[tuple[Row, bool], ...]


def _is_positive(answer: object, known: list[Label]) -> bool:
    """`known` are the positive label, the negative one, and then any others."""
    if isinstance(answer, bool | np.bool_) and not isinstance(known[0], bool):
        return bool(answer)
    if (place := find_label(known, answer)) is None and not str(known[1]).startswith("not "):
        raise DataError(f"the labelling function returned {answer!r}, which is not one of the labels")
    return place == 0


class _Interview:
    """The labelled rows, which grow with each question."""

    def __init__(self, inputs: _Inputs, label: Callable[[Row], object], most_labels: int) -> None:
        source, self.inputs, self._label, self._most_labels = inputs.source, inputs, label, most_labels
        self.asked = list[tuple[Row, bool]]()
        negative = negative_label(source.schema.labels, inputs.positive)
        self._known = list(dict.fromkeys([inputs.positive, negative, *source.schema.labels]))
        # Rows are asked for, in no order.
        self._schema = replace(source.schema, relations=Relations(independent=True), labels=(negative, inputs.positive))
        batch = source.first_rows(source.rows)
        batch = replace(batch, table=replace(batch.table, origin=0, places=Places())) if len(source.left_out) else batch
        self.batch = replace(batch, labels=(batch.labels == source.task(inputs.positive).label).astype(np.int8))

    @property
    def may_ask(self) -> bool:
        return len(self.asked) < self._most_labels

    def source_of(self, table: Table) -> MemorySource:
        counts = (int((self.batch.labels == 0).sum()), int(self.batch.labels.sum()))
        return MemorySource(
            replace(self.batch, table=table), replace(self._schema, columns=table.columns, counts=counts)
        )

    def ask(self, row: Table) -> bool:
        values = _as_row(row, self.inputs.originals)
        self.asked.append((values, is_positive := _is_positive(self._label(values), self._known)))
        columns = tuple(column._replace(has_missing=bool(row.missing(column.name).any())) for column in row.columns)
        batch = joined_batches(
            [self.batch, Batch(replace(row, columns=columns), np.array([is_positive], np.int8), None)]
        )
        self.batch = replace(batch, table=replace(batch.table, origin=0, places=Places()))
        return is_positive


def _survives(rule: Rule, interview: _Interview) -> bool:
    """Whether all the rows that could refute it were asked about, and got its labels."""
    from ruleproof.queries.hunting.challenging import Challenger

    batch, inputs = interview.batch, interview.inputs
    labelled = Examples(batch.table, batch.labels == 1, np.ones(batch.table.rows, np.int64))
    rows = Challenger(rule, labelled, inputs.pool, inputs.request.seed).rows()
    while (row := runner.run(partial(next, rows, None), budget := Budget())) is not None:
        if budget.interrupted:
            raise KeyboardInterrupt
        if not interview.may_ask or interview.ask(row) != rule.evaluate(row)[0]:
            return False
    return True


def _is_determined(interview: _Interview, options: SearchOptions) -> bool:
    inputs = interview.inputs._replace(request=replace(interview.inputs.request, prefer="any"))
    while True:
        try:
            suggestion, row = _suggest(inputs._replace(source=interview.source_of(interview.batch.table)), options)
        except NoRuleFits:
            if not interview.asked:
                raise
            return False
        if row is None:
            try:
                return suggestion.determined and _survives(suggestion.rule, interview)
            except TooManyCombinations:
                return False
        if not interview.may_ask:
            return False
        interview.ask(row)


@with_options_listed(SearchOptions.__annotations__)
def identify(
    data: Any,
    target: Any = None,
    *,
    label: Callable[[Row], object],
    pool: Any = None,
    max_labels: int = 1000,
    **options: Unpack[SearchOptions],
) -> Identification:
    """Ask `label` about suggested rows until one rule of the class is left, and then about rows that could refute it.

    It is given the values as they stand in `data` or `pool`, and returns a label, or whether the row is positive.
    """
    inputs = _inputs(data, target, pool, options)
    if inputs.request.rule_class is None or inputs.source.schema.weight is not None:
        raise OptionError("identify needs a rule_class, such as 'conjunction', and takes no weights")
    interview = _Interview(inputs, label, max_labels)
    determined = _is_determined(interview, options)
    source = interview.source_of(standing_alone(interview.batch.table))  # without the categories that only the pool has
    source.files = input_files(data, pool)
    return Identification(
        learn_from(source, inputs.positive, inputs.request, options), determined, tuple(interview.asked)
    )
