"""Users' files and text come through whole, however a command ends."""

import csv
import errno
import io
import os
import signal
import stat
import subprocess
import sys
from functools import partial
from unittest.mock import Mock

import pandas as pd
import pytest

import ruleproof
from ruleproof.cli import commands

TABLE = "x,y\n1,0\n9,1\n"
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and permissions")


def start(*arguments, prelude="", **options):
    code = f"{prelude}\nfrom ruleproof.cli import main\nmain()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **options)


def ended(process):
    _, errors = process.communicate(timeout=120)
    return process.returncode, errors


@pytest.fixture
def model(write, tmp_path):
    ruleproof.learn(write(TABLE), rule_class="box").save(path := tmp_path / "model.json")
    return path


def test_predict_gives_back_labels_and_identifiers(write, cli, tmp_path):
    names = ["r\u200c1", "007", 'say "a,b"', "two\nlines", "cr\rhere", "e\u0301", "NA", "1.50", "-5", "\x1b[2J", "=A1"]
    labels = ["New\u00a0York" if at > 5 else "Besanc\u0327on" for at in range(len(names))]
    path, model = write([("name", "x", "y"), *zip(names, range(len(names)), labels, strict=True)]), tmp_path / "m.json"
    cli("learn", path, "--class", "box", "--save", model)
    process = start("predict", model, path, encoding=None, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    rows = list(csv.reader(io.StringIO(process.communicate()[0].decode(), newline="")))
    assert rows == [["name", "prediction"], *map(list, zip([*names[:-1], "'=A1"], labels, strict=True))]


def test_a_terminal_gets_no_control_characters(write, cli, tmp_path, monkeypatch):
    path, model = write("x,y\n\x1b[2J,\x1b[1A\nb,no\nc,no\n"), tmp_path / "m.json"
    cli("learn", path, "--class", "conjunction", "--save", model)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli("predict", model, path).out + cli("export", model, "--to", "sql").out
    assert "[1A" in shown and "[2j" in shown.lower() and "\x1b" not in shown


@pytest.mark.parametrize("named", ["t*.csv", "."])
def test_an_input_among_several_is_never_overwritten(named, write, cli, tmp_path):
    path = write(TABLE)
    assert cli("learn", tmp_path / named, "--class", "box", "--save", path).status == 2
    assert (tmp_path / "table.csv").read_text() == TABLE


@posix
def test_saving_keeps_permissions_and_links(model, tmp_path):
    model.chmod(0o640)
    (link := tmp_path / "link.json").symlink_to(model)
    ruleproof.learn({"z": [1, 9], "y": [0, 1]}, rule_class="box").save(link)
    assert (stat.S_IMODE(model.stat().st_mode), ruleproof.load(model).text) == (0o640, "z > 5")


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="it needs a folder that even root cannot write to")
def test_an_unwritable_place_is_found_before_the_search(write, cli, monkeypatch):
    monkeypatch.setattr(commands.ruleproof, "learn", pytest.fail, raising=False)
    done = cli("learn", write(TABLE), "--save", "/proc/self/model.json")
    assert done.status == 2 and "cannot write" in done.err


@posix
def test_a_full_disk_keeps_the_old_model_and_prints_the_answer(model, write, tmp_path):
    before, limit = model.read_text(), "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))"
    process = start("learn", write(TABLE), "--class", "box", "--save", model, prelude=limit)
    output, errors = process.communicate()
    assert process.returncode == 2 and "x > 5" in output and errors.splitlines()[-1].startswith("error: cannot write")
    assert model.read_text() == before and len(list(tmp_path.iterdir())) == 2
    status, errors = ended(start("learn", tmp_path / "*.csv", prelude=limit))
    assert status == 2 and "TMPDIR" in errors and errors.count("\n") == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a full device")
def test_no_room_for_the_output(model, write):
    with open("/dev/full", "w") as full:
        status, errors = ended(start("verify", model, write(TABLE), stdout=full))
    assert status == 2 and errors.startswith("error: cannot write the output") and errors.count("\n") == 1


@posix
@pytest.mark.parametrize("command", ["verify", "predict"])
def test_a_closed_pipe_is_not_a_refutation(command, model, write):
    reading, writing = os.pipe()
    os.close(reading)
    assert ended(start(command, model, write(TABLE), stdout=writing)) == (141, "")
    os.close(writing)


def test_a_crash_is_not_a_refutation(model, write):
    status, errors = ended(start("verify", model, write(TABLE), prelude="import ruleproof; ruleproof.verify = None"))
    assert status == 70 and "Traceback" in errors


SIGNAL_WHILE_COPYING = """
import os, signal
from ruleproof.sources.spool import Spool
signal.signal(signal.{name}, signal.SIG_DFL)
write = Spool.write
def write_then_signal(*arguments):
    write(*arguments)
    assert os.listdir(os.environ["TMPDIR"])
    signal.raise_signal(signal.{name})
Spool.write = write_then_signal
"""


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.slow_beyond(1)
def test_a_signal_leaves_no_copy_of_the_table(name, write, tmp_path):
    write(TABLE)
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    process = start("learn", tmp_path / "*.csv", prelude=SIGNAL_WHILE_COPYING.format(name=name), env=environment)
    assert ended(process) == (128 + getattr(signal, name), "") and not list(scratch.iterdir())


def test_a_suggestion_that_runs_out_of_time_exits_3(write, cli):
    assert cli("suggest", write(TABLE), "--class", "dnf", "--time-limit", 1e-9).status == 3


@pytest.mark.parametrize(
    "error",
    [MemoryError(), OSError(errno.ENOMEM, "no room"), ImportError("libllvmlite.so: failed to map segment")],
    ids=repr,
)
def test_running_out_of_memory_is_called_that(error, write, cli, monkeypatch):
    monkeypatch.setattr(commands.ruleproof, "learn", Mock(side_effect=error), raising=False)
    done = cli("learn", write(TABLE))
    assert done.status == 2 and done.err.startswith("error: out of memory")


def test_an_unexpected_end_of_file_is_not_taken_for_ctrl_c(write, cli, monkeypatch):
    monkeypatch.setattr(commands.ruleproof, "learn", Mock(side_effect=EOFError), raising=False)
    with pytest.raises(EOFError):
        cli("learn", write(TABLE))


@pytest.mark.parametrize("name", ["table.csv", "table.txt"])
def test_the_library_never_overwrites_its_table(name, write, model, tmp_path, monkeypatch):
    path = write(TABLE, name)
    monkeypatch.chdir(tmp_path)
    result, listed, opened = ruleproof.learn(name, rule_class="box"), ruleproof.segments(name), ruleproof.load(model)
    monkeypatch.chdir(tmp_path.parent)
    writers = [result.save, result.report, result.write_exceptions, listed.report]
    writers += [partial(opened.write_exceptions, training=path), partial(opened.report, training=path)]
    for writer in [*writers, *([opened.save] if name.endswith(".csv") else [])]:
        with pytest.raises(ruleproof.OptionError, match="cannot write"):
            writer(path)
    assert (tmp_path / name).read_text() == TABLE


@pytest.mark.parametrize("method", ["save", "report", "write_exceptions"])
def test_a_table_that_came_through_a_loader_is_not_replaced(method, write, tmp_path):
    path = write("age,y\n20,no\n60,yes\n", "table.data")
    output = getattr(ruleproof.learn(pd.read_csv(path)), method)
    with pytest.raises(ruleproof.OptionError, match="would replace a table"):
        output(path)
    assert len(pd.read_csv(path)) == 2
    output(tmp_path / "output")
    output(tmp_path / "output")
