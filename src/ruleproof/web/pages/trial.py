"""A model against a new file."""

from dataclasses import replace
from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

import ruleproof
from ruleproof.api import questioning
from ruleproof.api.options import ReadingOptions
from ruleproof.errors import OptionError
from ruleproof.model.findings import has_rule
from ruleproof.report.evaluation import pictures_of
from ruleproof.runtime.runner import Progress
from ruleproof.web.choices import READING, Choices, settings_in
from ruleproof.web.files import uploaded
from ruleproof.web.pages.shared import Listed, back_to, drawn, fault_of, workspace
from ruleproof.web.workspace import AnyResult, Tested, Trial

pages = Blueprint("trial", __name__)


def _own_rule() -> AnyResult | None:
    shown = workspace().answer
    return shown.model if shown is not None and has_rule(shown.model) else None


@pages.get("/new-file")
def show() -> ResponseReturnValue:
    tested, figures = workspace().tested, None
    if tested is not None:
        evaluation = tested.evaluation
        figures = drawn(evaluation._page_blocks(), Listed.TRIAL, evaluation, pictures_of(evaluation))
    return render_template(
        "trial.html",
        trial=workspace().trial,
        tested=tested,
        figures=figures,
        has_own_rule=_own_rule() is not None,
        fault=fault_of("trial.show"),
        reading_settings=READING,
    )


def _tested(trial: Trial, own: AnyResult | None, progress: Progress) -> Tested:
    model = ruleproof.load(trial.saved.path) if trial.uses_saved and trial.saved is not None else own
    if model is None or (trial.uses_saved and trial.saved is None):
        raise OptionError("choose a saved model, which is a file such as model.json")
    if trial.file is None:
        raise OptionError("choose the new file")
    options = trial.choices.options(ReadingOptions)
    return Tested(model, trial, ruleproof.evaluate(model, trial.file.path, progress=progress, **options))


@pages.post("/new-file")
def run() -> ResponseReturnValue:
    space, own = workspace(), _own_rule()
    saved, file = (uploaded(request.files.getlist(name), space.private) for name in ("model", "table"))
    space.trial = trial = Trial(
        saved=saved or space.trial.saved,
        uses_saved=saved is not None or own is None or request.form.get("which") == "saved",
        file=file or space.trial.file,
        choices=Choices(settings=settings_in(request.form)),
    )

    def keep(tested: Tested) -> None:
        model, evaluation = tested.model, tested.evaluation
        was_made_here = not trial.uses_saved or model.text in space.rules_found
        if was_made_here or model.withheld == questioning.SEEN:
            tested = replace(tested, evaluation=space.rows_seen.judged(evaluation, model.text))
        if evaluation._source is not None:
            space.rows_seen.add(evaluation._source, model.text)
        space.tested = tested

    space.tested = None
    space.start("Testing the rule", partial(_tested, trial, own), keep, page="trial.show", form="trial.show")
    return back_to("progress.show")
