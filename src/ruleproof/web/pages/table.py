"""Bringing in a table, and saying what to ask of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

import ruleproof
from ruleproof.api.options import DEFAULT_SECONDS, LearnOptions
from ruleproof.web.choices import AIMS, READING, ROLES, ROLES_OF_AN_OUTCOME, Choices, controls_named_in, settings_in
from ruleproof.web.files import uploaded
from ruleproof.web.pages.shared import back_to, fault_of, forget_fault, place_in, question, stale, workspace
from ruleproof.web.workspace import AnyResult, Question

pages = Blueprint("table", __name__)


@pages.get("/")
def show() -> ResponseReturnValue:
    if (asked := workspace().question) is None:
        return render_template("welcome.html")
    fault = asked.reading.fault or fault_of("table.show")
    return render_template(
        "table.html",
        asked=asked,
        fault=fault,
        controls=controls_named_in(fault or ""),
        roles=ROLES,
        outcome_roles=ROLES_OF_AN_OUTCOME,
        aims=AIMS,
        reading_settings=READING,
    )


@pages.post("/upload")
def upload() -> ResponseReturnValue:
    space = workspace()
    if (file := uploaded(request.files.getlist("table"), space.private)) is not None:
        space.question = Question(file)
        forget_fault()
    return back_to("table.show")


def _choices_in_form(asked: Question) -> Choices:
    form, before, reading = request.form, asked.choices, asked.reading
    choices = replace(before, condition=form.get("condition", "").strip(), settings=settings_in(form))
    if not reading.columns:
        return choices
    if form.get("mark") != asked.mark:
        raise stale()
    column = reading.columns[place_in("column", len(reading.columns))].name
    chosen = {each.name: form.get(f"role-{at}") for at, each in enumerate(reading.columns)}
    roles = {name: role for name, role in chosen.items() if role in ROLES}
    if not choices.condition and roles.get(column) not in ROLES_OF_AN_OUTCOME:
        roles.pop(column, None)
    choices = replace(choices, column=column, roles=roles)
    if choices.target != (before.target or asked.outcome_column) or not form.get("positive"):
        return replace(choices, positive=None)
    if reading.schema is None:
        return choices
    return replace(choices, positive=str(reading.schema.labels[place_in("positive", len(reading.schema.labels))]))


def search(asked: Question, keep: Callable[[AnyResult], None], form: str) -> ResponseReturnValue:
    options = asked.choices.options(LearnOptions)
    workspace().start(
        "Looking for the rule",
        lambda progress: ruleproof.learn(asked.file.path, asked.choices.target, progress=progress, **options),
        keep,
        page="answer.show",
        form=form,
        seconds=options.get("time_limit", DEFAULT_SECONDS),
    )
    return back_to("progress.show")


@pages.post("/")
def choose() -> ResponseReturnValue:
    space, asked = workspace(), question()
    if (choices := _choices_in_form(asked)) != asked.choices:
        asked = Question(asked.file, choices)
    if asked.reading.names and (known := choices.within(asked.reading.names)) != choices:
        asked = Question(asked.file, known)
    space.question = asked
    forget_fault()
    if "search" in request.form and asked.reading.fault is None:
        return search(asked, partial(space.keep_answer, asked), "table.show")
    return back_to("table.show")
