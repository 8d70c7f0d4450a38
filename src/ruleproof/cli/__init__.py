"""The command line. Commands import the library late, so that `--help` is quick."""

import gc
import io
import os
import sys

import typer

from ruleproof.cli.app import app
from ruleproof.errors import RuleproofError


def _refuse(message: str) -> int:
    print("error:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)
    return 2


def run(arguments: list[str] | None = None) -> int:
    try:
        status = typer.main.get_command(app).main(arguments, "ruleproof", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except RuleproofError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("out of memory; use fewer columns, or a Parquet file, which streams")
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except Exception as error:
        if hasattr(error, "format_message"):  # a usage error, whose class typer does not export
            return _refuse(error.format_message())
        raise


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # imports and readers make many objects and no cycles
    try:
        status = run()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    gc.freeze()
    sys.exit(status)
