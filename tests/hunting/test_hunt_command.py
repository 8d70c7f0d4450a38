"""`ruleproof hunt`, with real processes."""

import json
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are for sh")
SPACE = """[options]
python = [3.9, 3.10]
flag = ["", "-x"]
label = ["plain", "a b; $HOME"]
fast = [false, true]
"""
TEST = 'echo "$# $RULEPROOF_fast $1"; [ "$1" = "a b; \\$HOME" ] && [ "$2" = 3.10 ] && exit 1; exit 0'
# It starts a child in a session of its own, writes down both numbers, and hangs.
HANGS = f"""{shlex.quote(sys.executable)} -c 'import os, time; os.setsid(); time.sleep(600)' &
echo $$ $! >> "$0"; wait"""


def test_values_are_given_as_written_and_the_answer_can_be_pasted(cli, write, tmp_path):
    arguments = ["hunt", write(SPACE, "s.toml"), "--log", tmp_path / "runs.csv", "--json", "--"]
    arguments += ["sh", "-c", TEST, "{{x}}", "{label}", "{python}", "{flag}"]
    answer = json.loads(cli(*arguments).out)
    assert answer["text"] == 'python = 3.10 and label = "a b; $HOME"' and answer["output"] == "2 false a b; $HOME"
    assert "'{x}'" in answer["failing_command"] and "RULEPROOF_fast=false" in answer["failing_command"]
    for key, status in (("failing_command", 1), ("passing_command", 0)):
        assert subprocess.run(answer[key], shell=True, capture_output=True).returncode == status
    resumed = json.loads(cli(*arguments).out)
    assert resumed["runs"] == answer["runs"] and "a b; $HOME" in resumed["output"]


def test_output_cannot_steer_the_terminal_and_a_signal_fails(cli, write):
    script = 'printf "\\033[2Jboom"; [ {fast} = true ] && kill -SEGV $$; exit 0'
    done = cli("hunt", write(SPACE, "s.toml"), "--jobs", 2, "--", "sh", "-c", script)
    assert done.status == 0 and "FOUND" in done.out and "boom" in done.out and "\x1b" not in done.out


def have_ended(path):
    processes = []
    for number in map(int, path.read_text().split()):
        if psutil.pid_exists(number):
            processes.append(psutil.Process(number))
    _, alive = psutil.wait_procs(processes, timeout=2)
    return all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_timeout_fails_and_ends_the_whole_tree(cli, write, tmp_path):
    script = f"[ {{hang}} = no ] && exit 0\n{HANGS}"
    space, numbers = write('[options]\nhang = ["no", "yes"]', "s.toml"), tmp_path / "numbers"
    answer = json.loads(cli("hunt", space, "--timeout", 1.5, "--json", "--", "sh", "-c", script, numbers).out)
    assert answer["text"] == "hang = yes" and "ended after 1.5 s" in answer["output"] and have_ended(numbers)


@pytest.mark.parametrize(
    ("number", "status", "jobs"), [(signal.SIGINT, 3, 1), (signal.SIGINT, 3, 2), (signal.SIGTERM, 143, 2)]
)
def test_a_signal_ends_the_runs_and_logs_none_of_them(number, status, jobs, write, tmp_path):
    numbers, log = tmp_path / "numbers", tmp_path / "runs.csv"
    arguments = ["hunt", write(SPACE, "s.toml"), "--jobs", jobs, "--log", log, "--", "sh", "-c", HANGS, numbers]
    command = [sys.executable, "-m", "ruleproof", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as hunt:
        while hunt.poll() is None and not (numbers.exists() and len(numbers.read_text().split()) == 2 * jobs):
            time.sleep(0.05)
        hunt.send_signal(number)
        with suppress(subprocess.TimeoutExpired):
            hunt.wait(60)
        hunt.terminate()
        assert hunt.wait() == status and (b"UNDECIDED" in hunt.stdout.read()) == (number == signal.SIGINT)
    assert have_ended(numbers) and len(log.read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("space", "command", "message"),
    [
        ("[options\n", ["true"], "is not TOML"),
        ("[option]\na = [1]", ["true"], "did you mean 'options'"),
        ("[options]\na = 1", ["true"], "a list of values"),
        ("[options]\na = [[1]]", ["true"], "not text"),
        (SPACE + 'exclude = ["fast"]', ["true"], "must stand above"),
        ('exclude = ["slow"]\n' + SPACE, ["true"], "there is no column"),
        (SPACE, ["echo", "{pyton}"], "did you mean 'python'"),
        (SPACE, ["no-such-program"], "cannot start 'no-such-program'"),
        (SPACE, ["sh", "-c", "echo no input; exit 2"], "the last said: no input"),
        (SPACE, ["sh", "-c", "exit 125"], "was skipped"),
    ],
)
def test_bad_input_gets_one_line(space, command, message, cli, write):
    done = cli("hunt", write(space, "s.toml"), "--", *command)
    assert done.status == 2 and message in done.err and len(done.err.splitlines()) == 1


@pytest.mark.slow
@pytest.mark.skipif(shutil.which("gcc") is None or sys.platform != "linux", reason="it needs GCC")
def test_the_cause_in_the_guide_tells_which_builds_fail(cli, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "docs" / "guide" / "gcc")
    options = tomllib.loads(Path("space.toml").read_text())["options"]
    command = ["gcc", "-c", "parse.c", "-o", "/dev/null"]
    answer = json.loads(cli("hunt", "space.toml", "--json", "--", *command, *(f"{{{name}}}" for name in options)).out)
    assert answer["status"] == "found" and "uninitialized" in answer["output"]
    chance = random.Random(0)
    runs = [{name: chance.choice(values) for name, values in options.items()} | {"link": ""} for _ in range(60)]
    for run in runs:
        failed = subprocess.run([*command, *filter(None, run.values())], capture_output=True).returncode != 0
        terms = answer["rule"]["terms"]
        assert failed == any(
            all((run[it["column"]] == it["value"]) == (it["op"] == "=") for it in term) for term in terms
        )
