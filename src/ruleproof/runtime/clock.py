"""The clock that time limits are measured on."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Clock:
    """Monotonic time that stands still while kernels are loaded or compiled."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._lost = 0.0
        self.compilations = 0  # under way; unlike loading, they take long enough to tell the user

    def now(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.monotonic()) - self._lost

    def pause(self) -> None:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.monotonic()
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            self._pauses -= 1
            if not self._pauses:
                self._lost += time.monotonic() - self._paused_at

    def take_off(self, seconds: float) -> None:
        with self._lock:
            self._lost += seconds

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()


CLOCK = Clock()
WAITS = logging.getLogger("ruleproof.waits")  # why a run is slow, beside its search
