"""Each question through the command line, as text and as JSON."""

import json
import os
import re
import subprocess
import sys

import pytest

from ruleproof.model.classes import classes_by_name

TABLE = "a,b,c,y\n0,0,0,no\n1,0,1,no\n0,1,0,no\n1,1,1,yes\n"


@pytest.mark.parametrize(
    ("arguments", "text", "keys"),
    [
        (["separation"], "Collinear with earlier columns, and left out: c", {"separation": "complete"}),
        (["alternatives", "--class", "conjunction"], "In every rule: b", {"count": 2, "complete": True}),
        (["suggest", "--class", "conjunction"], "If it is yes, that rules out", {"determined": False}),
        (["suggest", "--class", "conjunction", "--ignore", "c"], "DETERMINED", {"determined": True}),
        (["learn", "--class", "DISJUNCTION", "--max-errors", "1"], "within 1 error", {"errors": 1, "literals": 0}),
    ],
)
def test_questions(arguments, text, keys, write, cli):
    path = write(TABLE)
    assert text in cli(*arguments, path).out
    assert keys.items() <= json.loads(cli(*arguments, path, "--json").out).items()


def test_sample_size(cli):
    assert cli("sample-size", "--class", "conjunction", "--variables", 10, "--error", 0.1).out.startswith("140 rows")


def test_a_timeout_with_no_rule_exits_3_and_saves_a_model_without_one(write, cli, tmp_path):
    path, model = write(TABLE), tmp_path / "model.json"
    assert cli("learn", path, "--class", "dnf", "--time-limit", 1e-9, "--save", model).status == 3
    assert "no rule" in cli("export", model, "--to", "sql").err


def test_the_table_is_never_overwritten(write, cli):
    path = write(TABLE)
    assert cli("learn", path, "--save", path).status == 2
    assert cli("learn", path).status == 0


@pytest.mark.parametrize(("arguments", "name"), [(["learn"], "FILE"), (["export", "model.json"], "--to")])
def test_a_missing_argument_is_named(arguments, name, cli):
    done = cli(*arguments)
    assert done.status == 2 and "Missing" in done.err and name in done.err


def test_the_help_names_every_class_and_loads_no_table_library():
    program = "import sys; from ruleproof.cli import run; run(['learn', '--help']); sys.exit('numpy' in sys.modules)"
    wide = os.environ | {"COLUMNS": "400"}
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=wide)
    assert ended.returncode == 0 and set(classes_by_name()) <= set(
        re.findall(r"[\w-]+", re.sub(r"-\n *", "-", ended.stdout))
    )
