"""While a job runs."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from ruleproof.web.pages.shared import back_to, workspace

pages = Blueprint("progress", __name__)


@pages.get("/progress")
def show() -> ResponseReturnValue:
    if (job := workspace().job) is None:
        return back_to("table.show")
    if job.is_running:
        return render_template("progress.html", job=job)
    return back_to(job.page if job.fault is None else job.form)


@pages.post("/stop")
def stop() -> ResponseReturnValue:
    if (job := workspace().job) is not None:
        job.stop.set()
    return back_to("progress.show")
