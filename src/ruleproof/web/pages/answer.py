"""The rule, how well it does and how far to trust it, with its size and the cut-off to move."""

from dataclasses import replace

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from ruleproof.model.row_sets import Among, Rows
from ruleproof.report.edited import broken_aims
from ruleproof.report.shared import shared_page
from ruleproof.web.pages import table
from ruleproof.web.pages.shared import (
    Listed,
    answer,
    back_to,
    drawn,
    fault_of,
    mark_of,
    place_in,
    rows_address,
    stale,
)
from ruleproof.web.workspace import Question, Version

pages = Blueprint("answer", __name__)


@pages.get("/answer")
def show() -> ResponseReturnValue:
    shown = answer()
    model = shown.model
    pictures = ["columns"] if model.literals else []
    page = shared_page(model)
    page = page._replace(summary=[*page.summary, *broken_aims(shown.found, model)])
    sections = {name: drawn(blocks, shown.shown, model, pictures) for name, blocks in page._asdict().items()}
    flagged = rows_address(Listed.FLAGGED, Rows.of(Among.ALL, shown.cutoff_at), of=mark_of(shown.found))
    return render_template(
        "answer.html", answer=shown, sections=sections, flagged=flagged, fault=fault_of("answer.show")
    )


@pages.post("/size")
def resize() -> ResponseReturnValue:
    answer().resize(place_in("size", len(answer().sizes)))
    return back_to("answer.show")


@pages.post("/most-conditions")
def search_again() -> ResponseReturnValue:
    """Where no rules of other sizes were kept."""
    shown = answer()
    file, choices = shown.question.file, shown.question.choices
    choices = replace(choices, settings={**choices.settings, "max_conditions": request.form.get("most", "")})
    return table.search(Question(file, choices), lambda sized: shown.show_sized(sized.export("text")), "answer.show")


@pages.post("/cut-off")
def move_cutoff() -> ResponseReturnValue:
    answer().cutoff_at = place_in("cutoff", len(answer().cutoffs))
    return back_to("answer.show")


@pages.post("/version")
def choose_version() -> ResponseReturnValue:
    if (version := request.form.get("version")) not in list(Version):
        raise stale()
    answer().shown = Version(version)
    return back_to("answer.show")
