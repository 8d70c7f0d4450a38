"""The keyword options that several functions share, checked."""

import math
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, get_args

from ruleproof import limits
from ruleproof.errors import OptionError, listing, unknown
from ruleproof.manual import COLUMN_OPTIONS
from ruleproof.model.amounts import Amount
from ruleproof.model.classes import Restrictions, class_named
from ruleproof.model.findings import Conditions, Preference
from ruleproof.runtime.budget import Budget
from ruleproof.runtime.runner import Progress
from ruleproof.selection.sparse_screening import telling_columns
from ruleproof.solve.problem import Request
from ruleproof.sources.base import RowSource
from ruleproof.sources.opening import Resources, open_source
from ruleproof.table.label_names import Label
from ruleproof.table.labels import choose_positive
from ruleproof.table.options import ReadOptions
from ruleproof.table.raw import RawColumn
from ruleproof.table.readers.frames import read_column
from ruleproof.table.roles import Roles
from ruleproof.table.schema import Schema

DEFAULT_SECONDS = 10.0
_MOST_DEFAULT_JOBS = 8
_EVERY_COLUMN = "*"


class ReadingOptions(TypedDict, total=False):
    header: bool | None
    separator: str | None
    encoding: str | None
    sheet: str | int | None
    missing: Iterable[str] | Mapping[str, Iterable[str]] | None
    decimal: Literal[".", ","] | None
    date_order: Literal["dmy", "mdy"] | None
    latest_year: int | None
    header_rows: int | None
    n_jobs: int | None
    client: Any
    progress: Progress | None


class CompareOptions(ReadingOptions, total=False):
    positive: object
    categorical: Iterable[str]
    ordered: Iterable[str]
    text: Iterable[str]
    lists: Iterable[str]
    time_limit: float


class TableOptions(CompareOptions, total=False):
    ignore: Iterable[str]


class RelationOptions(TypedDict, total=False):
    group: Any
    time: str | None
    independent: bool


class EvaluateOptions(ReadingOptions, RelationOptions, total=False):
    pass


class SegmentOptions(TableOptions, RelationOptions, total=False):
    conditions: str | None
    sample_weight: Any
    confidence: float


class CheckOptions(SegmentOptions, total=False):
    balanced: bool
    miss_cost: float | None
    min_precision: float | None
    max_share: float | None


class SearchOptions(CheckOptions, total=False):
    rule_class: str
    prefer: str
    best_fit: bool
    max_errors: float | None
    seed: int
    max_conditions: int | None
    increasing: Iterable[str]
    decreasing: Iterable[str]


class LearnOptions(SearchOptions, total=False):
    keep: Any
    steps: bool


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
    return () if given is None else (str(given),) if isinstance(given, str | Real) else tuple(map(str, given))


def role(given: Any, what: str) -> str | RawColumn | None:
    return (
        None
        if given is None
        else str(given)
        if isinstance(given, str | int)
        else read_column(given, what, ReadOptions())
    )


def roles(target: Any, options: Mapping[str, Any]) -> Roles:
    named: dict[str, Any] = {name: _names(options.get(name)) for name in COLUMN_OPTIONS}
    return Roles(role(target, "labels"), role(options.get("sample_weight"), "weights"), **named)


def labelled_roles(schema: Schema, target: Any, weight: Any) -> Roles:
    """For rows that are read by a model's schema."""
    return Roles(role(schema.target if target is None else target, "labels"), role(weight, "weights"))


def related(others: Roles, options: Mapping[str, Any]) -> Roles:
    """With what was said of how the rows belong together."""
    group, time = role(options.get("group"), "groups"), options.get("time")
    if time is not None and not isinstance(time, str | int):
        raise OptionError(f"the time is the name of a column, not {type(time).__name__}")
    if (independent := bool(options.get("independent"))) and (group is not None or time is not None):
        raise OptionError("--independent says that the rows have no --group and no --time; give one or the other")
    return replace(others, group=group, time=None if time is None else str(time), independent=independent)


