"""What each option means. The command line's flags and the functions' docstrings are both made from this."""

import textwrap
from collections.abc import Callable, Iterable
from inspect import cleandoc
from typing import Any, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
_DOCSTRING_WIDTH = 100


class OptionHelp(NamedTuple):
    kind: Any  # on the command line, where a list is a flag that can be repeated
    text: str
    default: str = ""
    metavar: str | None = None
    flag: str | None = None  # if it is not the option's name with hyphens


NAMES = list[str]
COLUMN_OPTIONS = ("ignore", "categorical", "ordered", "text", "lists")  # each names some columns
GROUPS: dict[str, dict[str, OptionHelp]] = {
    "The outcome and the columns": {
        "target": OptionHelp(str, "The label column, or a condition such as 'cost > 500'.", "the last", "COL"),
        "positive": OptionHelp(str, "The label to describe.", "the true-like or rarer of two; each of more", "LABEL"),
        "ignore": OptionHelp(NAMES, "A column to leave out.", metavar="COL"),
        "categorical": OptionHelp(NAMES, "A column whose values are categories.", metavar="COL"),
        "ordered": OptionHelp(NAMES, "A column of 0 and 1 to keep a number, or of categories in order.", metavar="COL"),
        "text": OptionHelp(NAMES, "A column of free text, whose words rules may test.", metavar="COL"),
        "lists": OptionHelp(NAMES, "A column of lists, whose items rules may test.", metavar="COL", flag="--list"),
        "sample_weight": OptionHelp(str, "A column of counts or costs.", metavar="COL", flag="--weight"),
    },
    "Rows that belong together": {
        "group": OptionHelp(str, "A column whose values are units, such as patients.", "looked for", "COL"),
        "time": OptionHelp(str, "A column that orders the rows in time.", "looked for", "COL"),
        "independent": OptionHelp(bool, "The rows are independent draws; look for neither.", flag="--independent"),
    },
    "The kind of rule": {
        "rule_class": OptionHelp(
            str,
            "conjunction, disjunction, monotone-conjunction, monotone-disjunction, box, halfspace, "
            "homogeneous-halfspace, K-cnf, K-dnf, K-term-dnf, K-clause-cnf, dnf, cnf, K-decision-list, depth-K-tree, "
            "tree, scorecard or lookup.",
            "auto",
            "NAME",
            "--class",
        ),
        "conditions": OptionHelp(
            str, "rich adds sets, ratios, parts of dates and more.", "rich, but basic with a named class", "basic|rich"
        ),
        "max_conditions": OptionHelp(int, "The most conditions in a rule.", metavar="N"),
        "keep": OptionHelp(str, "A rule to leave as it is, and add to: text, @FILE or a model.", metavar="RULE"),
        "steps": OptionHelp(bool, "Show the textbook algorithm of the class, a row at a time.", flag="--steps"),
        "increasing": OptionHelp(NAMES, "A column in which more may only favour the positive label.", metavar="COL"),
        "decreasing": OptionHelp(NAMES, "A column in which more may only disfavour it.", metavar="COL"),
    },
    "What makes a rule the best": {
        "prefer": OptionHelp(str, "Which of the fitting rules.", "simplest", "simplest|specific|any"),
        "best_fit": OptionHelp(bool, "If no rule fits, find the one with the fewest errors.", flag="--best-fit"),
        "max_errors": OptionHelp(float, "Find the simplest rule with at most so many errors.", metavar="N"),
        "balanced": OptionHelp(bool, "Give both labels equal total weight.", flag="--balanced"),
        "miss_cost": OptionHelp(float, "A missed positive costs as much as so many false alarms.", metavar="C"),
        "min_precision": OptionHelp(float, "Find the highest recall at this precision, such as 0.9.", metavar="P"),
        "max_share": OptionHelp(float, "Flag at most this share of the rows, such as 0.05.", metavar="S"),
        "confidence": OptionHelp(float, "Of what is said about new rows.", "0.95", "C"),
    },
    "Reading the file": {
        "header": OptionHelp(bool, "Whether the first row names the columns.", "guessed", flag="--header/--no-header"),
        "header_rows": OptionHelp(int, "The rows in the header. The first has the names.", "1", "N"),
        "separator": OptionHelp(str, "One character, or tab or space.", "guessed", "CHAR"),
        "encoding": OptionHelp(str, "Such as utf-8 or cp1252.", "guessed", "NAME"),
        "sheet": OptionHelp(str, "A workbook's sheet, by name or number.", "the first that has the target", "NAME"),
        "missing": OptionHelp(
            NAMES,
            "A word that marks a missing cell. COL=WORD adds one for that column alone.",
            "?, NA, N/A, NaN, NULL and #N/A",
            "[COL=]WORD",
        ),
        "decimal": OptionHelp(str, "The decimal mark, where numbers are ambiguous.", metavar=".|,"),
        "date_order": OptionHelp(str, "Whether 01/02/2024 starts with the day.", metavar="dmy|mdy"),
        "latest_year": OptionHelp(int, "The latest year that two digits can mean.", "guessed", "YEAR"),
    },
    "Time and machines": {
        "time_limit": OptionHelp(
            float, "Seconds for the search.", "10, but 60 for verify, predict and separation", "SECONDS"
        ),
        "seed": OptionHelp(int, "Breaks ties between equally good rules, and picks the rows held out.", "0", "N"),
        "n_jobs": OptionHelp(int, "Threads to use. -2 is all cores but one.", "all cores, up to 8", "N", "--jobs"),
        "scheduler": OptionHelp(str, "Scan on the Dask cluster at this address.", metavar="ADDRESS"),
        "workers": OptionHelp(int, "Scan on a local Dask cluster of this many workers.", metavar="N"),
        "client": OptionHelp(None, "A dask.distributed.Client on which to scan files."),
        "progress": OptionHelp(None, "A function that is given a line of status now and then."),
    },
}
OPTIONS = {name: option for group in GROUPS.values() for name, option in group.items()}


def flag_of(name: str) -> str:
    """Of an option. Of two that say yes and no, the first."""
    return (OPTIONS[name].flag or "--" + name.replace("_", "-")).partition("/")[0]


def with_options_listed(names: Iterable[str]) -> Callable[[Function], Function]:
    """Adds these options to a function's docstring, by group."""
    lines = []
    for heading, group in GROUPS.items():
        if listed := [name for name in group if name in names]:
            lines += ["", f"{heading}:"]
        for name in listed:
            default = f" Default: {group[name].default}." if group[name].default else ""
            lines += textwrap.wrap(
                f"    {name}: {group[name].text}{default}", _DOCSTRING_WIDTH, subsequent_indent=" " * 8
            )

    def decorate(function: Function) -> Function:
        function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), *lines])
        return function

    return decorate
