"""Editing the rule."""

from typing import NamedTuple

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import escape

from ruleproof.api import questioning
from ruleproof.errors import RuleMistake
from ruleproof.model.findings import has_rule
from ruleproof.report.edited import broken_aims, change_blocks
from ruleproof.report.shared import shared_page
from ruleproof.web.pages.shared import answer, back_to, drawn
from ruleproof.web.workspace import Answer, Version

pages = Blueprint("editor", __name__)
_LETTERS_AROUND = 40


class Marked(NamedTuple):
    before: str
    word: str
    after: str


def _marked(text: str, mistake: RuleMistake) -> Marked:
    line = text.split("\n")[mistake.line - 1]
    before, rest = line[: mistake.character - 1], line[mistake.character - 1 :]
    word = rest.partition(" ")[0]
    before = before if len(before) <= _LETTERS_AROUND else "…" + before[-_LETTERS_AROUND:]
    return Marked(before, word[:_LETTERS_AROUND], rest[len(word) :][:_LETTERS_AROUND])


def _text_and_version(shown: Answer) -> tuple[str, Version]:
    """Until something is typed, the editor has the rule that is shown."""
    if shown.text is not None:
        return shown.text, Version.EDITED
    return shown.model.export("text") if has_rule(shown.model) else "", shown.shown


@pages.get("/edit")
def show() -> ResponseReturnValue:
    shown = answer()
    text, version = _text_and_version(shown)
    model = shown.version(version)
    page = shared_page(model)
    changes = change_blocks(shown.found, model, questioning.count_changed(shown.found, model))
    blocks = [*changes, *broken_aims(shown.found, model), *page.rule]
    return render_template(
        "editor.html",
        answer=shown,
        text=escape(text),
        model=model,
        marked=_marked(text, shown.mistake) if isinstance(shown.mistake, RuleMistake) else None,
        figures=drawn([*blocks, *page.trust], version, model) if has_rule(model) else "",
        notes=[note for note in model.notes if note not in shown.found.notes],
    )


@pages.post("/edit")
def edit() -> ResponseReturnValue:
    shown = answer()
    if "start_over" in request.form:
        shown.text, shown.edited, shown.mistake, shown.shown = None, None, None, Version.FOUND
    else:
        shown.edit(request.form.get("rule", "").replace("\r\n", "\n"))
    return back_to("editor.show")
