"""What a search may spend: time on the clock, and *work*.

Work is an estimate in seconds, computed from solver steps and never from the clock. Searches share out work rather than
time, so one that finishes gives the same answer on a slow machine and a fast one.
"""

import logging
import math
import threading
import weakref
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from ruleproof.runtime.clock import CLOCK

GRACE = 0.5  # seconds by which a step that is worth finishing may pass the limit
_LONGEST_PLAN = 1e6
_AMPLE = 2
_ADDING_A_CHILD = threading.Lock()
_log = logging.getLogger("ruleproof.stages")


class TimeUp(Exception):
    """The budget is spent. Never leaves the library."""


class TooLarge(Exception):
    """A method would need more memory than it may have, however much time is left. Never leaves the library."""


class Ending(StrEnum):
    INTERRUPTED = "interrupted"
    WORK = "its work was spent"
    TIME = "its time ran out"


class Allowance(NamedTuple):
    """The shares of a budget that one part of a search gets."""

    stage: str = ""  # its name in the log
    time: float = 1.0  # of the time that is left
    work: float = math.inf  # of the plan
    plan: float = 1.0  # of the plan, for its own parts to divide
    is_optional: bool = False  # the answer is not cut short if the time ends during it
    is_counted_apart: bool = False  # its work is not charged to the parent, as a strategy yields what it spent


ALL = Allowance()
METERED = Allowance(is_counted_apart=True)


def even_share(turns: int, stage: str = "") -> Allowance:
    """An even share of the time, where so many turns are left."""
    return Allowance(stage, time=1 / max(1, turns))


def ample_share(turns: int) -> Allowance:
    """More than an even share, where most turns end of themselves and leave their time to the others."""
    return Allowance(time=min(1, _AMPLE / max(1, turns)))


class Budget:
    """In a `with` statement it logs, at the end, what it was allowed, what it spent and why it ended."""

    def __init__(self, seconds: float = math.inf, work: float = math.inf, jobs: int = 1) -> None:
        self.started = CLOCK.now()
        self.deadline = self.started + seconds
        self.plan = min(seconds, _LONGEST_PLAN)  # the time limit as given, from which shares of work are cut
        self.most_work = work
        self.assured_work = 0.0  # which is done however little time is left
        self.spent = 0.0
        self.jobs = jobs
        self.stop = np.zeros(1, np.uint8)  # read by kernels, which cannot see the clock
        self.root = self
        # Of the root alone
        self.interrupted = False
        self.clock_ran_out = False  # for any part, while a search was still looking
        self.status = ""
        self._allowance = ALL
        self._work_allowed = work  # by its parents too
        self._parent: Budget | None = None
        self._children: list[weakref.ref[Budget]] = []

    def child(
        self,
        allowance: Allowance = ALL,
        *,
        seconds: float = math.inf,
        work: float = math.inf,
        assured_work: float = 0.0,
    ) -> "Budget":
        """It gets the allowance's shares, but no more than these `seconds` and this `work`."""
        if allowance.work < math.inf:
            work = min(work, allowance.work * self.plan)
        child = Budget(min(seconds, allowance.time * self.seconds_left), work, self.jobs)
        child.plan, child.assured_work = allowance.plan * self.plan, assured_work
        child._work_allowed = min(work, self._work_allowed - self.spent)
        child.root, child._parent, child._allowance = self.root, self, allowance
        with _ADDING_A_CHILD:
            self._children = [*(ref for ref in self._children if ref() is not None), weakref.ref(child)]
        return child

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - CLOCK.now())

    @property
    def seconds_late(self) -> float:
        return math.inf if self.root.interrupted else max(0.0, CLOCK.now() - self.deadline)

    @property
    def work_left(self) -> float:
        return self.most_work - self.spent

    @property
    def has_limited_work(self) -> bool:
        """Of its own, or by a parent's limit."""
        return self._work_allowed < math.inf

    def _ending(self) -> "tuple[Ending, Budget] | None":
        """Why it is over, and the budget that ran out: itself, or one that it is a part of."""
        if self.root.interrupted:
            return Ending.INTERRUPTED, self.root
        if self.spent < self.assured_work:
            return None
        if self.spent >= self.most_work:
            return Ending.WORK, self
        if CLOCK.now() >= self.deadline:
            return Ending.TIME, self
        return None if self._parent is None else self._parent._ending()

    def _note_clock_ran_out(self) -> None:
        if self._parent is None:
            self.clock_ran_out = True
        elif not self._allowance.is_optional:
            self._parent._note_clock_ran_out()

    @property
    def over(self) -> bool:
        """Only a search that would go on asks this, so if the clock has ended it, the answer is cut short."""
        if (ending := self._ending()) is None:
            return False
        reason, budget = ending
        if reason is Ending.TIME:
            budget._note_clock_ran_out()
        return True

    @property
    def was_cut_short(self) -> bool:
        return self.root.clock_ran_out or self.root.interrupted

    def check(self, seconds_needed: float = 0.0) -> None:
        """Raises TimeUp if it is over, or has no room for a step of this length that cannot be stopped part-way."""
        if self.over:
            raise TimeUp
        if seconds_needed and seconds_needed > self.seconds_left + GRACE:
            self._note_clock_ran_out()
            raise TimeUp

    def charge(self, work: float) -> None:
        self.spent += work
        if self._parent is not None and not self._allowance.is_counted_apart:
            self._parent.charge(work)

    def report(self, status: str) -> None:
        self.root.status = status

    def signal_kernels(self, *, stopped: bool = False) -> None:
        stopped = stopped or self.interrupted or CLOCK.now() >= self.deadline
        self.stop[0] = stopped
        for ref in self._children:
            if (child := ref()) is not None:
                child.signal_kernels(stopped=stopped)

    @property
    def _depth(self) -> int:
        """The named stages that it lies within."""
        if self._parent is None:
            return 0
        return self._parent._depth + 1 if self._parent._allowance.stage else self._parent._depth

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if not _log.isEnabledFor(logging.INFO):
            return
        spend = f"{CLOCK.now() - self.started:.2f} s of {self.deadline - self.started:.2f}, work {self.spent:.2f}"
        if self.has_limited_work:
            spend += f" of {self._work_allowed:.2f}"
        ending = self._ending()
        _log.info("%s%s: %s; %s", "  " * self._depth, self._allowance.stage, spend, ending[0] if ending else "finished")
