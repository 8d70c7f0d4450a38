import csv
from pathlib import Path
from types import SimpleNamespace

import pytest

from ruleproof.cli import run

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
