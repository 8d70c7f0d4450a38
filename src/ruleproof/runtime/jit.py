"""How kernels are compiled. Importing this module imports numba, so do it late."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ruleproof.runtime.clock import CLOCK, WAITS
from ruleproof.runtime.interpreting import INTERPRETER

with CLOCK.stopped():
    import numba
    from numba.core import event
    from numba.extending import intrinsic

    from ruleproof.runtime.kernel_cache import is_on_disk, keep_on_disk


class _PauseClock(event.Listener):
    def on_start(self, locking: Any) -> None:
        CLOCK.pause()

    def on_end(self, locking: Any) -> None:
        CLOCK.resume()


@cache
def _announce_compiling() -> None:
    """Once, and as a warning, which Python shows even where no one has set up a log."""
    WAITS.warning("compiling kernels for this machine (first run only; not charged to the time limit)")


class _CountCompilations(event.Listener):
    def on_start(self, compilation: Any) -> None:
        CLOCK.compilations += 1
        if compilation.data["dispatcher"].py_func.__module__.startswith("ruleproof."):
            _announce_compiling()

    def on_end(self, compilation: Any) -> None:
        CLOCK.compilations -= 1


event.register("numba:compiler_lock", _PauseClock())  # held while a kernel is read from the cache, or compiled
event.register("numba:compile", _CountCompilations())


def kernel(function: Callable[..., Any], from_python: bool = True) -> Any:
    options = {
        "nogil": True,
        "error_model": "numpy",
        "no_rewrites": True,
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": not from_python,
    }
    compiled = numba.njit(**options)(function)
    keep_on_disk(compiled)
    return compiled


def light_kernel(function: Callable[..., Any]) -> Any:
    """For one that does little on a tiny table. There it is run as Python, until it has been compiled for another."""
    compiled = kernel(function)
    if (compile_for := getattr(compiled, "_compile_for_args", None)) is None:
        return compiled
    is_compiled = cache(partial(is_on_disk, compiled))

    def entry_for(*arguments: Any) -> Any:
        if not is_compiled() and INTERPRETER.takes(arguments):
            return partial(INTERPRETER.run, compiled)
        return compile_for(*arguments)

    compiled._compile_for_args = entry_for  # numba calls what this returns, where it has no code for the arguments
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
