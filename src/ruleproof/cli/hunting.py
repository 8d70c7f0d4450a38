"""The command `hunt`, and its file of options."""

import math
import os
import sys
import time
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import ruleproof
from ruleproof.cli import status
from ruleproof.cli.flags import Json
from ruleproof.cli.output import note, print_json, working
from ruleproof.errors import AlwaysFails, DataError, OptionError, unknown

if TYPE_CHECKING:
    from ruleproof.cli.running import Command
    from ruleproof.model.hunted import Hunted

_KEYS = ("options", "exclude", "failing")
_SPACE_BYTES = 1 << 20
_SECONDS_BETWEEN_NOTES = 30


def _word(value: Any, name: str) -> str:
    if isinstance(value, dict | list) or "\0" in str(value):
        raise OptionError(f"option {name!r} has a value that is not text, a number, true or false")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _declared(document: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `ruleproof.hunt`, with every value as text."""
    if odd := [key for key in document if key not in _KEYS]:
        raise unknown("key", odd[0], _KEYS)
    options, failing, exclude = document.get("options"), document.get("failing"), document.get("exclude", [])
    if not isinstance(options, dict) or not isinstance(failing, dict | None) or not isinstance(exclude, list | str):
        raise OptionError("it needs a table [options], and may have a list exclude and a table [failing]")
    if "exclude" in {*options, *(failing or ())}:
        raise OptionError("exclude must stand above [options] and [failing]")
    for name, values in options.items():
        if not isinstance(values, list) or "=" in name or "\0" in name:
            raise OptionError(f'option {name!r} needs a name with no =, and a list of values such as ["a", "b"]')
    return {
        "options": {name: [_word(value, name) for value in values] for name, values in options.items()},
        "failing": failing and {name: _word(value, name) for name, value in failing.items()},
        "exclude": exclude,
    }


def _read_space(path: str) -> dict[str, Any]:
    """A number keeps its spelling, so that 3.10 is not 3.1."""
    with open(path, "rb") as file:
        data = file.read(_SPACE_BYTES + 1)
    try:
        if len(data) > _SPACE_BYTES:
            raise OptionError(f"it is over the limit of {_SPACE_BYTES >> 20} MB")
        return _declared(tomllib.loads(data.decode("utf-8-sig"), parse_float=str))
    except OptionError as error:
        raise OptionError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise OptionError(f"{path} is not TOML in UTF-8: {error}") from None


def _now_and_then() -> Callable[[str], None]:
    """Progress where there is no terminal to redraw."""
    said = time.monotonic()

    def say(text: str) -> None:
        nonlocal said
        if time.monotonic() - said >= _SECONDS_BETWEEN_NOTES:
            said = time.monotonic()
            note([text])

    return say


def _keeping_output(command: "Command", kept: Path | None) -> Callable[[dict[str, str]], bool | None]:
    """The output of the latest failure goes beside the log, for a later hunt to show."""
    from ruleproof.runtime.files import write_atomically

    def fails(words: dict[str, str]) -> bool | None:
        if (failed := command(words)) and kept is not None:
            write_atomically(kept, command.outputs[tuple(words.values())])
        return failed

    return fails


def _with_commands(found: "Hunted", command: "Command", kept: Path | None) -> "Hunted":
    if found.failing is None:
        return found
    output = command.outputs.get(tuple(found.failing.values()))
    if output is None and kept is not None and kept.is_file():
        output = kept.read_text("utf-8", "replace")
    passing = None if found.passing is None else command.to_paste(found.passing)
    return replace(found, failing_command=command.to_paste(found.failing), passing_command=passing, output=output)


def hunt(
    space: Annotated[str, Argument(metavar="SPACE.toml", help="The options, each with its values.")],
    arguments: Annotated[list[str], Argument(metavar="-- COMMAND", help="The test. {name} is an option's value.")],
    jobs: Annotated[int, Option(metavar="N", help="The runs to make at once.")] = 1,
    max_runs: Annotated[int, Option(metavar="N", help="The most runs, with those in the log.")] = 500,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="A run that takes longer fails.")] = None,
    strength: Annotated[int, Option(metavar="N", help="Try every combination of so many values.")] = 3,
    log: Annotated[str | None, Option(metavar="RUNS.csv", help="Keep the runs here, and go on from them.")] = None,
    seed: Annotated[int, Option(metavar="N", help="For the choice of runs.")] = 0,
    as_json: Json = False,
) -> int:
    """Run a command with different options, and name the combination that fails."""
    from ruleproof.cli.running import Command
    from ruleproof.model.hunted import Hunted
    from ruleproof.modelfile.records import dump_as
    from ruleproof.report.hunted import hunt_blocks
    from ruleproof.report.terminal import show

    if timeout is not None and not 0 < timeout < math.inf:
        raise OptionError(f"--timeout is a number of seconds above 0, not {timeout}")
    declared = _read_space(space)
    command = Command(arguments, list(declared["options"]), timeout)
    kept = Path(f"{log}.output") if log is not None and (os.path.isfile(log) or not os.path.exists(log)) else None
    flags = {"jobs": jobs, "max_runs": max_runs, "strength": strength, "log": log, "seed": seed}
    try:
        with working(flags if sys.stderr.isatty() else flags | {"progress": _now_and_then()}) as options:
            found = _with_commands(
                ruleproof.hunt(fails=_keeping_output(command, kept), **declared, **options), command, kept
            )
    except AlwaysFails as error:
        last_lines = next(reversed(command.outputs.values()), "").splitlines()[-1:]
        raise DataError("; the last said: ".join([str(error), *last_lines])) from None
    finally:
        command.stop()
    note(found.notes)
    if as_json:
        print_json(dump_as(Hunted, found))
    else:
        show(hunt_blocks(found))
    return status.UNSETTLED if found.status == "undecided" else status.ANSWERED
