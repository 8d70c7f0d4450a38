"""The flags that several commands share."""

import inspect
from collections.abc import Callable
from itertools import groupby
from typing import Annotated, Any, get_args

from typer import Option
from typer.core import TyperCommand
from typer.models import ArgumentInfo

from ruleproof import manual

READING = (*manual.GROUPS["Reading the file"], "n_jobs")
RELATED = tuple(manual.GROUPS["Rows that belong together"])
CLUSTER = ("scheduler", "workers")
TABLE = ("target", "positive", *manual.COLUMN_OPTIONS, "sample_weight", "time_limit")
LEARNING = (*manual.GROUPS["The kind of rule"], *manual.GROUPS["What makes a rule the best"], "seed")
SEARCHING = tuple(name for name in LEARNING if name not in ("keep", "steps"))
AIMS = ("balanced", "miss_cost", "min_precision", "max_share")
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def _annotation(option: manual.OptionHelp, heading: str) -> Any:
    repeatable = " Repeatable." if option.kind is manual.NAMES else ""
    text = option.text + repeatable + (f" [default: {option.default}]" if option.default else "")
    names = [option.flag] if option.flag else []
    flag = Option(*names, help=text, metavar=option.metavar, show_default=False, rich_help_panel=heading)
    return Annotated[option.kind | None, flag]


class GroupedCommand(TyperCommand):
    """Its help lists the flags under their headings, in plain text."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        def heading_of(parameter: Any) -> str:
            ungrouped = "Arguments" if parameter.param_type_name == "argument" else "Options"
            return getattr(parameter, "rich_help_panel", None) or ungrouped

        for heading, parameters in groupby(self.get_params(ctx), heading_of):
            with formatter.section(heading):
                formatter.write_dl([row for parameter in parameters if (row := parameter.get_help_record(ctx))])


def _is_argument(parameter: inspect.Parameter) -> bool:
    is_optional_argument = any(isinstance(each, ArgumentInfo) for each in get_args(parameter.annotation))
    return parameter.default is parameter.empty or is_optional_argument


def with_flags(
    *names: str, passed_to: Callable[..., int] | None = None
) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Show typer these flags in place of the command's `**flags`, with the keywords of the function they go to."""

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        *command_parameters, _ = inspect.signature(command).parameters.values()
        if passed_to is not None:
            passed = inspect.signature(passed_to).parameters.values()
            command_parameters += [parameter for parameter in passed if parameter.kind is parameter.KEYWORD_ONLY]
        flags = {
            name: _annotation(option, heading)
            for heading, group in manual.GROUPS.items()
            for name, option in group.items()
            if name in names
        }
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in flags.items()
        ]
        arguments = [parameter for parameter in command_parameters if _is_argument(parameter)]
        options = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in command_parameters[len(arguments) :]]
        command.__signature__ = inspect.Signature([*arguments, *shared, *options])  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*command_parameters, *shared)}
        return command

    return decorate
