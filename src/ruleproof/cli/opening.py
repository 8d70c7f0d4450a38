"""`ruleproof open`."""

import os
import threading
import time
import webbrowser
from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Option

from ruleproof.cli.output import note
from ruleproof.errors import OptionError, missing_extra

_HIGHEST_PORT = 65_535
_NAP_SECONDS = 0.2  # a signal that another thread takes does not end a sleep


def _check_can_be_read_again(file: str) -> None:
    from ruleproof.sources.listing import names_several

    if file == "-" or not (os.path.isfile(file) or names_several(file)):
        why = "the page reads it more than once, so it must be a file" if file == "-" or os.path.exists(file) else None
        raise OptionError(f"{file}: cannot be read: {why or 'No such file or directory'}")


def open_page(
    file: Annotated[str | None, Argument(metavar="[FILE]", help="A table, or a folder or glob of them.")] = None,
    port: Annotated[int, Option(metavar="N", help="[default: a free one]", show_default=False)] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> int:
    """Find, question and share a rule in your browser."""
    if not all(map(find_spec, ("flask", "waitress", "matplotlib"))):
        raise missing_extra("ruleproof open", "open")
    if not 0 <= port <= _HIGHEST_PORT:
        raise OptionError(f"--port is a number from 0 to {_HIGHEST_PORT}, not {port}")
    if file is not None:
        _check_can_be_read_again(file)
    from ruleproof.web.files import File
    from ruleproof.web.serving import serving
    from ruleproof.web.workspace import Workspace

    with serving(Workspace(None if file is None else File(file, file)), port) as guard:
        print(guard.address(guard.token), flush=True)
        note(["the page is at that address, for this machine alone; Ctrl-C ends it"])
        if not no_browser and guard.ticket is not None:
            threading.Thread(target=webbrowser.open, args=(guard.address(guard.ticket),), daemon=True).start()
        while True:
            time.sleep(_NAP_SECONDS)
