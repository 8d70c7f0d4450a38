"""The errors that the library raises. Each message is one line that names the cause."""

import difflib
import errno
import re
from collections.abc import Iterable

_NO_MEMORY = re.compile(r"(?i)cannot allocate memory|failed to map segment|out of memory|can't start new thread")
OUT_OF_MEMORY = "out of memory; use fewer columns, or a Parquet file, which streams"


class RuleproofError(Exception):
    """Base of every error that ruleproof raises on purpose."""


class DataError(RuleproofError, ValueError):
    """A table cannot be read, or holds something that cannot be learned from."""


class EmptyTable(DataError):
    """A file has no rows, which is no fault in one of a folder's."""


class TooManyLabels(DataError):
    """The label column has more values than labels can have. It may be a measurement."""


class NoRuleFits(DataError):
    """A question rests on the rules of a class that fit, and there are none."""


class AlwaysFails(DataError):
    """No run of a hunt passed, so there is nothing to tell a cause from."""


class OutOfTime(DataError):
    """Time ran out before there was anything to answer with."""


class OptionError(RuleproofError, ValueError):
    """An argument names nothing valid, or does not go with the others."""


class RuleMistake(OptionError):
    """A typed rule cannot be read from this place on. Both count from 1."""

    line = character = 1


class TooManyCombinations(OptionError):
    """A rule cannot be spelled out as combinations of values."""


class ModelError(RuleproofError, ValueError):
    """A model file is damaged, too large, or from a newer release."""


def listing(names: Iterable[object], most: int = 12) -> str:
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def unknown(what: str, given: object, valid: Iterable[str], most: int = 12) -> OptionError:
    """The error for a mistyped name: the nearest valid one, then the choices."""
    valid = list(valid)
    near = difflib.get_close_matches(str(given), valid[:5000], n=1)
    hint = f" (did you mean {near[0]!r}?)" if near else ""
    return OptionError(f"no {what} {given!r}{hint}; choose from {listing(valid, most)}")


def missing_extra(feature: str, extra: str) -> OptionError:
    return OptionError(f"{feature} needs the extra '{extra}': in the checkout, run pip install '.[{extra}]'")


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def is_out_of_memory(error: BaseException) -> bool:
    """Only Python raises MemoryError. The system, the loader of libraries and DuckDB each have their own way."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    causes = filter(None, (error, error.__cause__, error.__context__))
    return not isinstance(error, RuleproofError) and any(_NO_MEMORY.search(str(cause)) for cause in causes)
