"""Time limits, Ctrl-C and progress.

A budget also counts *work*: an estimate in seconds, computed from solver steps and never from the clock. Searches
share out work rather than time, so one that finishes gives the same answer on a slow machine and a fast one.
"""

import math
import threading
import weakref
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ruleproof.runtime.clock import CLOCK
from ruleproof.runtime.progress import COMPILING, Progress, Status

T = TypeVar("T")
_OVERRUN = 0.5  # seconds by which a step may be expected to pass the limit
_WATCH_SECONDS = 0.02  # how often the caller's thread looks at the clock


class TimeUp(Exception):
    """The budget is spent. Never leaves the library."""


class TooLarge(Exception):
    """A method would need more memory than it may have, however much time is left. Never leaves the library."""


class Budget:
    def __init__(self, seconds: float = math.inf, work: float = math.inf, jobs: int = 1) -> None:
        self.deadline = CLOCK.now() + seconds
        self.work_left = work
        self.spent = 0.0
        self.jobs = jobs
        self.interrupted = False
        self.assured_work = 0.0  # which is done however little time is left
        self.clock_ran_out = False  # for this budget or a part of it, while a search was still looking
        self.status = ""
        self.charges_parent = True
        self.stop = np.zeros(1, np.uint8)  # read by kernels, which cannot see the clock
        self._is_aside = False
        self._parent: Budget | None = None
        self._children: list[weakref.ref[Budget]] = []

    def part(self, seconds: float = math.inf, work: float = math.inf) -> "Budget":
        child = Budget(min(seconds, self.seconds_left), work, self.jobs)
        child._parent = self
        self._children = [*(ref for ref in self._children if ref() is not None), weakref.ref(child)]
        return child

    def share(self, fraction: float) -> "Budget":
        return self.part(self.seconds_left * fraction)

    def meter(self) -> "Budget":
        """The same deadline, with its work counted apart, so that a step can yield what it spent."""
        meter = self.part()
        meter.charges_parent = False
        return meter

    def aside(self, work: float) -> "Budget":
        """For an extra: the answer is not cut short if the time ends during it."""
        extra = self.part(work=work)
        extra._is_aside = True
        return extra

    def _note_clock_ran_out(self) -> None:
        if self._parent is None:
            self.clock_ran_out = True
        elif not self._is_aside:
            self._parent._note_clock_ran_out()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - CLOCK.now())

    @property
    def root(self) -> "Budget":
        return self if self._parent is None else self._parent.root

    @property
    def over(self) -> bool:
        if self.spent < self.assured_work:
            return self.root.interrupted
        if self.interrupted or self.spent >= self.work_left:
            return True
        if CLOCK.now() >= self.deadline:
            self._note_clock_ran_out()
            return True
        return self._parent is not None and self._parent.over

    @property
    def is_long_over(self) -> bool:
        """For a first answer that is worth finishing: the limit may be passed, but only by a little."""
        return self.root.interrupted or CLOCK.now() >= min(self.deadline, self.root.deadline) + _OVERRUN

    @property
    def was_cut_short(self) -> bool:
        return self.root.clock_ran_out or self.root.interrupted

    def check(self) -> None:
        if self.over:
            raise TimeUp

    def check_room(self, seconds: float) -> None:
        """Before a step of about this length that cannot be stopped part-way."""
        self.check()
        if seconds > self.seconds_left + _OVERRUN:
            self._note_clock_ran_out()
            raise TimeUp

    def charge(self, work: float) -> None:
        self.spent += work
        if self._parent is not None and self.charges_parent:
            self._parent.charge(work)

    def report(self, status: str) -> None:
        self.status = status
        if self._parent is not None:
            self._parent.report(status)

    def _signal_kernels(self, stopped: bool = False) -> None:
        stopped = stopped or self.interrupted or CLOCK.now() >= self.deadline
        self.stop[0] = stopped
        for ref in self._children:
            if (child := ref()) is not None:
                child._signal_kernels(stopped)

    def run(self, task: Callable[[], T], progress: Progress | None = None) -> T:
        """Run `task` on a worker thread, so that Ctrl-C never lands inside a solver. A second Ctrl-C gives up."""
        outcome: list[T] = []
        failure: list[BaseException] = []
        done = threading.Event()

        def work() -> None:
            try:
                outcome.append(task())
            except BaseException as error:
                failure.append(error)
            done.set()

        threading.Thread(target=work, daemon=True).start()
        shown = ""
        while True:
            try:
                if done.wait(_WATCH_SECONDS):
                    break
                self._signal_kernels()
                status = COMPILING if CLOCK.compilations else Status(self.status)
                if progress is not None and status != shown:
                    progress(shown := status)
            except KeyboardInterrupt:
                if self.interrupted:
                    raise
                self.interrupted = True
        if failure:
            raise failure[0]
        return outcome[0]
