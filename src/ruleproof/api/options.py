"""The keyword options that several functions share, checked."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, get_args

from ruleproof import limits
from ruleproof.errors import OptionError, unknown
from ruleproof.model.classes import class_named
from ruleproof.model.findings import Preference
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.progress import Progress
from ruleproof.solve import Request
from ruleproof.sources.opening import Resources
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawColumn
from ruleproof.table.readers.frames import read_column
from ruleproof.table.roles import Roles

DEFAULT_SECONDS = 10.0
_MOST_DEFAULT_JOBS = 8


class ReadingOptions(TypedDict, total=False):
    header: bool | None
    separator: str | None
    encoding: str | None
    sheet: str | int | None
    missing: Iterable[str] | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy"] | None
    header_rows: int | None
    n_jobs: int | None
    client: Any
    progress: Progress | None


class TableOptions(ReadingOptions, total=False):
    positive: object
    ignore: Iterable[str]
    categorical: Iterable[str]
    ordered: Iterable[str]
    time_limit: float


class LearnOptions(TableOptions, total=False):
    rule_class: str
    prefer: str
    best_fit: bool
    max_errors: float | None
    sample_weight: Any
    balanced: bool
    confidence: float
    seed: int


def check_names(options: Mapping[str, Any], allowed: Any) -> None:
    for name in options:
        if name not in allowed.__annotations__:
            raise unknown("option", name, allowed.__annotations__, most=30)


def one_of(what: str, given: object, choices: Iterable[str]) -> Any:
    if (chosen := str(given).strip().lower()) not in (choices := tuple(choices)):
        raise unknown(what, given, choices)
    return chosen


def share(what: str, given: Any) -> float:
    if not isinstance(given, Real) or not 0 < float(given) < 1:
        raise OptionError(
            f"{what} is a number between 0 and 1, such as {0.05 if what == 'error' else 0.95}, not {given!r}"
        )
    return float(given)


def whole(what: str, given: Any, least: int, most: float = math.inf) -> int:
    if not isinstance(given, Integral) or not least <= int(given) <= most:
        raise OptionError(
            f"{what} is a whole number from {least} {'up' if most == math.inf else f'to {most:,}'}, not {given!r}"
        )
    return int(given)


def seconds(given: Any) -> float:
    if not isinstance(given, Real) or not float(given) > 0:
        raise OptionError(f"the time limit is a number of seconds above 0, not {given!r}")
    return float(given)


def _names(given: Any) -> tuple[str, ...]:
    return () if given is None else (str(given),) if isinstance(given, str | int) else tuple(map(str, given))


def role(given: Any, what: str) -> str | RawColumn | None:
    return (
        None
        if given is None
        else str(given)
        if isinstance(given, str | int)
        else read_column(given, what, ReadOptions())
    )


def roles(target: Any, options: Mapping[str, Any]) -> Roles:
    ignore, categorical, ordered = (_names(options.get(name)) for name in ("ignore", "categorical", "ordered"))
    return Roles(role(target, "labels"), role(options.get("sample_weight"), "weights"), ignore, categorical, ordered)


def learning_roles(target: Any, options: Mapping[str, Any], request: Request) -> Roles:
    """Under `auto`, a column that only numbers the rows is left out."""
    return replace(roles(target, options), leave_out_row_numbers=request.rule_class is None)


def reading(options: Mapping[str, Any], remembered: ReadOptions | None = None) -> ReadOptions:
    given = {field.name: options[field.name] for field in fields(ReadOptions) if options.get(field.name) is not None}
    if "missing" in given:
        given["missing"] = tuple(dict.fromkeys(["", *(word.strip() for word in _names(given["missing"]))]))
    if "header_rows" in given:
        given["header_rows"] = whole("the number of header rows", given["header_rows"], 1, limits.HEADER_ROWS)
        given["header_words"] = None
        if given.get("header") is False:
            raise OptionError("--header-rows and --no-header contradict one another")
    if "sheet" in given:
        given["sheet"] = str(given["sheet"])
    for name, choices in (("decimal", (".", ",")), ("date_order", ("dmy", "mdy"))):
        if name in given:
            given[name] = one_of(name.replace("_", " "), given[name], choices)
    return replace(remembered or ReadOptions(), **given)


def resources(options: Mapping[str, Any]) -> Resources:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = options.get("n_jobs")
    if jobs is None or (isinstance(jobs, Integral) and int(jobs) < 0):  # as in scikit-learn, -2 is all cores but one
        jobs = max(1, min(cores + 1 + int(jobs or -1), _MOST_DEFAULT_JOBS))
    return Resources(whole("the number of jobs", jobs, 1), options.get("client"), options.get("progress"))


def budget(options: Mapping[str, Any], default: float = DEFAULT_SECONDS) -> Budget:
    return Budget(seconds(options.get("time_limit", default)), jobs=resources(options).jobs)


def request(options: Mapping[str, Any]) -> Request:
    name, errors = str(options.get("rule_class", "auto")), options.get("max_errors")
    if errors is not None and (not isinstance(errors, Real) or not 0 <= float(errors) < math.inf):
        raise OptionError(f"the most errors allowed is a number from 0 up, not {errors!r}")
    seconds(options.get("time_limit", DEFAULT_SECONDS))
    return Request(
        None if name.strip().lower() == "auto" else class_named(name),
        one_of("preference", options.get("prefer", "simplest"), get_args(Preference)),
        bool(options.get("best_fit")),
        None if errors is None else int(float(errors)) if float(errors).is_integer() else float(errors),
        bool(options.get("balanced")),
        share("confidence", options.get("confidence", 0.95)),
        whole("the seed", options.get("seed", 0), 0),
    )
