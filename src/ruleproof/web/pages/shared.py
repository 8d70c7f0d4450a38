"""What the pages have in common."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Any, TypeVar

from flask import abort, current_app, redirect, request, url_for
from markupsafe import Markup
from werkzeug.wrappers import Response

from ruleproof.errors import OptionError
from ruleproof.model.findings import has_rule
from ruleproof.model.row_sets import Among, Rows
from ruleproof.report import html
from ruleproof.views.blocks import Block
from ruleproof.web.workspace import Answer, Question, Version, Workspace

T = TypeVar("T")
_SEE_OTHER = 303


class Listed(StrEnum):
    """What rows can be of, besides a version of the rule."""

    FLAGGED = auto()
    SEGMENTS = auto()
    TRIAL = auto()


def workspace() -> Workspace:
    space: Workspace = current_app.extensions["workspace"]
    return space


def back_to(page: str) -> Response:
    return redirect(url_for(page), _SEE_OTHER)


def question() -> Question:
    return workspace().question or abort(back_to("table.show"))


def answer() -> Answer:
    return workspace().answer or abort(back_to("table.show"))


def answer_with_a_rule() -> Answer:
    return answer() if has_rule(answer().model) else abort(back_to("answer.show"))


def stale() -> OptionError:
    return OptionError("that page was out of date, perhaps as the work went on in another tab; open it again")


def place_in(field: str, count: int) -> int:
    """Among so many things that a form or a link names by their places."""
    if (place := request.values.get(field, type=int)) is None or not 0 <= place < count:
        raise stale()
    return place


def fault_of(form: str) -> str | None:
    """That of the last job, if it was started from this page."""
    job = workspace().job
    return job.fault if job is not None and job.form == form else None


def forget_fault() -> None:
    if (job := workspace().job) is not None:
        job.fault = None


def mark_of(shown: Any) -> str:
    """Of a model, a list of segments or an evaluation, for the links that lead on from it."""
    return str(hash((shown.rows, repr(shown), getattr(shown, "text", None))))


def as_linked(shown: T) -> T:
    """Refuses a link that was made for something else."""
    if request.args.get("of", mark_of(shown)) != mark_of(shown):
        raise stale()
    return shown


def rows_address(subject: Version | Listed, rows: Rows, endpoint: str = "rows.show", **more: Any) -> str:
    return url_for(endpoint, subject=subject, among=rows.among, key=list(rows.keys), **more)


def drawn(blocks: Iterable[Block], subject: Version | Listed, of: object, pictures: Iterable[str] = ()) -> Markup:
    """With links to the rows behind the figures. Pictures are fetched later, as they are slow to draw."""
    addresses = {name: url_for("pictures.show", name=name, of=id(of)) for name in pictures}
    is_one_of_several_rules = not getattr(of, "is_one_classifier", True)

    def address_of(rows: Rows) -> str | None:
        is_of_one_rule = rows.among in (Among.PART, Among.BAND, Among.TOTALS, Among.GIVEN)
        return None if is_one_of_several_rules and is_of_one_rule else rows_address(subject, rows, of=mark_of(of))

    return Markup(html.Markup(addresses, address_of).of(list(blocks)))
