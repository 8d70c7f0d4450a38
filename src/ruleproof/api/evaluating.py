"""`evaluate`: a model on later rows."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from ruleproof.api import options as given
from ruleproof.api.applying import answers, chances_of, count_by_label_and_rule, on_new_rows, used_columns
from ruleproof.api.options import EvaluateOptions
from ruleproof.api.result import MultiResult, Result
from ruleproof.api.row_sets import Answering
from ruleproof.api.tables_kept import KeepsItsTable
from ruleproof.errors import DataError, OptionError, listing
from ruleproof.export.formats import rules_in_order
from ruleproof.guarantees.occam import test_bound
from ruleproof.guarantees.outcomes import Classifier, outcomes_of
from ruleproof.guarantees.promising import Behaviour, Promise
from ruleproof.guarantees.rates import with_rates
from ruleproof.guarantees.refuting import independent_rows, is_refuted
from ruleproof.model.amounts import amount
from ruleproof.model.answers import Evaluation
from ruleproof.model.findings import Confusion
from ruleproof.model.portrait import Baseline
from ruleproof.queries.monitoring.drift import counts_for_drift, drift_of
from ruleproof.queries.monitoring.overlap import overlaps, sketch_of_rows
from ruleproof.queries.monitoring.risks import RiskFigures, risk_figures
from ruleproof.queries.monitoring.subtotals import subtotals
from ruleproof.report import html
from ruleproof.report.evaluation import evaluation_blocks, evaluation_figures
from ruleproof.report.plain_words import for_any_reader
from ruleproof.runtime.files import check_is_no_input, check_is_no_table, write_atomically
from ruleproof.selection.risk_fitting import GradedLabels
from ruleproof.sources.base import RowSource
from ruleproof.sources.fingerprint import probes_in
from ruleproof.sources.listing import input_files
from ruleproof.sources.opening import Resources
from ruleproof.sources.related import compared_columns
from ruleproof.sources.reopening import Gathered, gathered, reopen_source, unlabelled
from ruleproof.table.batches import Purpose
from ruleproof.table.numbers import Array
from ruleproof.table.roles import Roles
from ruleproof.table.schema import Batch, Schema
from ruleproof.table.table import Column, Kind
from ruleproof.views.blocks import Block


class Evaluated(KeepsItsTable, Evaluation):
    """How a model fares on later rows. The keys of `evaluate --json` are its attributes."""

    def _page_blocks(self) -> list[Block]:
        return for_any_reader(evaluation_blocks(self, whole=True))

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained HTML page."""
        check_is_no_table(path)
        check_is_no_input(path, self._files)
        write_atomically(path, html.page(self._page_blocks(), evaluation_figures(self), "The model on new rows"))

    def __str__(self) -> str:
        from ruleproof.report.terminal import plain

        return plain(evaluation_blocks(self))


def _no_labels(rows: Gathered, schema: Schema) -> str:
    lacking = [name for name in schema.label_names if rows.outline.find(name) is None]
    return f"the table lacks the label column {listing(lacking)}"


