import csv
from pathlib import Path
from types import SimpleNamespace

import pytest

from ruleproof.cli import run
from ruleproof.runtime.interpreting import INTERPRETER

INTERPRETER.seconds_left = 0  # so that the tests run the same code whatever has been compiled before
SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def public():
    if not SHARED.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return SHARED


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(content)
        return str(path)

    return write


@pytest.fixture
def cli(capsys):
    def cli(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return cli


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    cases_by_test = {}
    for item in items:
        if item.get_closest_marker("slow_beyond"):
            cases_by_test.setdefault(item.function, []).append(item)
    for cases in cases_by_test.values():
        (most,) = cases[0].get_closest_marker("slow_beyond").args
        quick = {at * len(cases) // most for at in range(most)}
        for at, case in enumerate(cases):
            if at not in quick:
                case.add_marker("slow")
