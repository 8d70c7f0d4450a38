"""Linear algebra on one thread. The products of a search are small, and on a busy machine BLAS's threads spend twenty
times as long waiting for one another.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_searches = 0


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def set_for_searching() -> Iterator[None]:
    """The limit is the whole process's, so the last of several searches lifts it."""
    global _searches
    with _lock:
        if not _searches:
            _limit.enter_context(_libraries().limit(limits=1))
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _limit.close()