def learning_roles(target: Any, options: Mapping[str, Any], request: Request) -> Roles:
    """Under `auto`, a column that only numbers the rows or names their units is left out.

    A prefix is a rich condition.
    """
    is_auto = request.rule_class is None
    return replace(
        related(roles(target, options), options),
        leave_out_row_numbers=is_auto,
        leave_out_counters=is_auto,
        leave_out_units=is_auto or options.get("group") is not None,
        is_rich=request.conditions == "rich",
    )


def one_label(schema: Schema, options: Mapping[str, Any]) -> Label:
    if (positive := choose_positive(schema.labels, schema.counts, options.get("positive"))) is None:
        raise OptionError(
            f"this takes one label against the rest; choose it with --positive from {listing(schema.labels)}"
        )
    return positive


def _missing_by_column(given: Any) -> dict[str, tuple[str, ...]]:
    if isinstance(given, Mapping):
        return {str(name): tuple(word.strip() for word in _names(words)) for name, words in given.items()}
    words = _names(given)
    by_column: dict[str, tuple[str, ...]] = {} if words else {_EVERY_COLUMN: ()}
    for entry in words:
        name, sign, word = entry.partition("=")
        if not sign or not (name == _EVERY_COLUMN or any(map(str.isalnum, name))):  # such as <=5
            name, word = _EVERY_COLUMN, entry
        by_column[name.strip()] = (*by_column.get(name.strip(), ()), word.strip())
    return by_column


def reading(options: Mapping[str, Any], remembered: ReadOptions | None = None) -> ReadOptions:
    given = {field.name: options[field.name] for field in fields(ReadOptions) if options.get(field.name) is not None}
    if "missing" in given:
        by_column = _missing_by_column(given.pop("missing"))
        if _EVERY_COLUMN in by_column:
            given["missing"] = tuple(dict.fromkeys(["", *by_column.pop(_EVERY_COLUMN)]))
        given["missing_in"] = (remembered.missing_in if remembered else {}) | by_column
    if "header_rows" in given:
        given["header_rows"] = whole("the number of header rows", given["header_rows"], 1, limits.HEADER_ROWS)
        given["header_words"] = None
        if given.get("header") is False:
            raise OptionError("--header-rows and --no-header contradict one another")
    if "latest_year" in given:
        given["latest_year"] = whole("the latest year", given["latest_year"], *limits.LATEST_YEARS)
    if "sheet" in given:
        given["sheet"] = str(given["sheet"])
    for name, choices in (("decimal", (".", ",")), ("date_order", ("dmy", "mdy"))):
        if name in given:
            given[name] = one_of(name.replace("_", " "), given[name], choices)
    return replace(remembered or ReadOptions(), **given)


def reading_options(options: Mapping[str, Any]) -> Any:
    """Those of the options that say how to read a table."""
    return {name: value for name, value in options.items() if name in ReadingOptions.__annotations__}


def resources(options: Mapping[str, Any]) -> Resources:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = options.get("n_jobs")
    if jobs is None or (isinstance(jobs, Integral) and int(jobs) < 0):  # as in scikit-learn, -2 is all cores but one
        jobs = max(1, min(cores + 1 + int(jobs or -1), _MOST_DEFAULT_JOBS))
    return Resources(whole("the number of jobs", jobs, 1), options.get("client"), options.get("progress"))


def budget(options: Mapping[str, Any], default: float = DEFAULT_SECONDS) -> Budget:
    return Budget(seconds(options.get("time_limit", default)), jobs=resources(options).jobs)


def opened_to_search(
    data: Any, roles: Roles, asked: Request, options: Mapping[str, Any], names: Collection[str] = ()
) -> RowSource:
    """Of a large sparse table, it has the columns named and those that say most about the label."""
    choose = partial(telling_columns, asked, names, budget(options))
    source = open_source(data, roles, reading(options), resources(options), choose=choose)
    if source.schema.untried_columns and asked.prefer == "specific":
        raise OptionError("the specific rule tests every column, and this sparse table has too many")
    return source


def _amount(number: Any) -> Amount:
    return int(float(number)) if float(number).is_integer() else float(number)


def _max_errors(given: Any) -> Amount | None:
    if given is not None and (not isinstance(given, Real) or not 0 <= float(given) < math.inf):
        raise OptionError(f"the most errors allowed is a number from 0 up, not {given!r}")
    return None if given is None else _amount(given)


