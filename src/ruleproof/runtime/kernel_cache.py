"""Keeping compiled kernels on disk.

numba's own cache is keyed by a kernel's file alone, though the machine code also holds all that the kernel calls. It
also fails on a damaged file, and on a full disk.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_PACKAGE = __name__.partition(".")[0]
_PRIVATE_METHODS = ("_index_key", "_load_overload")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _values_used(function: Any) -> Iterator[Any]:
    """Its globals, and what it takes from the package's modules, as in `limits.WIDTH`."""
    names = list(_names_in(function.__code__))
    for name in names:
        value = function.__globals__.get(name)
        if isinstance(value, ModuleType) and value.__name__.startswith(_PACKAGE):
            yield from (vars(value).get(attribute) for attribute in names)
        else:
            yield value


@cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def sources_digest(kernel: Callable[..., Any]) -> str:
    """Of the files of the kernel and of all that it calls, and of the constants that are compiled into them."""
    reached, parts = [kernel], {_file_digest(__file__), _file_digest(str(Path(__file__).with_name("jit.py")))}
    for function in reached:  # which grows on the way
        parts.add(_file_digest(function.__code__.co_filename))
        for at, value in enumerate(_values_used(function)):
            callee = inspect.unwrap(value)
            if inspect.isfunction(callee) and callee not in reached:
                reached.append(callee)
            elif isinstance(value, int | float | str | tuple) or hasattr(value, "dtype"):
                parts.add(f"{function.__qualname__} {at} {value!r}")
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._function = function

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), sources_digest(self._function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """None makes numba compile. Its own method would first import SciPy, which takes longer than a small search."""
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except MemoryError:
            raise
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def is_on_disk(compiled: Any) -> bool:
    """For some arguments, as far as can be told."""
    try:
        return bool(compiled._cache._cache_file._load_index())
    except Exception:  # there is no cache, or it is damaged
        return False


def keep_on_disk(compiled: Any) -> None:
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        if hasattr(compiled, "_cache") and all(hasattr(FunctionCache, name) for name in _PRIVATE_METHODS):
            compiled._cache = _KernelCache(compiled.py_func)
        else:
            compiled.enable_caching()
