"""The rows behind a figure."""

import math
from functools import partial
from typing import NamedTuple

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ruleproof import limits
from ruleproof.api import questioning
from ruleproof.api.row_listing import RowListing
from ruleproof.api.row_sets import Answering, Selection, rows_of_model, rows_of_segment
from ruleproof.model.findings import has_rule
from ruleproof.model.row_sets import Among, Rows
from ruleproof.runtime.files import write_atomically
from ruleproof.sources.base import RowSource
from ruleproof.web.pages.downloads import sent
from ruleproof.web.pages.shared import Listed, answer, as_linked, place_in, rows_address, stale, workspace
from ruleproof.web.workspace import AnyResult, Version

pages = Blueprint("rows", __name__)
_ROWS_A_PAGE = 50


class Behind(NamedTuple):
    selection: Selection
    source: RowSource
    model: AnyResult | None
    page: str  # that has the figure


def _asked_for(subject: str, among: str) -> tuple[Version | Listed, Rows]:
    try:
        known = Listed(subject) if subject in list(Listed) else Version(subject)
        return known, Rows(Among(among), tuple(request.args.getlist("key")))
    except ValueError:
        raise stale() from None


def _behind(subject: Version | Listed, rows: Rows) -> Behind:
    space = workspace()
    if subject is Listed.SEGMENTS and space.segments is not None:
        _, listed = space.segments
        if listed._source is not None:
            return Behind(rows_of_segment(as_linked(listed), rows), listed._source, None, "segments.show")
    if subject is Listed.TRIAL and space.tested is not None and (source := as_linked(space.tested.evaluation)._source):
        return Behind(rows_of_model(space.tested.model, source.schema, rows), source, space.tested.model, "trial.show")
    shown = answer()
    if subject is Listed.FLAGGED:
        cutoff = shown.cutoffs[place_in("key", len(shown.cutoffs))]
        return Behind(
            questioning.rows_flagged(as_linked(shown.found), cutoff), shown.source, shown.found, "answer.show"
        )
    if not isinstance(subject, Version):
        raise stale()
    model, page = as_linked(shown.version(subject)), "editor.show" if subject is Version.EDITED else "answer.show"
    if rows.among is Among.CHANGED:
        return Behind(questioning.rows_changed(shown.found, model), shown.source, model, page)
    return Behind(rows_of_model(model, shown.source.schema, rows), shown.source, model, page)


def _listing(behind: Behind) -> RowListing:
    model, source = behind.model, behind.source
    said = Answering.of(model, source.schema) if model is not None and has_rule(model) else None
    used = {name for rule in said.rules for name in rule.columns} if said is not None else ()
    sort_by, is_descending = request.args.get("sort"), "down" in request.args
    return RowListing(source, behind.selection.holds, said, sort_by, descending=is_descending, leading=used)


@pages.get("/rows/<subject>/<among>")
def show(subject: str, among: str) -> ResponseReturnValue:
    known, rows = _asked_for(subject, among)
    listing = _listing(behind := _behind(known, rows))
    last_page = max(1, math.ceil(len(listing.positions) / _ROWS_A_PAGE))
    page = min(max(1, request.args.get("page", 1, int)), last_page)
    start = (page - 1) * _ROWS_A_PAGE
    order = {"sort": listing.sort_by, "down": 1 if listing.descending else None}
    return render_template(
        "rows.html",
        behind=behind,
        back=url_for(behind.page),
        listing=listing,
        rows=list(zip(*listing.columns(start, start + _ROWS_A_PAGE, limits.COLUMNS_ON_PAGE), strict=True)),
        first=start + 1,
        page=page,
        last_page=last_page,
        address=partial(rows_address, known, rows, of=request.args.get("of")),
        order=order,
    )


@pages.get("/rows/<subject>/<among>/rows.csv")
def download(subject: str, among: str) -> ResponseReturnValue:
    listing = _listing(_behind(*_asked_for(subject, among)))
    return sent("rows.csv", lambda path: write_atomically(path, listing.csv()))