def _miss_cost(given: Any) -> Amount | None:
    most = limits.MISS_COST
    if given is not None and (not isinstance(given, Real) or not 1 / most <= float(given) <= most):
        raise OptionError(f"the cost of a miss is a number from {1 / most:f} to {most:,}, such as 5, not {given!r}")
    return None if given is None else _amount(given)


def _up_to_one(what: str, given: Any, example: float) -> float | None:
    if given is not None and (not isinstance(given, Real) or not 0 < float(given) <= 1):
        raise OptionError(f"{what} is a number above 0 and at most 1, such as {example}, not {given!r}")
    return None if given is None else float(given)


def seeks_recall(options: Mapping[str, Any]) -> bool:
    return options.get("min_precision") is not None or options.get("max_share") is not None


def _restrictions(options: Mapping[str, Any]) -> Restrictions:
    increasing, decreasing = (tuple(dict.fromkeys(_names(options.get(way)))) for way in ("increasing", "decreasing"))
    if both := [name for name in increasing if name in decreasing]:
        raise OptionError(f"column {both[0]!r} cannot be both increasing and decreasing; --ignore leaves it out")
    if (most := options.get("max_conditions")) is not None:
        return Restrictions(whole("the most conditions", most, 0), increasing, decreasing)
    return Restrictions(limits.SHORT_RULE if seeks_recall(options) else None, increasing, decreasing)


def _check_together(asked: Request) -> None:
    aim = "--max-share" if asked.min_precision is None else "--min-precision"
    if asked.seeks_recall and asked.max_errors is not None:
        raise OptionError(f"{aim} and --max-errors are two aims; give one")
    if asked.prefer == "specific" and asked.restrictions != Restrictions():
        raise OptionError("the specific rule is the textbook's, so it takes no limit on conditions and no direction")
    if asked.prefer == "specific" and asked.conditions == "rich":
        raise OptionError("the specific rule is the textbook's, so it takes no rich conditions")
    if asked.rule_class is not None:
        if asked.conditions == "rich" and not asked.rule_class.takes_rich:
            raise OptionError(f"a {asked.rule_class.name} takes no rich conditions; a conjunction, dnf or cnf does")
        if asked.seeks_recall and not asked.rule_class.family.takes_literal_limit:
            raise OptionError(f"a {asked.rule_class.name} takes no {aim}")
        asked.rule_class.under(asked.restrictions)


def conditions(options: Mapping[str, Any], default: Conditions) -> Conditions:
    given = options.get("conditions")
    return default if given is None else one_of("kind of conditions", given, get_args(Conditions))


def request(options: Mapping[str, Any], under_auto: Conditions = "rich") -> Request:
    """`under_auto` are its conditions if none are asked for."""
    name = str(options.get("rule_class", "auto"))
    seconds(options.get("time_limit", DEFAULT_SECONDS))
    asked = Request(
        rule_class=None if name.strip().lower() == "auto" else class_named(name),
        prefer=one_of("preference", options.get("prefer", "simplest"), get_args(Preference)),
        best_fit=bool(options.get("best_fit")) or seeks_recall(options),
        max_errors=_max_errors(options.get("max_errors")),
        balanced=bool(options.get("balanced")),
        confidence=share("confidence", options.get("confidence", 0.95)),
        seed=whole("the seed", options.get("seed", 0), 0),
        restrictions=_restrictions(options),
        miss_cost=_miss_cost(options.get("miss_cost")),
        min_precision=_up_to_one("the least precision", options.get("min_precision"), 0.9),
        max_share=_up_to_one("the share to flag", options.get("max_share"), 0.05),
    )
    is_free = asked.rule_class is None and asked.prefer != "specific"
    has_contents = bool(_names(options.get("text")) or _names(options.get("lists")))
    asked = replace(
        asked, conditions=conditions(options, "rich" if has_contents else under_auto if is_free else "basic")
    )
    if has_contents and asked.conditions == "basic":
        raise OptionError("--text and --list are for 'contains', which is a rich condition; drop --conditions basic")
    _check_together(asked)
    if asked.rule_class is not None and asked.rule_class.family.name == "lookup":  # it has no conditions of any kind
        return replace(asked, conditions="basic")
    return asked