class _Test:
    def __init__(
        self, result: Result | MultiResult, rows: Gathered, schema: Schema, roles: Roles, resources: Resources
    ) -> None:
        self.result = result
        self.rows = rows
        self.schema = schema  # the model's, with the options for reading these rows
        self.roles = roles
        self.resources = resources
        lacking = [each.name for each in used_columns(result, with_risks=True) if rows.outline.find(each.name) is None]
        self.has_risks = not lacking
        self.used = used_columns(result, with_risks=self.has_risks)
        self.notes = [f"the table lacks {listing(lacking)}, so the risk model is not judged"] if lacking else []

    def source(self, by: str | None) -> RowSource:
        """With the model's other columns too if they can be read, as they tell copies and rows that were learned from.

        A model of one label knows the other from its answers.
        """
        schema, result = self.schema, self.result
        unseen = [label for label in answers(result) if len(schema.labels) == 1 and label not in schema.labels]
        relations = replace(schema.relations, has_copies=False)
        schema = replace(schema, labels=(*schema.labels, *unseen), relations=relations)
        purpose = replace(
            on_new_rows(result, accept_changes=True, with_risks=self.has_risks),
            has_known_labels=True,
            checks_unused=False,
            also_read=by,
        )
        compared = {name for name in compared_columns(schema) if self.rows.outline.find(name) is not None}
        columns = tuple(
            each for each in schema.columns if each in self.used or (each.name in compared and not each.level_order)
        )
        if columns != self.used:
            with suppress(DataError):
                return reopen_source(self.rows, replace(schema, columns=columns), self.roles, self.resources, purpose)
        return reopen_source(self.rows, replace(schema, columns=self.used), self.roles, self.resources, purpose)

    def _is_training_table(self, source: RowSource) -> bool:
        """A table with as many rows of each label counts as the training table, unless its cells show otherwise."""
        result, fingerprint = self.result, self.result.fingerprint
        if source.rows != result.rows:
            return False
        counts = count_by_label_and_rule(source.narrowed(()), [], weighted=False)[: len(result.schema.counts), 0]
        if tuple(counts.tolist()) != result.schema.counts:
            return False
        roles = Roles(self.roles.target, None if fingerprint.probes else result.schema.weight)
        try:
            whole = reopen_source(self.rows, self.schema, roles, self.resources, Purpose())
            if not fingerprint.probes:
                return whole.has_fingerprint(fingerprint)
            return set().union(*whole.map(partial(probes_in, fingerprint))) == set(fingerprint.probes)
        except DataError:  # it lacks the weights, or a column that the rule does not use
            return True

    def _overlap(self, source: RowSource) -> str | None:
        """What was learned from, in words. Rows are compared by as many columns as both tables have."""
        sketches = self.result.fingerprint.sketches
        if self._is_training_table(source):
            return "these rows cannot be told from those that the rule was learned from"
        if (of_rows := sketch_of_rows(sketches, source)) is not None and overlaps(of_rows, source):
            return "some of these rows are among those that the rule was learned from"
        group = source.schema.relations.group
        is_same_group = group is not None and (
            self.roles.group is not None or self.rows.outline.find(self.result.group or "") is not None
        )
        if is_same_group and any(overlaps(sketch, source) for sketch in sketches if not sketch.columns):
            return "some of these units are among those that the rule was learned from"
        return None

    def _classifier(self, source: RowSource) -> Classifier:
        places = [source.task(label).label for label in answers(self.result)]
        lines = tuple(zip(places, (rule for _, rule in rules_in_order(self.result)), strict=False))
        return Classifier(lines, places[-1] if isinstance(self.result, MultiResult) else None, by_weight=True)

    def _confusion_in_units(self, source: RowSource) -> dict[str, dict[str, int]]:
        """By label, then by answer."""
        said = Answering.of(self.result, source.schema)
        confusion = {label: dict.fromkeys(said.names, 0) for label in said.names}
        counts = count_by_label_and_rule(source, said.rules, weighted=True)
        for label, by_answer in zip(said.of_label.tolist(), counts.tolist(), strict=False):
            for answer, units in zip(said.of_firing.tolist(), by_answer, strict=True):
                confusion[said.names[label]][said.names[answer]] += units
        return confusion

    def _risk_figures(self, source: RowSource) -> RiskFigures:
        if not self.has_risks:
            return RiskFigures()
        positive = source.task(self.result.positive).label if isinstance(self.result, Result) else None
        return risk_figures(partial(chances_of, self.result), GradedLabels.of(source.schema, positive), source)

    def without_labels(self) -> Evaluation:
        baselines = self.result.fingerprint.baselines
        purpose = on_new_rows(self.result, accept_changes=True, with_risks=self.has_risks)
        tables, notes = unlabelled(self.rows, self.schema, self.used, self.resources, purpose)
        drift = drift_of(
            self.used, baselines, [counts_for_drift(self.used, baselines, table, None) for table in tables]
        )
        lack = f"{_no_labels(self.rows, self.schema)}, so only the drift is given"
        return Evaluation(rows=self.rows.outline.rows, drift=drift, notes=(lack, *notes))

    def with_labels(self, source: RowSource, by: str | None, confidence: float) -> Evaluation:
        promised, baselines = self.result.guarantee, self.result.fingerprint.baselines
        schema, classifier, narrow = (
            source.schema,
            self._classifier(source),
            source.narrowed([each.name for each in self.used]),
        )
        behaviour, total = (
            Behaviour(replace(classifier, by_weight=False), source),
            outcomes_of(classifier, source).total,
        )
        rows, errors, positives, misses, _, false_alarms = (int(figure.sum()) for figure in total)
        counts = Confusion(positives - misses, false_alarms, misses, rows - positives - false_alarms)
        is_of_one_label, overlap = isinstance(self.result, Result), self._overlap(source)
        promise = Promise(withheld=overlap)
        if schema.weight is None and overlap is None:
            bound = test_bound(errors, rows, confidence)
            promise = behaviour.promise([with_rates(bound, counts) if is_of_one_label else bound], errors)
        is_kept = (
            None
            if promised is None
            else not is_refuted(promised, total, independent_rows(promised, behaviour), confidence)
        )
        by = by and next((column.name for column in schema.columns if self.rows.outline.spelled(column.name) == by), by)
        return Evaluation(
            rows=source.rows,
            errors=amount(errors, schema.weight_unit),
            accuracy=1 - errors / rows,
            confusion={
                label: {answer: amount(units, schema.weight_unit) for answer, units in row.items()}
                for label, row in self._confusion_in_units(narrow).items()
            },
            precision=counts.precision if is_of_one_label else None,
            recall=counts.recall if is_of_one_label else None,
            **self._risk_figures(narrow)._asdict(),
            guarantee=promise.guarantee,
            withheld=promise.withheld,
            weight=schema.weight,
            group=schema.relations.group,
            time=schema.relations.time_name,
            overlap=overlap is not None,
            promised=promised,
            promise_kept=is_kept,
            drift=drift_of(self.used, baselines, list(narrow.map(partial(_counts_for_drift, self.used, baselines)))),
            by_column=by,
            by=None if by is None else subtotals(classifier, source, by),
            notes=(*source.notes, *self.notes),
            relations=schema.relations,
        )


