"""Where the outcome concentrates."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

import ruleproof
from ruleproof.api.options import DEFAULT_SECONDS, SegmentOptions
from ruleproof.api.segments import Segments
from ruleproof.web.pages.shared import Listed, back_to, drawn, fault_of, question, workspace

pages = Blueprint("segments", __name__)


@pages.get("/segments")
def show() -> ResponseReturnValue:
    asked, fault = question(), fault_of("segments.show")
    if (found := workspace().segments) is None:
        return render_template("segments.html", asked=asked, fault=fault, listed=None)
    of_question, listed = found
    limit = ["--limit", str(workspace().segment_limit)]
    return render_template(
        "segments.html",
        asked=asked,
        fault=fault,
        of_question=of_question,
        listed=drawn(listed._page_blocks(), Listed.SEGMENTS, listed, ["segments"]),
        command=of_question.choices.command(["segments", *limit], [of_question.file.name], SegmentOptions),
    )


@pages.post("/segments")
def search() -> ResponseReturnValue:
    space, asked = workspace(), question()
    limit, options = request.form.get("limit", 0, int), asked.choices.options(SegmentOptions)

    def keep(listed: Segments) -> None:
        space.segments, space.segment_limit = (asked, listed), limit
        if listed._source is not None:
            space.rows_seen.add(listed._source, None)

    space.start(
        "Looking for segments",
        lambda progress: ruleproof.segments(
            asked.file.path, asked.choices.target, limit=limit, progress=progress, **options
        ),
        keep,
        page="segments.show",
        form="segments.show",
        seconds=options.get("time_limit", DEFAULT_SECONDS),
    )
    return back_to("progress.show")
