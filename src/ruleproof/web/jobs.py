"""Work that takes too long for one request."""

import logging
import threading
import time
from collections.abc import Callable

from ruleproof.errors import OUT_OF_MEMORY, RuleproofError, first_line, is_out_of_memory
from ruleproof.runtime import runner

_log = logging.getLogger("ruleproof.web")


def line_for(error: Exception) -> str:
    """What the page says of any failure. One that is ruleproof's own fault also goes to the terminal, in full."""
    if isinstance(error, RuleproofError):
        return str(error)
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    _log.error("ruleproof failed", exc_info=error)
    return f"ruleproof failed, and the terminal has the details: {first_line(error)}"


class Job:
    """`work` is given a function for its status. `page` shows the result, and `form` any fault."""

    def __init__(
        self, title: str, work: Callable[[runner.Progress], None], *, page: str, form: str, seconds: float | None = None
    ) -> None:
        self.title, self.page, self.form, self.seconds = title, page, form, seconds
        self.status = "reading the table"
        self.fault: str | None = None
        self.stop = threading.Event()
        self._started = time.monotonic()
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)

    def _report(self, status: str) -> None:
        self.status = status

    def _run(self, work: Callable[[runner.Progress], None]) -> None:
        try:
            with runner.stopped_by(self.stop):
                work(self._report)
        except Exception as error:
            self.fault = line_for(error)

    @property
    def is_running(self) -> bool:
        return self.thread.is_alive()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started
