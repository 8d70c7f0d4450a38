"""A made-up row, with its answer and the reasons."""

from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from ruleproof.api import questioning
from ruleproof.api.describing import kind_text
from ruleproof.errors import RuleproofError
from ruleproof.report.plain_words import reasons_in_words
from ruleproof.web.pages.shared import answer_with_a_rule, back_to

pages = Blueprint("made_up", __name__)


@pages.get("/try")
def show() -> ResponseReturnValue:
    shown = answer_with_a_rule()
    cells = questioning.first_row(shown.model)
    cells |= {name: text for name, text in shown.made_up.items() if name in cells}
    places = {column.name: at for at, column in enumerate(shown.source.schema.columns)}
    try:
        said, fault = questioning.answer_for(cells, shown.model), None
    except RuleproofError as error:
        said, fault = None, error
    columns = [column for column in shown.source.schema.columns if column.name in cells]
    fields = [(places[column.name], column, kind_text(column), cells[column.name]) for column in columns]
    return render_template(
        "made_up.html",
        answer=shown,
        fields=fields,
        said=said,
        fault=fault,
        in_words=partial(reasons_in_words, schema=shown.source.schema),
    )


@pages.post("/try")
def change() -> ResponseReturnValue:
    shown = answer_with_a_rule()
    for at, column in enumerate(shown.source.schema.columns):
        if (text := request.form.get(f"cell-{at}")) is not None:
            shown.made_up[column.name] = text
    return back_to("made_up.show")
