"""Charts, which are drawn apart from their pages so that the figures need not wait."""

import threading
from typing import Any

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from ruleproof.api.pictures import columns_figure_of
from ruleproof.report.evaluation import evaluation_figures
from ruleproof.report.html import png_of
from ruleproof.web.pages.shared import workspace
from ruleproof.web.workspace import Version

pages = Blueprint("pictures", __name__)
DRAWING = threading.Lock()  # matplotlib is for one thread at a time
_GONE = 410


def _figure(name: str, of: int | None) -> Any:
    """None if what it is of has since been replaced."""
    space = workspace()
    shown, segments, tested = space.answer, space.segments, space.tested
    for model in map(shown.version, Version) if shown is not None else ():
        if shown is not None and id(model) == of:
            return columns_figure_of(model, shown.source, show_rows=True)
    if segments is not None and id(segments[1]) == of:
        return segments[1].plot()
    return evaluation_figures(tested.evaluation).get(name) if tested and id(tested.evaluation) == of else None


@pages.get("/pictures/<name>.png")
def show(name: str) -> ResponseReturnValue:
    with DRAWING:
        figure = _figure(name, request.args.get("of", type=int)) or abort(_GONE)
        return Response(png_of(figure), mimetype="image/png")
