"""What can be taken away. Each file is written by the call that the command line makes."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from flask import Blueprint, render_template, request, send_file
from flask.typing import ResponseReturnValue
from markupsafe import escape

from ruleproof.api.options import CheckOptions, LearnOptions, ReadingOptions
from ruleproof.errors import RuleproofError
from ruleproof.export.predicted import predicted_csv
from ruleproof.model.findings import has_rule
from ruleproof.model.row_sets import Among, Rows
from ruleproof.runtime.files import write_atomically
from ruleproof.runtime.scratch import Scratch
from ruleproof.web.pages.pictures import DRAWING
from ruleproof.web.pages.shared import Listed, answer, as_linked, back_to, mark_of, rows_address, stale, workspace
from ruleproof.web.workspace import Answer, AnyResult

pages = Blueprint("downloads", __name__)
_DIALECTS = {
    "": "Standard SQL",
    "bigquery": "BigQuery",
    "duckdb": "DuckDB",
    "mysql": "MySQL or MariaDB",
    "postgresql": "PostgreSQL",
    "snowflake": "Snowflake",
    "sqlite": "SQLite",
    "sqlserver": "SQL Server",
}


def sent(name: str, write: Callable[[str], None]) -> ResponseReturnValue:
    """It is written whole before any is sent, so that a failure is a message and never half a file."""
    folder = Scratch(workspace().private)
    write(path := os.path.join(folder.path, name))
    return send_file(path, as_attachment=True, conditional=False)


def _command(shown: Answer) -> str:
    asked, model = shown.question, shown.model
    if model is shown.found:
        return asked.choices.command(["learn"], [asked.file.name], LearnOptions)
    return asked.choices.command(["check"], [model.export("text"), asked.file.name], CheckOptions)


def _sql(shown: Answer) -> tuple[str | None, RuleproofError | None]:
    """And why it is refused, which is still said once the changes are accepted."""
    export = partial(shown.model.export, "sql", dialect=shown.dialect or None)
    try:
        return export(), None
    except RuleproofError as refusal:
        with suppress(RuleproofError), warnings.catch_warnings(action="ignore"):
            return export(accept_changes=shown.accepts_changes), refusal
        return None, refusal


@pages.get("/take-away")
def show() -> ResponseReturnValue:
    shown = answer()
    sql, refusal = _sql(shown)
    return render_template(
        "downloads.html",
        answer=shown,
        has_rule=has_rule(shown.model),
        sql=sql and escape(sql),
        refusal=refusal,
        dialects=_DIALECTS,
        command=escape(_command(shown)),
        flagged=rows_address(
            Listed.FLAGGED, Rows.of(Among.ALL, shown.cutoff_at), "rows.download", of=mark_of(shown.found)
        ),
        mark=mark_of(shown.model),
    )


@pages.post("/take-away")
def choose_dialect() -> ResponseReturnValue:
    answer().dialect = request.form.get("dialect", "")
    answer().accepts_changes = "accept_changes" in request.form
    return back_to("downloads.show")


@pages.get("/model.json")
def model() -> ResponseReturnValue:
    return sent("model.json", as_linked(answer().model).save)


@pages.get("/rule.sql")
def sql() -> ResponseReturnValue:
    as_linked(answer().model)
    text, refusal = _sql(answer())
    if text is None:
        raise refusal or stale()
    return sent("rule.sql", lambda path: write_atomically(path, f"{text}\n"))


@pages.get("/report.html")
def report() -> ResponseReturnValue:
    with DRAWING:
        return sent("report.html", as_linked(answer().model).report)


@pages.get("/segments.html")
def segments_report() -> ResponseReturnValue:
    if (found := workspace().segments) is None:
        raise stale()
    with DRAWING:
        return sent("segments.html", found[1].report)


@pages.get("/new-file.html")
def trial_report() -> ResponseReturnValue:
    if (tested := workspace().tested) is None:
        raise stale()
    with DRAWING:
        return sent("new-file.html", tested.evaluation.report)


def _predictions(model: AnyResult, path: str, options: dict[str, Any]) -> ResponseReturnValue:
    def lines() -> Iterator[str]:
        parts = model.predictions(path, explain=True, risk=model.risk_model is not None, **options)
        return (predicted_csv(part, model.schema, with_header=at == 0) for at, part in enumerate(parts))

    return sent("predictions.csv", lambda output: write_atomically(output, lines()))


@pages.get("/predictions.csv")
def predictions() -> ResponseReturnValue:
    return _predictions(as_linked(answer().model), answer().question.file.path, {})


@pages.get("/new-file/predictions.csv")
def trial_predictions() -> ResponseReturnValue:
    if (tested := workspace().tested) is None or tested.trial.file is None:
        raise stale()
    options = tested.trial.choices.options(ReadingOptions) | {"accept_changes": "accept_changes" in request.args}
    return _predictions(tested.model, tested.trial.file.path, options)
