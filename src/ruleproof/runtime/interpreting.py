"""Running light kernels as plain Python, so that a tiny table need not wait for the compiler on a first run."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

from ruleproof.runtime.clock import CLOCK

_LARGEST_ARRAY = 4096
_ALLOWANCE = 2.0  # seconds in one process, after which compiling pays
_INTRINSICS = {
    "popcount": lambda word: int(word).bit_count(),
    "lowest_bit": lambda word: (int(word) & -int(word)).bit_length() - 1,
}


@cache
def in_python(compiled: Any) -> Callable[..., Any]:
    """A kernel's own function, which calls those of other kernels in the same way."""
    function = compiled.py_func
    used = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    callees = {name: in_python(value) for name, value in used.items() if hasattr(value, "py_func")}
    return FunctionType(function.__code__, function.__globals__ | callees | _INTRINSICS)


def _size(argument: Any) -> int:
    return max(map(_size, argument)) if isinstance(argument, tuple) else int(np.size(argument))


class Interpreter:
    def __init__(self) -> None:
        self.seconds_left = _ALLOWANCE

    def takes(self, arguments: Sequence[Any]) -> bool:
        """Once one call has been too large, the table is not tiny."""
        if any(_size(each) > _LARGEST_ARRAY for each in arguments):
            self.seconds_left = 0
        return self.seconds_left > 0

    def run(self, compiled: Any, *arguments: Any) -> Any:
        """The time is taken off the clock only afterwards, so that a time limit can still stop a long call."""
        started = time.monotonic()
        with np.errstate(all="ignore"):  # kernels let whole numbers wrap round
            result = in_python(compiled)(*arguments)
        seconds = time.monotonic() - started
        self.seconds_left -= seconds
        CLOCK.take_off(seconds)
        return tuple(map(_plain, result)) if isinstance(result, tuple) else _plain(result)


def _plain(value: Any) -> Any:
    """As a compiled kernel would return it."""
    return value.item() if isinstance(value, np.generic) else value


INTERPRETER = Interpreter()
