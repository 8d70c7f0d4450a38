"""Flags that several commands share. Each is passed on to the library under its own name."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

Flags = dict[str, Any]


def _flag(kind: Any, text: str, *names: str, metavar: str | None = None) -> Any:
    return Annotated[kind | None, Option(*names, help=text, metavar=metavar, show_default=False)]


READING: Flags = {
    "header": _flag(bool, "Whether the first row names the columns. [default: guessed]", "--header/--no-header"),
    "header_rows": _flag(int, "Take names from the first row, and skip the next N - 1. [default: 1]", metavar="N"),
    "separator": _flag(str, "One character, or tab or space. [default: guessed]"),
    "encoding": _flag(str, "Such as utf-8 or cp1252. [default: guessed]"),
    "sheet": _flag(str, "A workbook's sheet, by name or number. [default: the first that has the target]"),
    "missing": _flag(
        list[str],
        "A word that marks a missing cell; repeatable. Replaces ?, NA, N/A, NaN, NULL and #N/A. "
        "COL=WORD adds one for that column alone.",
        metavar="[COL=]WORD",
    ),
    "decimal": _flag(str, "The decimal mark, where numbers are ambiguous.", metavar=".|,"),
    "date_order": _flag(str, "Whether 01/02/2024 starts with the day.", metavar="dmy|mdy"),
    "latest_year": _flag(int, "The latest year that two digits can mean. [default: guessed]", metavar="YEAR"),
    "n_jobs": _flag(int, "Threads to use. [default: all cores, up to 8]", "--jobs"),
}
CLUSTER: Flags = {
    "scheduler": _flag(str, "Scan on the Dask cluster at this address.", metavar="ADDRESS"),
    "workers": _flag(int, "Scan on a local Dask cluster of this many workers."),
}
TABLE: Flags = {
    "target": _flag(str, "The label column. [default: the last]", metavar="COL"),
    "positive": _flag(
        str,
        "The label to describe. [default: the true-like or rarer of two; learn takes each of more]",
        metavar="LABEL",
    ),
    "ignore": _flag(list[str], "Leave this column out; repeatable.", metavar="COL"),
    "categorical": _flag(list[str], "Treat this column's values as categories; repeatable.", metavar="COL"),
    "ordered": _flag(
        list[str],
        "Keep this column of 0 and 1 a number, or these categories in their stored order; repeatable.",
        metavar="COL",
    ),
}
WEIGHT: Flags = {"sample_weight": _flag(str, "A column of counts or costs.", "--weight", metavar="COL")}
TIME: Flags = {"time_limit": _flag(float, "Seconds for the whole search. [default: 60]", metavar="SECONDS")}
CONFIDENCE: Flags = {"confidence": _flag(float, "Of the guarantee. [default: 0.95]")}
CONDITIONS: Flags = {
    "conditions": _flag(
        str,
        "rich adds sets, differences, ratios, sameness, parts of dates and prefixes. [default: basic with --class]",
        metavar="basic|rich",
    )
}
LEARNING: Flags = {
    "rule_class": _flag(
        str,
        "conjunction, disjunction, monotone-conjunction, monotone-disjunction, box, halfspace, homogeneous-halfspace, "
        "K-cnf, K-dnf, K-term-dnf, K-clause-cnf, dnf, cnf, K-decision-list, depth-K-tree, tree, scorecard or lookup. "
        "[default: auto]",
        "--class",
        metavar="NAME",
    ),
    **CONDITIONS,
    "prefer": _flag(str, "Which of the fitting rules. [default: simplest]", metavar="simplest|specific|any"),
    "best_fit": _flag(bool, "If no rule fits, find the one with the fewest errors.", "--best-fit"),
    "max_errors": _flag(float, "Find the simplest rule with at most so many errors.", metavar="N"),
    **WEIGHT,
    "balanced": _flag(bool, "Give both labels equal total weight.", "--balanced"),
    "max_conditions": _flag(int, "Only rules of at most so many conditions.", metavar="N"),
    "miss_cost": _flag(float, "A missed positive costs as much as C false alarms.", metavar="C"),
    "min_precision": _flag(float, "Find the highest recall at this precision, such as 0.9.", metavar="P"),
    "increasing": _flag(list[str], "A higher value may only favour the positive label; repeatable.", metavar="COL"),
    "decreasing": _flag(list[str], "A higher value may only disfavour it; repeatable.", metavar="COL"),
    **CONFIDENCE,
    "time_limit": _flag(float, "Seconds for the whole search. [default: 10]", metavar="SECONDS"),
    "seed": _flag(int, "Breaks ties between equally good rules. [default: 0]"),
}
CHECKING: Flags = {
    "conditions": _flag(str, "Of the rule and of its edits. [default: rich]", metavar="basic|rich"),
    **{name: LEARNING[name] for name in ("sample_weight", "balanced", "miss_cost", "confidence")},
    "time_limit": _flag(float, "Seconds for seeking idle conditions and edits. [default: 10]", metavar="SECONDS"),
}
SEGMENTING: Flags = {
    "conditions": _flag(str, "rich adds sets, ratios, parts of dates and more. [default: rich]", metavar="basic|rich"),
    "max_conditions": _flag(int, "Of one segment. [default: 4]", metavar="N"),
    "limit": _flag(int, "The most segments to list. [default: 5]", metavar="N"),
    "sample_weight": _flag(str, "A column of counts of rows.", "--weight", metavar="COL"),
    "confidence": _flag(float, "That nothing is listed where there is no pattern. [default: 0.95]"),
    "time_limit": LEARNING["time_limit"],
}
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def with_flags(*groups: Flags) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Show typer the groups' flags in place of the command's `**options`."""

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        *command_parameters, _ = inspect.signature(command).parameters.values()
        flags = {name: kind for group in groups for name, kind in group.items()}
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in flags.items()
        ]
        arguments = [parameter for parameter in command_parameters if parameter.default is parameter.empty]
        options = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in command_parameters[len(arguments) :]]
        command.__signature__ = inspect.Signature([*arguments, *shared, *options])  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*command_parameters, *shared)}
        return command

    return decorate
