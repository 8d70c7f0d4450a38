import compileall
import importlib
import re
import subprocess
import sys
import warnings
from pathlib import Path

import ruleproof

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
SECTIONS = (
    "simplest",
    "verify",
    "default",
    "shapes",
    "starting",
    "accuracy",
    "labels",
    "rich",
    "words",
    "segments",
    "measurements",
    "fewest_errors",
    "trees",
    "scorecards",
    "guarantees",
    "related",
    "analysis",
    "hunt",
    "logic",
    "editing",
    "speed",
    "reading",
    "scaling",
    "streaming",
)


def _rewrite(name: str) -> None:
    warnings.simplefilter("ignore")
    lines = []
    for line in importlib.import_module(f"benchmarks.{name}").run():
        print(line, flush=True)
        lines.append(line)
    mark = f"<!-- {name} -->"
    section = "\n".join([mark, *lines, "<!-- end -->"])
    PAGE.write_text(re.sub(f"{mark}.*?<!-- end -->", lambda _: section, PAGE.read_text(), flags=re.S))


def main() -> None:
    compileall.compile_dir(Path(ruleproof.__file__).parent, quiet=1)  # as an install does, so that start-up is a user's
    names = sys.argv[1:] or SECTIONS
    if len(names) == 1:
        _rewrite(names[0])
        return
    for name in names:  # each in its own process, as a child's peak memory starts from its parent's
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)


if __name__ == "__main__":
    main()
