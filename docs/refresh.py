"""Rewrites the parts of the manual that come from the program: the output of commands, and the API reference."""

import inspect
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import ruleproof
from ruleproof.sklearn import RuleClassifier

DOCS = Path(__file__).parent
API_PAGE = DOCS / "reference" / "api.md"
COMMAND_PAGES = [*sorted(DOCS.glob("guide/*.md")), DOCS / "reference" / "command-line.md"]
_SESSION = re.compile(r"(?<=```console\n).*?(?=```)", re.S)
_SHELL_FUNCTION = f'ruleproof() {{ "{sys.executable}" -m ruleproof "$@"; }}; '


def _output_of(command, folder):
    done = subprocess.run(
        ["bash", "-c", _SHELL_FUNCTION + command],
        cwd=folder,
        env=os.environ | {"COLUMNS": "100"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return "".join(line.rstrip() + "\n" for line in done.stdout.splitlines() if "compiling kernels" not in line)


def with_real_output(page):
    """The page's commands run in order, in one copy of the guide's tables."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(DOCS / "guide" / "tables", folder, dirs_exist_ok=True)

        def rerun(session):
            commands = re.findall(r"^\$ (.*)", session[0], re.M)
            return "".join(f"$ {command}\n{_output_of(command, folder)}" for command in commands)

        return _SESSION.sub(rerun, page.read_text())


def _entry(name, function, level):
    signature = inspect.signature(function)
    parameters = [item.replace(annotation=item.empty) for item in signature.parameters.values() if item.name != "self"]
    call = name + str(signature.replace(parameters=parameters, return_annotation=signature.empty))
    text = inspect.getdoc(function)
    if name != "learn":  # its options are listed once
        options = re.findall(r"^    (\w+): ", text, re.M)
        text = re.split(r"\n\n[A-Z][\w ]+:\n    ", text)[0]
        if options:
            text += "\n\nOptions, as for [`learn`](#learn): " + ", ".join(f"`{option}`" for option in options) + "."
    text = re.sub(r"^    (\w+): ", r"- `\1`: ", re.sub(r"\n {8}", " ", text), flags=re.M).replace(":\n- ", ":\n\n- ")
    return f"{level} {name}\n\n```python\n{call}\n```\n\n{text}\n"


def api_reference():
    public = {name: getattr(ruleproof, name) for name in ("learn", *ruleproof.__all__)}
    parts = [
        "# API reference\n\n`make docs` writes this page from the docstrings. [Python](python.md) is the overview.\n"
    ]
    parts += [_entry(name, value, "##") for name, value in public.items() if inspect.isfunction(value)]
    for owner in (
        ruleproof.Result,
        ruleproof.Segments,
        ruleproof.Comparison,
        ruleproof.Simplification,
        ruleproof.Hunt,
        RuleClassifier,
    ):
        parts.append(f"## {owner.__name__}\n\n{inspect.getdoc(owner)}\n")
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_") and method.__module__.startswith("ruleproof") and method.__doc__:
                parts.append(_entry(f"{owner.__name__}.{name}", method, "###"))
    return "\n".join(parts)


if __name__ == "__main__":
    API_PAGE.write_text(api_reference())
    for page in COMMAND_PAGES:
        page.write_text(with_real_output(page))
