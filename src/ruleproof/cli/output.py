"""Results to standard output; progress and notes to standard error."""

import io
import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ruleproof.errors import OptionError, missing_extra

_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def note(texts: Iterable[str]) -> None:
    from ruleproof.model.rules.words import printable

    for text in texts:
        print(f"note: {printable(text)}", file=sys.stderr)


def print_json(document: Any) -> None:
    print("{\n" + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items()) + "\n}")


def write_exactly() -> None:
    """What goes to a file or a pipe is UTF-8, so that no character has to be escaped."""
    if not sys.stdout.isatty() and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")


def print_code(code: str) -> None:
    """A terminal is not sent the control characters in users' text."""
    write_exactly()
    print(re.sub(_CONTROLS, lambda control: ascii(control[0])[1:-1], code) if sys.stdout.isatty() else code)


class _Notes(logging.Handler):
    """Says each message of the library's log once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._said:
            self._said.add(text)
            note([text])


def _show_log(stack: ExitStack, name: str, level: int = logging.INFO) -> None:
    log, handler = logging.getLogger(name), _Notes()
    stack.callback(log.setLevel, log.level)
    stack.callback(log.removeHandler, handler)
    log.setLevel(level)
    log.addHandler(handler)


def _spinner(stack: ExitStack) -> Callable[[str], None]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task("reading")
    return lambda status: bar.update(task, description=status)


def _client(stack: ExitStack, scheduler: str | None, workers: int | None) -> Any:
    if scheduler is not None and workers is not None:
        raise OptionError("give --scheduler to join a cluster or --workers to start one, not both")
    if workers is not None and not 1 <= workers <= 256:
        raise OptionError(f"--workers is a number from 1 to 256, not {workers}")
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("a cluster", "dask") from None
    local = {
        "n_workers": workers,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 50,
    }
    try:
        return stack.enter_context(Client(**local) if scheduler is None else Client(scheduler, timeout=5))
    except (OSError, ValueError) as error:
        raise OptionError(f"no Dask scheduler answers at {scheduler}: {error}") from None


@contextmanager
def working(flags: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The library's options for the flags given, with a progress display and any cluster for as long as it works."""
    options = {name: value for name, value in flags.items() if value is not None and value != []}
    started = time.monotonic()
    with ExitStack() as stack:
        if "scheduler" in options or "workers" in options:
            options["client"] = _client(stack, options.pop("scheduler", None), options.pop("workers", None))
        if options.pop("verbose", False):
            _show_log(stack, "ruleproof.stages")
        if sys.stderr.isatty():
            options["progress"] = _spinner(stack)
        _show_log(stack, "ruleproof.waits", logging.WARNING if "progress" in options else logging.INFO)
        yield options
    if sys.stderr.isatty() and (seconds := time.monotonic() - started) > 2:
        note([f"took {seconds:.1f} s"])
