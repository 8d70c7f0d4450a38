"""The user's command as the test of a hunt. No value is ever given to a shell."""

import math
import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

import psutil

from ruleproof.errors import OptionError, unknown

SKIPPED = 125  # as under git bisect run
_PREFIX = "RULEPROOF_"
_MARK = "RULEPROOF__RUN"  # in the environment of all that one run starts
_OUTPUT_BYTES = 4000
Words = Mapping[str, str]


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
    return file.read().decode(errors="replace").rstrip()


def _is_marked(process: psutil.Process, mark: str) -> bool:
    try:
        return process.environ().get(_MARK) == mark
    except (psutil.Error, OSError):
        return False


def _end_tree(process: subprocess.Popen[bytes], mark: str) -> None:
    """Its group, its descendants, and any that left both but kept its environment."""
    family = [each for each in psutil.process_iter() if _is_marked(each, mark)]
    with suppress(psutil.Error):
        family += psutil.Process(process.pid).children(recursive=True)
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    for each in family:
        with suppress(psutil.Error):
            each.kill()
    process.kill()
    process.wait()


class Stopped(Exception):
    """The hunt ended the run, which so has no outcome."""


class Command:
    def __init__(self, arguments: Sequence[str], names: Sequence[str], timeout: float | None) -> None:
        self.arguments, self.timeout = arguments, timeout
        self.outputs: dict[tuple[str, ...], str] = {}  # of failing runs, by their values
        # {{name}} is {name} itself, and so is the ${NAME} of a script unless an option has that name.
        known = "|".join(map(re.escape, names))
        self._placeholder = re.compile(
            rf"\{{(\{{(?:{known}|[\w.-]+)\}})\}}|\{{({known})\}}|(?<!\$)\{{([^\W\d][\w.-]*)\}}"
        )
        matches = [match for argument in arguments for match in self._placeholder.finditer(argument)]
        if mistyped := [match[3] for match in matches if match[3]]:
            raise OptionError(
                f"in the command, {unknown('option', mistyped[0], names)}; {{{{{mistyped[0]}}}}} is plain text"
            )
        self._named = {match[2] for match in matches}
        self._running: dict[subprocess.Popen[bytes], str] = {}
        self._starting, self._is_stopped = threading.Lock(), False

    def _filled(self, words: Words) -> list[str]:
        filled = (self._placeholder.sub(lambda match: match[1] or words[match[2]], each) for each in self.arguments)
        return [new for new, old in zip(filled, self.arguments, strict=True) if new or not old]

    def to_paste(self, words: Words) -> str:
        """With the variables of the options that no argument names."""
        variables = [f"{_PREFIX}{name}={word}" for name, word in words.items() if name not in self._named]
        return shlex.join([*(["env", *variables] if variables else []), *self._filled(words)])

    def _start(self, words: Words, output: IO[bytes]) -> subprocess.Popen[bytes]:
        arguments, mark = self._filled(words), os.urandom(8).hex()
        environment = os.environ | {_PREFIX + name: word for name, word in words.items()} | {_MARK: mark}
        if not arguments:
            raise OptionError("the command is empty once its values are put in")
        with self._starting:
            if self._is_stopped:
                raise Stopped
            try:  # in a session of its own, so that Ctrl-C reaches only the hunt
                process = subprocess.Popen(
                    arguments,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=environment,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise OptionError(
                    f"cannot start {arguments[0]!r}: {getattr(error, 'strerror', None) or error}"
                ) from None
            self._running[process] = mark
        return process

    def __call__(self, words: Words) -> bool | None:
        with tempfile.TemporaryFile() as output:
            process, ending = self._start(words, output), ""
            try:
                process.wait(self.timeout or math.inf)  # which polls, and so never sleeps through Ctrl-C
            except subprocess.TimeoutExpired:
                _end_tree(process, self._running[process])
                ending = f"\n(ended after {self.timeout:g} s)"
            if self._is_stopped:
                raise Stopped
            del self._running[process]
            if process.returncode in (0, SKIPPED):
                return None if process.returncode else False
            if process.returncode < 0 and not ending:
                ending = f"\n(ended by signal {-process.returncode}: {signal.strsignal(-process.returncode)})"
            self.outputs[tuple(words.values())] = (_end_of(output) + ending).lstrip("\n")
            return True

    def stop(self) -> None:
        with self._starting:
            self._is_stopped = True
        for process, mark in list(self._running.items()):
            _end_tree(process, mark)
