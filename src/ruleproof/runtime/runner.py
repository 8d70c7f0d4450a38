"""Running a search on a worker thread, while the caller's thread watches the clock and Ctrl-C."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from ruleproof.runtime import process
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.clock import CLOCK

T = TypeVar("T")
Progress = Callable[[str], None]
_COMPILING = "compiling"
WATCH_SECONDS = 0.02
_log = logging.getLogger("ruleproof.stages")
_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def stopped_by(event: threading.Event) -> Iterator[None]:
    """For a thread that Ctrl-C cannot reach. Once the event is set, its searches end as they would on Ctrl-C."""
    token = _stop.set(event)
    try:
        yield
    finally:
        _stop.reset(token)


def run(task: Callable[[], T], budget: Budget, progress: Progress | None = None) -> T:
    """Ctrl-C never lands inside a solver. The first one ends the budget, and a second gives up."""
    outcome: list[T] = []
    failure: list[BaseException] = []
    done = threading.Event()

    def work() -> None:
        try:
            with process.set_for_searching():
                outcome.append(task())
        except BaseException as error:
            failure.append(error)
        done.set()

    started, started_on_clock, shown = time.monotonic(), CLOCK.now(), ""
    threading.Thread(target=work, daemon=True).start()
    while not done.is_set():
        try:
            if (stop := _stop.get()) is not None and stop.is_set():
                budget.interrupted = True
            done.wait(WATCH_SECONDS)
            budget.signal_kernels()
            status = _COMPILING if CLOCK.compilations else budget.status
            if status != shown and progress is not None:
                progress(status)
            shown = status
        except KeyboardInterrupt:
            if budget.interrupted:
                raise
            budget.interrupted = True
    if failure:
        raise failure[0]
    charged = CLOCK.now() - started_on_clock
    loading = max(0.0, time.monotonic() - started - charged)
    _log.info("the whole search: %.2f s, and %.2f s more to load or compile kernels", charged, loading)
    return outcome[0]
