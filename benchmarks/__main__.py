import compileall
import importlib
import re
import sys
import warnings
from pathlib import Path

import ruleproof

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
SECTIONS = (
    "simplest",
    "release",
    "verify",
    "accuracy",
    "labels",
    "rich",
    "segments",
    "fewest_errors",
    "trees",
    "scorecards",
    "guarantees",
    "analysis",
    "speed",
    "reading",
    "scaling",
    "streaming",
)


def main() -> None:
    warnings.simplefilter("ignore")
    compileall.compile_dir(Path(ruleproof.__file__).parent, quiet=1)  # as an install does, so that start-up is a user's
    for name in sys.argv[1:] or SECTIONS:
        lines = []
        for line in importlib.import_module(f"benchmarks.{name}").run():
            print(line, flush=True)
            lines.append(line)
        text, mark = "\n".join(lines), f"<!-- {name} -->"
        PAGE.write_text(
            re.sub(
                f"{mark}.*?<!-- end -->",
                lambda _, new=f"{mark}\n{text}\n<!-- end -->": new,
                PAGE.read_text(),
                flags=re.S,
            )
        )


if __name__ == "__main__":
    main()
