"""Settings of the whole process, which hold for as long as any search runs.

Linear algebra keeps to one thread. The products of a search are small, and on a busy machine BLAS's threads spend
twenty times as long waiting for one another.

The garbage collector passes over the objects that were there before. With pandas and scikit-learn loaded, looking
through those takes a tenth of a second each time.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_settings = ExitStack()
_searches = 0


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def set_for_searching() -> Iterator[None]:
    """The last of several searches puts the settings back."""
    global _searches
    with _lock:
        if not _searches:
            _settings.enter_context(_libraries().limit(limits=1))
            if not gc.get_freeze_count():  # or else the caller has frozen some, which must stay so
                gc.freeze()
                _settings.callback(gc.unfreeze)
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _settings.close()
