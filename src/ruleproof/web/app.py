"""The Flask application: its pages, and what they all share."""

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from ruleproof import limits
from ruleproof.model.rules.words import printable
from ruleproof.report import html
from ruleproof.report.plain_words import without_flags
from ruleproof.web import guard
from ruleproof.web.files import without_folders
from ruleproof.web.jobs import line_for
from ruleproof.web.pages import answer, downloads, editor, made_up, pictures, progress, rows, segments, table, trial
from ruleproof.web.workspace import Workspace
from ruleproof.wording import counted, figure, rate

_FORM_BYTES = 16 * limits.RULE_LETTERS  # as a browser spells them
_PAGES = (table, progress, answer, editor, rows, made_up, segments, trial, downloads, pictures)
_NEED_NO_LOCK = ("static", "style", "progress.show", "progress.stop", "pictures.show")


def _failed(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        return render_template("fault.html", fault=f"{error.name}: the page cannot do that"), error.code or 500
    return render_template("fault.html", fault=line_for(error)), 400


def _as_text(value: object) -> object:
    """Control characters in users' text are spelled out, as in a report."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def app_for(space: Workspace) -> Flask:
    app = Flask(__package__)
    app.config.update(MAX_FORM_MEMORY_SIZE=_FORM_BYTES)
    app.extensions["workspace"] = space
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined, "finalize": _as_text}
    app.jinja_env.globals.update(space=space, limits=limits)
    app.jinja_env.filters.update(counted=counted, figure=figure, rate=rate, without_flags=without_flags)
    app.jinja_env.filters["without_folders"] = lambda message: without_folders(str(message), space.private)
    for page in _PAGES:
        app.register_blueprint(page.pages)
    app.add_url_rule("/blocks.css", "style", lambda: Response(html.style(), mimetype="text/css"))
    app.register_error_handler(Exception, _failed)

    @app.before_request
    def take_lock() -> None:
        if request.endpoint not in _NEED_NO_LOCK:
            g.holds_lock = space.lock.acquire()

    @app.teardown_request
    def release_lock(error: BaseException | None) -> None:
        if g.pop("holds_lock", False):
            space.lock.release()

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(guard.HEADERS)
        return response

    return app
