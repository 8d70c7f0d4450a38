"""What `learn` returns: the frozen outcome, with the ways to use it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, Unpack, cast

import numpy as np

from ruleproof.api import applying
from ruleproof.api import options as given
from ruleproof.api.options import ReadingOptions
from ruleproof.api.pictures import figures_of, main_figure
from ruleproof.api.row_listing import exceptions_csv
from ruleproof.errors import DataError, OptionError
from ruleproof.export import formats as exports
from ruleproof.families.scorecards.risks import risks_of
from ruleproof.model.answers import Predictions
from ruleproof.model.findings import (
    Finding,
    Fingerprint,
    LabelsFinding,
    LabelsOutcome,
    Model,
    Outcome,
    findings_in,
    rules_in,
)
from ruleproof.model.risk import Risk
from ruleproof.queries.monitoring.portrait import with_portrait
from ruleproof.report import html
from ruleproof.report.learned import outcome_blocks
from ruleproof.report.shared import shared_page
from ruleproof.report.witness import with_cells
from ruleproof.runtime import runner
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.files import check_holds_no_table, check_is_no_input, check_is_no_table, write_atomically
from ruleproof.sources.base import RowSource
from ruleproof.sources.listing import input_files
from ruleproof.sources.reopening import reopen_source, unlabelled
from ruleproof.table.batches import Purpose
from ruleproof.table.numbers import Array
from ruleproof.table.raw import RawTable
from ruleproof.table.readers import is_path
from ruleproof.table.roles import with_missing_resolved
from ruleproof.table.schema import Schema

_PREDICTED_ROWS = 100_000  # of a file at a time, as text costs far more memory than cells
_MODEL_START, _PAGE_START, _EXCEPTIONS_START = rb'\{\s*"format"', rb"<", rb"_*place,"
_LATER_FINGERPRINT = "_later_fingerprint"


class ModelMethods:
    """The methods of both kinds of result. One fresh from `learn` remembers its table, for pictures and abstaining."""

    _source: RowSource | None = None

    @property
    def _model(self) -> Model:
        return cast(Model, self)

    def __getattr__(self, name: str) -> Any:
        """The fingerprint of a streamed table is taken when it is first asked for."""
        if name != "fingerprint" or _LATER_FINGERPRINT not in vars(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return vars(self).setdefault(name, vars(self)[_LATER_FINGERPRINT]())

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self._model)}

    def _schema(self, options: ReadingOptions) -> Schema:
        given.check_names(options, ReadingOptions)
        schema = self._model.schema
        reading = given.reading(options, schema.reading)
        if reading.missing_in != schema.reading.missing_in:
            reading = with_missing_resolved(reading, RawTable(list(schema.names), [], 0))
        return replace(schema, reading=reading)

    def _reopen(self, data: Any, target: Any, weight: Any, options: ReadingOptions, group: Any = None) -> RowSource:
        """The table that the model was learned from."""
        schema = self._schema(options)
        roles = given.labelled_roles(schema, target, schema.weight if weight is None else weight)
        roles = replace(roles, group=given.role(group, "groups"))
        return reopen_source(data, schema, roles, given.resources(options), Purpose())

    def _training(self, training: Any, options: ReadingOptions) -> RowSource:
        if training is None:
            if self._source is None:
                raise OptionError(
                    "this needs the table that the model was learned from; pass it as --training (training=)"
                )
            return self._source
        data, target = training if isinstance(training, tuple) and len(training) == 2 else (training, None)
        source = self._reopen(data, target, None, options)
        if not source.has_fingerprint(self._model.fingerprint):
            raise DataError("the training table is not the one that the model was learned from")
        return source

    def _check_is_no_input(self, path: str | os.PathLike[str], output_start: bytes, training: Any = None) -> None:
        table = training[0] if isinstance(training, tuple) and training else training
        inputs = [*(self._source.files if self._source else ()), *input_files(table)]
        check_is_no_input(path, inputs)
        if not inputs:
            check_holds_no_table(path, output_start)

    def predictions(
        self,
        data: Any,
        *,
        explain: bool = False,
        risk: bool = False,
        abstain: bool = False,
        training: Any = None,
        time_limit: float = 60,
        accept_changes: bool = False,
        **options: Unpack[ReadingOptions],
    ) -> Iterator[Predictions]:
        """Labels with identifiers, explanations, risks and notes, a part at a time, so that any size of table fits."""
        model, schema, resources = self._model, self._schema(options), given.resources(options)
        if abstain and schema.untried_columns:
            raise OptionError("this sparse table has too many columns to ask whether all rules agree")
        source = self._training(training, {}) if abstain else None
        schema = schema if source is None else replace(schema, columns=source.schema.columns)
        columns = applying.used_columns(model, with_risks=risk)
        seconds_left = given.seconds(time_limit) if abstain else 0.0  # for settling all parts, but not for reading them
        purpose = applying.on_new_rows(model, accept_changes=accept_changes, with_risks=risk)
        tables, reading_notes = unlabelled(data, schema, schema.columns if abstain else columns, resources, purpose)
        for whole in tables:
            notes, reading_notes = [*reading_notes, *applying.novelty_notes(schema, whole)], []
            step = _PREDICTED_ROWS if source is None and is_path(data) else whole.rows
            for table in (whole.take(slice(start, start + step)) for start in range(0, whole.rows, step)):
                labels = applying.labels_for(model, table)
                if source is not None:
                    from ruleproof.queries import abstaining

                    budget = Budget(seconds_left, jobs=resources.jobs)
                    settle = partial(abstaining.sure_rows, model, source, table, budget)
                    sure, late = runner.run(settle, budget, resources.progress)
                    seconds_left = 0.0 if budget.interrupted else budget.seconds_left
                    labels = np.where(sure, labels.astype(object), abstaining.UNCERTAIN)
                    notes += late
                identifiers = None if table.identifiers is None else np.array(table.identifiers.to_pylist(), object)
                explanations = applying.explanations(model, table) if explain else None
                risks = applying.risks_for(model, table, explain=explain) if risk else None
                yield Predictions(labels, identifiers, explanations, tuple(notes), risks)
                notes = []

    def predict(
        self,
        data: Any,
        *,
        abstain: bool = False,
        training: Any = None,
        time_limit: float = 60,
        accept_changes: bool = False,
        **options: Unpack[ReadingOptions],
    ) -> Array:
        """The user's own label for each row. With `abstain`, "uncertain" where fitting rules of the class disagree.

        A column that is plainly not what it was, such as one in another unit, is refused unless `accept_changes`.
        """
        parts = self.predictions(
            data, abstain=abstain, training=training, time_limit=time_limit, accept_changes=accept_changes, **options
        )
        return np.concatenate([part.labels for part in parts])

    def predict_proba(self, data: Any, *, accept_changes: bool = False, **options: Unpack[ReadingOptions]) -> Array:
        """Each row's chance of each label: negative then positive, or in the order of `labels`.

        They come from the risk model. Where there is none, they are smoothed shares of the training rows.
        """
        parts = self.predictions(data, risk=True, accept_changes=accept_changes, **options)
        return np.concatenate([part.risks.chances for part in parts if part.risks is not None])

    def explain(self, data: Any, *, accept_changes: bool = False, **options: Unpack[ReadingOptions]) -> list[str]:
        """For each row, the term that fired, or the nearest one and the conditions that failed."""
        parts = self.predictions(data, explain=True, accept_changes=accept_changes, **options)
        return [text for part in parts for text in part.explanations or ()]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON. It holds no cells of single rows, and no values of columns that no rule uses."""
        from ruleproof.modelfile import storage

        check_is_no_table(path)
        self._check_is_no_input(path, _MODEL_START)
        storage.save(self._model, path)

    def to_dict(self) -> dict[str, Any]:
        """What `learn --json` prints."""
        from ruleproof.modelfile import storage

        summary = storage.to_summary(self._model)
        for finding, document in zip(findings_in(self._model), summary.get("labels", [summary]), strict=True):
            if risks := risks_of(finding):
                document["risks"] = [risk._asdict() for risk in risks]
        return summary

    def export(self, to: str, *, dialect: str | None = None, risk: bool = False, accept_changes: bool = False) -> str:
        """The rule as sql, python, pla or text. With `risk`, the SQL or Python gives the risk instead of the label.

        Code that could select other rows than `predict` is refused. With `accept_changes` that is only a warning.
        """
        to = given.one_of("export format", to, ["sql", "python", "pla", "text"])
        applying.check_is_whole(self._model)
        if risk and to not in ("sql", "python"):
            raise OptionError("the risk is exported as sql or python")
        if to == "sql":
            from ruleproof.export.sql import risk_to_sql, to_sql

            return (risk_to_sql if risk else to_sql)(self._model, dialect).unless_refused(accept_changes=accept_changes)
        if dialect is not None:
            raise OptionError("only SQL has a dialect")
        if to == "python":
            from ruleproof.export.python import risk_to_python, to_python

            return (risk_to_python if risk else to_python)(self._model).unless_refused(accept_changes=accept_changes)
        return exports.to_pla(self._model) if to == "pla" else exports.to_text(self._model)

    def write_exceptions(self, path: str | os.PathLike[str], training: Any = None) -> None:
        """Write every training row that the rule gets wrong, with its place, as CSV."""
        self._check_is_no_input(path, _EXCEPTIONS_START, training)
        write_atomically(path, exceptions_csv(self._model, self._training(training, {})))

    def _rows_to_draw(self, training: Any) -> RowSource | None:
        return self._source if training is None else self._training(training, {})

    def plot(self, training: Any = None) -> Any:
        """A matplotlib figure. A loaded model needs the `training` table to draw the rows."""
        if (figure := main_figure(self._model, self._rows_to_draw(training))) is None:
            raise OptionError("a loaded model has no rows to draw; pass the table as training=")
        return figure

    def report(self, path: str | os.PathLike[str], training: Any = None, *, show_rows: bool = False) -> None:
        """Write one self-contained HTML page. It names rows by place, and has their cells only if `show_rows`."""
        from ruleproof.modelfile.sharing import to_share

        check_is_no_table(path)
        self._check_is_no_input(path, _PAGE_START, training)
        source = self._training(training, {}) if show_rows else self._rows_to_draw(training)
        model = with_cells(self._model, source) if show_rows and source else to_share(self._model)
        figures = figures_of(model, source, show_rows=show_rows)
        write_atomically(path, html.page(shared_page(model).blocks, figures, f"A rule for {model.target}"))

    def __str__(self) -> str:
        from ruleproof.report.terminal import plain

        return plain(outcome_blocks(self._model))

    def _repr_html_(self) -> str:
        try:
            figures = figures_of(self._model, self._source, show_rows=True)
        except OptionError:  # without matplotlib, the text alone
            figures = {}
        return html.fragment(outcome_blocks(self._model), figures)


