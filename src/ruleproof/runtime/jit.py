"""How kernels are compiled. Importing this module imports numba, so do it late."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ruleproof.runtime.clock import CLOCK

with CLOCK.stopped():
    import numba
    from numba.core import event
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys
    from numba.extending import intrinsic


class _PauseClock(event.Listener):
    def on_start(self, locking: Any) -> None:
        CLOCK.pause()

    def on_end(self, locking: Any) -> None:
        CLOCK.resume()


class _CountCompilations(event.Listener):
    def on_start(self, compilation: Any) -> None:
        CLOCK.compilations += 1

    def on_end(self, compilation: Any) -> None:
        CLOCK.compilations -= 1


event.register("numba:compiler_lock", _PauseClock())  # held while a kernel is read from the cache, or compiled
event.register("numba:compile", _CountCompilations())


class _CacheIfRoom(FunctionCache):
    """What `cache=True` sets up, but a full disk only means that the kernel is compiled again next time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it can compile, and SciPy, which takes longer than a small search."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any], from_python: bool = True) -> Any:
    options = {
        "nogil": True,
        "error_model": "numpy",
        "no_rewrites": True,
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": not from_python,
    }
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        compiled._cache = _CacheIfRoom(function)
    return compiled


def inner(function: Callable[..., Any]) -> Any:
    """For a function that only kernels call, which compiles faster without an entry from Python."""
    return kernel(function, from_python=False)


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], target.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate
