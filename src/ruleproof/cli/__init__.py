"""The command line. Almost everything is imported late, so that `--help` is quick and an early Ctrl-C is caught."""

import errno
import gc
import io
import os
import signal
import sys
import traceback
from contextlib import suppress
from typing import Any

from ruleproof.cli import status
from ruleproof.errors import OUT_OF_MEMORY, OutOfTime, RuleproofError, first_line, is_out_of_memory


class _Terminated(BaseException):
    """Unwinds the stack as Ctrl-C does, but no search goes on to give an answer."""


_WRITING_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF, errno.EIO)
_signals_received: list[int] = []


def _say(message: str) -> None:
    with suppress(OSError):
        print("error:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)


def _system_fault(error: OSError) -> str:
    cause = error.strerror or first_line(error)
    if error.filename:
        return f"cannot use {error.filename}: {cause}"
    return f"cannot write the output: {cause}" if error.errno in _WRITING_FAULTS else cause


def _status_after(error: BaseException) -> int:
    if _signals_received:  # a library may have turned the signal into an error of its own
        return status.SIGNALLED + _signals_received[-1]
    if type(error).__name__ == "Abort":  # typer's word for Ctrl-C, and for any EOFError
        error = error.__cause__ or error.__context__ or KeyboardInterrupt()
    if isinstance(error, KeyboardInterrupt):
        return status.INTERRUPTED
    if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):  # typer and rich exit 1
        return status.PIPE_CLOSED
    if isinstance(error, RuleproofError):
        _say(str(error))
    elif is_out_of_memory(error):
        _say(OUT_OF_MEMORY)
    elif isinstance(error, OSError):
        _say(_system_fault(error))
    elif hasattr(error, "format_message"):  # a usage error, whose class typer does not export
        _say(error.format_message())
    else:
        raise error
    return status.UNSETTLED if isinstance(error, OutOfTime) else status.REFUSED


def run(arguments: list[str] | None = None) -> int:
    try:
        import typer

        from ruleproof.cli.app import app

        ended = typer.main.get_command(app).main(arguments, "ruleproof", standalone_mode=False)
        sys.stdout.flush()
        return int(ended or status.ANSWERED)
    except BaseException as error:
        return _status_after(error)


def _on_signal(number: int, frame: Any) -> None:
    _signals_received.append(number)
    raise KeyboardInterrupt if number == signal.SIGINT else _Terminated


def _handle_signals(handler: Any) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), handler)


def _flush_or_discard(stream: Any) -> None:
    """Or Python would try again as it ends, and complain."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # imports and readers make many objects and no cycles
    try:
        _handle_signals(_on_signal)
        ended = run()
        _handle_signals(signal.SIG_IGN)
    except BaseException:
        _handle_signals(signal.SIG_IGN)
        ended = status.SIGNALLED + _signals_received[-1] if _signals_received else status.CRASHED
        if ended == status.CRASHED:
            with suppress(OSError):
                traceback.print_exc()
    from ruleproof.runtime import scratch

    scratch.remove_all()
    if _signals_received and ended > status.SIGNALLED:
        os._exit(ended)  # a search may still be running on its thread, in code that Python's shutdown would crash
    _flush_or_discard(sys.stdout)
    _flush_or_discard(sys.stderr)
    gc.freeze()
    sys.exit(ended)