def _counts_for_drift(columns: Sequence[Column], baselines: Sequence[Baseline], batch: Batch) -> list[Array]:
    return counts_for_drift(columns, baselines, batch.table, batch.weights)


def _roles(schema: Schema, target: Any, weight: Any, options: EvaluateOptions) -> Roles:
    """What was said of the rows when the model was learned still holds, unless something else is said now."""
    roles = given.related(given.labelled_roles(schema, target, weight), options)
    is_unsaid = roles.group is None and roles.time is None
    times = (roles.time, schema.relations.time_name)
    features = (each for each in schema.columns if each.kind is not Kind.DATE and each.name not in times)
    no_units = tuple(column.name for column in features if not column.stem_parts)
    return replace(
        roles, independent=roles.independent or (is_unsaid and schema.relations.independent), categorical=no_units
    )


def evaluate(
    result: Result | MultiResult,
    data: Any,
    target: Any = None,
    *,
    sample_weight: Any = None,
    by: str | None = None,
    confidence: float = 0.95,
    **options: Unpack[EvaluateOptions],
) -> Evaluated:
    """Count a model's errors on later rows, bound its error on further ones, and say how its columns have drifted.

    Rows weigh as in `sample_weight`, or else as in the model's weight column if the table has it. `by` names a column,
    for whose values or months the figures are given too. `group`, `time` and `independent` are as for `learn`.
    A table with no label column gets only the drift.
    """
    given.check_names(options, EvaluateOptions)
    confidence, resources = given.share("confidence", confidence), given.resources(options)
    schema = result._schema(given.reading_options(options))
    roles = _roles(schema, target, sample_weight, options)
    rows = gathered(data, replace(schema, columns=used_columns(result)), roles, resources)
    test, source = _Test(result, rows, schema, roles, resources), None
    if target is not None or all(rows.outline.find(name) is not None for name in schema.label_names):
        by = None if by is None else rows.outline.spelled(by)
        source = test.source(by)
        found = test.with_labels(source, by, confidence)
    elif by is None:
        found = test.without_labels()
    else:
        raise OptionError(f"--by needs labels, and {_no_labels(rows, schema)}")
    evaluated = Evaluated(**vars(found))
    evaluated._keep(input_files(data), source)
    return evaluated