class Result(ModelMethods, Outcome):
    """The verdict, rule and evidence for one positive label."""

    @property
    def risks(self) -> tuple[Risk, ...]:
        """Of a scorecard: each `total`, its `risk`, and the `rows` and `positives` that have it."""
        return risks_of(self)

    def __repr__(self) -> str:
        return f"<Result {self.verdict} {self.rule_class}: {(self.text or 'no rule')[:200]}>"


class MultiResult(ModelMethods, LabelsOutcome):
    """One rule for each label, in `labels`."""

    def __repr__(self) -> str:
        return f"<MultiResult {self.target}: {len(self.labels)} labels, {self.errors} errors>"


def as_result(model: Model) -> Result | MultiResult:
    kind = Result if isinstance(model, Outcome) else MultiResult
    return kind(**{field.name: getattr(model, field.name) for field in fields(model)})


def fresh_result(
    finding: Finding | LabelsFinding,
    source: RowSource,
    notes: Sequence[str],
    digest: Fingerprint | None = None,
) -> Result | MultiResult:
    """`digest` is the table's, if it has been taken."""
    used, graded = (
        {name for rule in rules_in(finding, with_risks=with_risks) for name in rule.columns}
        for with_risks in (False, True)
    )

    def take(rows: RowSource) -> Fingerprint:
        return with_portrait(used, graded, rows, digest or rows.fingerprint())

    fingerprint = source.later_fingerprint(take) or take(source)
    kind: Any = Result if isinstance(finding, Finding) else MultiResult
    result: Result | MultiResult = kind(
        **vars(finding), schema=source.schema, fingerprint=fingerprint, notes=tuple(notes)
    )
    vars(result)["_source"] = source
    if not isinstance(fingerprint, Fingerprint):
        vars(result)[_LATER_FINGERPRINT] = vars(result).pop("fingerprint")
    return result
